import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, Config, InStatement } from '@libsql/client';
import { PrismaLibSql } from '@prisma/adapter-libsql';
import { messageOf } from '@/lib/core/errors';
import { currentOutage, noteStoreWritten, storeDown } from './outage';
import { onOneConnection } from './sqlite-connection';
import { explainSqlite, LOCKED } from './sqlite-errors';

type Connected = Awaited<ReturnType<PrismaLibSql['connect']>>;
type Transaction = Awaited<ReturnType<Connected['startTransaction']>>;

/** Of the bundled SQLite. Prisma assumes 999, and refuses a longer list wherever it cannot split the statement. */
const MAX_BOUND_VALUES = 32_766;
const LOCK_WAIT_MS = 5000;
const LONGEST_PAUSE_MS = 100;

/** The stock adapter, made safe for several processes sharing one file, and for a full disk. */
export class SharedSqliteAdapter extends PrismaLibSql {
  override async connect(): Promise<Connected> {
    const adapter = await super.connect();
    adapter.getConnectionInfo = () => ({ maxBindValues: MAX_BOUND_VALUES, supportsRelationJoins: false });
    const [queryRaw, executeRaw] = [adapter.queryRaw.bind(adapter), adapter.executeRaw.bind(adapter)];
    const start = adapter.startTransaction.bind(adapter);
    // A statement that changes no row succeeds on a full disk too.
    adapter.queryRaw = async (query) => {
      const result = await patiently(() => queryRaw(query));
      if (result.rows.length > 0 && /^(INSERT|UPDATE|DELETE)/.test(query.sql)) noteStoreWritten();
      return result;
    };
    adapter.executeRaw = async (query) => {
      const changed = await patiently(() => executeRaw(query));
      if (changed > 0) noteStoreWritten();
      return changed;
    };
    adapter.startTransaction = async () => guarded(await patiently(() => start()));
    return adapter;
  }

  override createClient(config: Config): Client {
    const client = onOneConnection(super.createClient(config));
    // After SQLITE_BUSY the connection acknowledges later writes without committing them.
    const dropConnection = (error: unknown): never => {
      if (explainSqlite(error) !== null) client.reconnect();
      throw error;
    };
    const execute = client.execute.bind(client);
    // oxlint-disable-next-line typescript/no-deprecated -- only the overload without a mode is
    const transaction = client.transaction.bind(client);
    client.execute = (statement: InStatement) => execute(statement).catch(dropConnection);
    // BEGIN IMMEDIATE: a deferred transaction that reads first cannot wait for the write lock.
    // oxlint-disable-next-line typescript/no-deprecated
    client.transaction = () => transaction('write').catch(dropConnection);
    return client;
  }
}

/**
 * Waits for a lock here, since SQLite's own wait would stop the whole process, reads included. Once a wait has been in
 * vain, the writes after it do not queue up for the same.
 */
async function patiently<T>(attempt: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + LOCK_WAIT_MS;
  for (let pause = 2; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      return await attempt();
    } catch (error) {
      const mayWait = explainSqlite(error) === LOCKED && currentOutage() !== LOCKED && performance.now() < deadline;
      if (!mayWait) rethrow(error);
    }
    await sleep(pause);
  }
}

function guarded(transaction: Transaction): Transaction {
  const [queryRaw, executeRaw] = [transaction.queryRaw.bind(transaction), transaction.executeRaw.bind(transaction)];
  const commit = transaction.commit.bind(transaction);
  transaction.queryRaw = (query) => queryRaw(query).catch(rethrow);
  transaction.executeRaw = (query) => executeRaw(query).catch(rethrow);
  transaction.commit = () => commit().then(noteStoreWritten, rethrow);
  return transaction;
}

function rethrow(error: unknown): never {
  const message = explainSqlite(error);
  throw message === null ? error : storeDown(message, messageOf(error));
}
