import { literal, sql } from '@/lib/sql/template';
import type { Cluster } from '../../cluster';
import type { LoggedRefresh, LogSlice } from '../../logs';
import type { Warehouse } from '../../warehouse';
import { gather } from '../cluster-reads';
import { cleanServerError } from '../errors';
import { HARVEST, inSlice, LOGGED_AT, type LogSource } from './log-slice';
import { loggedTable } from './logged-names';

export const IS_REFRESH = sql`client_name = 'refreshable materialized view'`;

/** The shards that a refresh reads from log their parts of it under its name. */
export const IS_WHOLE_REFRESH = sql`${IS_REFRESH} AND is_initial_query`;

/** The comment is "refresh of db.view", with " (attempt 2/3)" after it on a retry. */
export const REFRESHED_VIEW = sql`substring(log_comment, length('refresh of ') + 1)`;

export const REFRESH_LOG: LogSource = { log: 'query_log', entryKey: sql`if(${IS_REFRESH}, query_id, '')` };

// QUERY_WAS_CANCELLED, QUERY_WAS_CANCELLED_BY_CLIENT
const CANCELLED = [394, 735];

interface Row {
  view: string;
  status: LoggedRefresh['status'];
  count: number;
  last: [endedAt: number, duration: number, read: number, written: number, memory: number, id: string, error: string];
}

export async function readRefreshLog(
  warehouse: Warehouse,
  slice: LogSlice,
  cluster?: Cluster | null,
): Promise<LoggedRefresh[]> {
  const nodes = gather(warehouse, cluster);
  // An attempt whose INSERT finished can still fail at the swap, so its last row has the outcome.
  const rows = await nodes.rows<Row>(
    sql`SELECT view, status, toFloat64(count()) AS count,
          argMax((toFloat64(ended), toFloat64(duration), toFloat64(read), toFloat64(written), toFloat64(memory), id, error), ended)
            AS last
        FROM (
          SELECT ${REFRESHED_VIEW} AS view, query_id AS id, max(${LOGGED_AT}) AS ended,
            argMax(multiIf(type = 'QueryFinish', 'succeeded', has(${literal(CANCELLED)}, exception_code), 'cancelled', 'failed'),
              event_time_microseconds) AS status,
            max(query_duration_ms) AS duration, max(read_rows) AS read, max(written_rows) AS written,
            max(memory_usage) AS memory, max(substringUTF8(exception, 1, 4000)) AS error
          FROM ${nodes.from('query_log', inSlice(slice))} AND ${IS_WHOLE_REFRESH} AND type != 'QueryStart'
          GROUP BY view, id)
        GROUP BY view, status, if(ended < ${literal(slice.detailFrom)}, toString(intDiv(ended, 3600000)), id)`,
    HARVEST,
  );
  return rows.map(({ view, status, count, last }) => {
    const [endedAt, durationMs, readRows, writtenRows, memoryBytes, queryId, error] = last;
    return {
      view: loggedTable(view),
      status,
      // query_start_time is 1970 for an attempt that failed before its INSERT.
      startedAt: endedAt - durationMs,
      durationMs,
      readRows,
      writtenRows,
      memoryBytes,
      queryId,
      error: status === 'failed' ? cleanServerError(error) : null,
      attempt: Number(/ \(attempt (\d+)(?:\/\d+)?\)$/.exec(view)?.[1] ?? 1),
      count,
    };
  });
}
