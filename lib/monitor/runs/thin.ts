import { chunk, groupBy, sumBy } from '@/lib/core/collections';
import type { Prisma, Run as RunRow } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { writeTogether } from '@/lib/store/write-together';
import { during } from '../logs/buckets';
import { thinTiers, type Thinning } from '../logs/tiers';
import { storableDuration } from './run-row';

export const FINISHED = { in: ['succeeded', 'failed', 'cancelled'] };

const BATCH = 100;

type Merge = (last: RunRow, runs: readonly RunRow[]) => Prisma.RunUpdateManyMutationInput;

/** A view's buckets add up. */
export function thinInserts(connectionId: string, thinning: Thinning): Promise<void> {
  return thin({ connectionId, trigger: 'insert' }, thinning, ({ viewId }) => viewId, addInserts);
}

/** Of a view's refreshes with one outcome, the last stands for them all. */
export function thinRefreshes(connectionId: string, thinning: Thinning): Promise<void> {
  return thin(
    { connectionId, trigger: { not: 'insert' }, status: FINISHED },
    thinning,
    ({ viewId, status }) => `${status} ${viewId}`,
    (_, runs) => ({ count: sumBy(runs, ({ count }) => count) }),
  );
}

const addInserts: Merge = (last, runs) => {
  const sum = (field: 'inserts' | 'failedInserts' | 'durationMs' | 'readRows' | 'writtenRows'): number =>
    sumBy(runs, (run) => run[field] ?? 0);
  const { status, error, queryId } = runs.findLast((run) => run.status === 'failed') ?? last;
  return {
    status,
    error,
    queryId,
    startedAt: runs[0]?.startedAt,
    inserts: sum('inserts'),
    failedInserts: sum('failedInserts'),
    durationMs: storableDuration(sum('durationMs')),
    readRows: sum('readRows'),
    writtenRows: sum('writtenRows'),
    memoryBytes: Math.max(...runs.map(({ memoryBytes }) => memoryBytes ?? 0)),
  };
};

function thin(
  where: Prisma.RunWhereInput,
  thinning: Thinning,
  keyOf: (run: RunRow) => string,
  mergeRuns: Merge,
): Promise<void> {
  return thinTiers(thinning, {
    oldest: async (step) => {
      const finer = { ...where, bucketSeconds: { lt: step / 1000 } };
      return (await store().run.findFirst({ where: finer, orderBy: { startedAt: 'asc' } }))?.startedAt ?? null;
    },
    merge: async (start, step) => {
      const runs = await store().run.findMany({
        where: { ...where, startedAt: during(start, start + step) },
        orderBy: { startedAt: 'asc' },
      });
      for (const groups of chunk([...groupBy(runs, keyOf).values()], BATCH)) {
        await writeTogether((tx) =>
          groups.flatMap((group) => {
            const last = group.at(-1);
            if (!last) return [];
            const data = { ...mergeRuns(last, group), bucketSeconds: step / 1000 };
            const others = chunk(group.slice(0, -1), 500).map((batch) => batch.map(({ id }) => id));
            return [
              tx.run.updateMany({ where: { id: last.id }, data }),
              ...others.map((ids) => tx.run.deleteMany({ where: { id: { in: ids } } })),
            ];
          }),
        );
        await new Promise(setImmediate);
      }
    },
  });
}
