import { DAY } from '@/lib/core/time';
import type { ScheduleSettings } from './schema';

/** The most of a day's budget that one verification gets, and that a target uses before the others go first. */
const SHARE = 1 / 4;
/** With less than this left, a verification would only be cut short. */
const DREGS = 1 / 50;

export interface Amount {
  seconds: number;
  bytes: number;
}

type Limits = Pick<ScheduleSettings, 'secondsPerDay' | 'bytesPerDay'>;

export const dayOf = (time: number): number => time - (time % DAY);

/** What the next verification may use. Null when the day's budget is gone. */
export function allowanceOf({ secondsPerDay, bytesPerDay }: Limits, spent: Amount): Amount | null {
  const [seconds, bytes] = [secondsPerDay - spent.seconds, bytesPerDay - spent.bytes];
  if (seconds < Math.max(1, secondsPerDay * DREGS) || bytes < bytesPerDay * DREGS) return null;
  return {
    seconds: Math.floor(Math.min(seconds, secondsPerDay * SHARE)),
    bytes: Math.ceil(Math.min(bytes, bytesPerDay * SHARE)),
  };
}

export function hadItsShare({ secondsPerDay, bytesPerDay }: Limits, spent: Amount): boolean {
  return spent.seconds >= secondsPerDay * SHARE || spent.bytes >= bytesPerDay * SHARE;
}
