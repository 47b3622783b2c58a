import { digest } from '@/lib/core/digest';
import { DAY, HOUR, MINUTE } from '@/lib/core/time';
import { UTC } from '@/lib/datasets/calendar';
import type { Query } from '@/lib/datasets/query-schema';
import { resolveRange } from '@/lib/datasets/resolve-query';

/**
 * Shared by the queries that give the source like work: the same fields and filters over ranges of the same length.
 * Order and limit are left out, as they apply to what has already been read.
 */
export function shapeOf(query: Query, at: number): string {
  const { dataset, dimensions, measures, filters, calculations = [], time } = query;
  const unordered = (items: readonly unknown[]): string[] => items.map((item) => JSON.stringify(item)).sort();
  return digest([
    dataset,
    unordered(dimensions),
    unordered(measures),
    unordered(filters.map(({ field, op, values }) => [field, op, unordered(values)])),
    unordered(calculations.map(({ field, op, period }) => [field, op, period])),
    time && [time.field, time.grain, lengthOf(time, at)],
  ]);
}

/** To the nearest day, hour or minute, whichever it is at least two of. One with an open end goes by the other end. */
function lengthOf(time: NonNullable<Query['time']>, at: number): unknown {
  // Each end by itself: outside the dataset's zone, a local time and an instant can change places, which is refused.
  const { from } = resolveRange({ ...time, to: undefined }, time.timezone ?? UTC, at);
  const { to } = resolveRange({ ...time, from: undefined }, time.timezone ?? UTC, at);
  if (from === null || to === null) return [from, to];
  const unit = [DAY, HOUR].find((size) => to - from >= 2 * size) ?? MINUTE;
  return Math.round((to - from) / unit) * unit;
}
