import { literal, sql, trustedSql, type Sql } from '@/lib/sql/template';
import { isClockGrain, UTC, type ClockGrain } from './calendar';
import type { TimeDomain } from './domain';
import type { Grain } from './query-schema';

// toStartOfDay, toMonday and their kin wrap round before 1970, which a zero time is in any zone west of Greenwich.
// So buckets are worked out in Date32 and DateTime64.

export interface TimeValue {
  value: Sql;
  domain: TimeDomain;
}

const FROM_EPOCH: Record<number, string> = { 3: 'Milli', 6: 'Micro', 9: 'Nano' };

/** A date is the same in every zone, so it is left as it is. */
export function inZone({ value, domain }: TimeValue, zone: string): Sql {
  if (domain.kind === 'date') return value;
  if (domain.kind === 'datetime') return sql`toTimeZone(${value}, ${literal(zone)})`;
  const unit = FROM_EPOCH[domain.scale];
  return unit === undefined
    ? sql`toDateTime64(${value}, 0, ${literal(zone)})`
    : sql`fromUnixTimestamp64${trustedSql(unit)}(toInt64(${value}), ${literal(zone)})`;
}

function wholeSeconds(time: TimeValue, zone: string): Sql {
  const fractional = time.domain.kind !== 'date' && time.domain.scale > 0;
  return sql`toDateTime64(${fractional ? sql`toStartOfSecond(${inZone(time, zone)})` : time.value}, 0, ${literal(zone)})`;
}

function isPlainUtc(domain: TimeDomain, zone: string): boolean {
  return domain.kind === 'datetime' && !domain.wide && zone === UTC;
}

function clockStart(time: Sql, grain: ClockGrain): Sql {
  const past = grain === 'hour' ? sql`toMinute(${time}) * 60 + toSecond(${time})` : sql`toSecond(${time})`;
  return sql`subtractSeconds(${time}, ${past})`;
}

function calendarStart(day: Sql, grain: Exclude<Grain, ClockGrain>): Sql {
  switch (grain) {
    case 'day':
      return day;
    case 'week':
      return sql`subtractDays(${day}, toDayOfWeek(${day}) - 1)`;
    case 'month':
      return sql`subtractDays(${day}, toDayOfMonth(${day}) - 1)`;
    case 'quarter':
      return sql`makeDate32(toYear(${day}), toQuarter(${day}) * 3 - 2, 1)`;
    case 'year':
      return sql`subtractDays(${day}, toDayOfYear(${day}) - 1)`;
  }
}

export function bucketDomain(domain: TimeDomain, grain: Grain, zone: string): TimeDomain {
  if (!isClockGrain(grain)) return { kind: 'date', wide: true };
  return { kind: 'datetime', wide: !isPlainUtc(domain, zone), scale: 0 };
}

/** Where a time's bucket starts: an instant below a day, and a date in `zone` from there on. */
export function bucketStart(time: TimeValue, grain: Grain, zone: string): Sql {
  if (!isClockGrain(grain)) {
    const local = time.domain.kind !== 'date' && time.domain.scale > 0 ? wholeSeconds(time, zone) : inZone(time, zone);
    return calendarStart(sql`toDate32(${local})`, grain);
  }
  if (!isPlainUtc(time.domain, zone)) return clockStart(wholeSeconds(time, zone), grain);
  return sql`${grain === 'hour' ? sql`toStartOfHour` : sql`toStartOfMinute`}(${time.value}, 'UTC')`;
}

/** A chart's bucket. It is a wall time, so the hour that repeats when clocks go back is one row, not two of one name. */
export function chartBucket(time: TimeValue, grain: Grain, zone: string): Sql {
  if (!isClockGrain(grain) || zone === UTC) return bucketStart(time, grain, zone);
  const local = wholeSeconds(time, zone);
  return clockStart(sql`addSeconds(toTimeZone(${local}, 'UTC'), timeZoneOffset(${local}))`, grain);
}
