import { PrismaPg } from '@prisma/adapter-pg';
import pLimit from 'p-limit';
import { noteStoreWritten } from '../outage';
import type { PostgresAddress } from './address';
import { isConnectionLost, rethrowForStore } from './errors';
import { createPool } from './pool';
import { decodeRows, encodeArguments, type Connected, type Query } from './values';
import { takeWriteLock } from './write-lock';

type Transaction = Awaited<ReturnType<Connected['startTransaction']>>;
type Queryable = Pick<Connected, 'queryRaw' | 'executeRaw'>;

const WAIT_SECONDS = 30;
const ENDINGS = ['COMMIT', 'ROLLBACK'];

const plain = (sql: string): Query => ({ sql, args: [], argTypes: [] });

/**
 * The stock adapter, with one writer at a time among all instances. The code reads and then writes in its transactions,
 * and takes ids for the order of commits. Reads wait for nobody.
 */
export class SerialPostgresAdapter extends PrismaPg {
  private readonly lock: Query;

  constructor({ config, schema }: PostgresAddress) {
    super(createPool(config), { schema, disposeExternalPool: true });
    this.lock = plain(takeWriteLock(schema, WAIT_SECONDS));
  }

  override async connect(): Promise<Connected> {
    const adapter = await super.connect();
    const start = adapter.startTransaction.bind(adapter);
    const read = withEncoding(adapter).queryRaw;
    // Writers wait here and not in the server, where each would take a connection from the readers.
    const writers = pLimit(1);

    const begin = async (): Promise<Transaction> => {
      const release = await new Promise<() => void>((granted) => void writers(() => new Promise<void>(granted)));
      try {
        return guarded(await retryOnce(async () => locked(await start(), this.lock)), release);
      } catch (error) {
        release();
        return rethrowForStore(error);
      }
    };

    async function alone<T>(write: (transaction: Transaction) => Promise<T>): Promise<T> {
      const transaction = await begin();
      try {
        const result = await write(transaction);
        await transaction.executeRaw(plain('COMMIT'));
        await transaction.commit();
        return result;
      } catch (error) {
        await abandon(transaction);
        throw error;
      }
    }

    adapter.startTransaction = begin;
    adapter.executeRaw = (query) => alone((transaction) => transaction.executeRaw(query));
    adapter.queryRaw = (query) =>
      query.sql.trimStart().startsWith('SELECT')
        ? retryOnce(() => read(query)).catch(rethrowForStore)
        : alone((transaction) => transaction.queryRaw(query));
    return adapter;
  }
}

function withEncoding(target: Queryable): Queryable {
  const [queryRaw, executeRaw] = [target.queryRaw.bind(target), target.executeRaw.bind(target)];
  return {
    queryRaw: async (query) => decodeRows(await queryRaw(encodeArguments(query))),
    executeRaw: async (query) => executeRaw(encodeArguments(query)),
  };
}

/** A pooled connection may have died unnoticed. Only for what has changed nothing if it fails. */
function retryOnce<T>(attempt: () => Promise<T>): Promise<T> {
  return attempt().catch((error: unknown) => {
    if (!isConnectionLost(error)) throw error;
    return attempt();
  });
}

async function locked(transaction: Transaction, lock: Query): Promise<Transaction> {
  try {
    await transaction.executeRaw(lock);
    return transaction;
  } catch (error) {
    await abandon(transaction);
    throw error;
  }
}

/** Prisma's `commit` and `rollback` send nothing: they only give the connection back. */
async function abandon(transaction: Transaction): Promise<void> {
  await transaction.executeRaw(plain('ROLLBACK')).catch(() => undefined);
  await transaction.rollback();
}

function guarded(transaction: Transaction, release: () => void): Transaction {
  const { queryRaw, executeRaw } = withEncoding(transaction);
  const [commit, rollback] = [transaction.commit.bind(transaction), transaction.rollback.bind(transaction)];
  const inTurn = pLimit(1);
  let failure: unknown;
  let isOver = false;

  const send = <T>(query: Query, run: (query: Query) => Promise<T>): Promise<T> =>
    inTurn(async () => {
      // What outlives a failed `Promise.all` would otherwise be committed by itself, or join the next transaction.
      if (isOver) throw new Error('The transaction is over');
      isOver = ENDINGS.includes(query.sql);
      const result = await run(query).catch((error: unknown) => rethrowForStore((failure ??= error)));
      // After a failed statement PostgreSQL answers COMMIT by rolling back, and reports no error.
      return failure && query.sql === 'COMMIT' ? rethrowForStore(failure) : result;
    });

  transaction.queryRaw = (query) => send(query, queryRaw);
  transaction.executeRaw = (query) => send(query, executeRaw);
  transaction.commit = () => commit().then(noteStoreWritten).finally(release);
  transaction.rollback = () => rollback().finally(release);
  return transaction;
}
