import { isCodedError } from '@/lib/core/errors';
import { shared } from '@/lib/core/shared';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { identifier, joinSql, literal, sql, type Sql } from '@/lib/sql/template';
import type { AsyncView } from '../async-view';
import { errorRemedy, selectGrant } from '../clickhouse/logs/log-access';
import { readSection } from '../clickhouse/section';
import type { Definition, Notice, Section, Server } from '../snapshot';
import type { Warehouse } from '../warehouse';
import { probeColumns } from './detect';
import { readIsolating } from './isolate-failures';
import { PARTITION_COLUMNS, partitionReader } from './partition-columns';
import { asyncViewOf, refOf, type ViewRow } from './view-row';

const SCAN = { purpose: 'scan' } as const;

/** Of every layout: those that the engine only looks up. */
const LISTED = `database table name uuid vw_name definition base_tables base_table_databases base_table_tables
  target_table target_table_database target_table_table refresh_type refresh_start_time refresh_interval
  active enable_refresh enable_query_rewrite refresh_status`.split(/\s+/);
/** Those that it works out at each read, where an error in one view fails the whole query. */
const COMPUTED = ['dependent_tables', 'dependent_table_databases', 'dependent_table_tables', ...PARTITION_COLUMNS];
const REQUIRED = ['database', 'table', 'uuid', 'definition', 'refresh_type', ...PARTITION_COLUMNS];

export interface ViewListing {
  /** By id, from every database. */
  views: Map<string, AsyncView>;
  notices: Notice[];
}

interface ViewTable {
  name: string;
  columns: ReadonlySet<string>;
  /** It has a documented layout, which that of ByConity 0.3 is not. */
  isKnown: boolean;
}

export function viewTableOf(all: Server['systemColumns']): ViewTable {
  const name = all.has('view_tables') && !all.has('cnch_view_tables') ? 'view_tables' : 'cnch_view_tables';
  const columns = all.get(name) ?? new Set();
  return { name, columns, isKnown: REQUIRED.every((column) => columns.has(column)) };
}

/** No column has an alias, which would keep the engine from pruning by the conditions. */
function select({ name, columns }: ViewTable, wanted: readonly string[]): Sql {
  const present = wanted.filter((column) => columns.has(column));
  return sql`SELECT ${joinSql((present.length > 0 ? present : ['database']).map(identifier))} FROM system.${identifier(name)}`;
}

/**
 * Every view, with the partitions of those that `isWatched`. `definitions` adds any that only system.tables shows.
 * It takes three queries for up to 500 views, and a bounded number more while some of them fail.
 */
export async function readAsyncViews(
  warehouse: Warehouse,
  columns: Server['systemColumns'],
  isWatched: (view: TableRef) => boolean,
  definitions: Iterable<Definition> = [],
): Promise<ViewListing> {
  const table = viewTableOf(columns);
  const unread = (name: string, loss: string) => (error: Error) => noticeOf(name, loss, error, warehouse.username);
  const lacksViews = unread(table.name, 'the state of views is unknown');
  const [listing, jobs] = await Promise.all([
    readSection(() => warehouse.rows<ViewRow>(select(table, LISTED), SCAN), lacksViews),
    table.isKnown && !table.columns.has('refresh_status')
      ? readSection(() => readSchedulers(warehouse), unread('dm_bg_jobs', 'a view that was stopped cannot be told'))
      : null,
  ]);
  const rows = listing.ok ? listing.value.filter((row) => refOf(row).name !== '') : [];
  const wanted = table.isKnown ? rows.filter((row) => row.refresh_type !== 'SYNC' && isWatched(refOf(row))) : [];
  const failures = failuresOf(warehouse);
  const computed = await readSection(() => readComputed(warehouse, table, wanted, failures), lacksViews);

  const reader = partitionReader();
  function viewOf(row: ViewRow): AsyncView {
    if (!table.isKnown) return asyncViewOf({ ...row, columns: [...table.columns] }, { status: 'unexpected' });
    const uuid = String(row.uuid);
    const more = computed.ok ? computed.value.get(tableId(refOf(row))) : undefined;
    const whole = { refresh_status: jobs?.ok ? jobs.value.get(uuid) : undefined, ...row, ...more };
    if (more) return asyncViewOf(whole, reader);
    if (row.refresh_type === 'SYNC') return asyncViewOf(whole, { status: 'untracked' });
    const error = computed.ok ? failures.get(uuid) : computed.notice.message;
    return asyncViewOf(whole, error === undefined ? { status: 'skipped' } : { status: 'failed', error });
  }

  const views = new Map(rows.map((row) => [tableId(refOf(row)), viewOf(row)]));
  const absence = listing.ok ? `system.${table.name} does not list it` : listing.notice.message;
  for (const definition of definitions) {
    if (definition.type !== 'materializedView' || views.has(tableId(definition))) continue;
    views.set(tableId(definition), unlistedView(definition, absence));
  }
  const refusals = [listing, jobs, computed].flatMap((part: Section<unknown> | null) =>
    part?.ok === false ? part.notice : [],
  );
  return { views, notices: [...refusals, ...(listing.ok && !table.isKnown ? [layoutNotice(table)] : [])] };
}

