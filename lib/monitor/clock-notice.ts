import { inWords } from '@/lib/core/words';
import type { Notice } from '@/lib/engines/snapshot';
import { MAX_SKEW_MS } from '@/lib/store/clock';

/** `theirs` is the warehouse's clock, read at some moment between `from` and `to` on this machine's. */
export function clockNotices(theirs: number, from: number, to: number): Notice[] {
  const lead = Math.max(0, theirs - to) + Math.min(0, theirs - from);
  if (Math.abs(lead) < MAX_SKEW_MS) return [];
  const gap = `${inWords(Math.abs(lead) / 1000)} ${lead > 0 ? 'ahead of' : 'behind'}`;
  return [
    {
      code: 'clock-skew',
      message: `The warehouse's clock is ${gap} Viewkeeper's. Health and lag are right, but schedules and ranges that end now go by Viewkeeper's clock.`,
      remedy: 'Synchronise the clocks of both machines, such as with NTP.',
    },
  ];
}
