import type { TableRef } from '@/lib/sql/table-ref';
import { sql } from '@/lib/sql/template';
import type { Cluster } from '../../cluster';
import type { LoggedPushes, LogSlice } from '../../logs';
import type { Warehouse } from '../../warehouse';
import { gather } from '../cluster-reads';
import { cleanServerError } from '../errors';
import { HARVEST, inSlice, LOGGED_AT, slotOf, type LogSource } from './log-slice';
import { loggedTable } from './logged-names';

export const PUSH_LOG: LogSource = { log: 'query_views_log', entryKey: sql`view_name` };

type Row = Omit<LoggedPushes, 'view' | 'error' | 'blamed'> & { view: string; error: string };

export async function readPushLog(
  warehouse: Warehouse,
  slice: LogSlice,
  cluster?: Cluster | null,
): Promise<LoggedPushes[]> {
  const nodes = gather(warehouse, cluster);
  const failed = sql`status != 'QueryFinish'`;
  // An insert that fails before it has any rows is logged as finished, which says nothing of the view.
  const rows = await nodes.rows<Row>(
    sql`SELECT view_name AS view, ${nodes.node} AS node, toFloat64(${slotOf(slice)}) AS startAt,
          toFloat64(count()) AS inserts, toFloat64(countIf(${failed})) AS failedInserts,
          toFloat64(sum(view_duration_ms)) AS durationMs, toFloat64(max(peak_memory_usage)) AS memoryBytes,
          toFloat64(sum(read_rows)) AS readRows, toFloat64(sum(written_rows)) AS writtenRows,
          argMax(initial_query_id, (${failed}, event_time_microseconds)) AS queryId,
          toFloat64(maxOrNullIf(${LOGGED_AT}, NOT (${failed}) AND read_rows > 0)) AS lastSuccessAt,
          toFloat64(maxOrNullIf(${LOGGED_AT}, ${failed})) AS lastFailureAt,
          argMaxIf(substringUTF8(exception, 1, 20000), event_time_microseconds, ${failed}) AS error
        FROM ${nodes.from('query_views_log', inSlice(slice))} AND status != 'QueryStart'
        GROUP BY view, node, startAt`,
    HARVEST,
  );
  // Of the rows of one failed insert, only some name the view at fault.
  const blamedBy = new Map<string, TableRef>();
  for (const { queryId, error } of rows) {
    const name = /while pushing to view (.*)/.exec(error)?.[1];
    if (name !== undefined) blamedBy.set(queryId, loggedTable(name));
  }
  return rows.map(({ node, ...row }) => ({
    ...row,
    ...(node ? { node } : {}),
    view: loggedTable(row.view),
    error: row.failedInserts > 0 ? cleanServerError(row.error) : null,
    blamed: row.failedInserts > 0 ? (blamedBy.get(row.queryId) ?? null) : null,
  }));
}
