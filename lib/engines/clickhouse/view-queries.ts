import { unique } from '@/lib/core/collections';
import { MINUTE } from '@/lib/core/time';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { param, sql, type Sql } from '@/lib/sql/template';
import type { Cluster } from '../cluster';
import type { Warehouse } from '../warehouse';
import { gather, type Gathering } from './cluster-reads';
import { loggedTable } from './logs/logged-names';
import { loggedSince, millis, preciseMillis, unlessRefused } from './section';

const REFRESH_COMMENT = 'refresh of ';
/** How far from the reported end a query may have ended: a refresh waits for a thread before, and drops a table after. */
const SLACK_MS = 30_000;

/** `at` is cut to the second. `notBefore` rules out an earlier refresh of that second, and `node` those of other nodes. */
export type StartRequest = { view: TableRef; at: number; node?: string } & (
  { of: 'creation' } | { of: 'refresh'; notBefore: number; durationMs: number }
);

/**
 * The exact time, by view id, of what other system tables give to the second. Null when query_log cannot be read.
 * Only the minutes in which those queries ended are read.
 */
export async function readExactStarts(
  warehouse: Warehouse,
  requests: readonly StartRequest[],
  cluster?: Cluster | null,
): Promise<Map<string, number> | null> {
  if (requests.length === 0) return new Map();
  const nodes = gather(warehouse, cluster);
  const minutes = requests.flatMap((request) => {
    const end = request.at + (request.of === 'refresh' ? request.durationMs : 0);
    return [Math.max(request.at, end - SLACK_MS), end + SLACK_MS].map((time) => Math.floor(time / MINUTE) * 60);
  });
  const rows = await readQueryLog<{
    of: StartRequest['of'];
    names: string[];
    node: string;
    at: number;
    endedAt: number;
  }>(
    nodes,
    sql`WITH startsWith(log_comment, ${param(REFRESH_COMMENT)}) AS is_refresh
        SELECT if(is_refresh, 'refresh', 'creation') AS of,
          if(is_refresh, [substring(log_comment, ${param(REFRESH_COMMENT.length + 1, 'UInt8')})], CAST(tables AS Array(String))) AS names,
          ${preciseMillis(sql`query_start_time_microseconds`)} AS at, ${millis(sql`event_time`)} AS endedAt,
          ${nodes.node} AS node
        FROM ${nodes.from('query_log', loggedSince(Math.min(...requests.map(({ at }) => at))))}
          AND type = 'QueryFinish'
          AND toStartOfMinute(event_time) IN (SELECT toDateTime(arrayJoin(${param(unique(minutes), 'Array(UInt32)')})))
          AND (query_kind = 'Create' OR (query_kind = 'Insert' AND is_refresh))
        ORDER BY at`,
  );
  if (!rows) return null;
  const wanted = new Map(requests.map((request) => [tableId(request.view), request]));
  const starts = new Map<string, number>();
  for (const { of, names, node, at, endedAt } of rows) {
    for (const id of names.map((name) => tableId(loggedTable(name)))) {
      const request = wanted.get(id);
      if (request?.node && request.node !== node) continue;
      if (request?.of === of && endedAt >= request.at && couldBeginAt(request, at, starts.has(id))) starts.set(id, at);
    }
  }
  return starts;
}

/** A creation begins before the time that it leaves, and a refresh's query after: on a busy server, by seconds. */
function couldBeginAt(request: StartRequest, at: number, hasEarlier: boolean): boolean {
  if (request.of === 'creation') return at < request.at + 1000;
  return at >= request.notBefore && (!hasEarlier || at < request.at + 1000 + request.durationMs);
}

/** Ids of the views whose last failure since `from` let its insert succeed: `materialized_views_ignore_errors`. */
export async function readToleratedFailures(
  warehouse: Warehouse,
  from: number,
  cluster?: Cluster | null,
): Promise<Set<string>> {
  const nodes = gather(warehouse, cluster);
  const failures = nodes.from('query_views_log', sql`${loggedSince(from)} AND exception_code != 0`);
  const rows = await readQueryLog<{ id: string }>(
    nodes,
    sql`SELECT view_name AS id FROM ${failures} GROUP BY id
        HAVING argMax(initial_query_id, event_time_microseconds) GLOBAL IN (
          SELECT query_id FROM ${nodes.from('query_log', loggedSince(from))}
            AND type = 'QueryFinish' AND query_id GLOBAL IN (SELECT initial_query_id FROM ${failures}))`,
  );
  return new Set(rows?.map(({ id }) => tableId(loggedTable(id))));
}

function readQueryLog<Row>(nodes: Gathering, statement: Sql): Promise<Row[] | null> {
  return unlessRefused(nodes.rows<Row>(statement, { purpose: 'scan' }));
}

/** Makes the logs catch up now instead of in a few seconds. False for a user who may not. */
export async function flushLogs(warehouse: Warehouse): Promise<boolean> {
  return (await unlessRefused(warehouse.command(sql`SYSTEM FLUSH LOGS`, { purpose: 'scan' }))) !== null;
}
