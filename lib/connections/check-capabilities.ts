import { unique } from '@/lib/core/collections';
import { listed } from '@/lib/core/words';
import type { Access } from '@/lib/engines/clickhouse/access';
import { LOST_WITHOUT } from '@/lib/engines/clickhouse/logs/log-access';
import {
  capabilityOf,
  lackingEngine,
  lackingGrants,
  reducedLogging,
  unreadableLog,
  unreadableTable,
  writesOff,
  wrongReadonly,
  type Obstacle,
  type PrivilegeName,
} from './check-obstacles';
import { CAPABILITY_IDS, type Capability, type CapabilityId } from './check-schema';
import type { Connection } from './schema';

interface Requirement extends Pick<Capability, 'title' | 'group' | 'without'> {
  obstacles: (access: Access, connection: Connection) => Obstacle[];
  /** Worth knowing when nothing is in the way. */
  note?: (access: Access, connection: Connection) => string | null;
}

function watched(access: Access, { databases }: Connection): string[] {
  return databases.length > 0 ? databases : access.databasesWithViews;
}

/** With no database to name, a grant on all of them is what is asked for. */
function lackingOnWatched(access: Access, connection: Connection, ...needed: PrivilegeName[]): Obstacle[] {
  const databases = watched(access, connection);
  return (databases.length > 0 ? databases : [null]).flatMap((name) => lackingGrants(access, needed, name));
}

function misspeltDatabases(access: Access, { databases }: Connection): Obstacle[] {
  const absent = databases.filter(
    (name) => !access.databases.includes(name) && lackingGrants(access, ['SHOW TABLES'], name).length === 0,
  );
  if (absent.length === 0) return [];
  const cause = `The server has no database ${listed(absent)}.`;
  return [{ cause, remedy: "Correct the connection's databases.", statements: [] }];
}

function lackingOnOwn(access: Access, { ownDatabase }: Connection): Obstacle[] {
  const needed: PrivilegeName[] = ['SELECT', 'INSERT', 'ALTER DELETE', 'CREATE TABLE', 'DROP TABLE'];
  if (!access.databases.includes(ownDatabase)) needed.push('CREATE DATABASE');
  return lackingGrants(access, needed, ownDatabase);
}

function writing(access: Access, connection: Connection): Obstacle[] {
  return [...writesOff(connection), ...wrongReadonly(access, [0])];
}

/** Which tables are targets is for a scan to say, so a missing grant may not matter. */
function lackingTargetEngines(access: Access, connection: Connection): Obstacle[] {
  const inWatched = access.engines.filter(({ database }) => watched(access, connection).includes(database));
  const engines = unique(inWatched.map(({ engine }) => engine)).filter(
    (name) => lackingEngine(access, name).length > 0,
  );
  const found = engines.flatMap((name) => lackingEngine(access, name));
  if (!found[0]) return [];
  const cause = `A target with one of these engines needs a grant for it: ${engines.join(', ')}.`;
  return [{ ...found[0], cause, statements: found.flatMap(({ statements }) => statements), uncertain: true }];
}

function unloggedRefreshes({ logsRefreshes }: Access): Obstacle[] {
  if (logsRefreshes !== false) return [];
  const remedy = 'Upgrade to ClickHouse 25.4 or later. A shorter scan interval misses fewer.';
  return [{ cause: 'This server does not write its refreshes to system.query_log.', remedy, statements: [] }];
}

