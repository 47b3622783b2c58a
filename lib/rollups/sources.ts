import { unique } from '@/lib/core/collections';
import { domainOf } from '@/lib/datasets/domain';
import { tablesRead, treesOf } from '@/lib/datasets/relation';
import type { ResolvedQuery } from '@/lib/datasets/resolve-query';
import { describeColumns, readTables, type ReadableTable } from '@/lib/engines/clickhouse/dataset-tables';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import type { LiveTable, PartitionedTable } from '@/lib/engines/fingerprint';
import { assertShardsAnswer } from '@/lib/engines/sharded-table';
import type { Warehouse } from '@/lib/engines/warehouse';
import type { Expression, Query } from '@/lib/sql/ast';
import { expressionKey } from '@/lib/sql/normalize';
import { parseKeyList, parseSelect } from '@/lib/sql/parse';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { tablesOf } from '@/lib/sql/tables';
import { tableName } from '@/lib/sql/template';
import { children, columnsOf } from '@/lib/sql/walk';
import { rowExpressions } from './layout';
import { assertRepeatable } from './repeatable';

/** What was true of the aligned source when a rollup was saved. It holds for as long as the table has this uuid. */
export interface Alignment {
  uuid: string;
  /** The column whose range each partition reports. */
  timeColumn: string | null;
}

/** Everything that a rollup's rows depend on. */
export interface Sources {
  aligned: PartitionedTable | null;
  alignment: Alignment | null;
  /** Why the source counts as one partition, if it does. */
  unaligned: string | null;
  others: TableRef[];
  plainViews: { table: TableRef; definition: string }[];
  /** Why some changes cannot be seen, if so. */
  blind: string | null;
}

/** Refuses a rollup whose rows could change with no table changing. */
export async function readSources(warehouse: Warehouse, query: ResolvedQuery): Promise<Sources> {
  const { relation } = query.model;
  const { mentions, views, trees, facts } = await lookThroughViews(warehouse, tablesRead(relation));
  const tables = [...new Map(mentions.map((table) => [tableId(table), table])).values()];
  await assertRepeatable(warehouse, tables, [...treesOf(relation), ...rowExpressions(query), ...trees]);

  const live = (await readFingerprints(warehouse, [...tables, ...views])).tables;
  assertShardsAnswer({ tables: live }, tables);
  const { body } = relation.source;
  const id = body.kind === 'table' ? tableId(body.table) : '';
  const fact = live.get(id);
  const listed = facts.get(id);
  const keys = listed && { ...listed, ...(fact?.kind === 'partitioned' && fact.distribution) };
  const unaligned =
    fact?.kind !== 'partitioned' || !keys
      ? 'is not a MergeTree table'
      : mentions.filter((table) => tableId(table) === id).length > 1
        ? 'is read more than once'
        : body.kind === 'table' && body.final && !sortsByPartition(keys)
          ? 'is read with FINAL, and a row can be replaced from another partition'
          : null;
  const aligned = unaligned === null && fact?.kind === 'partitioned' ? fact : null;
  return {
    aligned,
    alignment: aligned && keys ? { uuid: aligned.uuid, timeColumn: await timeColumnOf(warehouse, keys) } : null,
    unaligned: unaligned ?? (keys?.partitionKey === '' ? 'has no partition key' : null),
    others: tables.filter((table) => !aligned || tableId(table) !== id),
    plainViews: views.map((table) => ({ table, definition: definitionOf(live.get(tableId(table))) })),
    blind: tables.map((table) => blindSpotOf(live.get(tableId(table)))).find((reason) => reason !== null) ?? null,
  };
}

function definitionOf(view: LiveTable | undefined): string {
  return view?.kind === 'opaque' ? (view.definition ?? '') : '';
}

function blindSpotOf(table: LiveTable | undefined): string | null {
  return table?.kind === 'partitioned' ? table.blindSpot : (table?.reason ?? null);
}

export interface Expansion {
  /** Of the tables that hold rows, once for each place that reads them. */
  mentions: TableRef[];
  views: TableRef[];
  trees: Query[];
  facts: Map<string, ReadableTable>;
}

/** A view whose SQL cannot be read stays among the tables, where nothing ever vouches for it. */
export async function lookThroughViews(warehouse: Warehouse, named: TableRef[]): Promise<Expansion> {
  const found: Expansion = { mentions: [], views: [], trees: [], facts: new Map() };
  for (let pending = named; pending.length > 0;) {
    for (const table of await readTables(warehouse, unique(pending.map(tableId))))
      found.facts.set(tableId(table), table);
    pending = pending.flatMap((table) => {
      if (found.views.some((view) => tableId(view) === tableId(table))) return [];
      const facts = found.facts.get(tableId(table));
      const select = facts?.engine === 'View' ? parseSelect(facts.select) : null;
      if (!select?.ok) {
        found.mentions.push(table);
        return [];
      }
      found.views.push(table);
      found.trees.push(select.value);
      return tablesOf(select.value, table.database);
    });
  }
  return found;
}

/** Whether rows with one sorting key always share a partition. */
function sortsByPartition({ partitionKey, sortingKey }: ReadableTable): boolean {
  const [partition, sorting] = [parseKeyList(partitionKey), parseKeyList(sortingKey)];
  if (!partition.ok || !sorting.ok) return false;
  const known = new Set(sorting.value.map(expressionKey));
  const isDetermined = (expression: Expression): boolean =>
    known.has(expressionKey(expression)) ||
    (expression.kind !== 'identifier' && (children(expression) as Expression[]).every(isDetermined));
  return partition.value.every(isDetermined);
}

/** The ranges that ClickHouse reports are 32-bit, and of one column only. */
async function timeColumnOf(warehouse: Warehouse, table: ReadableTable): Promise<string | null> {
  const key = parseKeyList(table.partitionKey);
  const names = key.ok ? key.value.flatMap(columnsOf).map(({ parts }) => parts.join('.')) : [];
  const times = (await describeColumns(warehouse, tableName(table)))
    .map(({ name, type }) => ({ name, domain: domainOf(type) }))
    .flatMap(({ name, domain }) => (names.includes(name) && 'wide' in domain ? [{ name, wide: domain.wide }] : []));
  return times.length === 1 && times[0]?.wide === false ? times[0].name : null;
}
