import { byConnection } from '@/lib/connections/by-connection';
import { sumBy } from '@/lib/core/collections';
import { DAY, instant, MINUTE } from '@/lib/core/time';
import { store } from '@/lib/store/store';
import { during, floorTo } from '../logs/buckets';
import { clipPeriods } from '../logs/periods';
import { loadCountedViews } from './counted-views';
import { loadCounted } from './coverage';
import { countedRange } from './hit-rate';

const SPARKLINE_STEPS = 30;

export interface ViewReads {
  reads: number | null;
  /** Oldest first; null where no log was counted. */
  sparkline: (number | null)[];
  lastReadAt: string | null;
}

type Reads = Promise<ReadonlyMap<string, ViewReads>>;

/** Only a scan counts reads, and no step is shorter than a minute. So those who ask in between share one answer. */
export function readsAsOf(connectionId: string, revision: string | null): Reads {
  const known = byConnection<{ key: string; reads: Reads }>('view-reads');
  const key = `${floorTo(Date.now(), MINUTE)} ${revision}`;
  const last = known.get(connectionId);
  if (last?.key === key) return last.reads;
  const reads = readsByView(connectionId);
  known.set(connectionId, { key, reads });
  reads.catch(() => known.delete(connectionId));
  return reads;
}

/** The hits of the last day, or of as much of it as was counted, by view id. */
async function readsByView(connectionId: string): Promise<Map<string, ViewReads>> {
  const { steps, periods } = countedRange(await loadCounted(connectionId), DAY / 1000, 0, SPARKLINE_STEPS);
  const columns: { periods: typeof periods; hits: Map<string, number | null> }[] = [];
  for (const start of periods.length === 0 ? [] : steps.starts) {
    const sums = await store().usageBucket.groupBy({
      by: ['viewId'],
      where: { connectionId, startAt: during(start, start + steps.step) },
      _sum: { hits: true },
    });
    const hits = new Map(sums.map(({ viewId, _sum }) => [viewId, _sum.hits]));
    columns.push({ periods: clipPeriods(periods, start, start + steps.step), hits });
  }
  const reads = new Map<string, ViewReads>();
  for (const { viewId, countedFrom, lastReadAt } of (await loadCountedViews(connectionId)).values()) {
    const sparkline = columns.map((column) =>
      clipPeriods(column.periods, countedFrom).length === 0 ? null : (column.hits.get(viewId) ?? 0),
    );
    const known = sparkline.filter((hits) => hits !== null);
    const total = known.length === 0 ? null : sumBy(known, (hits) => hits);
    reads.set(viewId, { reads: total, sparkline, lastReadAt: instant(lastReadAt) });
  }
  return reads;
}