const REQUIREMENTS: Record<CapabilityId, Requirement> = {
  tables: {
    title: 'List and lint views',
    group: 'monitor',
    without: 'ClickHouse leaves out the views that the user may not see, without an error.',
    obstacles: (access, connection) => [
      ...lackingOnWatched(access, connection, 'SHOW TABLES'),
      ...misspeltDatabases(access, connection),
    ],
    note: (access, { databases }) =>
      databases.length === 0 && lackingGrants(access, ['SHOW TABLES'], null).length > 0
        ? `The user sees views in ${listed(access.databasesWithViews)}, and may not list every database.`
        : null,
  },
  parts: {
    title: 'See changes in partitions',
    group: 'monitor',
    without: 'No change in a source can be seen, so freshness is unknown.',
    obstacles: (access) => unreadableTable(access, 'parts'),
  },
  mutations: {
    title: 'See mutations',
    group: 'monitor',
    without: 'A mutation is noticed only once it has rewritten a part.',
    obstacles: (access) => unreadableTable(access, 'mutations'),
  },
  rowPolicies: {
    title: 'See row policies',
    group: 'monitor',
    without: 'A new or changed row policy goes unnoticed.',
    obstacles: (access) => unreadableTable(access, 'row_policies'),
  },
  refreshState: {
    title: 'See refreshes',
    group: 'monitor',
    without: 'The state of refreshable views is unknown.',
    obstacles: (access) => unreadableTable(access, 'view_refreshes'),
    note: ({ hasOldRefreshLayout }) =>
      hasOldRefreshLayout
        ? 'system.view_refreshes has the layout from before 24.10, which does not say when a running refresh began.'
        : null,
  },
  queryLog: {
    title: 'Read the query log',
    group: 'monitor',
    without: LOST_WITHOUT.query_log,
    obstacles: (access) => [
      ...unreadableLog(access, 'query_log'),
      ...reducedLogging(access, [
        'log_queries',
        'log_queries_probability',
        'log_queries_min_query_duration_ms',
        'log_queries_min_type',
      ]),
    ],
  },
  refreshLog: {
    title: 'Record every refresh',
    group: 'monitor',
    without: 'Only the refreshes that a scan sees are recorded, without their memory or query id.',
    obstacles: (access) => [...unreadableLog(access, 'query_log'), ...unloggedRefreshes(access)],
    note: ({ logsRefreshes }) =>
      logsRefreshes === null ? 'If the server logs them, as it does from 25.4. No refresh has shown that yet.' : null,
  },
  queryViewsLog: {
    title: 'Read the log of inserts through views',
    group: 'monitor',
    without: LOST_WITHOUT.query_views_log,
    obstacles: (access) => [
      ...unreadableLog(access, 'query_views_log'),
      ...reducedLogging(access, ['log_queries', 'log_query_views']),
    ],
  },
  partLog: {
    title: 'Read the part log',
    group: 'monitor',
    without: LOST_WITHOUT.part_log,
    obstacles: (access) => unreadableLog(access, 'part_log'),
  },
  settings: {
    title: 'Set limits on its own queries',
    group: 'monitor',
    without: 'Monitoring works, but with no time limit on the server, and charts that need a setting are refused.',
    obstacles: (access) => wrongReadonly(access, [0, 2]),
  },
  readData: {
    title: 'Read the data',
    group: 'operate',
    without: 'Charts, previews and managed views cannot read these tables.',
    obstacles: (access, connection) => lackingOnWatched(access, connection, 'SELECT'),
  },
  refreshViews: {
    title: 'Refresh views',
    group: 'operate',
    without: 'Refreshable views cannot be refreshed, cancelled, paused or resumed.',
    obstacles: (access, connection) => [
      ...writing(access, connection),
      ...lackingOnWatched(access, connection, 'SYSTEM VIEWS'),
    ],
    note: ({ parses }) =>
      parses.pauseView ? null : 'This server has no SYSTEM PAUSE VIEW, so a pause aborts the running refresh.',
  },
  scheduleViews: {
    title: 'Change schedules',
    group: 'operate',
    without: 'The schedule of a refreshable view cannot be changed.',
    obstacles: (access, connection) => [
      ...writing(access, connection),
      ...lackingOnWatched(access, connection, 'ALTER VIEW MODIFY REFRESH'),
    ],
  },
  buildViews: {
    title: 'Build managed views',
    group: 'operate',
    without: 'Rollups can be previewed, but not built.',
    obstacles: (access, connection) => [
      ...writing(access, connection),
      ...lackingOnOwn(access, connection),
      ...lackingEngine(access),
      // KILL QUERY reads it, even for the user's own queries.
      ...unreadableTable(access, 'processes'),
    ],
  },
  verify: {
    title: 'Verify views',
    group: 'operate',
    without: 'Drift cannot be found without the rows, and without system.processes a slow insert can pass for drift.',
    obstacles: (access, connection) => [
      ...lackingOnWatched(access, connection, 'SELECT'),
      ...unreadableTable(access, 'parts'),
      ...unreadableTable(access, 'processes'),
    ],
  },
  repair: {
    title: 'Repair drift',
    group: 'operate',
    without: 'A native view cannot be repaired, or is repaired without seeing the inserts that are under way.',
    obstacles: (access, connection) => [
      ...writing(access, connection),
      ...lackingOnWatched(access, connection, 'SELECT'),
      ...lackingOnWatched(access, connection, 'INSERT', 'ALTER DELETE'),
      ...lackingOnOwn(access, connection),
      ...lackingTargetEngines(access, connection),
      ...unreadableTable(access, 'processes'),
      ...unreadableTable(access, 'asynchronous_inserts'),
    ],
  },
  prefilter: {
    title: 'Pre-filter joins',
    group: 'operate',
    without: 'The rewrite is shown, but cannot be applied from here.',
    obstacles: (access, connection) => [
      ...writing(access, connection),
      ...lackingOnWatched(access, connection, 'SELECT'),
      ...lackingOnWatched(access, connection, 'ALTER VIEW MODIFY QUERY', 'ALTER MODIFY COMMENT'),
    ],
  },
};

export function capabilitiesOf(access: Access, connection: Connection): Capability[] {
  return CAPABILITY_IDS.map((id) => {
    const { obstacles, note, ...about } = REQUIREMENTS[id];
    return capabilityOf({ id, ...about }, obstacles(access, connection), note?.(access, connection));
  });
}
