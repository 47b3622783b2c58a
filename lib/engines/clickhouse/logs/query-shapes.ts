import { tableId } from '@/lib/sql/table-ref';
import { literal, NO_SQL, param, sql, type Sql } from '@/lib/sql/template';
import { QUERY_ID_PREFIX, type Warehouse } from '../../warehouse';
import { readCluster } from '../cluster';
import { gather } from '../cluster-reads';
import { HARVEST } from './log-slice';
import { loggedTable } from './logged-names';
import { IS_REFRESH } from './refresh-log';
import { millis } from '../section';

export interface ShapeScope {
  rangeSeconds: number;
  /** A query must read one of these; any, if there are none. */
  databases: readonly string[];
  ownDatabase: string;
}

/** The queries that differ only in their literals. `text` is the latest of them, unmasked. */
export interface QueryShape {
  hash: string;
  text: string;
  database: string;
  tables: string[];
  count: number;
  totalMs: number;
  readBytes: number;
  userCount: number;
  users: string[];
  lastAt: number;
}

const MAX_TEXT = 100_000;

function aggregatingReads({ rangeSeconds, databases, ownDatabase }: ShapeScope): Sql {
  const since = sql`now() - ${literal(rangeSeconds)}`;
  // The log back-quotes a name where it needs that.
  const read = sql`arrayMap(name -> replaceAll(name, ${literal('`')}, ''), databases)`;
  const foreign = ['system', 'INFORMATION_SCHEMA', 'information_schema', ownDatabase];
  return sql`event_date >= toDate(${since}) - 1 AND event_time >= ${since}
    AND type = 'QueryFinish' AND query_kind = 'Select' AND is_initial_query AND NOT (${IS_REFRESH})
    AND NOT startsWith(query_id, ${literal(QUERY_ID_PREFIX)}) AND notEmpty(used_aggregate_functions)
    AND notEmpty(tables) AND NOT hasAny(${read}, ${param(foreign, 'Array(String)')})
    ${databases.length > 0 ? sql`AND hasAny(${read}, ${param(databases, 'Array(String)')})` : NO_SQL}`;
}

/** Those that took the most time in all, or the one with this hash. Viewkeeper's own queries are left out. */
export async function readQueryShapes(
  warehouse: Warehouse,
  scope: ShapeScope,
  wanted: { limit: number } | { hash: string },
): Promise<QueryShape[]> {
  const only = 'hash' in wanted ? sql`AND hash = ${param(wanted.hash)}` : NO_SQL;
  const nodes = gather(warehouse, await readCluster(warehouse));
  const rows = await nodes.rows<Omit<QueryShape, 'tables'> & { tableNames: string[] }>(
    sql`SELECT toString(cityHash64(normalized_query_hash, current_database)) AS hash, current_database AS "database",
          argMax(substringUTF8(query, 1, ${literal(MAX_TEXT)}), event_time_microseconds) AS text,
          argMax(tables, event_time_microseconds) AS tableNames, toFloat64(count()) AS "count",
          toFloat64(sum(query_duration_ms)) AS totalMs, toFloat64(sum(read_bytes)) AS readBytes,
          toFloat64(uniqExact(user)) AS userCount, arraySort(topK(5)(user)) AS users, ${millis(sql`max(event_time)`)} AS lastAt
        FROM ${nodes.from('query_log', aggregatingReads(scope))} ${only}
        GROUP BY normalized_query_hash, current_database
        ORDER BY totalMs DESC, readBytes DESC, hash LIMIT ${literal('limit' in wanted ? wanted.limit : 1)}`,
    HARVEST,
  );
  return rows.map(({ tableNames, ...shape }) => ({
    ...shape,
    tables: tableNames.map((name) => tableId(loggedTable(name))),
  }));
}
