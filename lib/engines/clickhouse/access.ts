import { unique } from '@/lib/core/collections';
import { isCodedError } from '@/lib/core/errors';
import { identifier, literal, sql, type Sql } from '@/lib/sql/template';
import { isAbsent } from '../bytehouse/probed-table';
import type { Warehouse } from '../warehouse';
import { readGrants, type Grants } from './grants';
import { IS_REFRESH } from './logs/refresh-log';
import { unlessRefused } from './section';

const PROBED_TABLES = [
  'parts',
  'mutations',
  'row_policies',
  'view_refreshes',
  'query_log',
  'query_views_log',
  'part_log',
  'processes',
  'asynchronous_inserts',
] as const;

const LOG_SETTINGS = [
  'log_queries',
  'log_queries_probability',
  'log_queries_min_query_duration_ms',
  'log_queries_min_type',
  'log_query_views',
] as const;

export type ProbedTable = (typeof PROBED_TABLES)[number];
export type LogSetting = (typeof LOG_SETTINGS)[number];

export type Probe =
  { result: 'ok'; columns: string[] } | { result: 'denied' | 'absent' } | { result: 'failed'; error: string };

/** What a user can see and do on a server. */
export interface Access {
  username: string;
  version: string;
  readonly: number;
  logSettings: Partial<Record<LogSetting, string>>;
  /** Those that the user may see. */
  databases: string[];
  databasesWithViews: string[];
  /** The MergeTree engines that each database has tables of. */
  engines: { database: string; engine: string }[];
  parses: { pauseView: boolean; modifySettings: boolean };
  hasOldRefreshLayout: boolean;
  /** Null while no recent refresh shows whether it does. */
  logsRefreshes: boolean | null;
  tables: ReadonlyMap<ProbedTable, Probe>;
  grants: Grants;
}

const CHECK = { purpose: 'check', timeoutSeconds: 10 } as const;

type ServerRow = Pick<Access, 'version' | 'logSettings' | 'databases'> & { kinds: [string, string][] };

/** Only reads: rights to write are told from the grants. */
export async function readAccess(warehouse: Warehouse): Promise<Access> {
  const [server] = await warehouse.rows<ServerRow>(
    sql`SELECT version() AS version,
          (SELECT mapFromArrays(groupArray(name), groupArray(value)) FROM system.settings
           WHERE name IN ${literal(LOG_SETTINGS)}) AS logSettings,
          (SELECT groupArray(name) FROM system.databases) AS databases,
          (SELECT arraySort(groupUniqArray([database, engine])) FROM system.tables
           WHERE (engine = 'MaterializedView' OR endsWith(engine, 'MergeTree')) AND database IN (
             SELECT name FROM system.databases WHERE engine IN ('Atomic', 'Ordinary', 'Replicated', 'Shared'))) AS kinds`,
    CHECK,
  );
  if (!server) throw new Error('The server gave no row about itself');
  const [readonly, grants, parses, probes] = await Promise.all([
    warehouse.readonlyLevel(),
    readGrants(warehouse, 'check'),
    readSyntax(warehouse),
    Promise.all(
      PROBED_TABLES.map(async (name) => [name, await probe(warehouse, sql`system.${identifier(name)}`)] as const),
    ),
  ]);
  const tables = new Map(probes);
  const refreshes = tables.get('view_refreshes');
  const hasOldRefreshLayout = refreshes?.result === 'ok' && refreshes.columns.includes('last_refresh_result');
  const { kinds, ...about } = server;
  const engines = kinds.map(([database, engine]) => ({ database, engine }));
  return {
    ...about,
    username: warehouse.username,
    readonly,
    grants,
    tables,
    parses,
    databasesWithViews: unique(engines.filter(isView).map(({ database }) => database)),
    engines: engines.filter((table) => !isView(table)),
    hasOldRefreshLayout,
    logsRefreshes: hasOldRefreshLayout ? false : await readLogsRefreshes(warehouse),
  };
}

const isView = ({ engine }: { engine: string }): boolean => engine === 'MaterializedView';

async function readSyntax(warehouse: Warehouse): Promise<Access['parses']> {
  const parses = (statement: string): Sql => sql`toBool(isNotNull(formatQueryOrNull(${literal(statement)})))`;
  const rows = await unlessRefused(
    warehouse.rows<Access['parses']>(
      sql`SELECT ${parses('SYSTEM PAUSE VIEW d.v')} AS pauseView,
            ${parses('ALTER USER u MODIFY SETTINGS readonly = 2')} AS modifySettings`,
      CHECK,
    ),
  );
  return rows?.[0] ?? { pauseView: false, modifySettings: false };
}

/** Looks for the latest refresh that the log has had a minute to take in, if the log reaches back to it. */
async function readLogsRefreshes(warehouse: Warehouse): Promise<boolean | null> {
  const ended = await unlessRefused(
    warehouse.rows<{ at: number }>(
      sql`SELECT toUInt32(last_refresh_time) AS at FROM system.view_refreshes
          WHERE exception = '' AND NOT startsWith(status, 'Running') AND last_refresh_replica = '' AND last_refresh_time < now() - 60
          ORDER BY at DESC LIMIT 1`,
      CHECK,
    ),
  );
  if (!ended?.[0]) return null;
  const at = sql`toDateTime(${literal(ended[0].at)})`;
  const rows = await unlessRefused(
    warehouse.rows<{ logged: number; reaches: number }>(
      sql`SELECT count() > 0 AS logged,
            (SELECT event_time FROM system.query_log ORDER BY event_date, event_time LIMIT 1) < ${at} - 60 AS reaches
          FROM system.query_log
          WHERE event_date BETWEEN toDate(${at}) - 1 AND toDate(${at}) + 1 AND event_time BETWEEN ${at} - 600 AND ${at} + 60 AND ${IS_REFRESH}`,
      CHECK,
    ),
  );
  const [row] = rows ?? [];
  return row?.logged ? true : row?.reaches ? false : null;
}

/** Selects no rows. */
export async function probe(warehouse: Warehouse, table: Sql): Promise<Probe> {
  try {
    const { columns } = await warehouse.query(sql`SELECT * FROM ${table} LIMIT 0`, CHECK);
    return { result: 'ok', columns: columns.map(({ name }) => name) };
  } catch (error) {
    if (isCodedError(error, 'WAREHOUSE_DENIED')) return { result: 'denied' };
    if (!isCodedError(error, 'WAREHOUSE_ERROR')) throw error;
    return isAbsent(error) ? { result: 'absent' } : { result: 'failed', error: error.message };
  }
}
