import { DAY } from '@/lib/core/time';
import type { LivePartition } from '@/lib/engines/fingerprint';

/** The UTC midnight that starts the oldest day which a view keeps, so that partitions expire once a day. */
export function retentionCutoff(retentionDays: number | null, now: number): number {
  return retentionDays === null ? -Infinity : (Math.floor(now / DAY) - retentionDays) * DAY;
}

/** A partition expires with its newest row. One that reports no times never does. */
export function isExpired(partition: Pick<LivePartition, 'maxTime'> | undefined, cutoff: number): boolean {
  return (partition?.maxTime ?? Infinity) < cutoff;
}
