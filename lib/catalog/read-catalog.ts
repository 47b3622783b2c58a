import { unique } from '@/lib/core/collections';
import { listed } from '@/lib/core/words';
import { readCluster } from '@/lib/engines/clickhouse/cluster';
import { clusterNotices } from '@/lib/engines/clickhouse/cluster-notices';
import { readDefinitions, readServer, readTables } from '@/lib/engines/clickhouse/definitions';
import { readRefreshes } from '@/lib/engines/clickhouse/view-refreshes';
import { readVisibility } from '@/lib/engines/clickhouse/visibility';
import { isAsyncDialect } from '@/lib/engines/dialect-schema';
import type { Notice, Schema, Snapshot } from '@/lib/engines/snapshot';
import type { Warehouse } from '@/lib/engines/warehouse';
import { buildCatalog, outlineManaged, outlineView, tablesNamedBy, type ManagedDefinition } from './build-catalog';
import { readAsyncCatalog } from './read-async-catalog';
import type { CatalogView } from './view';

const NAMED_AT_MOST = 5;

export interface Catalog {
  snapshot: Snapshot;
  views: CatalogView[];
  notices: Notice[];
}

/** The views of `databases`, or of all if it is empty, in a fixed number of queries. */
export async function readCatalog(
  warehouse: Warehouse,
  databases: readonly string[],
  managed: readonly ManagedDefinition[],
): Promise<Catalog> {
  const dialect = await warehouse.dialect();
  if (isAsyncDialect(dialect)) return readAsyncCatalog(warehouse, dialect, databases);
  const [server, definitions, visibility, cluster] = await Promise.all([
    readServer(warehouse),
    readDefinitions(warehouse),
    readVisibility(warehouse),
    readCluster(warehouse),
  ]);
  const watched = [...definitions.values()].filter(
    ({ type, database }) => type === 'materializedView' && (databases.length === 0 || databases.includes(database)),
  );
  const outlines = [...watched.map((view) => outlineView(view, definitions)), ...managed.map(outlineManaged)];
  const [tables, refreshes] = await Promise.all([
    readTables(warehouse, tablesNamedBy(outlines)),
    outlines.some(({ kind }) => kind === 'refreshable') ? readRefreshes(warehouse, { ...server, cluster }) : null,
  ]);
  const schema = { ...server, definitions, tables, visibility };
  const views = buildCatalog(outlines, schema);
  return {
    snapshot: {
      ...schema,
      dialect,
      cluster,
      asyncViews: new Map(),
      refreshes: refreshes?.ok === false ? null : (refreshes?.value ?? new Map()),
    },
    views,
    notices: [
      ...clusterNotices(cluster),
      ...(refreshes?.ok === false ? [refreshes.notice] : []),
      ...databaseNotices(schema, databases, watched.length),
      ...hiddenTableNotices(schema, views),
      ...unreadableNotices(views),
    ],
  };
}

function databaseNotices({ visibility, databases }: Schema, filter: readonly string[], viewCount: number): Notice[] {
  if (filter.length === 0 && viewCount === 0 && !visibility.covers(null)) {
    const message = 'This user sees no materialized view, and may not list the tables of every database.';
    return [{ code: 'databases-hidden', message, remedy: visibility.grantFor(null) }];
  }
  const hidden = filter.filter((database) => !visibility.covers(database));
  const absent = filter.filter((database) => visibility.covers(database) && !databases.includes(database));
  return [
    ...noticeAbout(hidden, (names) => ({
      code: 'databases-hidden',
      message: `This user may not list every table of ${names}, so views there may be left out.`,
      remedy: hidden.map((database) => visibility.grantFor(database)).join(';\n'),
    })),
    ...noticeAbout(absent, (names) => ({
      code: 'databases-missing',
      message: `The database filter names ${names}, which the server does not have.`,
      remedy: "Correct the connection's databases in Settings.",
    })),
  ];
}

function hiddenTableNotices({ visibility }: Schema, views: readonly CatalogView[]): Notice[] {
  const hidden = views
    .flatMap(({ kind, sources, target }) => (target && kind !== 'managed' ? [...sources, target] : sources))
    .filter(({ presence }) => presence === 'hidden');
  return noticeAbout(unique(hidden.map(({ id }) => id)), (names) => ({
    code: 'tables-hidden',
    message: `Views read or write ${names}, which this user may not see.`,
    remedy: unique(hidden.map(({ ref }) => visibility.grantFor(ref.database))).join(';\n'),
  }));
}

function unreadableNotices(views: readonly CatalogView[]): Notice[] {
  const ids = views.filter(({ unreadable }) => unreadable !== null).map(({ id }) => id);
  return noticeAbout(ids, (names) => ({
    code: 'definitions-unreadable',
    message: `The SQL behind ${names} could not be analysed, so sources and freshness are unknown there.`,
    remedy: "The view's reason gives the place. Rewrite that part, or report it as a bug in Viewkeeper.",
  }));
}

function noticeAbout(names: readonly string[], notice: (list: string) => Notice): Notice[] {
  return names.length === 0 ? [] : [notice(listed(names, NAMED_AT_MOST))];
}
