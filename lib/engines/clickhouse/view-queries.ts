import { unique } from '@/lib/core/collections';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { param, sql, type Sql } from '@/lib/sql/template';
import type { Warehouse } from '../warehouse';
import { loggedTable } from './logged-names';
import { loggedSince, preciseMillis, unlessRefused } from './section';

const REFRESH_COMMENT = 'refresh of ';
/** How long before the end of a refresh its query may have ended: the old table is dropped in between. */
const TAIL_SECONDS = 8;

export interface StartRequest {
  view: TableRef;
  of: 'creation' | 'refresh';
  /** Cut to the second. */
  at: number;
  durationMs: number;
}

/**
 * The exact time, by view id, of what other system tables give to the second. Null when query_log cannot be read.
 * Only the seconds in which those queries ended are read.
 */
export async function readExactStarts(
  warehouse: Warehouse,
  requests: readonly StartRequest[],
): Promise<Map<string, number> | null> {
  if (requests.length === 0) return new Map();
  const seconds = requests.flatMap(({ at, durationMs }) => {
    const last = Math.floor((at + durationMs) / 1000) + 2;
    return Array.from({ length: Math.min(TAIL_SECONDS, last - at / 1000 + 1) }, (_, i) => last - i);
  });
  const rows = await readQueryLog<{ of: StartRequest['of']; names: string[]; at: number }>(
    warehouse,
    sql`WITH startsWith(log_comment, ${param(REFRESH_COMMENT)}) AS is_refresh
        SELECT if(is_refresh, 'refresh', 'creation') AS of,
          if(is_refresh, [substring(log_comment, ${param(REFRESH_COMMENT.length + 1, 'UInt8')})], CAST(tables AS Array(String))) AS names,
          ${preciseMillis(sql`query_start_time_microseconds`)} AS at
        FROM system.query_log
        WHERE ${loggedSince(Math.min(...requests.map(({ at }) => at)))} AND type = 'QueryFinish'
          AND event_time IN (SELECT toDateTime(arrayJoin(${param(unique(seconds), 'Array(UInt32)')})))
          AND (query_kind = 'Create' OR (query_kind = 'Insert' AND is_refresh))
        ORDER BY at`,
  );
  if (!rows) return null;
  const wanted = new Map(requests.map((request) => [tableId(request.view), request]));
  const starts = new Map<string, number>();
  for (const { of, names, at } of rows) {
    for (const id of names.map((name) => tableId(loggedTable(name)))) {
      const request = wanted.get(id);
      // A creation begins just before the time that it leaves, and a refresh's query just after.
      const from = (request?.at ?? 0) - (of === 'creation' ? 1000 : 0);
      if (request?.of === of && at >= from && at < from + 2000) starts.set(id, at);
    }
  }
  return starts;
}

/** Ids of the views whose last failure since `from` let its insert succeed: `materialized_views_ignore_errors`. */
export async function readToleratedFailures(warehouse: Warehouse, from: number): Promise<Set<string>> {
  const failures = sql`system.query_views_log WHERE ${loggedSince(from)} AND exception_code != 0`;
  const rows = await readQueryLog<{ id: string }>(
    warehouse,
    sql`SELECT view_name AS id FROM ${failures} GROUP BY id
        HAVING argMax(initial_query_id, event_time_microseconds) IN (
          SELECT query_id FROM system.query_log
          WHERE ${loggedSince(from)} AND type = 'QueryFinish' AND query_id IN (SELECT initial_query_id FROM ${failures}))`,
  );
  return new Set(rows?.map(({ id }) => tableId(loggedTable(id))));
}

function readQueryLog<Row>(warehouse: Warehouse, statement: Sql): Promise<Row[] | null> {
  return unlessRefused(warehouse.rows<Row>(statement, { purpose: 'scan' }));
}

/** Makes the logs catch up now instead of in a few seconds. A user who may not do so loses only those seconds. */
export async function flushLogs(warehouse: Warehouse): Promise<void> {
  await unlessRefused(warehouse.command(sql`SYSTEM FLUSH LOGS`, { purpose: 'scan' }));
}
