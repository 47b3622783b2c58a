import { setImmediate } from 'node:timers/promises';
import { chunk, groupBy, sumBy, unique } from '@/lib/core/collections';
import { digest } from '@/lib/core/digest';
import { DAY } from '@/lib/core/time';
import { during, floorTo } from '@/lib/monitor/logs/buckets';
import type { Prisma } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';

/** So a quarter's report is exact in every time zone. */
const QUARTER_HOURS_KEPT = 100 * DAY;
const BATCH = 200;

type Merge = (transaction: Prisma.TransactionClient, day: number) => Promise<void>;

/** Old quarters of an hour become UTC days. Call it under a lease. */
export async function thinTotals(now: number): Promise<void> {
  const where = { at: { lt: new Date(floorTo(now - QUARTER_HOURS_KEPT, DAY)) } };
  const querySlots = await store().queryTally.groupBy({ by: ['at'], where });
  await mergeDays(querySlots, mergeQueries);
  const refreshSlots = await store().refreshTally.groupBy({ by: ['at'], where });
  await mergeDays(refreshSlots, mergeRefreshes);
}

async function mergeDays(slots: readonly { at: Date }[], merge: Merge): Promise<void> {
  const within = slots.map(({ at }) => at.getTime()).filter((at) => at % DAY !== 0);
  for (const day of unique(within.map((at) => floorTo(at, DAY)))) {
    await store().$transaction((transaction) => merge(transaction, day));
    await setImmediate();
  }
}

const mergeQueries: Merge = async ({ queryTally }, day) => {
  const where = { at: during(day, day + DAY) };
  const groups = await queryTally.groupBy({
    by: ['datasetName', 'dashboard', 'chart', 'rollup', 'shape', 'outcome', 'missReason', 'cached', 'measured'],
    where,
    _sum: { queries: true, durationMs: true, readBytes: true },
  });
  const rows = groups.map(({ _sum, ...key }) => ({
    ...key,
    id: digest([day, key]),
    at: new Date(day),
    queries: _sum.queries ?? 0,
    durationMs: _sum.durationMs ?? 0,
    readBytes: _sum.readBytes ?? 0,
  }));
  await queryTally.deleteMany({ where });
  for (const data of chunk(rows, BATCH)) await queryTally.createMany({ data });
};

const mergeRefreshes: Merge = async ({ refreshTally }, day) => {
  const where = { at: during(day, day + DAY) };
  const slots = await refreshTally.findMany({ where, orderBy: { at: 'asc' } });
  const byName = groupBy(slots, (slot) => JSON.stringify([slot.connectionId, slot.viewId]));
  const firsts = new Set([...byName.values()].map(([first]) => first));
  const byView = groupBy(slots, (slot) => JSON.stringify([slot.connectionId, slot.viewId, slot.rollup, slot.dataset]));
  const rows = [...byView.values()].flatMap((own) =>
    own.slice(0, 1).map((first) => ({
      ...first,
      // A view that took over another's name during the day keeps a total of its own, at its first slot.
      at: firsts.has(first) ? new Date(day) : first.at,
      runs: sumBy(own, ({ runs }) => runs),
      failedRuns: sumBy(own, ({ failedRuns }) => failedRuns),
      durationMs: sumBy(own, ({ durationMs }) => durationMs),
      readBytes: sumBy(own, ({ readBytes }) => readBytes),
    })),
  );
  await refreshTally.deleteMany({ where });
  for (const data of chunk(rows, BATCH)) await refreshTally.createMany({ data });
};
