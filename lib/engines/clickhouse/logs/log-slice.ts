import { joinSql, literal, param, sql, type Sql } from '@/lib/sql/template';
import type { Cluster } from '../../cluster';
import type { LogExtent, LogName, LogSlice } from '../../logs';
import type { QueryOptions, Warehouse } from '../../warehouse';
import { gather } from '../cluster-reads';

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

/** A log, and what makes a row of it a new entry in its minute or hour. */
export interface LogSource {
  log: LogName;
  entryKey: Sql;
}

export interface ExtentRequest {
  /** Where the next step forward starts; null for none. */
  after: number | null;
  /** Where the next step backward starts; null for none. */
  before: number | null;
  detailFrom: number;
  maxRows: number;
  maxEntries: number;
}

type ExtentRow = { now: number } & Record<'first' | 'last' | 'forward' | 'backward', number[]>;

/** Reads in key order, and so about `maxRows` rows in each direction at most, however large the log is. */
export async function readLogExtent(
  warehouse: Warehouse,
  { log, entryKey }: LogSource,
  { after, before, detailFrom, maxRows, maxEntries }: ExtentRequest,
  cluster?: Cluster | null,
): Promise<LogExtent> {
  const nodes = gather(warehouse, cluster);
  const inOrder = (columns: Sql, where: Sql, direction: Sql): Sql =>
    sql`SELECT ${columns} FROM ${nodes.from(log, where)}
        ORDER BY event_date ${direction}, event_time ${direction}, event_time_microseconds ${direction}`;
  const timeOf = (select: Sql): Sql => sql`(SELECT groupArray(toFloat64(at)) FROM (${select}))`;
  const time = sql`${LOGGED_AT} AS at`;
  const edge = (direction: Sql): Sql => timeOf(sql`${inOrder(time, sql`1`, direction)} LIMIT 1`);
  const limits = (where: Sql, direction: Sql): Sql => {
    const entry = sql`cityHash64(${entryKey}, ${slotOf({ windows: [], detailFrom })}) AS entry`;
    const entries = sql`SELECT at FROM (${inOrder(sql`${time}, ${entry}`, where, direction)} LIMIT ${literal(maxRows)})
                        ORDER BY at ${direction} LIMIT 1 BY entry`;
    return sql`arrayConcat(
      ${timeOf(sql`${inOrder(time, where, direction)} LIMIT 1 OFFSET ${literal(maxRows)}`)},
      ${timeOf(sql`${entries} LIMIT 1 OFFSET ${literal(maxEntries)}`)})`;
  };
  const none = sql`emptyArrayFloat64()`;
  const [row] = await nodes.rows<ExtentRow>(
    sql`SELECT toFloat64(toUnixTimestamp64Milli(now64(3))) AS now, ${edge(sql`ASC`)} AS first, ${edge(sql`DESC`)} AS last,
          ${after === null ? none : limits(sql`${notBefore(after)} AND at >= ${literal(after)}`, sql`ASC`)} AS forward,
          ${before === null ? none : limits(sql`${notAfter(before)} AND at < ${literal(before)}`, sql`DESC`)} AS backward`,
    HARVEST,
  );
  if (!row) throw new Error('The server gave no row about its log');
  const [[first], [last]] = [row.first, row.last];
  return {
    now: row.now,
    rows: first === undefined || last === undefined ? null : { first, last },
    forwardLimit: row.forward.length > 0 ? Math.min(...row.forward) : null,
    backwardLimit: row.backward.length > 0 ? Math.max(...row.backward) : null,
  };
}

/** Whether each of these nodes has rows from the day before `at`, and so did not lose its log since. */
export async function logsReachBack(
  warehouse: Warehouse,
  cluster: Cluster,
  { log, names, at }: { log: LogName; names: readonly string[]; at: number },
): Promise<boolean> {
  const nodes = gather(warehouse, cluster);
  const earlier = sql`${notBefore(at - 86_400_000)} AND ${notAfter(at)} AND ${LOGGED_AT} < ${literal(at)}`;
  const rows = await nodes.rows<{ node: string }>(
    sql`SELECT DISTINCT ${nodes.node} AS node FROM ${nodes.from(log, earlier)}`,
    HARVEST,
  );
  return names.every((name) => rows.some(({ node }) => node === name));
}
