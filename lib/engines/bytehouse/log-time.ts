import { DAY } from '@/lib/core/time';
import { literal, sql, type Sql } from '@/lib/sql/template';
import type { ProbedTable } from './probed-table';

const dateTime = (ms: number): Sql => sql`toDateTime(${literal(Math.max(0, Math.ceil(ms / 1000)))})`;

/** A log row's time, to the second. Only event_time is common to the logs of all dialects. */
export function timeOf(log: ProbedTable): Sql {
  return log.column('event_time', sql`toDateTime(event_time_microseconds)`);
}

/** The same in milliseconds. Every server prints a Float64 unquoted. */
export function millisOf(log: ProbedTable): Sql {
  return sql`(toFloat64(toUInt32(${timeOf(log)})) * 1000)`;
}

/** `to` is exclusive. The date lets partitions be pruned, and its margin covers a session in another time zone. */
export function loggedIn(log: ProbedTable, from: number, to?: number): Sql {
  const since =
    from > DAY && log.typeOf('event_date') ? sql`event_date >= toDate(${dateTime(from - DAY)}) AND ` : sql``;
  const until = to === undefined ? sql`` : sql` AND ${timeOf(log)} < ${dateTime(to)}`;
  return sql`(${since}${timeOf(log)} >= ${dateTime(from)}${until})`;
}
