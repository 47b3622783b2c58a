import { DAY, instant } from '@/lib/core/time';
import { isGapNotice } from '@/lib/engines/clickhouse/cluster-notices';
import { clipPeriods, secondsIn } from '../logs/periods';
import { loadCountedViews, type CountedView } from './counted-views';
import { describeCoverage, loadCounted } from './coverage';
import type { UnusedViews } from './schema';

const COMPLETE_SHARE = 0.99;

export async function unusedViews(connectionId: string, days: number): Promise<UnusedViews> {
  const counted = await loadCounted(connectionId);
  const from = counted.now - days * DAY;
  const periods = clipPeriods(counted.periods, from);
  const coverage = describeCoverage(periods, counted.notice);
  // A view may be read on a node that is out of sight, and on no other.
  if (periods.length === 0 || isGapNotice(counted.notice)) return { days, coverage, views: null };

  const all = await loadCountedViews(connectionId);
  const views = [...all.values()].flatMap((view) => {
    const lastReadAt = lastReadDownstream(view, all);
    const observedSeconds = secondsIn(clipPeriods(periods, view.countedFrom));
    if (observedSeconds === 0 || (lastReadAt !== null && lastReadAt >= from)) return [];
    const complete = observedSeconds * 1000 >= days * DAY * COMPLETE_SHARE;
    return { id: view.viewId, lastReadAt: instant(lastReadAt), observedSeconds, complete };
  });
  return { days, coverage, views };
}

function lastReadDownstream(view: CountedView, all: ReadonlyMap<string, CountedView>): number | null {
  // A Set's iterator visits what is added on the way, and a cycle adds nothing.
  const reached = new Set([view]);
  for (const { downstream } of reached) {
    for (const next of downstream.flatMap((id) => all.get(id) ?? [])) reached.add(next);
  }
  const times = [...reached].flatMap(({ lastReadAt }) => lastReadAt ?? []);
  return times.length === 0 ? null : Math.max(...times);
}