/** One view as it is now, or null if the engine does not list it. */
export async function readAsyncView(warehouse: Warehouse, ref: TableRef): Promise<AsyncView | null> {
  const isIt = (view: TableRef): boolean => tableId(view) === tableId(ref);
  return (await readAsyncViews(warehouse, await probeColumns(warehouse), isIt)).views.get(tableId(ref)) ?? null;
}

/** The errors of the views that failed when they were last read, by uuid. */
function failuresOf(warehouse: Warehouse): Map<string, string> {
  const all = shared('failing-async-views', () => new WeakMap<Warehouse, Map<string, string>>());
  const failures = all.get(warehouse) ?? new Map<string, string>();
  all.set(warehouse, failures);
  return failures;
}

/** By view id. The engine prunes by uuid before it computes, and not by name. */
async function readComputed(
  warehouse: Warehouse,
  table: ViewTable,
  views: readonly ViewRow[],
  failures: Map<string, string>,
): Promise<Map<string, ViewRow>> {
  const columns = select(table, ['database', 'table', ...COMPUTED]);
  const rows = await readIsolating(
    views.map(({ uuid }) => String(uuid)),
    failures,
    (uuids) => warehouse.rows<ViewRow>(sql`${columns} WHERE uuid IN (${joinSql(uuids.map(literal))})`, SCAN),
  );
  return new Map(rows.map((row) => [tableId(refOf(row)), row]));
}

/** ByConity's counterpart of `refresh_status`, by uuid. A job that was told to stop shows that first as expected. */
async function readSchedulers(warehouse: Warehouse): Promise<Map<string, string>> {
  const rows = await warehouse.rows<{ uuid: string; status: string; expected_status: string }>(
    sql`SELECT uuid, status, expected_status FROM system.dm_bg_jobs WHERE type = 'CnchRefreshMaterializedView'`,
    SCAN,
  );
  return new Map(rows.map((row) => [row.uuid, row.expected_status === 'Stopped' ? 'Stopped' : row.status]));
}

/** ByteHouse Enterprise has ordinary views too, which inserts fire. */
function unlistedView({ database, name, uuid, text }: Definition, error: string): AsyncView {
  const view = asyncViewOf({ database, name, uuid, definition: text }, { status: 'failed', error });
  return view.state.mode === 'sync' ? { ...view, partitions: { status: 'untracked' } } : view;
}

function noticeOf(table: string, loss: string, error: Error, username: string): Notice {
  const denied = isCodedError(error, 'WAREHOUSE_DENIED');
  return {
    code: `${table.replaceAll('_', '-')}-${denied ? 'denied' : 'failed'}`,
    message: `system.${table} cannot be read, so ${loss}.`,
    remedy: denied ? `As an admin of the warehouse, run: ${selectGrant(table, username)}` : errorRemedy(error),
  };
}

export function layoutNotice({ name, columns }: ViewTable): Notice {
  return {
    code: 'view-tables-layout',
    message: `system.${name} has columns that Viewkeeper does not know, so the state of views is unknown: ${[...columns].join(', ')}.`,
    remedy: columns.has('refreshType')
      ? 'This is the layout of ByConity 0.3, which reports no partition diffs. Upgrade to 0.4 or later.'
      : `Check that this user may read every column of system.${name}. If so, report the columns as a bug in Viewkeeper.`,
  };
}
