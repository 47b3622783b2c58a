import type { Catalog } from '@/lib/catalog/read-catalog';
import type { CatalogView, Source } from '@/lib/catalog/view';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import type { TableInfo } from '@/lib/engines/snapshot';
import type { Warehouse } from '@/lib/engines/warehouse';
import { distinctTables, tableId } from '@/lib/sql/table-ref';
import { rulesOf } from './expiry';
import { foldedSourceDoubt } from './folded-source';
import { nativeFeeder, readersOf } from './native-feeder';
import { nativePartitioning } from './native-partitioning';
import { Unverifiable } from './obstacle';
import { refreshDoubts } from './refresh-doubts';
import { assertFaithfulSettings } from './settings';
import type { Doubt, Subject } from './subject';
import { assertInFullView, queryOf, readShapes } from './surroundings';
import type { TableShape } from './table-shape';
import { conditionDoubts } from './volatility';

/** Engines without parts whose rows are on this server, and stay as they were written. */
const LOCAL_ENGINES = ['Memory', 'Log', 'TinyLog', 'StripeLog'];
const LOOKUP_ENGINES = [...LOCAL_ENGINES, 'Dictionary', 'Join', 'Set', 'EmbeddedRocksDB'];

/** A view, and all others that write its target. */
export function writersOf({ views }: Catalog, view: CatalogView): CatalogView[] {
  return views.filter((other) => other === view || (view.target !== null && other.target?.id === view.target.id));
}

export async function nativeSubject(warehouse: Warehouse, catalog: Catalog, view: CatalogView): Promise<Subject> {
  const { definitions } = catalog.snapshot;
  const views = writersOf(catalog, view);
  const held = assertComparable(view, views);
  const read = views.flatMap(({ sources }) => sources.flatMap(({ table }) => table ?? []));
  const sources = distinctTables(read.map(({ database, name }) => ({ database, name })));
  const targetRef = { database: held.database, name: held.name };
  const described = distinctTables([targetRef, ...read.filter(({ engine }) => engine !== 'Dictionary')]);
  const [fingerprints, tables] = await Promise.all([
    readFingerprints(warehouse, [targetRef, ...sources]),
    readShapes(warehouse, described),
    assertFaithfulSettings(warehouse),
  ]);
  await assertInFullView(warehouse, tables.values(), fingerprints);
  const target = tables.get(tableId(targetRef));
  if (!target) throw new Error('The target was not described');

  const queries = new Map(
    [...views.map(({ id }) => id), ...views.flatMap(({ passages }) => passages.map(tableId))].flatMap((id) => {
      const definition = definitions.get(id);
      return definition && definition.type !== 'dictionary' ? [[id, queryOf(definition)] as const] : [];
    }),
  );
  const plainViews = new Map([...queries].filter(([id]) => definitions.get(id)?.type === 'plainView'));
  const setup = { warehouse, target, tables, plainViews, fingerprints, isShared: views.length > 1 };
  const feeders = await Promise.all(
    views.flatMap((each) => {
      const query = queries.get(each.id);
      return query ? nativeFeeder(each, query, setup) : [];
    }),
  );
  const upstream = upstreamOf(catalog, views);
  return {
    target,
    feeders,
    sources,
    writes: view.kind === 'incremental' ? 'blocks' : view.append ? 'append' : 'whole',
    partitionColumn: null,
    settings: {},
    doubts: [
      ...feeders.flatMap((feeder) => [...conditionDoubts(feeder), ...feeder.doubts]),
      ...feeders.flatMap((feeder) => foldedSourceDoubt(feeder, target) ?? []),
      ...(view.kind === 'incremental'
        ? [...views.flatMap((each) => sourceDoubts(each, tables)), ...engineDoubts(target)]
        : await refreshDoubts(warehouse, catalog, view, target, fingerprints)),
    ],
    isStreamed: upstream.some(({ storage, engine }) => storage === 'none' && engine !== 'Null'),
    upstream: new Set([target.id, ...upstream.map(tableId)]),
    rowwise: new Set(
      sources.map(tableId).filter((table) =>
        readersOf(feeders, table).every(
          // A new version of a row can also take the old one out of another partition.
          ({ trigger, isSeparable }) => isSeparable && trigger?.id === table && trigger.merging.kind !== 'replacing',
        ),
      ),
    ),
    fingerprints,
    partitioning: nativePartitioning(target, feeders, sources, fingerprints),
  };
}

