import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { literal, sql } from '@/lib/sql/template';
import type { Cluster } from '../../cluster';
import type { LoggedReads, LogSlice } from '../../logs';
import { QUERY_ID_PREFIX, queryIdPrefix, type Warehouse } from '../../warehouse';
import { gather } from '../cluster-reads';
import { HARVEST, inSlice, LOGGED_AT, slotOf, type LogSource } from './log-slice';
import { loggedParts, loggedTable, touchesAny } from './logged-names';
import { IS_REFRESH, REFRESHED_VIEW } from './refresh-log';

export const READ_LOG: LogSource = { log: 'query_log', entryKey: sql`if(query_kind = 'Select', tables, [])` };

const MAX_TEXT = 20_000;

export interface ReadLogRequest {
  /** Views and their targets. */
  served: readonly TableRef[];
  sources: readonly TableRef[];
  /** Times that no slot may span. */
  cuts: readonly number[];
  /** Only this many shapes, the most frequent, come with their text and columns. */
  maxShapes: number;
}

interface Row {
  direct: number;
  skipped: number;
  tableNames: string[];
  columnNames: string[];
  viewNames: string[];
  hash: string;
  text: string;
  slots: [at: number, count: number, durationMs: number, readBytes: number][];
  lastAt: number;
}

const HOUSEKEEPING = sql`(startsWith(initial_query_id, ${literal(QUERY_ID_PREFIX)})
  AND NOT startsWith(initial_query_id, ${literal(queryIdPrefix('chart'))}))`;

export async function readReadLog(
  warehouse: Warehouse,
  slice: LogSlice,
  { served, sources, cuts, maxShapes }: ReadLogRequest,
  cluster?: Cluster | null,
): Promise<LoggedReads[]> {
  const nodes = gather(warehouse, cluster);
  const byShape = sql`
    WITH direct AND ${touchesAny(sources)} AS mayMiss
    SELECT query_kind = 'Select' AND is_initial_query AND NOT (${IS_REFRESH}) AS direct,
      tables AS tableNames, if(direct AND NOT mayMiss, [], columns) AS used,
      multiIf(direct, [], ${IS_REFRESH}, [${REFRESHED_VIEW}], views) AS viewNames,
      if(mayMiss, toString(normalized_query_hash), '') AS shape,
      any(if(mayMiss, substringUTF8(query, 1, ${literal(MAX_TEXT)}), '')) AS sample,
      sumMap([${slotOf(slice, cuts)}], [toFloat64(1)], [toFloat64(query_duration_ms)], [toFloat64(read_bytes)]) AS sums,
      count() AS total, max(${LOGGED_AT}) AS latest
    FROM ${nodes.from('query_log', inSlice(slice))} AND type = 'QueryFinish' AND NOT ${HOUSEKEEPING}
      AND query_kind IN ('Select', 'Insert', 'AsyncInsertFlush') AND (mayMiss OR ${touchesAny(served)})
    GROUP BY direct, tableNames, used, viewNames, shape`;
  const rows = await nodes.rows<Row>(
    sql`WITH sumMap(sums.1, sums.2, sums.3, sums.4) AS merged
        SELECT direct, shape != '' AND place > ${literal(maxShapes)} AS skipped, tableNames, viewNames,
          if(skipped, [], used) AS columnNames, if(skipped, '', shape) AS hash, any(if(skipped, '', sample)) AS text,
          arrayMap((at, n, ms, bytes) -> [toFloat64(at), n, ms, bytes], merged.1, merged.2, merged.3, merged.4) AS slots,
          toFloat64(max(latest)) AS lastAt
        FROM (SELECT *, row_number() OVER (ORDER BY shape = '', total DESC) AS place FROM (${byShape}))
        GROUP BY direct, skipped, tableNames, viewNames, columnNames, hash`,
    HARVEST,
  );
  return rows.map(toReads);
}

function toReads(row: Row): LoggedReads {
  const ids = (names: string[]): string[] => names.map((name) => tableId(loggedTable(name)));
  return {
    direct: Boolean(row.direct),
    tables: ids(row.tableNames),
    columns: row.columnNames.map((text) => {
      const [database = '', name = '', ...column] = loggedParts(text);
      return { table: tableId({ database, name }), column: column.join('.') };
    }),
    runningViews: ids(row.viewNames),
    shape: row.hash === '' ? null : { hash: row.hash, text: row.text },
    skipped: Boolean(row.skipped),
    slots: row.slots.map(([at, count, durationMs, readBytes]) => ({ at, count, durationMs, readBytes })),
    lastAt: row.lastAt,
  };
}
