import { groupBy, unique } from '@/lib/core/collections';
import { memoize } from '@/lib/core/memoize';
import type { Definition, Schema } from '@/lib/engines/snapshot';
import type { CreateView } from '@/lib/sql/ddl-ast';
import { columnUse } from '@/lib/sql/columns';
import { recentWindows } from '@/lib/sql/recent-window';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { analyse, qualify, targetOf } from './analyse-definition';
import { partitionRule, type PartitionRule } from './partition-rule';
import { scheduleOf } from './schedule';
import { traceSources, type Trace, type TracedSource } from './trace-sources';
import type { CatalogView, Relation, Schedule } from './view';

/** What the catalog needs to know of a view that Viewkeeper owns. */
export interface ManagedDefinition {
  table: TableRef;
  key: string;
  select: string;
  definedAt: number;
  alignedSource: TableRef | null;
  otherSources: readonly TableRef[];
  schedule: Schedule;
}

/** A view as its definition alone describes it, before any table has been looked up. */
export interface Outline extends Pick<
  CatalogView,
  'ref' | 'uuid' | 'kind' | 'definition' | 'definedAt' | 'select' | 'ownsTarget' | 'schedule'
> {
  trace: Trace;
  target: TableRef | null;
  dependsOn: TableRef[];
  create: CreateView | null;
}

const NO_TRACE: Trace = { sources: [], passages: [], externals: [], links: [], leading: null, unreadable: null };

export function outlineView(view: Definition, definitions: ReadonlyMap<string, Definition>): Outline {
  const { database, name, uuid, definedAt } = view;
  const analysis = analyse(view);
  const create = analysis.ok ? analysis.create : null;
  const target = targetOf(view);
  return {
    ref: { database, name },
    uuid,
    kind: analysis.refreshes ? 'refreshable' : 'incremental',
    definition: analysis.text,
    definedAt,
    select: create && analysis.text.slice(create.query.span.start, create.query.span.end),
    target,
    ownsTarget: create ? create.to === null : (target?.name.startsWith('.inner') ?? false),
    schedule: create?.refresh ? scheduleOf(create.refresh) : null,
    dependsOn: create?.refresh?.dependsOn.map((dependency) => qualify(dependency, view)) ?? [],
    trace: analysis.ok
      ? traceSources(tableId(view), analysis.reads, analysis.refreshes ? 'read' : 'trigger', definitions)
      : { ...NO_TRACE, unreadable: `Its definition could not be analysed: ${analysis.problem}` },
    create,
  };
}

export function outlineManaged(view: ManagedDefinition): Outline {
  const { table, alignedSource, otherSources, select, definedAt, schedule } = view;
  const refs = new Map([...(alignedSource ? [alignedSource] : []), ...otherSources].map((ref) => [tableId(ref), ref]));
  const sources = [...refs.values()].map((ref, i): TracedSource => {
    return { ref, holder: ref, role: alignedSource && i > 0 ? 'lookup' : 'read', via: null, derived: false };
  });
  const links = sources.map(({ ref, role }) => ({ from: tableId(ref), to: tableId(table), role }));
  return {
    ref: table,
    uuid: view.key,
    kind: 'managed',
    definition: select,
    definedAt,
    select,
    target: table,
    ownsTarget: true,
    schedule,
    dependsOn: [],
    trace: { ...NO_TRACE, sources, links },
    create: null,
  };
}

/** Every table that `buildCatalog` will look up. */
export function tablesNamedBy(outlines: readonly Outline[]): TableRef[] {
  const refs = outlines.flatMap(({ target, dependsOn, trace }) => [
    ...(target ? [target] : []),
    ...dependsOn,
    ...trace.passages,
    ...trace.sources.flatMap(({ ref, holder }) => [ref, holder]),
  ]);
  return [...new Map(refs.map((ref) => [tableId(ref), ref])).values()];
}

