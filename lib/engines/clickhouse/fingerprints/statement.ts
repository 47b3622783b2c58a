import { unique } from '@/lib/core/collections';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { identifier, joinSql, literal, NO_SQL, param, sql, type Sql } from '@/lib/sql/template';
import { NODE } from '../same-node';
import { probablyOneOf } from '../section';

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

type ServerTexts = [timeZone: string, node: string, currentDatabase?: string];
export type ServerRow = Row<'server', ServerTexts, [nowMs: number, startSeconds: number]>;
export type TableRow = Row<'table', [uuid: string, engine: string, createStatement: string], []>;
/** One for each that is unfinished. */
type MutationRow = Row<'mutation', [], []>;
/** `tbl` is empty for a policy on a whole database. */
export type PolicyRow = Row<'policy', [filter: string, scope: string], [appliesToUser: number]>;
/** The parts of one partition that have rows, or those that have none. `figures` is a JSON array, as `PART_FIGURES`. */
export type PartsRow = Row<
  'parts',
  [partitionId: string, value: string, hash: string, figures: string, marks: string],
  []
>;

/** All the parts of one table. */
export type MarksRow = Row<'marks', [marks: string], [parts: number]>;

export type FingerprintRow = ServerRow | TableRow | MutationRow | PolicyRow | PartsRow;
/** `places` has one for each cluster on the way. */
export type ShardRow = FingerprintRow & { places: [shard: number, shards: number][] };

/** Times are in epoch seconds, and 0 when there is none. Analysing these is most of the statement's cost. */
export const PART_FIGURES = {
  parts: sql`count()`,
  rows: sql`sum(rows)`,
  smallestPartRows: sql`min(rows)`,
  minBlock: sql`min(min_block_number)`,
  maxBlock: sql`max(max_block_number)`,
  blocksBeyondFirst: sql`sum(max_block_number - min_block_number)`,
  minVersion: sql`min(data_version)`,
  maxVersion: sql`max(data_version)`,
  // An unmutated part's version is its first block.
  mutation: sql`maxIf(data_version, data_version != min_block_number)`,
  maskedParts: sql`sum(has_lightweight_delete)`,
  levels: sql`sum(level)`,
  bytes: sql`sum(bytes_on_disk)`,
  modifiedAt: sql`toUInt32(max(modification_time))`,
  // Engines that fold rows do so on insert too, and write that part at level 1.
  insertedAt: sql`toUInt32(maxIf(modification_time,
    data_version = max_block_number AND level <= (engine LIKE '%ingMergeTree')))`,
  minTime: sql`toUInt32(min(min_time))`,
  maxTime: sql`toUInt32(max(max_time))`,
  minDay: sql`toUInt16(min(min_date))`,
  maxDay: sql`toUInt16(max(max_date))`,
  firstExpiry: sql`toUInt32(min(delete_ttl_info_min))`,
  lastExpiry: sql`toUInt32(max(delete_ttl_info_max))`,
  firstExpiryWhere: sql`toUInt32(minArray(rows_where_ttl_info.min))`,
  lastExpiryWhere: sql`toUInt32(maxArray(rows_where_ttl_info.max))`,
};

/** Every figure of a part follows from its name, its files and their time. The sums of groups add up, modulo 2^64. */
export const PART_MARKS = sql`toString(sum(sipHash64(database, table, name, hash_of_all_files, modification_time)))`;

export const CLOCKS = { now: sql`toUnixTimestamp64Milli(now64(3))`, start: sql`toUnixTimestamp(now()) - uptime()` };

/** The columns of a `PolicyRow` after its kind. */
export const POLICY = sql`database, table,
  [ifNull(select_filter, ''), toString((is_restrictive, apply_to_all, apply_to_list, apply_to_except))],
  [toFloat64(if(apply_to_all,
    NOT hasAny(apply_to_except, arrayPushBack(enabledRoles(), currentUser()) AS grantees),
    hasAny(apply_to_list, grantees)))]`;

/**
 * The rows of each system table that concern `tables`. Databases and names are matched apart, since only that is
 * applied before parts are listed; so there may be rows of tables that were not asked for.
 */
