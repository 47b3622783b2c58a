import { isDeepStrictEqual } from 'node:util';
import { USAGE } from '@/lib/charts/query-log';
import { DAY, HOUR } from '@/lib/core/time';
import { floorTo } from '@/lib/monitor/logs/buckets';
import { FINISHED } from '@/lib/monitor/runs/thin';
import { TOTAL } from '@/lib/monitor/usage/tally';
import type { Prisma, Scan } from '@/lib/store/generated/client';
import { withLease } from '@/lib/store/lease';
import { store } from '@/lib/store/store';
import { advanceCounts, type Counts, type Series, type Sums } from './counts';

/** Adds what has happened to the counters of every connection, by one worker at a time. */
export async function tallyMetrics(now = new Date()): Promise<void> {
  await withLease('metrics', async () => {
    for (const scan of await store().scan.findMany({ where: { lastSuccessAt: { not: null } } })) {
      await store().$transaction((tx) => tally(tx, scan, now));
    }
  });
}

async function tally(tx: Prisma.TransactionClient, scan: Scan, now: Date): Promise<void> {
  const where = { connectionId: scan.connectionId };
  const last = await tx.metricTally.findUnique({ where });
  const since = new Date(Math.max(await openFrom(tx, scan, now), last?.since.getTime() ?? 0));
  const next = await sumsSince(tx, scan.connectionId, since);
  const hasMoved = last !== null && last.since < since;
  const recent = hasMoved ? await sumsSince(tx, scan.connectionId, last.since) : next;

  const views = new Set((await tx.seenView.findMany({ where, select: { viewId: true } })).map(({ viewId }) => viewId));
  const datasets = new Set((await tx.dataset.findMany({ where, select: { name: true } })).map(({ name }) => name));
  const exists = ([counter, subject]: Series): boolean => (counter === 'chartQueries' ? datasets : views).has(subject);
  const counts = advanceCounts((last?.counts ?? {}) as Counts, recent, next, exists);
  if (!hasMoved && isDeepStrictEqual(counts, last?.counts)) return;
  await tx.metricTally.upsert({ where, create: { ...where, since, counts }, update: { since, counts } });
}

/**
 * The time from which history may still grow: logs are harvested by scans, and a run is stored by its start. It is a
 * whole hour, across which thinning moves nothing, and within the shortest retention.
 */
async function openFrom(
  tx: Prisma.TransactionClient,
  { connectionId, lastSuccessAt }: Scan,
  now: Date,
): Promise<number> {
  const running = await tx.run.aggregate({ where: { connectionId, status: 'running' }, _min: { startedAt: true } });
  const oldest = Math.min(Number(lastSuccessAt ?? now), Number(running._min.startedAt ?? now));
  return floorTo(Math.max(oldest - HOUR, now.getTime() - DAY + HOUR), HOUR);
}

async function sumsSince(tx: Prisma.TransactionClient, connectionId: string, since: Date): Promise<Sums> {
  const sums = new Map<string, number>();
  const add = (series: Series, amount: number | null): void => {
    const key = JSON.stringify(series);
    if (amount) sums.set(key, (sums.get(key) ?? 0) + amount);
  };
  const runs = await tx.run.groupBy({
    by: ['viewId', 'trigger', 'status'],
    where: { connectionId, startedAt: { gte: since }, status: FINISHED },
    _sum: { count: true, inserts: true, failedInserts: true },
  });
  for (const { viewId, trigger, status, _sum } of runs) {
    if (trigger !== 'insert') add(['runs', viewId, status], _sum.count);
    add(['inserts', viewId, 'succeeded'], (_sum.inserts ?? 0) - (_sum.failedInserts ?? 0));
    add(['inserts', viewId, 'failed'], _sum.failedInserts);
  }
  const reads = await tx.usageBucket.groupBy({
    by: ['viewId'],
    where: { connectionId, startAt: { gte: since }, viewId: { not: TOTAL } },
    _sum: { hits: true, misses: true },
  });
  for (const { viewId, _sum } of reads) {
    add(['reads', viewId, 'hit'], _sum.hits);
    add(['reads', viewId, 'miss'], _sum.misses);
  }
  const queries = await tx.loggedQuery.groupBy({
    by: ['datasetName', 'route'],
    where: { dataset: { connectionId }, at: { gte: since }, status: 'answered', ...USAGE },
    _count: true,
  });
  for (const { datasetName, route, _count } of queries) add(['chartQueries', datasetName, route ?? 'source'], _count);
  return sums;
}
