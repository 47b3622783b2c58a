import { DAY } from '@/lib/core/time';
import { unusedViews } from '@/lib/monitor/usage/unused';
import { freshnessRows, nativeBreakdown, routedBreakdown, unusedRows, type Facts } from './breakdowns';
import { caveatsOf } from './caveats';
import { loadDirectory, type Directory, type Reader } from './directory';
import { countOf, shareOf } from './figures';
import { bySteps, describePeriod, resolvePeriods, type ReportPeriods } from './period';
import { readOutcomesOverTime, readQueries, recordedSince } from './read-queries';
import { readViews, readViewsOverTime, type ViewTotals } from './read-views';
import type { PeriodInput, Point, Report } from './schema';
import { tallyQueries } from './tally-queries';
import { verdictOn } from './verdict';
import { NO_MEASURES } from './view-measures';

export async function loadReport(
  connectionId: string,
  input: PeriodInput,
  reader: Reader,
  now = Date.now(),
): Promise<Report> {
  const periods = resolvePeriods(input, now);
  const directory = await loadDirectory(connectionId, reader);
  await tallyQueries();
  const since = await recordedSince(connectionId, directory.datasets);
  const read = async (side: 'current' | 'previous'): Promise<Facts & ViewTotals> => ({
    queries: since !== null && since < periods[side].to ? await readQueries(directory.datasets, periods[side]) : null,
    ...(await readViews(directory, periods[side], now)),
  });
  const facts = { current: await read('current'), previous: await read('previous') };
  const routed = routedBreakdown(directory, facts);
  const { views: unread } = await unusedViews(connectionId, (Date.now() - periods.current.from) / DAY);
  const isCounted = unread !== null && facts.current.covered.countedSeconds > 0;
  return {
    connection: connectionId,
    timezone: periods.zone,
    period: describePeriod(periods.current, periods.zone),
    previousPeriod: describePeriod(periods.previous, periods.zone),
    verdict: verdictOn(routed.current),
    caveats: caveatsOf(periods, { current: facts.current.covered, previous: facts.previous.covered }, since, now),
    routed,
    native: nativeBreakdown(directory, facts),
    freshness: freshnessRows(directory, facts),
    unused: isCounted
      ? unusedRows(
          directory,
          facts,
          unread.map(({ id }) => id),
        )
      : null,
    step: periods.step,
    points: await readPoints(directory, periods, since),
  };
}

async function readPoints(
  directory: Directory,
  { current, steps }: ReportPeriods,
  since: number | null,
): Promise<Point[]> {
  const outcomes = bySteps(await readOutcomesOverTime(directory.datasets, current), steps);
  const views = await readViewsOverTime(directory, steps);
  return steps.map(({ from, to, label }, i) => {
    const [hits, misses] = [countOf(outcomes[i] ?? [], 'hit'), countOf(outcomes[i] ?? [], 'miss')];
    const { rollups = NO_MEASURES, native = NO_MEASURES, classified = NO_MEASURES } = views[i] ?? {};
    return {
      at: new Date(from).toISOString(),
      label,
      ...(since !== null && since < to ? { hits, misses } : { hits: null, misses: null }),
      hitRate: shareOf(hits, hits + misses),
      rollupsWithinTarget: shareOf(rollups.withinSeconds, rollups.watchedSeconds),
      nativeHitRate: shareOf(classified.hits, classified.hits + classified.misses),
      nativeWithinTarget: shareOf(native.withinSeconds, native.watchedSeconds),
    };
  });
}