/** Refuses what the catalog alone shows to be beyond judging, and gives the target. */
function assertComparable(view: CatalogView, views: readonly CatalogView[]): TableInfo {
  const target = view.target?.table;
  if (!target) {
    const reason = `The target of ${view.id}, ${view.target?.id ?? 'which its definition does not name'}, does not exist, or this user may not see it.`;
    throw new Unverifiable('unreadable', reason);
  }
  assertHoldsRows(target, LOCAL_ENGINES, 'The target');
  if (views.length > 1 && views.some(({ kind }) => kind !== 'incremental')) {
    const reason = `${tableId(target)} is written by a refreshable view and by others, and its rows do not say by which.`;
    throw new Unverifiable('unsupported', reason);
  }
  for (const { id, unreadable, externals, sources } of views) {
    if (unreadable !== null) throw new Unverifiable('unreadable', `${id}: ${unreadable}`);
    if (externals[0])
      throw new Unverifiable('unsupported', `${id} reads ${externals[0]}, whose changes cannot be seen.`);
    for (const source of sources) assertSource(id, source, target);
  }
  return target;
}

function assertSource(view: string, { id, table, role }: Source, target: TableInfo): void {
  if (!table)
    throw new Unverifiable('unreadable', `${view} reads ${id}, which does not exist or this user may not see.`);
  if (tableId(table) === tableId(target)) {
    throw new Unverifiable('nondeterministic', `${view} reads its own target, so its rows depend on when it ran.`);
  }
  assertHoldsRows(table, role === 'trigger' ? LOCAL_ENGINES : LOOKUP_ENGINES, 'The source');
}

function assertHoldsRows(table: TableInfo, engines: readonly string[], what: string): void {
  if (table.storage === 'parts' || engines.includes(table.engine)) return;
  const subject = `${what} ${tableId(table)} has the ${table.engine} engine`;
  if (table.storage === 'none') throw new Unverifiable('no-rows', `${subject}, which keeps no rows to compare.`);
  throw new Unverifiable('unsupported', `${subject}, whose rows and changes cannot all be seen from this server.`);
}

function sourceDoubts({ id, sources }: CatalogView, tables: ReadonlyMap<string, TableShape>): Doubt[] {
  return sources.flatMap(({ table, role }): Doubt[] => {
    const shape = table && tables.get(tableId(table));
    if (!shape) return [];
    if (role === 'trigger') return engineDoubts(shape);
    const reason = `${id} looks rows up in ${shape.id}, whose TTL may have removed some that it saw.`;
    return rulesOf(shape, shape.columns).length > 0 ? [{ cause: 'expired', reason }] : [];
  });
}

function engineDoubts({ id, engine, hasParts, merging }: TableShape): Doubt[] {
  if (!hasParts) {
    return [
      { cause: 'unsupported', reason: `${id} has the ${engine} engine, which shows neither writes nor lost rows.` },
    ];
  }
  const reason = `${id} has the ${engine} engine, whose merges rewrite rows that a view saw.`;
  return merging.kind === 'other' ? [{ cause: 'no-rows', reason }] : [];
}

/** The sources of these views, and of all that write those in turn. */
function upstreamOf(catalog: Catalog, views: readonly CatalogView[]): TableInfo[] {
  const ids = new Set(views.map(({ id }) => id));
  const byId = new Map(catalog.views.map((view) => [view.id, view]));
  for (const id of ids) for (const other of byId.get(id)?.upstream ?? []) ids.add(other);
  return [...ids].flatMap((id) => byId.get(id)?.sources.flatMap(({ table }) => table ?? []) ?? []);
}
