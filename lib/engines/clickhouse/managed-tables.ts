import type { TableRef } from '@/lib/sql/table-ref';
import { identifier, joinSql, literal, NO_SQL, param, sql, tableName, type Sql } from '@/lib/sql/template';
import type { QueryOptions, Settings, Warehouse } from '../warehouse';
import { engineOf, onCluster, place, placeable, readManagedPlacement } from './placement';

/** The column of a packed table that names the source partition of each row. */
export const SOURCE_PARTITION = '_source_partition';
const PACK = identifier('_pack');
const SOURCE = identifier(SOURCE_PARTITION);

interface ListedTable {
  name: string;
  comment: string;
}

/** The table itself, if it exists, and those of its database whose names start with `prefix`. */
export function listTables(warehouse: Warehouse, table: TableRef, prefix: string): Promise<ListedTable[]> {
  return warehouse.rows(
    sql`SELECT name, comment FROM system.tables
        WHERE database = ${param(table.database)} AND (name = ${param(table.name)} OR startsWith(name, ${param(prefix)}))`,
    { purpose: 'check' },
  );
}

/** CREATE DATABASE IF NOT EXISTS needs its grant even when there is nothing to create. */
export async function hasDatabase(warehouse: Warehouse, database: string): Promise<boolean> {
  const statement = sql`SELECT name FROM system.databases WHERE name = ${param(database)}`;
  return (await warehouse.rows(statement, { purpose: 'check' })).length > 0;
}

export interface Column {
  name: string;
  type: string;
}

export async function describeSelect(warehouse: Warehouse, select: Sql, settings: Settings): Promise<Column[]> {
  const rows = await warehouse.rows<Column>(sql`DESCRIBE (${select})`, {
    purpose: 'check',
    requiredSettings: settings,
  });
  return rows.map(({ name, type }) => ({ name, type }));
}

interface StagedRows {
  pack: number;
  partition: string;
  rows: number;
}

export function countRows(
  warehouse: Warehouse,
  table: TableRef,
  packs: readonly number[],
  options: QueryOptions,
): Promise<StagedRows[]> {
  return warehouse.rows(
    sql`SELECT ${PACK} AS pack, ${SOURCE} AS partition, toFloat64(count()) AS rows
        FROM ${tableName(table)} WHERE ${PACK} IN ${literal(packs)} GROUP BY pack, partition`,
    options,
  );
}

export function createDatabase(database: string): Sql {
  return placeable((placement) => sql`CREATE DATABASE IF NOT EXISTS ${identifier(database)}${onCluster(placement)}`);
}

/** Fails if the name is taken, so it can overwrite nothing. */
export function createPackedTable(table: TableRef, select: Sql, orderBy: readonly string[], comment: string): Sql {
  return placeable(
    (placement) => sql`CREATE TABLE ${tableName(table)}${onCluster(placement)}
ENGINE = ${engineOf(placement)} PARTITION BY ${PACK} ORDER BY tuple(${joinSql(orderBy.map(identifier))})
SETTINGS allow_nullable_key = 1
EMPTY AS (SELECT *, toUInt32(0) AS ${PACK} FROM (${select}))
COMMENT ${literal(comment)}`,
  );
}

/** Give the comment where it matters: a server before 24.5 does not copy the model's. */
export function createTableLike(table: TableRef, model: TableRef, comment?: string): Sql {
  const described = comment === undefined ? NO_SQL : sql` COMMENT ${literal(comment)}`;
  return placeable(
    (placement) => sql`CREATE TABLE ${tableName(table)}${onCluster(placement)} AS ${tableName(model)}${described}`,
  );
}

/** With `sync` its disk space is free at once, but the statement waits for every query that uses it. */
export function dropTable(table: TableRef, { sync = false } = {}): Sql {
  return placeable(
    (placement) => sql`DROP TABLE IF EXISTS ${tableName(table)}${onCluster(placement)}${sync ? sql` SYNC` : NO_SQL}`,
  );
}

/** On every node that Viewkeeper would have created it on. */
export async function dropManagedTable(warehouse: Warehouse, table: TableRef, options: QueryOptions): Promise<void> {
  await warehouse.command(place(dropTable(table), await readManagedPlacement(warehouse, table.database)), options);
}

export function exchangeTables(a: TableRef, b: TableRef): Sql {
  return placeable((placement) => sql`EXCHANGE TABLES ${tableName(a)} AND ${tableName(b)}${onCluster(placement)}`);
}

export function renameTable(from: TableRef, to: TableRef): Sql {
  return placeable((placement) => sql`RENAME TABLE ${tableName(from)} TO ${tableName(to)}${onCluster(placement)}`);
}

/** Rows that one statement writes, so that the server reads them side by side and makes one part of them. */
export function insertPacked(table: TableRef, selects: readonly Sql[]): Sql {
  return sql`INSERT INTO ${tableName(table)}\n${joinSql(selects, '\nUNION ALL\n')}`;
}

export function builtRows(select: Sql, members: readonly { id: string; pack: number }[], guard: Sql): Sql {
  const ids = literal(members.map(({ id }) => id));
  const packs = literal(members.map(({ pack }) => pack));
  return sql`SELECT *, CAST(transform(${SOURCE}, ${ids}, ${packs}, 0) AS UInt32) AS ${PACK} FROM (${select})
WHERE ${guard}`;
}

export function keptRows(table: TableRef, packs: readonly number[], except: readonly string[], guard: Sql): Sql {
  return sql`SELECT * FROM ${tableName(table)} WHERE ${packedRowsFilter(packs, except)} AND ${guard}`;
}

export function packedRowsFilter(packs: readonly number[], except: readonly string[]): Sql {
  if (packs.length === 0) return sql`0`;
  const inPacks = sql`${PACK} IN ${literal(packs)}`;
  return except.length === 0 ? inPacks : sql`(${inPacks} AND ${SOURCE} NOT IN ${literal(except)})`;
}

/**
 * Servers disagree on what replacing with an empty partition does, so that one is dropped. Attaching nothing from the
 * staging table first makes the drop fail, as a replacement does, once the run's successor has dropped that table.
 */
export function swapPartition(table: TableRef, id: string, staging: TableRef, hasRows: boolean): Sql {
  const partition = sql`PARTITION ID ${literal(id)}`;
  const staged = sql`${partition} FROM ${tableName(staging)}`;
  const action = hasRows ? sql`REPLACE ${staged}` : sql`ATTACH ${staged}, DROP ${partition}`;
  return sql`ALTER TABLE ${tableName(table)} ${action}`;
}

export function killQueries(queryIdPrefix: string): Sql {
  return sql`KILL QUERY WHERE startsWith(query_id, ${literal(queryIdPrefix)}) AND user = currentUser() ASYNC`;
}

export const WRITE_SETTINGS: Settings = {
  // Column types follow from the SELECT, and nobody could choose others.
  allow_suspicious_low_cardinality_types: 1,
  insert_deduplicate: 0,
  // A batch bounds the partitions of an aligned view, and an unaligned one has to be written at once.
  max_partitions_per_insert_block: 0,
  // For lists of partition ids.
  max_query_size: 16 * 1024 ** 2,
};
