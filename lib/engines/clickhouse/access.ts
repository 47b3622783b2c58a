import { isCodedError } from '@/lib/core/errors';
import { identifier, literal, sql } from '@/lib/sql/template';
import type { Warehouse } from '../warehouse';
import { readGrants, type Grants } from './grants';
import { isMissingTable } from './log-access';

const PROBED_TABLES = [
  'parts',
  'mutations',
  'row_policies',
  'view_refreshes',
  'query_log',
  'query_views_log',
  'part_log',
  'processes',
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

export type Probe = { result: 'ok' | 'denied' | 'absent' } | { result: 'failed'; error: string };

/** What a user can see and do on a server. */
export interface Access {
  username: string;
  version: string;
  readonly: number;
  logSettings: Partial<Record<LogSetting, string>>;
  /** Those that the user may see. */
  databases: string[];
  databasesWithViews: string[];
  tables: ReadonlyMap<ProbedTable, Probe>;
  grants: Grants;
}

const CHECK = { purpose: 'check', timeoutSeconds: 10 } as const;

/** Only reads: rights to write are told from the grants. */
export async function readAccess(warehouse: Warehouse): Promise<Access> {
  const [server] = await warehouse.rows<Pick<Access, 'version' | 'logSettings' | 'databases' | 'databasesWithViews'>>(
    sql`SELECT version() AS version,
          (SELECT mapFromArrays(groupArray(name), groupArray(value)) FROM system.settings
           WHERE name IN ${literal(LOG_SETTINGS)}) AS logSettings,
          (SELECT groupArray(name) FROM system.databases) AS databases,
          (SELECT arraySort(groupUniqArray(database)) FROM system.tables
           WHERE engine = 'MaterializedView' AND database IN (
             SELECT name FROM system.databases WHERE engine IN ('Atomic', 'Ordinary', 'Replicated', 'Shared'))) AS databasesWithViews`,
    CHECK,
  );
  if (!server) throw new Error('The server gave no row about itself');
  const [readonly, grants, tables] = await Promise.all([
    warehouse.readonlyLevel(),
    readGrants(warehouse, 'check'),
    Promise.all(PROBED_TABLES.map(async (table) => [table, await probe(warehouse, table)] as const)),
  ]);
  return { ...server, username: warehouse.username, readonly, grants, tables: new Map(tables) };
}

async function probe(warehouse: Warehouse, table: ProbedTable): Promise<Probe> {
  try {
    await warehouse.rows(sql`SELECT * FROM system.${identifier(table)} LIMIT 0`, CHECK);
    return { result: 'ok' };
  } catch (error) {
    if (isCodedError(error, 'WAREHOUSE_DENIED')) return { result: 'denied' };
    if (!isCodedError(error, 'WAREHOUSE_ERROR')) throw error;
    return isMissingTable(error) ? { result: 'absent' } : { result: 'failed', error: error.message };
  }
}
