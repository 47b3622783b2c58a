import { sumBy } from '@/lib/core/collections';
import type { Period } from '@/lib/engines/logs';

/** Oldest first, with those that touch joined. */
export function mergePeriods(periods: readonly Period[]): Period[] {
  const merged: Period[] = [];
  for (const period of periods.toSorted((a, b) => a.from - b.from)) {
    const last = merged.at(-1);
    if (last && period.from <= last.to) last.to = Math.max(last.to, period.to);
    else merged.push({ ...period });
  }
  return merged;
}

export function clipPeriods(periods: readonly Period[], from: number, to = Infinity): Period[] {
  return periods
    .map((period) => ({ from: Math.max(period.from, from), to: Math.min(period.to, to) }))
    .filter((period) => period.from < period.to);
}

export function secondsIn(periods: readonly Period[]): number {
  return sumBy(periods, ({ from, to }) => to - from) / 1000;
}
