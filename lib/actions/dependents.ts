import { mergedBy, twinsOf } from '@/lib/blocks/definitions';
import { listChartReads, type ChartReads } from '@/lib/charts/chart-reads';
import { groupBy } from '@/lib/core/collections';
import { modelOf } from '@/lib/datasets/datasets';
import { tablesRead } from '@/lib/datasets/relation';
import { readDefinitions } from '@/lib/engines/clickhouse/definitions';
import { readDerivations, type DefinedTable } from '@/lib/engines/clickhouse/derivations';
import type { Definition } from '@/lib/engines/snapshot';
import type { Warehouse } from '@/lib/engines/warehouse';
import { findViews, sourcesOf, type ManagedView } from '@/lib/refresh/managed-views';
import { parseCreateView } from '@/lib/sql/parse';
import { matchesPattern, type TablePattern } from '@/lib/sql/table-functions';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { readsOf } from '@/lib/sql/tables';
import { store } from '@/lib/store/store';
import type { Dependent } from './schema';

/** Something that is defined over tables. */
export interface Reader extends Pick<Dependent, 'id' | 'type' | 'label'> {
  reads: string[];
  /** The table that a view writes to, when that is not its own id. */
  target?: string;
}

/** Read live and from every database: the last scan may be old, and covers the watched ones only. */
export async function readDependents(
  warehouse: Warehouse,
  { id, connectionId }: ManagedView,
): Promise<{ dependents: Dependent[]; unreadable: string[] }> {
  const [definitions, { tables }] = await Promise.all([readDefinitions(warehouse), readDerivations(warehouse)]);
  const native = [...definitions].map(([name, each]) => [name, nativeReader(each, tables)] as const);
  const rowless = tables.flatMap((table) => rowlessReader(table, tables) ?? []);
  // A successor has the id of its view, and may read other tables.
  const managed = [...groupBy(await findViews({ connectionId, retired: false }), (view) => view.id)].map(
    ([name, versions]): Reader => ({ id: name, type: 'view', label: name, reads: versions.flatMap(tablesNamedBy) }),
  );
  const datasets = (await store().dataset.findMany({ where: { connectionId } })).map((row): Reader => ({
    id: `dataset:${row.name}`,
    type: 'dataset',
    label: row.name,
    reads: tablesRead(modelOf(row).relation).map(tableId),
  }));
  const readers = [...native.flatMap(([, reader]) => reader ?? []), ...rowless, ...managed, ...datasets];
  return {
    dependents: dependentsOf(id, readers, await listChartReads(connectionId)),
    unreadable: native.filter(([, reader]) => reader === null).map(([name]) => name),
  };
}

function tablesNamedBy({ spec }: ManagedView): string[] {
  return [...sourcesOf(spec), ...(spec.layout === 'keyed' ? spec.ignoredSources : [])].map(tableId);
}

function matching(pattern: TablePattern | null, tables: readonly TableRef[]): TableRef[] {
  return pattern ? tables.filter((table) => matchesPattern(pattern, table)) : [];
}

/** A Distributed, Buffer, Alias or Merge table. */
function rowlessReader(table: DefinedTable, tables: readonly TableRef[]): Reader | null {
  if (table.engine === 'MaterializedView') return null;
  const id = tableId(table);
  const reads = [...twinsOf(table), ...matching(mergedBy(table), tables)].map(tableId);
  return reads.length > 0 ? { id, type: 'table', label: id, reads } : null;
}

function nativeReader(definition: Definition, tables: readonly TableRef[]): Reader | null {
  const { type, text, database, loadsFrom } = definition;
  const id = tableId(definition);
  if (type === 'dictionary') return { id, type, label: id, reads: loadsFrom.map(tableId) };
  const parsed = parseCreateView(text);
  if (!parsed.ok) return null;
  const { query, to } = parsed.value;
  const { tables: named, functions } = readsOf(query, database);
  const merged = functions.flatMap(({ pattern }) => matching(pattern, tables));
  const reads = [...named.map(({ table }) => table), ...merged].map(tableId);
  if (type === 'plainView') return { id, type, label: id, reads };
  const target = to ? tableId({ database: to.database ?? database, name: to.name }) : undefined;
  return { id, type: 'view', label: id, reads, target };
}

/** What the loss of a table does, those that break first. Pure. */
function dependentsOf(id: string, readers: readonly Reader[], charts: readonly ChartReads[]): Dependent[] {
  const found = new Map<string, Dependent>();
  const add = (reader: Omit<Reader, 'reads'>, breaks: boolean, effect: string): void => {
    const { type, label } = reader;
    if (reader.id !== id && !found.has(reader.id)) found.set(reader.id, { id: reader.id, type, label, breaks, effect });
  };
  const readersOf = (table: string): Reader[] => readers.filter(({ reads }) => reads.includes(table));

  // A plain view, or a table over other tables, has no rows of its own, so it passes the failure on. Anything else keeps what it has.
  const [gone, frozen] = [new Set([id]), new Set<string>()];
  const stopsChanging = (reader: Reader): unknown => frozen.add(reader.id).add(reader.target ?? reader.id);
  for (const table of gone) {
    for (const reader of readersOf(table)) {
      add(reader, true, table === id ? 'Reads it' : `Reads it through ${table}`);
      if (reader.type === 'plainView' || reader.type === 'table') gone.add(reader.id);
      else stopsChanging(reader);
    }
  }
  for (const reader of readers.filter(({ target }) => target === id)) add(reader, true, 'Writes to its table');
  for (const table of frozen) {
    for (const reader of readersOf(table)) {
      add(reader, false, `Gets nothing new from ${table}`);
      stopsChanging(reader);
    }
  }

  for (const { name, title, dataset, rollups } of charts) {
    const chart = { id: `chart:${name}`, type: 'chart', label: title } as const;
    const other = rollups.find((rollup) => rollup !== id);
    if (found.get(`dataset:${dataset}`)?.breaks) add(chart, true, `Its dataset "${dataset}" breaks`);
    else if (rollups.includes(id))
      add(chart, false, `Loses this rollup; ${other ? `${other} covers it too` : 'reads the source'}`);
  }
  return [...found.values()].sort((a, b) => Number(b.breaks) - Number(a.breaks));
}
