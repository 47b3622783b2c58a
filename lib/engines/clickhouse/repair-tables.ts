import type { Expression } from '@/lib/sql/ast';
import { expressionSql } from '@/lib/sql/fragment';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { identifier, joinSql, literal, param, sql, tableName, type Sql } from '@/lib/sql/template';
import type { QueryOptions, Warehouse } from '../warehouse';
import { loggedTable, touchesAny } from './logs/logged-names';
import { describeSelect } from './managed-tables';
import { asEvaluatedInKey, partitionIdOf } from './partition-id';
import { loggedSince, unlessRefused } from './section';

const CHECK = { purpose: 'check' } as const;

export function insertSelect(table: TableRef, columns: readonly string[], select: Sql): Sql {
  return sql`INSERT INTO ${tableName(table)} (${joinSql(columns.map(identifier))})
${select}`;
}

/** The tables for which asynchronous inserts wait to be flushed. Null when the user may not see that. */
export function readQueuedInserts(warehouse: Warehouse): Promise<TableRef[] | null> {
  return unlessRefused(
    warehouse.rows(sql`SELECT DISTINCT database, table AS name FROM system.asynchronous_inserts`, CHECK),
  );
}

/** What the server remembers of one partition, whether or not it still exists. */
export interface PartitionPast {
  partitionId: string;
  /** A mutation, or a merge that no TTL caused, left a part of it without rows. */
  emptied: boolean;
  /** DROP, DETACH or TRUNCATE removed parts of it. */
  dropped: boolean;
  /** It received the table's very first block. */
  first: boolean;
}

/** Null without part_log. A table is matched by uuid, so its namesakes are left out. */
export async function readPartitionPasts(warehouse: Warehouse, uuid: string): Promise<PartitionPast[] | null> {
  return unlessRefused(
    warehouse.rows<PartitionPast>(
      sql`WITH toString(event_type) AS event
          SELECT partition_id AS partitionId,
            toBool(max(rows = 0 AND (event = 'MutatePart' OR (event = 'MergeParts' AND toString(merge_reason) = 'RegularMerge')))) AS emptied,
            toBool(max(rows = 0 AND event = 'NewPart' AND query_id != '')) AS dropped,
            toBool(max(event = 'NewPart' AND endsWith(part_name, '_1_1_0'))) AS first
          FROM system.part_log
          WHERE table_uuid = toUUID(${param(uuid)}) AND error = 0 AND event IN ('NewPart', 'MutatePart', 'MergeParts')
            AND NOT startsWith(partition_id, 'patch-')
          GROUP BY partitionId`,
      CHECK,
    ),
  );
}

/** The target's partitions that were written by inserts into an earlier table of the source's name. */
export async function readFedByNamesake(
  warehouse: Warehouse,
  source: TableRef & { uuid: string },
  target: { uuid: string },
): Promise<{ partitionId: string }[]> {
  const isInserted = sql`toString(event_type) = 'NewPart' AND rows > 0 AND query_id != ''`;
  const rows = await unlessRefused(
    warehouse.rows<{ partitionId: string }>(
      sql`SELECT DISTINCT partition_id AS partitionId FROM system.part_log
          WHERE table_uuid = toUUID(${param(target.uuid)}) AND ${isInserted} AND query_id IN (
            SELECT query_id FROM system.part_log
            WHERE database = ${param(source.database)} AND table = ${param(source.name)}
              AND table_uuid != toUUID(${param(source.uuid)}) AND ${isInserted})`,
      CHECK,
    ),
  );
  return rows ?? [];
}

/** A mutation leaves an empty part for a short while, which tells the same without part_log. A drop leaves none. */
export function readJustEmptied(
  warehouse: Warehouse,
  { database, name }: TableRef,
): Promise<{ partitionId: string }[]> {
  return warehouse.rows(
    sql`SELECT DISTINCT partition_id AS partitionId FROM system.parts
        WHERE database = ${param(database)} AND table = ${param(name)} AND active AND rows = 0 AND data_version > max_block_number`,
    CHECK,
  );
}

/** The partition id that `key` gives a row with the columns of `table`. */
export async function partitionIdOver(warehouse: Warehouse, table: TableRef, key: readonly Expression[]): Promise<Sql> {
  if (key.length === 0) return partitionIdOf([]);
  const values = key.map((item) => expressionSql(asEvaluatedInKey(item)));
  const types = await describeSelect(warehouse, sql`SELECT ${joinSql(values)} FROM ${tableName(table)}`, {});
  return partitionIdOf(values.map((value, i) => ({ value, type: types[i]?.type ?? '' })));
}

export async function countByPartition(
  warehouse: Warehouse,
  select: Sql,
  partitionId: Sql,
  options: QueryOptions,
): Promise<Map<string, number>> {
  const rows = await warehouse.rows<{ _partition: string; _rows: number }>(
    sql`SELECT ${partitionId} AS _partition, toFloat64(count()) AS _rows FROM (${select}) GROUP BY _partition`,
    options,
  );
  return new Map(rows.map(({ _partition, _rows }) => [_partition, _rows]));
}

/** For each partition of `table` among `partitionIds`, the distinct values that `origin` has over its rows. */
export function readOrigins(
  warehouse: Warehouse,
  table: TableRef,
  partitionIds: readonly string[],
  origin: Sql,
  options: QueryOptions,
): Promise<{ _partition: string; _origins: string[] }[]> {
  return warehouse.rows(
    sql`SELECT _partition_id AS _partition, groupUniqArray(${origin}) AS _origins FROM ${tableName(table)}
        WHERE _partition_id IN ${literal(partitionIds)} GROUP BY _partition`,
    options,
  );
}

/** The users who inserted into `table` since `from` without passing through one of `views`. Empty without query_log. */
export async function readDirectWriters(
  warehouse: Warehouse,
  table: TableRef,
  views: readonly string[],
  from: number,
): Promise<string[]> {
  const rows = await unlessRefused(
    warehouse.rows<{ user: string; opening: string; views: string[] }>(
      sql`SELECT DISTINCT user, substring(normalizeQuery(query), 1, 300) AS opening, views FROM system.query_log
          WHERE ${loggedSince(from)} AND toString(type) = 'QueryFinish' AND query_kind = 'Insert' AND ${touchesAny([table])}
            AND NOT startsWith(query_id, 'viewkeeper-')
          LIMIT 1000`,
      CHECK,
    ),
  );
  const direct = (rows ?? []).filter((row) => !row.views.some((view) => views.includes(tableId(loggedTable(view)))));
  return [...new Set(direct.map(({ user }) => user))];
}
