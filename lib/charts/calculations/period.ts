import { DAY, HOUR, MINUTE } from '@/lib/core/time';
import { instantOf, wallBucket, wallTime } from '@/lib/datasets/calendar';
import { badRequest } from '@/lib/datasets/problems';
import { GRAINS, type Calculation, type Grain, type Query, type TimeRange } from '@/lib/datasets/query-schema';
import { resolveRange } from '@/lib/datasets/resolve-query';

/** How far back the previous period lies: so many months of the calendar, or so many milliseconds of the clock. */
export type Shift = { months: number } | { ms: number };

export interface PreviousPeriod {
  shift: Shift;
  range: TimeRange;
}

const WEEK = 7 * DAY;
const MEAN_MONTH = (365.25 * DAY) / 12;
const EARLIEST = Date.parse('0001-01-01T00:00:00Z');

const STEPS: Record<Grain, Shift> = {
  minute: { ms: MINUTE },
  hour: { ms: HOUR },
  day: { ms: DAY },
  week: { ms: WEEK },
  month: { months: 1 },
  quarter: { months: 3 },
  year: { months: 12 },
};

export function previousPeriod(
  time: NonNullable<Query['time']>,
  { field, period }: Calculation,
  zone: string,
  now: number,
): PreviousPeriod {
  const { grain, last } = time;
  const { from, to } = resolveRange(time, zone, now);
  const moved = (shift: Shift, clock = zone): PreviousPeriod => {
    const move = (instant: number | null): string | undefined =>
      instant === null
        ? undefined
        : new Date(Math.max(EARLIEST, instantOf(earlier(wallTime(instant, clock), shift).wall, clock))).toISOString();
    return { shift, range: { from: move(from), to: move(to) } };
  };
  if (from === null && to === null && !grain) {
    throw badRequest(`"${field}" over all time has no previous period. Give the query a time range or a grain.`);
  }
  if (period) return moved(shiftOfPeriod(period, grain));
  if (from === null || to === null) {
    if (grain) return moved(STEPS[grain]);
    throw badRequest(`The previous period of "${field}" has no length. Give both ends of the range, or a "period".`);
  }
  if (last === undefined) return moved(shiftOfSpan(wallTime(from, zone), wallTime(to, zone), grain));
  // Buckets are paired by the zone's clock. Without any, the two ranges are equally long, whatever the clocks did.
  return grain ? moved(wholeBuckets(to - from, grain)) : moved({ ms: to - from }, 'UTC');
}

function shiftOfPeriod(period: Grain, grain: Grain | undefined): Shift {
  if (grain === 'week' && (period === 'quarter' || period === 'year')) {
    return { ms: (period === 'year' ? 52 : 13) * WEEK };
  }
  if (grain && (GRAINS.indexOf(period) < GRAINS.indexOf(grain) || (grain === 'week' && period === 'month'))) {
    throw badRequest(`A ${period} is not made of whole ${grain}s. Choose another "period", or a finer grain.`);
  }
  return STEPS[period];
}

function shiftOfSpan(from: number, to: number, grain: Grain | undefined): Shift {
  const isWholeMonths = from < to && [from, to].every((wall) => wall === wallBucket(wall, 'month'));
  if (isWholeMonths && (!grain || GRAINS.indexOf(grain) <= GRAINS.indexOf('day'))) {
    return wholeBuckets(to - from, 'month');
  }
  return grain ? wholeBuckets(to - from, grain) : { ms: to - from };
}

function wholeBuckets(length: number, grain: Grain): Shift {
  const step = STEPS[grain];
  if ('ms' in step) return { ms: Math.max(1, Math.ceil(length / step.ms)) * step.ms };
  return { months: Math.max(1, Math.round(length / MEAN_MONTH / step.months)) * step.months };
}

/** A day that the earlier month lacks, such as 30 February, does not exist, and stands at that month's end. */
function earlier(wall: number, shift: Shift): { wall: number; exists: boolean } {
  if ('ms' in shift) return { wall: wall - shift.ms, exists: true };
  const moved = wallBucket(wall, 'month', -shift.months) + (wall - wallBucket(wall, 'month'));
  const end = wallBucket(wall, 'month', 1 - shift.months);
  return { wall: Math.min(moved, end), exists: moved < end };
}

/** The bucket to compare one with, written as in an answer. */
export function earlierBucket(bucket: string, shift: Shift): string | null {
  const { wall, exists } = earlier(Date.parse(`${bucket.slice(0, 10)}T${bucket.slice(11) || '00:00:00'}Z`), shift);
  return exists ? new Date(wall).toISOString().replace('T', ' ').slice(0, bucket.length) : null;
}

export function describeShift(shift: Shift): string {
  const [amount, units] =
    'months' in shift
      ? [shift.months, { year: 12, month: 1 }]
      : [shift.ms, { week: WEEK, day: DAY, hour: HOUR, minute: MINUTE }];
  const [unit, size] = Object.entries(units).find(([, size]) => amount % size === 0) ?? ['second', 1000];
  return `${amount / size} ${unit}${amount === size ? '' : 's'}`;
}