export function buildCatalog(outlines: readonly Outline[], schema: Schema): CatalogView[] {
  const views = outlines.map((outline) => resolve(outline, schema));
  const ids = new Set(views.map(({ id }) => id));
  const writers = groupBy(views, ({ target }) => target?.id);
  const upstreamOf = ({ id, sources, dependsOn }: CatalogView): string[] => {
    const feeding = sources.flatMap((source) => writers.get(source.table ? tableId(source.table) : source.id) ?? []);
    const named = [...sources, ...dependsOn].filter((relation) => ids.has(relation.id));
    return unique([...feeding, ...named].map((other) => other.id)).filter((other) => other !== id);
  };
  const linked = views.map((view) => ({ ...view, upstream: upstreamOf(view) }));
  const readers = groupBy(
    linked.flatMap(({ id, upstream }) => upstream.map((from) => ({ from, to: id }))),
    ({ from }) => from,
  );
  return linked.map((view) => ({ ...view, downstream: readers.get(view.id)?.map(({ to }) => to) ?? [] }));
}

function resolve({ trace, create, ...outline }: Outline, schema: Schema): CatalogView {
  const lookUp = (ref: TableRef): Relation['table'] => schema.tables.get(tableId(ref)) ?? null;
  const relation = (ref: TableRef, holder = ref): Relation => {
    const table = lookUp(holder);
    const absence = schema.visibility.covers(holder.database, holder.name) ? 'missing' : 'hidden';
    return { id: tableId(ref), ref, presence: table ? 'present' : absence, table };
  };
  const use = create && columnFindings(outline, create, trace, schema);
  return {
    // The spreads do not come first, where V8 would be many times slower to add to them.
    id: tableId(outline.ref),
    ...outline,
    unreadable: trace.unreadable,
    target: outline.target && relation(outline.target),
    sources: trace.sources.map(({ ref, holder, ...source }) => {
      const window = use?.windows.find(({ table }) => tableId(table) === tableId(ref));
      const followsKey = window && source.via === null && lookUp(holder)?.partitionColumns.includes(window.column);
      return { windowSeconds: followsKey ? window.maxSeconds : null, ...relation(ref, holder), ...source };
    }),
    partitionRule: use?.partitionRule ?? null,
    externals: trace.externals,
    links: trace.links,
    missingColumns: use?.missing ?? [],
    firedBy: outline.kind === 'incremental' && trace.leading ? lookUp(trace.leading) : null,
    passages: trace.passages.flatMap((ref) => lookUp(ref) ?? []),
    append: create?.refresh?.append ?? false,
    dependsOn: outline.dependsOn.map((ref) => relation(ref)),
    upstream: [],
    downstream: [],
  };
}

interface ColumnFindings {
  missing: CatalogView['missingColumns'];
  windows: ReturnType<typeof recentWindows>;
  partitionRule: PartitionRule | null;
}

/** By definition: the findings for its tables as they last were. */
const lastFindings = memoize('column-findings', (): { tables?: string; findings?: ColumnFindings } => ({}));

function columnFindings(
  { definition, target }: Pick<Outline, 'definition' | 'target'>,
  create: CreateView,
  trace: Trace,
  schema: Schema,
): ColumnFindings {
  const columnsOf = (ref: TableRef): string[] | null => {
    const table = schema.tables.get(tableId(ref));
    // A table of files can have columns that it does not declare, such as the keys of Hive partitions.
    return table && table.storage !== 'opaque' ? table.columns : null;
  };
  const [leading = null, written = null] = [trace.leading, target].map((ref) => ref && schema.tables.get(tableId(ref)));
  const tables = JSON.stringify([
    trace.sources.map(({ ref }) => columnsOf(ref)),
    [leading, written].map((table) => table && [table.storage, table.partitionKey, [...table.columnTypes]]),
  ]);
  const last = lastFindings(definition);
  if (last.findings && last.tables === tables) return last.findings;
  const catalog = { defaultDatabase: create.name.database ?? 'default', columnsOf };
  const findings = {
    missing: columnUse(create.query, catalog).missing.map(({ name, tables }) => ({
      column: name,
      table: tables.map(tableId).join(' or '),
    })),
    windows: create.refresh ? recentWindows(create.query, catalog) : [],
    partitionRule: partitionRule(create, leading, written, catalog),
  };
  Object.assign(last, { tables, findings });
  return findings;
}
