import type { Client, Config, InStatement } from '@libsql/client';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { onOneConnection } from './sqlite-connection';

/** Of the bundled SQLite. Prisma assumes 999, and refuses a longer list wherever it cannot split the statement. */
const MAX_BOUND_VALUES = 32_766;

/** The stock adapter, made safe for several processes sharing one file. */
export class SharedSqliteAdapter extends PrismaLibSql {
  override async connect(): ReturnType<PrismaLibSql['connect']> {
    const adapter = await super.connect();
    adapter.getConnectionInfo = () => ({ maxBindValues: MAX_BOUND_VALUES, supportsRelationJoins: false });
    return adapter;
  }

  override createClient(config: Config): Client {
    const client = onOneConnection(super.createClient(config));
    // After SQLITE_BUSY the connection acknowledges later writes without committing them.
    const dropConnectionIfBusy = (error: unknown): never => {
      if (String((error as { code?: string }).code).startsWith('SQLITE_BUSY')) client.reconnect();
      throw error;
    };
    const execute = client.execute.bind(client);
    // oxlint-disable-next-line typescript/no-deprecated -- only the overload without a mode is
    const transaction = client.transaction.bind(client);
    client.execute = (statement: InStatement) => execute(statement).catch(dropConnectionIfBusy);
    // BEGIN IMMEDIATE: a deferred transaction that reads first cannot wait for the write lock.
    // oxlint-disable-next-line typescript/no-deprecated
    client.transaction = () => transaction('write').catch(dropConnectionIfBusy);
    return client;
  }
}
