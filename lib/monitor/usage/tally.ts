import { z } from 'zod';
import { groupBy, sumBy } from '@/lib/core/collections';
import { HOUR, MINUTE } from '@/lib/core/time';
import type { LoggedReads, LogSlice } from '@/lib/engines/logs';
import { floorTo } from '../logs/buckets';
import type { Verdict } from './classify';

/** The view id of the connection's total, in which a query counts once. */
export const TOTAL = '';

const SHAPES_PER_BUCKET = 20;

export const shapeCountsSchema = z.array(
  z.object({ shape: z.string(), count: z.number(), durationMs: z.number(), readBytes: z.number() }),
);

export type ShapeCount = z.infer<typeof shapeCountsSchema>[number];

export interface Bucket {
  viewId: string;
  startAt: number;
  seconds: number;
  hits: number;
  misses: number;
  shapes: ShapeCount[];
}

/** Adds up the counts of each shape, and keeps those that took the most time. */
export function costliest(counts: readonly ShapeCount[], limit = SHAPES_PER_BUCKET): ShapeCount[] {
  return [...groupBy(counts, ({ shape }) => shape)]
    .map(([shape, same]) => ({
      shape,
      count: sumBy(same, ({ count }) => count),
      durationMs: sumBy(same, ({ durationMs }) => durationMs),
      readBytes: sumBy(same, ({ readBytes }) => readBytes),
    }))
    .sort((a, b) => b.durationMs - a.durationMs || b.count - a.count)
    .slice(0, limit);
}

/** A query counts for a view only from the time in `countedFrom`: nobody can miss a view that does not exist yet. */
export function tallyReads(
  classified: readonly (readonly [LoggedReads, Verdict])[],
  countedFrom: ReadonlyMap<string, number>,
  { windows, detailFrom }: LogSlice,
): Bucket[] {
  const buckets = new Map<string, Bucket>();
  const bucketOf = (viewId: string, at: number): Bucket => {
    const step = at < detailFrom ? HOUR : MINUTE;
    const startAt = Math.max(floorTo(at, step), ...windows.map(({ from }) => from).filter((from) => from <= at));
    const key = `${startAt} ${viewId}`;
    const bucket = buckets.get(key) ?? { viewId, startAt, seconds: step / 1000, hits: 0, misses: 0, shapes: [] };
    buckets.set(key, bucket);
    return bucket;
  };

  for (const [{ slots, shape }, verdict] of classified) {
    for (const { at, ...spent } of slots) {
      const existed = (id: string): boolean => (countedFrom.get(id) ?? Infinity) <= at;
      const [hit, missed] = [verdict.hit.filter(existed), verdict.missed.filter(existed)];
      for (const id of hit) bucketOf(id, at).hits += spent.count;
      for (const id of missed) {
        const bucket = bucketOf(id, at);
        bucket.misses += spent.count;
        if (shape) bucket.shapes.push({ shape: shape.hash, ...spent });
      }
      if (hit.length > 0) bucketOf(TOTAL, at).hits += spent.count;
      else if (missed.length > 0) bucketOf(TOTAL, at).misses += spent.count;
    }
  }
  return [...buckets.values()].map((bucket) => ({ ...bucket, shapes: costliest(bucket.shapes) }));
}
