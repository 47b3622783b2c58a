import { groupBy, sumBy } from '@/lib/core/collections';
import { store } from '@/lib/store/store';
import { during } from '../logs/buckets';
import { replaceRows } from '../logs/replace-rows';
import { thinTiers, type Thinning } from '../logs/tiers';
import { costliest, shapeCountsSchema } from './tally';

export function thinUsage(connectionId: string, thinning: Thinning): Promise<void> {
  const finerThan = (step: number): { connectionId: string; seconds: { lt: number } } => ({
    connectionId,
    seconds: { lt: step / 1000 },
  });
  return thinTiers(thinning, {
    oldest: async (step) =>
      (await store().usageBucket.aggregate({ where: finerThan(step), _min: { startAt: true } }))._min.startAt,
    merge: async (start, step) => {
      const where = { connectionId, startAt: during(start, start + step) };
      const buckets = await store().usageBucket.findMany({ where, orderBy: { startAt: 'asc' } });
      const merged = [...groupBy(buckets, ({ viewId }) => viewId)].map(([viewId, own]) => {
        const bucket = {
          connectionId,
          viewId,
          startAt: own[0]?.startAt ?? new Date(start),
          seconds: step / 1000,
          hits: sumBy(own, ({ hits }) => hits),
          misses: sumBy(own, ({ misses }) => misses),
          shapes: costliest(own.flatMap(({ shapes }) => shapeCountsSchema.parse(shapes))),
        };
        return [viewId, [bucket]] as const;
      });
      await replaceRows(merged, {
        remove: (tx, ids) => tx.usageBucket.deleteMany({ where: { ...where, viewId: { in: ids } } }),
        create: (tx, data) => tx.usageBucket.createMany({ data }),
      });
    },
  });
}
