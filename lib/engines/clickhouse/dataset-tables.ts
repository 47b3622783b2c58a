import { unique } from '@/lib/core/collections';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { joinSql, literal, NO_SQL, param, sql, type Sql } from '@/lib/sql/template';
import { isAsyncDialect } from '../dialect-schema';
import type { Warehouse } from '../warehouse';
import { readFingerprints } from './fingerprints/read';

export interface ReadableTable extends TableRef {
  engine: string;
  rows: number | null;
  partitionKey: string;
  sortingKey: string;
  /** The SELECT of a view. Empty on ByteHouse and ByConity, which have no such column. */
  select: string;
}

export interface TypedColumn {
  name: string;
  type: string;
}

/** A column with an ALIAS, DEFAULT or MATERIALIZED expression. */
export interface ComputedColumn {
  database: string;
  table: string;
  name: string;
  isAlias: boolean;
  expression: string;
}

const OPTIONS = { purpose: 'check' } as const;

function idIn(table: Sql, ids: readonly string[]): Sql {
  return sql`concat(database, '.', ${table}) IN ${param(ids, 'Array(String)')}`;
}

/** The tables and views outside the server's own databases: all of them, or those with these ids. */
export async function readTables(warehouse: Warehouse, ids?: readonly string[]): Promise<ReadableTable[]> {
  const hasSelect = ids && !isAsyncDialect(await warehouse.dialect());
  return warehouse.rows(
    sql`SELECT database, name, engine, toFloat64(total_rows) AS rows, partition_key AS partitionKey,
               sorting_key AS sortingKey, ${hasSelect ? sql`as_select` : sql`''`} AS "select"
        FROM system.tables
        WHERE lower(database) NOT IN ('system', 'cnch_system', 'information_schema') AND NOT is_temporary
              ${ids ? sql`AND ${idIn(sql`name`, ids)}` : NO_SQL}`,
    OPTIONS,
  );
}

/** The columns that can be selected from a table, or from a SELECT in parentheses. */
export async function describeColumns(warehouse: Warehouse, body: Sql): Promise<TypedColumn[]> {
  const columns = await warehouse.rows<TypedColumn & { default_type: string }>(sql`DESCRIBE TABLE ${body}`, OPTIONS);
  return columns.filter((column) => column.default_type !== 'EPHEMERAL').map(({ name, type }) => ({ name, type }));
}

/** In the order of their tables. Databases and names are matched apart, since only that spares listing every table. */
export function readColumnTypes(
  warehouse: Warehouse,
  ids: readonly string[],
): Promise<(TypedColumn & { id: string })[]> {
  // A name may hold a dot itself.
  const splits = ids.flatMap((id) =>
    [...id.matchAll(/\./g)].map(({ index }) => [id.slice(0, index), id.slice(index + 1)]),
  );
  const sides = (side: 0 | 1): Sql => param(unique(splits.map((split) => split[side] ?? '')), 'Array(String)');
  return warehouse.rows(
    sql`SELECT concat(database, '.', table) AS id, name, type FROM system.columns
        WHERE database IN ${sides(0)} AND table IN ${sides(1)} AND ${idIn(sql`table`, ids)} ORDER BY id, position`,
    OPTIONS,
  );
}

export function readComputedColumns(warehouse: Warehouse, tables: readonly TableRef[]): Promise<ComputedColumn[]> {
  const among = idIn(sql`table`, tables.map(tableId));
  return warehouse.rows(
    sql`SELECT database, table, name, toBool(default_kind = 'ALIAS') AS isAlias, default_expression AS expression
        FROM system.columns WHERE ${among} AND default_expression != ''`,
    OPTIONS,
  );
}

/** For a Distributed table, on its shards. False while one of them is down. */
export async function isWrittenEverywhere(
  warehouse: Warehouse,
  { database, table: name, name: column }: ComputedColumn,
): Promise<boolean> {
  const partsOf = (table: TableRef): Sql => sql`
    SELECT countIf(column = ${param(column)}) = 0 AS lacks FROM system.parts_columns
    WHERE database = ${param(table.database)} AND table = ${param(table.name)} AND active AND NOT startsWith(name, 'patch-')
    GROUP BY name ORDER BY lacks DESC LIMIT 1`;
  const table = { database, name };
  const [worst] = await warehouse.rows<{ lacks: number }>(partsOf(table), OPTIONS);
  if (worst) return worst.lacks === 0;

  const live = (await readFingerprints(warehouse, [table])).tables.get(tableId(table));
  if (live?.kind !== 'partitioned' || !live.distribution) return live?.kind !== 'opaque' || !live.isCutOff;
  const { clusters, locals } = live.distribution;
  const onShards = clusters.reduceRight(
    (inner, cluster) => sql`SELECT * FROM cluster(${literal(cluster)}, view(${inner}))`,
    joinSql(locals.map(partsOf), '\nUNION ALL'),
  );
  return (await warehouse.rows<{ lacks: number }>(onShards, OPTIONS)).every(({ lacks }) => lacks === 0);
}

/** Functions made by CREATE FUNCTION or run as programs. */
export async function readUserFunctions(warehouse: Warehouse): Promise<string[]> {
  const rows = await warehouse.rows<{ name: string }>(
    sql`SELECT name FROM system.functions WHERE origin != 'System'`,
    OPTIONS,
  );
  return rows.map(({ name }) => name);
}
