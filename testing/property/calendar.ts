import type { Random } from './random';
import { GRAINS, type Grain, type Time } from './vocabulary';

export const HOUR = 3600;
export const DAY = 24 * HOUR;

/** A zone, and an instant at which its clocks or its year change. */
export const TURNS = [
  ['America/New_York', '2023-11-05T06:00Z'],
  ['Europe/Berlin', '2024-03-31T01:00Z'],
  // By half an hour.
  ['Australia/Lord_Howe', '2024-04-06T15:00Z'],
  ['Australia/Lord_Howe', '2023-09-30T15:30Z'],
  ['Australia/Adelaide', '2024-04-06T16:30Z'],
  // Midnight comes twice, or not at all.
  ['America/Havana', '2023-11-05T05:00Z'],
  ['America/Santiago', '2023-09-03T04:00Z'],
  ['Asia/Kolkata', '2023-12-31T18:30Z'],
  ['Asia/Kathmandu', '2024-02-29T18:15Z'],
  ['UTC', '2024-01-01T00:00Z'],
] as const;

export const ZONES = [...new Set(TURNS.map(([zone]) => zone))];

/** Where a world's rows lie, in seconds since 1970. */
export interface Period {
  zone: string;
  turn: number;
  start: number;
  end: number;
  /** Rows lie on these and one tick to either side, and ranges end on them. */
  landmarks: number[];
}

const CLOCKS = new Map<string, Intl.DateTimeFormat>(
  ZONES.map((timeZone) => [
    timeZone,
    new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'medium' }),
  ]),
);

const clockAt = (instant: number, zone: string) => CLOCKS.get(zone)!.format(instant * 1000);

export function generatePeriod(random: Random, [zone, at]: (typeof TURNS)[number], days: number): Period {
  const turn = Date.parse(at) / 1000;
  const start = turn - random.int(2, days - 2) * DAY;
  const end = start + days * DAY;
  const onThe = (unit: number) => {
    const instant = random.int(start, end);
    return instant - ((Date.parse(`${clockAt(instant, zone).replace(' ', 'T')}Z`) / 1000) % unit);
  };
  const around = [-HOUR, 0, HOUR / 2, HOUR].map((offset) => turn + offset);
  return { zone, turn, start, end, landmarks: [...around, ...[1, 60, HOUR, HOUR, DAY, DAY, DAY, DAY].map(onThe)] };
}

/** The end of a range at an instant, or at the start of the bucket that holds it. */
export function boundAt(instant: number, zone: string, grain?: Grain): string {
  const clock = clockAt(instant, zone);
  const day = clock.slice(0, 10);
  if (!grain || grain === 'minute' || grain === 'hour') {
    // The contract says neither where a Date lies whose midnight is skipped, nor which is meant of a repeated time.
    if (clock.startsWith(`${day} 01`) && !clockAt(instant - HOUR, zone).startsWith(day)) return day;
    const repeats = [-HOUR, -HOUR / 2, HOUR / 2, HOUR].some((shift) => clockAt(instant + shift, zone) === clock);
    if (repeats || grain === 'hour') return `${clock.slice(0, 13)}:00:00`;
    return grain ? `${clock.slice(0, 16)}:00` : clock;
  }
  const date = new Date(day);
  if (grain === 'week') date.setUTCDate(date.getUTCDate() - ((date.getUTCDay() + 6) % 7));
  else if (grain !== 'day') {
    const months = { month: 1, quarter: 3, year: 12 }[grain];
    date.setUTCMonth(date.getUTCMonth() - (date.getUTCMonth() % months), 1);
  }
  return date.toISOString().slice(0, 10);
}

export const grainsOf = ({ isDate }: Time) => GRAINS.slice(isDate ? GRAINS.indexOf('day') : 0);

export const daysSince = (instant: number) => Math.floor((Date.now() / 1000 - instant) / DAY);
