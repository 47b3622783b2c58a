import { groupBy, unique } from '@/lib/core/collections';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { param, sql, type Sql } from '@/lib/sql/template';
import type { Cluster } from '../../cluster';
import type { Section, Server } from '../../snapshot';
import type { FailedPush, PartEvents, PartLog } from '../../table-history';
import type { Warehouse } from '../../warehouse';
import { gather } from '../cluster-reads';
import { logNotice } from './log-access';
import { loggedTable } from './logged-names';
import { loggedSince, millis, preciseMillis, probablyOneOf, readSection, unlessRefused } from '../section';

const NO_UUID = '00000000-0000-0000-0000-000000000000';
/** No log is kept for less, so a quiet start of it means that nothing happened. */
const SHORTEST_RETENTION_MS = 3_600_000;

export interface PartLogRequest {
  tables: readonly { table: TableRef; uuid: string; from: number }[];
  until: number;
  /** Times at which events are kept apart. */
  cuts: readonly number[];
}

export function readPartLog(warehouse: Warehouse, server: Server, request: PartLogRequest): Promise<Section<PartLog>> {
  const columns = server.systemColumns.get('part_log');
  // A refresh writes its parts under a temporary name, which only the uuid ties to the table.
  const byUuid = columns?.has('table_uuid') ?? false;
  const keyOf = ({ table, uuid }: PartLogRequest['tables'][number]): string =>
    byUuid && uuid !== NO_UUID ? uuid : tableId(table);
  const name = sql`concat(database, '.', table)`;
  const key = byUuid ? sql`if(notEmpty(table_uuid), toString(table_uuid), ${name})` : name;
  const froms = request.tables.map(({ from }) => from);
  // From the start of that second, since a part's own time cannot tell whether it was written before `from`.
  const recent = Math.floor(Math.max(...froms) / 1000) * 1000;
  const backfilled = request.tables.filter(({ from }) => from < recent);

  const read = async (): Promise<PartLog> => {
    const [rows, [edges]] = await Promise.all([
      warehouse.rows<PartEvents & { key: string }>(
        sql`
          WITH ${preciseMillis(sql`event_time_microseconds`)} AS time, startsWith(partition_id, 'patch-') AS is_patch,
            arrayMap(n -> toFloat64OrZero(n), splitByChar('_', part_name)) AS written,
            arrayMap(n -> toFloat64OrZero(n), splitByChar('_', merged_from[1])) AS original
          SELECT ${key} AS key, if(is_patch, substring(partition_id, 40), partition_id) AS partitionId,
            ${eventKind(columns?.has('ProfileEvents') ?? false)} AS kind, min(time) AS firstAt, max(time) AS lastAt,
            min(written[2]) AS firstBlock, max(greatest(written[3], written[5])) AS lastBlock,
            min(greatest(original[2], original[5])) AS fromVersion
          FROM system.part_log
          WHERE ${loggedSince(Math.min(...froms))} AND time <= ${param(request.until, 'Float64')} AND error = 0
            AND toString(event_type) IN ('NewPart', 'MutatePart', 'MergeParts', 'DownloadPart')
            AND ${probablyOneOf(sql`key`, request.tables.map(keyOf))}
            AND (time >= ${param(recent, 'Float64')} OR ${probablyOneOf(sql`key`, backfilled.map(keyOf))})
          GROUP BY key, partitionId, kind, roundDown(time, ${param(unique([0, ...request.cuts]), 'Array(Float64)')})`,
        { purpose: 'scan' },
      ),
      warehouse.rows<{ first: number | null; last: number | null }>(
        sql`SELECT (SELECT ${millis(sql`event_time`)} + 1000 FROM system.part_log ORDER BY event_date, event_time LIMIT 1) AS first,
              (SELECT max(${preciseMillis(sql`event_time_microseconds`)}) FROM system.part_log
               WHERE ${loggedSince(recent)}) AS last`,
        { purpose: 'scan' },
      ),
    ]);
    const byKey = groupBy(rows, (row) => row.key);
    // The server's start is good to a second or two.
    const surelyKept = Math.max(server.startedAt - 2000, server.now - SHORTEST_RETENTION_MS);
    return {
      completeFrom: Math.min(edges?.first ?? Infinity, surelyKept),
      writtenUntil: edges?.last ?? 0,
      events: new Map(request.tables.map((table) => [tableId(table.table), byKey.get(keyOf(table)) ?? []])),
    };
  };
  return readSection(read, (error) => logNotice('part_log', error, warehouse.username));
}

/**
 * DROP, DETACH and TRUNCATE cover the old parts with an empty new one. ATTACH, REPLACE and MOVE log a new part that no
 * writer wrote. A replica fetches a fresh insert as a part that no merge or mutation has named.
 */
function eventKind(hasCounters: boolean): Sql {
  const counters = hasCounters ? sql`ProfileEvents` : sql`CAST(map() AS Map(String, UInt64))`;
  return sql`multiIf(
    toString(event_type) = 'MutatePart', if(${counters}['MutationUntouchedParts'] = 0
      AND (read_rows > 0 OR ${counters}['MutationTotalParts'] > 0) AND NOT is_patch, 'rewrite', 'other'),
    toString(event_type) = 'DownloadPart', if(written[4] = 0 AND written[5] = 0 AND NOT is_patch, 'insert', 'other'),
    toString(event_type) != 'NewPart', 'other',
    rows = 0, if(query_id != '' AND NOT is_patch, 'removal', 'other'),
    is_patch, 'patch',
    notEmpty(${counters}) AND ${counters}['MergeTreeDataWriterRows'] = 0, 'attach',
    'insert')`;
}

/** An insert that fails in a view may still have stored its rows in the source. */
export async function readFailedPushes(
  warehouse: Warehouse,
  from: number,
  cluster?: Cluster | null,
): Promise<FailedPush[]> {
  const nodes = gather(warehouse, cluster);
  const failures = sql`
    SELECT DISTINCT initial_query_id AS query_id, view_name AS view FROM ${nodes.from('query_views_log', loggedSince(from))}
      AND exception_code != 0 AND initial_query_id != ''`;
  const time = preciseMillis(sql`event_time_microseconds`);
  const pushes = await unlessRefused(
    nodes.rows<FailedPush>(
      sql`SELECT view, id AS table, partitionId, min(time) AS firstAt, max(time) AS lastAt
          FROM (
            SELECT query_id, concat(database, '.', table) AS id, partition_id AS partitionId, ${time} AS time
            FROM ${nodes.from('part_log', loggedSince(from))} AND toString(event_type) = 'NewPart' AND error = 0
              AND query_id GLOBAL IN (SELECT query_id FROM (${failures}))
          ) AS parts INNER JOIN (${failures}) AS failures USING query_id
          GROUP BY view, id, partitionId`,
      { purpose: 'scan' },
    ),
  );
  return pushes?.map((push) => ({ ...push, view: tableId(loggedTable(push.view)) })) ?? [];
}
