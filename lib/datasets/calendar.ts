import { memoize } from '@/lib/core/memoize';
import { DAY, HOUR, MINUTE } from '@/lib/core/time';
import type { Grain } from './query-schema';

// An instant is epoch milliseconds. A wall time is what a zone's clocks show, counted as if it were UTC.

export const UTC = 'UTC';

/** Half open. A null end is unbounded. */
export interface Range {
  from: number | null;
  to: number | null;
}

export type ClockGrain = Extract<Grain, 'minute' | 'hour'>;

export const CLOCK_WIDTHS: Record<ClockGrain, number> = { minute: MINUTE, hour: HOUR };

const MONTHS = { month: 1, quarter: 3, year: 12 };

export function isClockGrain(grain: Grain): grain is ClockGrain {
  return grain === 'minute' || grain === 'hour';
}

const formatOfLowerCase = memoize('zone-formats', (timeZone) => {
  return new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
});

/** A format is large, and a zone can be spelt in any case. */
const formatOf = (zone: string): Intl.DateTimeFormat => formatOfLowerCase(zone.toLowerCase());

/** One spelling for the names of one zone, such as `Etc/UTC` and `utc`. */
export const canonicalZone = memoize('canonical-zones', (zone) => formatOf(zone).resolvedOptions().timeZone);

/** Intl takes microseconds, and a query asks about its few instants many times. */
const knownOffset = memoize('zone-offsets', (key) => {
  const [instant, zone = UTC] = key.split(' ');
  return readOffset(Number(instant), zone);
});

export function offsetAt(instant: number, zone: string): number {
  return knownOffset(`${instant} ${zone}`);
}

function readOffset(instant: number, zone: string): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] =
    /GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(formatOf(zone).format(instant)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * 1000);
}

export function wallTime(instant: number, zone: string): number {
  return instant + offsetAt(instant, zone);
}

/** The first of a wall time that happens twice. One that the clocks skip keeps the offset from before the change. */
export function instantOf(wall: number, zone: string): number {
  const early = wall - offsetAt(wall - DAY, zone);
  const late = wall - offsetAt(wall + DAY, zone);
  return wallTime(early, zone) !== wall && wallTime(late, zone) === wall ? late : early;
}

const TIME_TEXT = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(:\d\d)?(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)?)?$/;

/** The instant that a text names, in nanoseconds. It is read in `zone` unless it has an offset of its own. */
export function parseTime(text: string, zone: string): bigint | null {
  const [, date, time = '00:00', seconds = ':00', fraction = '', offset] = TIME_TEXT.exec(text) ?? [];
  const iso = `${date ?? ''}T${time}${seconds}`;
  const wall = Date.parse(`${iso}Z`);
  // Date.parse rolls 30 February over into March.
  if (Number.isNaN(wall) || !new Date(wall).toISOString().startsWith(iso)) return null;
  const instant = offset === undefined ? instantOf(wall, zone) : Date.parse(iso + offset);
  return Number.isNaN(instant) ? null : BigInt(instant) * 1_000_000n + BigInt(fraction.padEnd(9, '0'));
}

function remainder(value: number, width: number): number {
  return ((value % width) + width) % width;
}

/** The wall time at which a bucket starts, `steps` buckets after the one that holds `wall`. */
export function wallBucket(wall: number, grain: Exclude<Grain, ClockGrain>, steps = 0): number {
  const day = new Date(wall - remainder(wall, DAY));
  if (grain === 'day') return day.getTime() + steps * DAY;
  if (grain === 'week') return day.getTime() + (7 * steps - remainder(day.getUTCDay() - 1, 7)) * DAY;
  const month = day.getUTCMonth();
  return day.setUTCMonth(month - (month % MONTHS[grain]) + steps * MONTHS[grain], 1);
}

/** The nearest bucket boundary on one side of an instant, or the instant itself if it is one. */
export function boundary(instant: number, side: 'before' | 'after', grain: Grain, zone: string): number {
  const wall = wallTime(instant, zone);
  if (!isClockGrain(grain)) {
    const start = instantOf(wallBucket(wall, grain), zone);
    return side === 'before' || start === instant ? start : instantOf(wallBucket(wall, grain, 1), zone);
  }
  const past = remainder(wall, CLOCK_WIDTHS[grain]);
  if (past === 0) return instant;
  // Again, because the clocks may have moved by half an hour on the way.
  return boundary(instant - past + (side === 'after' ? CLOCK_WIDTHS[grain] : 0), side, grain, zone);
}

export function isBounded({ from, to }: Range): boolean {
  return from !== null || to !== null;
}
