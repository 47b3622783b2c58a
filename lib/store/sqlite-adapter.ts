import type { Client, Config, InStatement } from '@libsql/client';
import { PrismaLibSql } from '@prisma/adapter-libsql';

/** The stock adapter, made safe for several processes sharing one file. */
export class SharedSqliteAdapter extends PrismaLibSql {
  override createClient(config: Config): Client {
    const client = super.createClient(config);
    // After SQLITE_BUSY the connection acknowledges later writes without committing them.
    const dropConnectionIfBusy = (error: unknown): never => {
      if (String((error as { code?: string }).code).startsWith('SQLITE_BUSY')) client.reconnect();
      throw error;
    };
    const execute = client.execute.bind(client);
    const transaction = client.transaction.bind(client);
    client.execute = (statement: InStatement) => execute(statement).catch(dropConnectionIfBusy);
    // BEGIN IMMEDIATE: a deferred transaction that reads first cannot wait for the write lock.
    client.transaction = () => transaction('write').catch(dropConnectionIfBusy);
    return client;
  }
}
