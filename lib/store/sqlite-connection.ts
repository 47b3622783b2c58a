import type { Client, InStatement, ResultSet, Transaction } from '@libsql/client';

/**
 * The stock client gives its connection away to each transaction and opens another, which parses the schema again, has a
 * cold cache, and leaves the old one's memory to the garbage collector. Prisma's adapter sends nothing else while a
 * transaction is open, so one connection serves both.
 */
export function onOneConnection(client: Client): Client {
  const execute: (statement: InStatement) => Promise<ResultSet> = client.execute.bind(client);
  // oxlint-disable-next-line typescript/no-deprecated -- only the overload without a mode is
  client.transaction = async (): Promise<Transaction> => {
    await execute('BEGIN IMMEDIATE');
    return new OpenTransaction(execute, () => client.reconnect());
  };
  return client;
}

class OpenTransaction implements Transaction {
  closed = false;
  private failure: Error | null = null;

  constructor(
    private readonly send: (statement: InStatement) => Promise<ResultSet>,
    private readonly reconnect: () => void,
  ) {}

  /** Some failures make SQLite roll back by itself, after which a statement would be committed on its own. */
  async execute(statement: InStatement): Promise<ResultSet> {
    if (this.failure) throw this.failure;
    if (this.closed) throw new Error('The transaction has ended');
    try {
      return await this.send(statement);
    } catch (error) {
      this.failure = error as Error;
      throw error;
    }
  }

  async commit(): Promise<void> {
    try {
      await this.execute('COMMIT');
      this.closed = true;
    } finally {
      await this.rollback();
    }
  }

  async rollback(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    await this.send('ROLLBACK').catch((error: unknown) => (this.failure ??= error as Error));
    // A statement that failed may never have been reset, and would keep later writes from being committed.
    if (this.failure) this.reconnect();
  }

  close(): void {
    void this.rollback();
  }

  batch(): never {
    throw new Error('Prisma sends one statement at a time');
  }

  executeMultiple(): never {
    return this.batch();
  }
}
