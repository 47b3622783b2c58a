import { unique } from '@/lib/core/collections';
import type { TableRef } from '@/lib/sql/table-ref';
import { joinSql, param, sql, type Sql } from '@/lib/sql/template';

/** The system tables that need a grant. */
export const GUARDED_TABLES = ['parts', 'mutations', 'row_policies'] as const;
export type GuardedTable = (typeof GUARDED_TABLES)[number];

interface Row<Kind, Texts, Numbers> {
  kind: Kind;
  db: string;
  tbl: string;
  texts: Texts;
  numbers: Numbers;
}

export type ServerRow = Row<'server', [timeZone: string], [nowMs: number, startSeconds: number]>;
export type TableRow = Row<'table', [uuid: string, engine: string, createStatement: string], []>;
export type MutationsRow = Row<'mutations', [], [unfinished: number]>;
/** `tbl` is empty for a policy on a whole database. */
export type PolicyRow = Row<'policy', [filter: string, scope: string], [appliesToUser: number]>;
export type PartitionRow = Row<
  'partition',
  [id: string, value: string, hash: string],
  [
    rows: number,
    minBlock: number,
    maxBlock: number,
    outerMinBlock: number,
    outerMaxBlock: number,
    coveredBlocks: number,
    mutation: number,
    halfMutated: number,
    parts: number,
    patchParts: number,
    maskedParts: number,
    levels: number,
    smallestPartRows: number,
    firstExpiry: number,
    lastExpiry: number,
    bytes: number,
    modifiedAt: number,
    insertedAt: number,
    minTime: number,
    maxTime: number,
  ]
>;

export type FingerprintRow = ServerRow | TableRow | MutationsRow | PolicyRow | PartitionRow;

/**
 * Databases and names are matched apart, since only that is applied before parts are listed; so the answer may have
 * tables that were not asked for. Numbers go as Float64, which every server prints unquoted.
 */
export function fingerprintStatement(tables: readonly TableRef[], denied: readonly GuardedTable[]): Sql {
  const inDatabases = oneOf(tables.map(({ database }) => database))(sql`database`);
  const isNamed = oneOf(tables.map(({ name }) => name));
  const wanted = sql`${inDatabases} AND ${isNamed(sql`table`)}`;
  const guarded: Record<GuardedTable, Sql> = {
    parts: partitions(wanted),
    mutations: sql`
      SELECT 'mutations', database, table, [], [toFloat64(count())]
      FROM system.mutations WHERE ${wanted} AND NOT is_done GROUP BY database, table`,
    row_policies: sql`
      WITH arrayPushBack(enabledRoles(), currentUser()) AS grantees
      SELECT 'policy', database, table,
        [ifNull(select_filter, ''), toString((is_restrictive, apply_to_all, apply_to_list, apply_to_except))],
        [toFloat64(if(apply_to_all, NOT hasAny(apply_to_except, grantees), hasAny(apply_to_list, grantees)))]
      FROM system.row_policies WHERE ${inDatabases} AND (${isNamed(sql`table`)} OR table = '')`,
  };
  const branches = [
    sql`
      SELECT 'server' AS kind, '' AS db, '' AS tbl, [timezone()] AS texts,
        [toFloat64(toUnixTimestamp64Milli(now64(3))), toFloat64(toUnixTimestamp(now()) - uptime())] AS numbers`,
    sql`
      SELECT 'table', database, name, [toString(uuid), engine, create_table_query], []
      FROM system.tables WHERE ${inDatabases} AND ${isNamed(sql`name`)}`,
    ...GUARDED_TABLES.filter((table) => !denied.includes(table)).map((table) => guarded[table]),
  ];
  return joinSql(branches, '\nUNION ALL');
}

/** The server takes 128 KiB in one parameter. */
const MAX_LIST_BYTES = 100_000;

/** A list too long to send lets every row through. */
function oneOf(values: readonly string[]): (column: Sql) => Sql {
  const distinct = unique(values);
  if (Buffer.byteLength(JSON.stringify(distinct)) > MAX_LIST_BYTES) return () => sql`1`;
  const list = param(distinct, 'Array(String)');
  return (column) => sql`${column} IN ${list}`;
}

/**
 * A patch part's partition is `patch-<32 hex digits>-<partition>`. An unmutated part's `data_version` is its first
 * block. Engines that fold rows do so on insert too, and write that part at level 1.
 */
function partitions(wanted: Sql): Sql {
  return sql`
    WITH startsWith(partition_id, 'patch-') AS is_patch,
      NOT is_patch AND rows > 0 AS is_data,
      min_block_number = max_block_number AND level <= if(match(engine, '^(Replicated|Shared)?MergeTree$'), 0, 1) AS is_unmerged,
      if(is_patch OR data_version != min_block_number, data_version, 0) AS mutated_by,
      arrayFilter(time -> time > 0, arrayMap(time -> toUInt32(time), arrayConcat(
        [delete_ttl_info_min, delete_ttl_info_max], rows_where_ttl_info.min, rows_where_ttl_info.max))) AS expiries
    SELECT 'partition', database, table,
      [
        if(is_patch, substring(partition_id, 40), partition_id) AS base_partition,
        anyIf(partition, is_data),
        hex(sumIf(sipHash64(hash_of_all_files), rows > 0))
      ],
      CAST([
        toInt64(sumIf(rows, is_data)),
        minIf(min_block_number, is_data),
        maxIf(max_block_number, is_data),
        minIf(min_block_number, NOT is_patch),
        maxIf(max_block_number, NOT is_patch),
        sumIf(max_block_number - min_block_number + 1, is_data),
        toInt64(maxIf(mutated_by, rows > 0)),
        minIf(data_version, is_data) < maxIf(mutated_by, is_data),
        toInt64(countIf(rows > 0)),
        toInt64(countIf(is_patch)),
        toInt64(countIf(is_data AND has_lightweight_delete)),
        toInt64(sumIf(level, rows > 0)),
        toInt64(minIf(rows, is_data)),
        minIf(arrayMin(expiries), is_data),
        maxIf(arrayMax(expiries), is_data),
        toInt64(sum(bytes_on_disk)),
        toUInt32(maxIf(modification_time, rows > 0)),
        toUInt32(maxIf(modification_time, is_data AND is_unmerged AND mutated_by = 0)),
        toInt64(minIf(greatest(toUInt32(min_time), toUInt16(min_date) * 86400), is_data)),
        toInt64(maxIf(greatest(toUInt32(max_time), toUInt16(max_date) * 86400), is_data))
      ] AS Array(Float64))
    FROM system.parts WHERE active AND ${wanted}
    GROUP BY database, table, base_partition HAVING countIf(is_data) > 0`;
}
