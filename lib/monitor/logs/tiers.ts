import { DAY, HOUR } from '@/lib/core/time';
import { floorTo, HOURS_KEPT } from './buckets';

export interface Thinning {
  now: number;
  /** How long rows keep their full detail. */
  detailMs: number;
  /** A harvest may still replace the rows from here on. */
  openFrom: number;
}

export interface Thinner {
  /** The time of the oldest row that is finer than `step`. */
  oldest: (step: number) => Promise<Date | null>;
  /** Merges the rows of one hour or day. */
  merge: (start: number, step: number) => Promise<void>;
}

/** Works through one hour or day at a time, so memory stays small however long thinning has waited. */
export async function thinTiers({ now, detailMs, openFrom }: Thinning, { oldest, merge }: Thinner): Promise<void> {
  for (const [step, age] of [
    [HOUR, detailMs],
    [DAY, HOURS_KEPT],
  ] as const) {
    const cutoff = floorTo(Math.min(now - age, openFrom), step);
    for (let at = await oldest(step); at && at.getTime() < cutoff; at = await oldest(step)) {
      await merge(floorTo(at.getTime(), step), step);
    }
  }
}
