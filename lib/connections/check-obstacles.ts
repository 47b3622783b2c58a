import { unique } from '@/lib/core/collections';
import { listed } from '@/lib/core/words';
import type { Access, LogSetting, Probe, ProbedTable } from '@/lib/engines/clickhouse/access';
import { ENABLE_LOG, logConfig, missingLogCause } from '@/lib/engines/clickhouse/logs/log-access';
import type { LogName } from '@/lib/engines/logs';
import { display, identifier, joinSql, literal, sql, trustedSql, type Sql } from '@/lib/sql/template';
import type { Capability } from './check-schema';
import type { Connection } from './schema';

/** One thing that stands in the way of a capability. */
export interface Obstacle {
  cause: string;
  remedy: string;
  statements: string[];
  /** It may not be one: the server would not say. */
  uncertain?: boolean;
}

export type About = Pick<Capability, 'id' | 'title' | 'group' | 'without'>;

/** `note` is worth knowing when nothing is in the way. */
export function capabilityOf(about: About, found: readonly Obstacle[], note: string | null = null): Capability {
  if (found.length === 0) return { ...about, status: 'ok', detail: note, remedy: null, statements: [] };
  return {
    ...about,
    status: found.every(({ uncertain }) => uncertain) ? 'unknown' : 'missing',
    detail: found.map(({ cause }) => cause).join(' '),
    remedy: unique(found.map(({ remedy }) => remedy)).join(' '),
    statements: found.flatMap(({ statements }) => statements),
  };
}

const RUN_AS_ADMIN = 'Run the statements as an admin of the server.';

/** Each with the groups that contain it. */
const PRIVILEGES = {
  'SHOW TABLES': ['SHOW'],
  SELECT: [],
  INSERT: [],
  'ALTER DELETE': ['ALTER TABLE', 'ALTER'],
  'ALTER VIEW MODIFY REFRESH': ['ALTER VIEW', 'ALTER'],
  'ALTER VIEW MODIFY QUERY': ['ALTER VIEW', 'ALTER'],
  'ALTER MODIFY COMMENT': ['ALTER TABLE', 'ALTER'],
  'CREATE DATABASE': ['CREATE'],
  'CREATE TABLE': ['CREATE'],
  'DROP TABLE': ['DROP'],
  'SYSTEM VIEWS': ['SYSTEM BACKGROUND', 'SYSTEM'],
} as const;

export type PrivilegeName = keyof typeof PRIVILEGES;

/** A null database means all of them. */
export function lackingGrants(access: Access, needed: readonly PrivilegeName[], database: string | null): Obstacle[] {
  const { grants, username } = access;
  const lacking = needed.filter((name) => !grants.holds({ names: [name, ...PRIVILEGES[name]] }, database));
  if (lacking.length === 0) return [];
  const on = database === null ? sql`*` : identifier(database);
  const grant = sql`GRANT ${joinSql(lacking.map(trustedSql))} ON ${on}.* TO ${identifier(username)}`;
  const what = `${listed(lacking)} on ${database ?? 'every database'}`;
  return [
    {
      cause: grants.complete
        ? `User "${username}" lacks ${what}.`
        : `This server does not list all the privileges of user "${username}", and those it lists lack ${what}.`,
      remedy: RUN_AS_ADMIN,
      statements: [display(grant)],
      uncertain: !grants.complete,
    },
  ];
}

/** Only a complete listing shows whether the server asks for this grant at all. */
export function lackingEngine({ grants, username }: Access, engine = 'MergeTree'): Obstacle[] {
  if (!grants.complete || grants.holds({ names: ['TABLE ENGINE'] }, engine)) return [];
  const statements = [display(sql`GRANT TABLE ENGINE ON ${identifier(engine)} TO ${identifier(username)}`)];
  return [{ cause: `User "${username}" may not use the ${engine} engine.`, remedy: RUN_AS_ADMIN, statements }];
}

export function unreadableTable({ tables, username }: Access, table: ProbedTable): Obstacle[] {
  return unreadable(
    sql`system.${identifier(table)}`,
    tables.get(table),
    username,
    'Upgrade to ClickHouse 23.12 or later.',
  );
}

/** `remedy` is for a table that does not exist. */
export function unreadable(table: Sql, probe: Probe | undefined, username: string, remedy: string): Obstacle[] {
  const name = display(table);
  if (probe?.result === 'ok') return [];
  if (probe?.result === 'denied') {
    const cause = `User "${username}" may not read ${name}.`;
    return [
      { cause, remedy: RUN_AS_ADMIN, statements: [display(sql`GRANT SELECT ON ${table} TO ${identifier(username)}`)] },
    ];
  }
  if (probe?.result === 'failed') {
    const cause = `Reading ${name} failed: ${probe.error}`;
    return [{ cause, remedy: "See to the server's error, and check again.", statements: [], uncertain: true }];
  }
  return [{ cause: `This server has no ${name}.`, remedy, statements: [] }];
}

export function unreadableLog(access: Access, log: LogName): Obstacle[] {
  if (access.tables.get(log)?.result !== 'absent') return unreadableTable(access, log);
  return [{ cause: missingLogCause(log), remedy: `${ENABLE_LOG}.`, statements: [logConfig(log)] }];
}

/** The values with which everything that Viewkeeper counts is logged. The first is ClickHouse's default. */
const FULL_LOGGING: Record<LogSetting, readonly string[]> = {
  log_queries: ['1'],
  log_queries_probability: ['1'],
  log_queries_min_query_duration_ms: ['0'],
  log_queries_min_type: ['QUERY_START', 'QUERY_FINISH'],
  log_query_views: ['1'],
};

/** Only this user's settings can be seen, but a profile is usually shared. */
export function reducedLogging({ logSettings }: Access, names: readonly LogSetting[]): Obstacle[] {
  return names.flatMap((name) => {
    const value = logSettings[name];
    if (value === undefined || FULL_LOGGING[name].includes(value)) return [];
    const element = `<${name}>${FULL_LOGGING[name][0]}</${name}>`;
    return {
      cause: `This user's profile has ${name} = ${value}, so the log leaves out queries of everyone who shares it.`,
      remedy: "Change the profile. For the default one, put this in a file in the server's users.d.",
      statements: [`<clickhouse><profiles><default>${element}</default></profiles></clickhouse>`],
    };
  });
}

type Restricted = Pick<Access, 'readonly' | 'username'> & Partial<Pick<Access, 'parses'>>;

export function wrongReadonly({ readonly, username, parses }: Restricted, allowed: readonly number[]): Obstacle[] {
  if (allowed.includes(readonly)) return [];
  const level = Math.max(...allowed);
  const clause = parses?.modifySettings ? sql`MODIFY SETTINGS` : sql`SETTINGS`;
  const caution = parses?.modifySettings
    ? ''
    : " The statement replaces the user's other settings, so add those to it.";
  return [
    {
      cause: `User "${username}" has readonly = ${readonly}.`,
      remedy: `Give the user readonly = ${level}, with the statement or in its profile.${caution}`,
      statements: [display(sql`ALTER USER ${identifier(username)} ${clause} readonly = ${literal(level)}`)],
    },
  ];
}

export function writesOff({ allowWrites, origin }: Connection): Obstacle[] {
  if (allowWrites) return [];
  const remedy = origin === 'flag' ? 'Start Viewkeeper with --allow-writes.' : 'Allow writes on this connection.';
  return [{ cause: 'The connection is read-only.', remedy, statements: [] }];
}
