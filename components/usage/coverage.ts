import { formatCount, formatSeconds } from '@/components/format/numbers';
import type { Coverage, UnusedViews } from '@/lib/monitor/usage/schema';

export function describeCoverage({ periods, seconds }: Coverage): string {
  if (periods.length === 0) return 'No query log has been counted yet.';
  const gaps = periods.length > 1 ? `, with ${formatCount(periods.length - 1, 'gap')}` : '';
  return `Counted from ${formatSeconds(seconds)} of query log${gaps}.`;
}

/** Claims only the period that the log covers. */
export function describeUnused({ days, coverage, views }: UnusedViews): string {
  if (views === null) return `Unused views cannot be told. ${coverage.notice?.message ?? describeCoverage(coverage)}`;
  const period = formatCount(days, 'day');
  return coverage.seconds >= days * 86_400 * 0.99
    ? `Nobody read these, or anything downstream, in the last ${period}.`
    : `Nobody read these, or anything downstream, in ${formatSeconds(coverage.seconds)} of query log. That is short of the ${period} it takes to be sure.`;
}
