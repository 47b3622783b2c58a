import { identifier, joinSql, literal, param, sql, type Sql } from '@/lib/sql/template';
import type { LogExtent, LogName, LogSlice } from '../logs';
import type { QueryOptions, Warehouse } from '../warehouse';

export const HARVEST: QueryOptions = {
  purpose: 'scan',
  settings: { max_threads: 2, max_bytes_before_external_group_by: 256 * 2 ** 20 },
};

/** A log row's time, in milliseconds. */
export const LOGGED_AT = sql`toUnixTimestamp64Milli(event_time_microseconds)`;

const seconds = (ms: number): Sql => sql`toDateTime(${literal(Math.max(0, Math.floor(ms / 1000)))})`;

// These conditions let the primary key prune. The day's margin covers a session in another time zone.
const notBefore = (ms: number): Sql =>
  sql`event_date >= toDate(${seconds(ms - 86_400_000)}) AND event_time >= ${seconds(ms)}`;
const notAfter = (ms: number): Sql =>
  sql`event_date <= toDate(${seconds(ms + 86_400_000)}) AND event_time <= ${seconds(ms)}`;

export function inSlice({ windows }: LogSlice): Sql {
  const conditions = windows.map(
    ({ from, to }) =>
      sql`(${notBefore(from)} AND ${notAfter(to)} AND ${LOGGED_AT} >= ${literal(from)} AND ${LOGGED_AT} < ${literal(to)})`,
  );
  return sql`(${joinSql(conditions, ' OR ')})`;
}

/** The start of a row's minute or hour. No slot spans the start of a window, or one of `cuts`. */
export function slotOf({ windows, detailFrom }: LogSlice, cuts: readonly number[] = []): Sql {
  const starts = [0, ...windows.map(({ from }) => from), ...cuts];
  return sql`greatest(
    ${LOGGED_AT} - ${LOGGED_AT} % if(${LOGGED_AT} < ${literal(detailFrom)}, 3600000, 60000),
    roundDown(${LOGGED_AT}, ${param(starts, 'Array(Int64)')}))`;
}

export interface ExtentRequest {
  /** Where the next step forward starts; null for none. */
  after: number | null;
  /** Where the next step backward starts; null for none. */
  before: number | null;
  maxRows: number;
}

/** Reads in key order, and so about `maxRows` rows in each direction at most, however large the log is. */
export async function readLogExtent(warehouse: Warehouse, log: LogName, request: ExtentRequest): Promise<LogExtent> {
  const { after, before, maxRows } = request;
  const nth = (where: Sql, direction: Sql, offset: number): Sql => sql`(
    SELECT groupArray(toFloat64(at)) FROM (
      SELECT ${LOGGED_AT} AS at FROM system.${identifier(log)} WHERE ${where}
      ORDER BY event_date ${direction}, event_time ${direction}, event_time_microseconds ${direction}
      LIMIT 1 OFFSET ${literal(offset)}))`;
  const ahead = after === null ? sql`0` : sql`${notBefore(after)} AND at >= ${literal(after)}`;
  const behind = before === null ? sql`0` : sql`${notAfter(before)} AND at < ${literal(before)}`;
  const [row] = await warehouse.rows<{ now: number } & Record<'first' | 'last' | 'forward' | 'backward', number[]>>(
    sql`SELECT toFloat64(toUnixTimestamp64Milli(now64(3))) AS now,
          ${nth(sql`1`, sql`ASC`, 0)} AS first, ${nth(sql`1`, sql`DESC`, 0)} AS last,
          ${nth(ahead, sql`ASC`, maxRows)} AS forward, ${nth(behind, sql`DESC`, maxRows)} AS backward`,
    HARVEST,
  );
  const [first, last] = [row?.first[0], row?.last[0]];
  return {
    now: row?.now ?? 0,
    rows: first === undefined || last === undefined ? null : { first, last },
    forwardLimit: row?.forward[0] ?? null,
    backwardLimit: row?.backward[0] ?? null,
  };
}
