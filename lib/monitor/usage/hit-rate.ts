import { groupBy, sumBy } from '@/lib/core/collections';
import { instant } from '@/lib/core/time';
import type { Period } from '@/lib/engines/logs';
import { store } from '@/lib/store/store';
import { describeSteps, stepsBetween, type Steps } from '../logs/buckets';
import { clipPeriods } from '../logs/periods';
import { loadCountedViews, type CountedView } from './counted-views';
import { describeCoverage, loadCounted, type Counted } from './coverage';
import { loadRewriteCosts } from './harvest-rewrites';
import type { ConnectionUsage, MissedQueries, UsageFigures, ViewUsage } from './schema';
import { costliest, shapeCountsSchema, TOTAL } from './tally';

const MAX_STEPS = 96;
const MAX_MISSED = 50;

interface Counts {
  hits: number | null;
  misses: number | null;
}

type Series = Omit<ViewUsage, 'lastReadAt' | 'missesUnknown' | 'rewrite'>;

/** The last `rangeSeconds`, or as much of them as was counted since `countedFrom`. */
export function countedRange(
  counted: Counted,
  rangeSeconds: number,
  countedFrom = 0,
  maxSteps = MAX_STEPS,
): { steps: Steps; periods: Period[] } {
  const all = clipPeriods(counted.periods, countedFrom);
  const earliest = Math.max(counted.now - rangeSeconds * 1000, all[0]?.from ?? 0);
  const steps = stepsBetween(earliest, counted.now, maxSteps);
  return { steps, periods: clipPeriods(all, steps.from) };
}

function figuresOf(counts: readonly Counts[], periods: readonly Period[], missesKnown: boolean): UsageFigures {
  if (periods.length === 0) return { hits: null, misses: null, hitRate: null };
  const hits = sumBy(counts, (count) => count.hits ?? 0);
  const misses = missesKnown ? sumBy(counts, (count) => count.misses ?? 0) : null;
  return { hits, misses, hitRate: misses === null || hits + misses === 0 ? null : hits / (hits + misses) };
}

async function seriesOf(
  where: { connectionId: string; viewId: string },
  { steps, periods }: ReturnType<typeof countedRange>,
  { notice }: Counted,
  missesKnown: boolean,
): Promise<Series> {
  const buckets = await store().usageBucket.findMany({
    where: { ...where, startAt: { gte: new Date(steps.from) } },
    select: { startAt: true, hits: true, misses: true },
  });
  const byStep = groupBy(buckets, ({ startAt }) => Math.floor((startAt.getTime() - steps.from) / steps.step));
  return {
    ...describeSteps(steps),
    ...figuresOf(buckets, periods, missesKnown),
    coverage: describeCoverage(periods, notice),
    points: steps.starts.map((start, i) => ({
      at: new Date(start).toISOString(),
      ...figuresOf(byStep.get(i) ?? [], clipPeriods(periods, start, start + steps.step), missesKnown),
    })),
  };
}

export async function connectionUsage(connectionId: string, rangeSeconds: number): Promise<ConnectionUsage> {
  const counted = await loadCounted(connectionId);
  const views = [...(await loadCountedViews(connectionId)).values()];
  const range = countedRange(counted, rangeSeconds);
  const sums = await store().usageBucket.groupBy({
    by: ['viewId'],
    where: { connectionId, startAt: { gte: new Date(range.steps.from) } },
    _sum: { hits: true, misses: true },
  });
  const rewrites = await loadRewriteCosts(connectionId);
  const sumsOf = new Map(sums.map(({ viewId, _sum }) => [viewId, [_sum]]));
  const missesKnown = views.length === 0 || views.some(({ missesUnknown }) => missesUnknown === null);
  return {
    ...(await seriesOf({ connectionId, viewId: TOTAL }, range, counted, missesKnown)),
    views: views
      .map(({ viewId, countedFrom, lastReadAt, missesUnknown }) => ({
        id: viewId,
        ...figuresOf(sumsOf.get(viewId) ?? [], clipPeriods(range.periods, countedFrom), missesUnknown === null),
        lastReadAt: instant(lastReadAt),
        missesUnknown,
        rewrite: rewrites.get(viewId) ?? null,
      }))
      .sort((a, b) => (b.hits ?? -1) - (a.hits ?? -1)),
  };
}

async function countedView(connectionId: string, viewId: string): Promise<CountedView> {
  const uncounted = { viewId, countedFrom: Infinity, lastReadAt: null, downstream: [], missesUnknown: null };
  return (await loadCountedViews(connectionId, viewId)).get(viewId) ?? uncounted;
}

export async function viewUsage(connectionId: string, viewId: string, rangeSeconds: number): Promise<ViewUsage> {
  const counted = await loadCounted(connectionId);
  const { countedFrom, lastReadAt, missesUnknown } = await countedView(connectionId, viewId);
  const range = countedRange(counted, rangeSeconds, countedFrom);
  const series = await seriesOf({ connectionId, viewId }, range, counted, missesUnknown === null);
  const rewrite = (await loadRewriteCosts(connectionId)).get(viewId) ?? null;
  return { ...series, lastReadAt: instant(lastReadAt), missesUnknown, rewrite };
}

export async function missedQueries(
  connectionId: string,
  viewId: string,
  rangeSeconds: number,
): Promise<MissedQueries> {
  const counted = await loadCounted(connectionId);
  const { countedFrom, missesUnknown } = await countedView(connectionId, viewId);
  const { steps, periods } = countedRange(counted, rangeSeconds, countedFrom);
  const coverage = describeCoverage(periods, counted.notice);
  if (periods.length === 0 || missesUnknown !== null) return { coverage, queries: null };

  const buckets = await store().usageBucket.findMany({
    where: { connectionId, viewId, startAt: { gte: new Date(steps.from) }, misses: { gt: 0 } },
  });
  const counts = costliest(
    buckets.flatMap(({ shapes }) => shapeCountsSchema.parse(shapes)),
    MAX_MISSED,
  );
  const texts = await store().queryShape.findMany({
    where: { connectionId, shape: { in: counts.map(({ shape }) => shape) } },
  });
  const queries = counts.flatMap((count) => {
    const text = texts.find(({ shape }) => shape === count.shape);
    return text ? { ...count, sql: text.sql, lastSeenAt: text.lastSeenAt.toISOString() } : [];
  });
  return { coverage, queries };
}
