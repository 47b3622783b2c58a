import { DAY } from '@/lib/core/time';
import { floorTo } from '@/lib/monitor/logs/buckets';
import { withLease } from '@/lib/store/lease';
import { store } from '@/lib/store/store';
import { tallyEarlierRuns, tallyQueries } from './tally-queries';
import { tallyViews, thinViewTallies } from './tally-views';
import { thinTotals } from './thin-totals';

/** A year can be set beside the year before it. */
const KEPT_DAYS = 800;

/** Brings the reports' totals up to date. It must run before the history that they come from is pruned. */
export async function keepTotals(now = Date.now()): Promise<void> {
  await tallyQueries();
  await tallyEarlierRuns();
  await withLease('report-totals', async () => {
    for (const { id } of await store().connection.findMany({ select: { id: true } })) {
      await tallyViews(id, now);
      await thinViewTallies(id, now);
    }
    await thinTotals(now);
    const where = { at: { lt: new Date(floorTo(now - KEPT_DAYS * DAY, DAY)) } };
    await store().queryTally.deleteMany({ where });
    await store().refreshTally.deleteMany({ where });
    await store().viewTally.deleteMany({ where });
  });
}
