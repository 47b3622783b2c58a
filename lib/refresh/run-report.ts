import { chunk } from '@/lib/core/collections';
import { messageOf } from '@/lib/core/errors';
import type { CommandResult } from '@/lib/engines/warehouse';
import { maskSecrets } from '@/lib/sql/mask';
import { display, type Sql } from '@/lib/sql/template';
import type { Prisma } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { writeTogether } from '@/lib/store/write-together';
import { updateRunning } from './runs';

const SQL_LENGTH = 50_000;
/** Of each view and outcome, so that a string of successes does not push out the failure before it. */
const REPORTS_KEPT = 50;

type Transaction = Prisma.TransactionClient;

/**
 * What a run has sent, and how far it is. A statement is stored before it is sent, so a run that hangs or is killed
 * shows where. All else is written with the next statement, since every commit waits for the disk.
 */
export class RunReport {
  private figures: Prisma.RunUpdateManyMutationInput = {};
  private readBytes = 0;
  private unwritten: ((transaction: Transaction) => Promise<unknown>)[] = [];

  constructor(private readonly runId: string) {}

  note(figures: Prisma.RunUpdateManyMutationInput): void {
    Object.assign(this.figures, figures);
  }

  noteMapping(mapping: readonly { target: string; sources: readonly string[] }[]): void {
    const { runId } = this;
    const targets = mapping.map(({ target, sources }) => ({ target, sources }));
    this.unwritten.push(({ runMapping }) =>
      runMapping.upsert({ where: { runId }, create: { runId, targets }, update: { targets } }),
    );
  }

  /** Throws instead of sending once the run has been cancelled, superseded or taken over. */
  async statement(statement: Sql, queryId: string, send: () => Promise<CommandResult>): Promise<CommandResult> {
    const { runId } = this;
    const text = maskSecrets(display(statement));
    const sql = text.length > SQL_LENGTH ? `${text.slice(0, SQL_LENGTH)}…` : text;
    const where = await store().$transaction(async (transaction) => {
      await updateRunning(transaction, runId, this.changes());
      for (const write of this.unwritten) await write(transaction);
      return transaction.runStatement.create({ data: { runId, sql, queryId }, select: { id: true } });
    });
    [this.figures, this.readBytes, this.unwritten] = [{}, 0, []];
    const end = (data: Prisma.RunStatementUpdateManyMutationInput): void =>
      void this.unwritten.push(({ runStatement }) => runStatement.updateMany({ where, data }));
    try {
      const result = await send();
      const { elapsedMs, readRows, writtenRows, memoryBytes } = result;
      end({ durationMs: Math.round(elapsedMs), readRows, writtenRows, memoryBytes });
      this.readBytes += result.readBytes;
      return result;
    } catch (error) {
      end({ error: messageOf(error) });
      this.note({ queryId });
      throw error;
    }
  }

  /** Writes the rest. Another may have ended the run, which then shows no progress, or dropped it with its view. */
  close(): Promise<void> {
    return store().$transaction(async (transaction) => {
      const data = { ...this.changes(), progress: undefined };
      if ((await transaction.run.updateMany({ where: { id: this.runId }, data })).count === 0) return;
      for (const write of this.unwritten) await write(transaction);
    });
  }

  private changes(): Prisma.RunUpdateManyMutationInput {
    return { ...this.figures, readBytes: { increment: this.readBytes } };
  }
}

/** Forgets the statements and the mapping of all but the newest runs. The runs themselves are thinned with history. */
export async function pruneReports(kept = REPORTS_KEPT): Promise<void> {
  const reported = { OR: [{ statements: { some: {} } }, { mapping: { isNot: null } }] };
  const where = { managedViewKey: { not: null }, ...reported };
  const groups = await store().run.groupBy({ by: ['managedViewKey', 'status'], where, _count: true });
  for (const { _count, ...group } of groups.filter(({ _count }) => _count > kept)) {
    const old = await store().run.findMany({
      where: { ...group, ...reported },
      orderBy: { id: 'desc' },
      skip: kept,
      take: _count,
      select: { id: true },
    });
    for (const batch of chunk(old, 100)) {
      const theirs = { where: { runId: { in: batch.map(({ id }) => id) } } };
      await writeTogether((tx) => [tx.runStatement.deleteMany(theirs), tx.runMapping.deleteMany(theirs)]);
    }
  }
}