export function systemRowsOf(tables: readonly TableRef[]): Record<GuardedTable | 'tables', Sql> {
  const inNamed = oneOf(tables.map(({ database }) => database))(sql`database`);
  const inDatabases = readsCurrent(tables) ? sql`(${inNamed} OR database = currentDatabase())` : inNamed;
  const isNamed = oneOf(tables.map(({ name }) => name));
  const wanted = sql`${inDatabases} AND ${isNamed(sql`table`)}`;
  return {
    tables: sql`system.tables WHERE ${inDatabases} AND ${isNamed(sql`name`)}`,
    parts: sql`system.parts WHERE active AND ${wanted}`,
    mutations: sql`system.mutations WHERE ${wanted} AND NOT is_done`,
    row_policies: sql`system.row_policies WHERE ${inDatabases} AND (${isNamed(sql`table`)} OR table = '')`,
  };
}

function readsCurrent(tables: readonly TableRef[]): boolean {
  return tables.some(({ database }) => database === '');
}

export function fingerprintStatement(tables: readonly TableRef[], denied: readonly GuardedTable[]): Sql {
  return statementOf(tables, denied, partitionsIn);
}

/** The same with the partitions of `inFull` alone, and a `MarksRow` for each of the other tables that has parts. */
export function sweepStatement(
  tables: readonly TableRef[],
  inFull: readonly TableRef[],
  denied: readonly GuardedTable[],
): Sql {
  if (inFull.length === tables.length) return fingerprintStatement(tables, denied);
  const isWanted = probablyOneOf(sql`concat(database, '.', table)`, inFull.map(tableId));
  const listing = inFull.length === 0 ? [] : [partitionsIn(sql`${systemRowsOf(inFull).parts} AND ${isWanted}`)];
  const marksIn = (parts: Sql): Sql => sql`
      SELECT 'marks', database, table, [${PART_MARKS}], [toFloat64(count())] FROM ${parts} GROUP BY database, table`;
  return statementOf(tables, denied, (parts) => joinSql([marksIn(parts), ...listing], '\nUNION ALL'));
}

function partitionsIn(parts: Sql): Sql {
  return sql`
      SELECT 'parts', database, table,
        [partition_id, any(partition), hex(sum(sipHash64(hash_of_all_files))),
          toJSONString((${joinSql(Object.values(PART_FIGURES))})), ${PART_MARKS}],
        []
      FROM ${parts} GROUP BY database, table, partition_id, rows > 0`;
}

/** Numbers go as Float64, which every server prints unquoted. */
function statementOf(tables: readonly TableRef[], denied: readonly GuardedTable[], ofParts: (parts: Sql) => Sql): Sql {
  const from = systemRowsOf(tables);
  const guarded: Record<GuardedTable, Sql> = {
    parts: ofParts(from.parts),
    mutations: sql`
      SELECT 'mutation', database, table, [], [] FROM ${from.mutations}`,
    row_policies: sql`
      SELECT 'policy', ${POLICY} FROM ${from.row_policies}`,
  };
  const branches = [
    sql`
      SELECT 'server' AS kind, '' AS db, '' AS tbl,
        [timezone(), ${NODE}${readsCurrent(tables) ? sql`, currentDatabase()` : NO_SQL}] AS texts,
        [toFloat64(${CLOCKS.now}), toFloat64(${CLOCKS.start})] AS numbers`,
    sql`
      SELECT 'table', database, name, [toString(uuid), engine, create_table_query], [] FROM ${from.tables}`,
    ...GUARDED_TABLES.filter((table) => !denied.includes(table)).map((table) => guarded[table]),
  ];
  return joinSql(branches, '\nUNION ALL');
}

/** The statement as a whole goes to one replica of each shard of the last cluster, by way of those before it. */
export function shardsStatement(
  clusters: readonly string[],
  tables: readonly TableRef[],
  denied: readonly GuardedTable[],
): Sql {
  const placeOf = (level: number): Sql => identifier(`place_${level}`);
  const asked = clusters.reduceRight(
    (inner, cluster, level) =>
      sql`SELECT *, [shardNum(), shardCount()] AS ${placeOf(level)} FROM cluster(${literal(cluster)}, view(${inner}))`,
    fingerprintStatement(tables, denied),
  );
  const places = joinSql(clusters.map((_, level) => placeOf(level)));
  return sql`SELECT kind, db, tbl, texts, numbers, [${places}] AS places FROM (${asked})`;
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
