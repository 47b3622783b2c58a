import { DAY } from '@/lib/core/time';
import { retentionDays } from '@/lib/monitor/retention';
import type { Prisma } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import type { Verdict, VerifyAnswer } from '../verify/schema';
import { verifyRunSchema, type VerifyRun } from './schema';

const SHOWN = 50;

type Figures = Pick<
  Prisma.VerifyRunCreateManyInput,
  'result' | 'reason' | 'matched' | 'drifted' | 'unverifiable' | 'skipped' | 'readBytes'
>;

/** What is kept of an answer: not the groups that differ, which are raw rows. */
export function figuresOf({ result, reason, partitions, skippedColumns, readBytes }: VerifyAnswer): Figures {
  const count = (verdict: Verdict): number => partitions.filter((partition) => partition.result === verdict).length;
  const counts = { matched: count('match'), drifted: count('drift'), unverifiable: count('unverifiable') };
  return { result, reason, ...counts, skipped: skippedColumns, readBytes };
}

export async function listRuns(connectionId: string, target: string): Promise<VerifyRun[]> {
  const rows = await store().verifyRun.findMany({
    where: { connectionId, target },
    orderBy: [{ startedAt: 'desc' }, { id: 'desc' }],
    take: SHOWN,
  });
  return rows.map(({ viewId, startedAt, skipped, ...row }) =>
    verifyRunSchema.parse({ ...row, view: viewId, startedAt: startedAt.toISOString(), skippedColumns: skipped }),
  );
}

/** Drift and acceptances never lapse with age: they go only once their view is gone. */
export async function pruneVerifications(now = new Date()): Promise<void> {
  const old = { lt: new Date(now.getTime() - retentionDays() * DAY) };
  await store().verifyRun.deleteMany({ where: { startedAt: old } });
  await store().targetVerdict.deleteMany({
    where: { triedAt: old, OR: [{ result: { not: 'drift' } }, { replaced: true }] },
  });
  const targets = await store().targetVerdict.groupBy({ by: ['connectionId', 'target'], where: { triedAt: old } });
  for (const { connectionId, target } of targets) {
    if ((await store().seenTable.count({ where: { connectionId, tableId: target } })) === 0)
      await store().targetVerdict.deleteMany({ where: { connectionId, target, triedAt: old } });
  }
  for (const view of await store().acceptance.groupBy({ by: ['connectionId', 'viewId'], where: { at: old } })) {
    if ((await store().seenView.count({ where: view })) === 0) await store().acceptance.deleteMany({ where: view });
  }
}
