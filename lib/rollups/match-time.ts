import { DAY } from '@/lib/core/time';
import { boundary, CLOCK_WIDTHS, isClockGrain, offsetAt, type Range } from '@/lib/datasets/calendar';
import { GRAINS, type Grain } from '@/lib/datasets/query-schema';
import type { ResolvedTime } from '@/lib/datasets/resolve-query';
import type { Layout } from './layout';
import type { Reason } from './schema';

export type StoredTime = NonNullable<Layout['time']>;

/** A time range, cut at a rollup's bucket boundaries. */
export interface Split {
  /** Whole buckets. */
  inner: Range;
  /** The ends that cut through a bucket, which only the source can answer. */
  edges: Range[];
}

/** Whether every boundary of `coarse` is one of `fine`. */
export function nests(fine: Grain, coarse: Grain): boolean {
  return fine === coarse || (fine !== 'week' && GRAINS.indexOf(fine) < GRAINS.indexOf(coarse));
}

export function splitRange({ from, to }: Range, { grain, zone }: Pick<StoredTime, 'grain' | 'zone'>): Split | null {
  const inner = {
    from: from === null ? null : boundary(from, 'after', grain, zone),
    to: to === null ? null : boundary(to, 'before', grain, zone),
  };
  const edges = [
    ...(inner.from === from ? [] : [{ from, to: inner.from }]),
    ...(inner.to === to ? [] : [{ from: inner.to, to }]),
  ];
  const empty = inner.from !== null && inner.to !== null && inner.from >= inner.to;
  return empty && edges.length > 0 ? null : { inner, edges };
}

/** Why a chart's buckets cannot be made of a rollup's, if they cannot. */
export function bucketMismatch(stored: StoredTime, time: ResolvedTime, now: number): Reason | null {
  const { grain, zone } = time;
  const field = time.dimension.field.name;
  if (grain === null) return null;
  if (GRAINS.indexOf(stored.grain) > GRAINS.indexOf(grain) && grain !== 'week') {
    const message = `The rollup keeps "${field}" by ${stored.grain}, and the chart needs ${grain}s. Give the rollup the grain "${grain}".`;
    return { code: 'grain-too-coarse', field, message };
  }
  if (!nests(stored.grain, grain)) {
    const message = `The rollup keeps "${field}" by ${stored.grain}, and ${grain}s are not made of whole ${stored.grain}s. Give the rollup the grain "day".`;
    return { code: 'grain-not-nested', field, message };
  }
  if (stored.zone === zone || sharesBoundaries(stored, time, now)) return null;
  const finer = sharesBoundaries({ ...stored, grain: 'hour' }, time, now) ? 'hour' : 'minute';
  const message = `The rollup's ${stored.grain}s are those of ${stored.zone}, and do not line up with ${zone}. Build it in ${zone}, or with the grain "${finer}".`;
  return { code: 'time-zone-differs', field, message };
}

/** By the zones' offsets in both seasons. The routed SQL checks each stored bucket too, since offsets have a history. */
function sharesBoundaries(stored: StoredTime, { zone, range }: ResolvedTime, now: number): boolean {
  if (!isClockGrain(stored.grain)) return false;
  const width = CLOCK_WIDTHS[stored.grain];
  const instant = Math.min(now, range.to ?? now);
  return [instant, instant - 182 * DAY].every((at) => (offsetAt(at, zone) - offsetAt(at, stored.zone)) % width === 0);
}
