import { unique } from '@/lib/core/collections';
import { CodedError, isCodedError } from '@/lib/core/errors';
import type { TableRef } from '@/lib/sql/table-ref';
import { display, identifier, joinSql, literal, sql, type Sql } from '@/lib/sql/template';
import { cleanServerError } from '../clickhouse/errors';
import { errorRemedy } from '../clickhouse/logs/log-access';
import type { Dialect } from '../dialect-schema';
import type { Period } from '../logs';
import type { Notice } from '../snapshot';
import type { QueryOptions, Warehouse } from '../warehouse';
import { loggedIn, millisOf } from './log-time';
import { isAbsent, probeTable, type ProbedTable } from './probed-table';

export const TASK_LOG = sql`cnch_system.cnch_view_refresh_task_log`;
const SCAN: QueryOptions = { purpose: 'scan' };

/** In the order of their numbers, from 1. */
const STATUSES = ['START', 'FINISH', 'EXCEPTION_EXECUTE_TASK', 'EXCEPTION_BEFORE_START'] as const;
const OUTCOMES = ['started', 'finished', 'failed', 'notStarted'] as const;
const FULL_REFRESH = ['FULL_REFRESH', '3'];

/** The statements that a task can send: the prefix of their columns, and the suffix of their query ids. */
const STATEMENTS = [
  ['drop_query', '_mv_drop'],
  ['insert_select_query', '_mv_insert'],
  ['insert_overwrite_query', '_mv_insert_overwrite'],
] as const;

export const MAX_STATEMENT = 10_000;
const MAX_MAP = 500_000;

/** The rows of one task, together. */
export interface LoggedTask {
  view: TableRef;
  /** The same at every reading. */
  key: string;
  /** Null for some tasks that failed before their start. */
  queryId: string | null;
  /** `started`: its end is not in the log. */
  outcome: (typeof OUTCOMES)[number] | 'unexpected';
  /** As the log has it. */
  status: string;
  /** Cut to the second. */
  startedAt: number;
  durationMs: number | null;
  full: boolean;
  partitionMap: string;
  exception: string | null;
  /** The text is empty for one that the log does not show, and that may not have been sent. */
  statements: { queryId: string; text: string }[];
}

export async function probeTaskLog(warehouse: Warehouse): Promise<ProbedTable> {
  const log = await probeTable(warehouse, TASK_LOG);
  const time = log.typeOf('event_time_microseconds') ? 'event_time_microseconds' : 'event_time';
  const lacking = ['database', 'view', 'status', time].filter((name) => !log.typeOf(name));
  if (lacking.length === 0) return log;
  throw new CodedError('WAREHOUSE_ERROR', `Its layout is not a known one: it has no ${lacking.join(', ')}.`);
}

/** How many rows the log has for each slot of time from `since` on, by the slot's start. */
export async function countTaskRows(
  warehouse: Warehouse,
  log: ProbedTable,
  since: number,
  slotMs: number,
): Promise<Map<number, number>> {
  const rows = await warehouse.rows<{ slot: number; entries: number }>(
    sql`SELECT floor(${millisOf(log)} / ${literal(slotMs)}) * ${literal(slotMs)} AS slot, toFloat64(count()) AS entries
        FROM ${log.from} WHERE ${loggedIn(log, since)} GROUP BY slot`,
    SCAN,
  );
  return new Map(rows.map(({ slot, entries }) => [slot, entries]));
}

/** The tasks that began in these periods. Every row of a task has the time of its start, so none is cut in two. */
export function readTasks(warehouse: Warehouse, log: ProbedTable, periods: readonly Period[]): Promise<LoggedTask[]> {
  const during = periods.map(({ from, to }) => loggedIn(log, from, to));
  return selectTasks(warehouse, log, joinSql(during, ' OR '), sql``);
}

/** The last few tasks of each view since a time. */
export function readLastTasks(warehouse: Warehouse, log: ProbedTable, since: number): Promise<LoggedTask[]> {
  return selectTasks(warehouse, log, loggedIn(log, since), sql`ORDER BY began DESC, stage DESC LIMIT 20 BY db, name`);
}

interface Row {
  db: string;
  name: string;
  id: string;
  apart: string;
  began: number;
  stage: number;
  duration: number | null;
  /** Status, refresh type, partition map and exception; then the id and the text of each statement. */
  texts: string[];
}

async function selectTasks(warehouse: Warehouse, log: ProbedTable, where: Sql, order: Sql): Promise<LoggedTask[]> {
  const text = (name: string, length = MAX_STATEMENT): Sql =>
    sql`substringUTF8(toString(${log.column(name, sql`''`)}), 1, ${literal(length)})`;
  const texts = [
    ...[text('status'), text('refresh_type'), text('partition_map', MAX_MAP), text('exception')],
    ...STATEMENTS.flatMap(([name]) => [text(`${name}_id`), text(name)]),
  ];
  const isNumbered = /^(Enum|U?Int)/.test(log.typeOf('status') ?? '');
  const number = isNumbered ? sql`toInt32(status)` : sql`toInt32(indexOf(${literal(STATUSES)}, toString(status)))`;
  const stage = sql`if(${number} BETWEEN 1 AND ${literal(STATUSES.length)}, ${number}, 100)`;
  const exactTime = sql`toString(${log.column('event_time_microseconds', sql`event_time`)})`;
  // A row without an id is a task of its own. Where the log has no ids at all, a start is paired by its time.
  const apart = log.typeOf('query_id') ? sql`concat(${exactTime}, ${text('exception')})` : exactTime;
  const duration = log.typeOf('query_duration_ms') ? sql`toFloat64(max(query_duration_ms))` : sql`NULL`;
  const rows = await warehouse.rows<Row>(
    sql`SELECT database AS db, view AS name, ${text('query_id')} AS id,
          if(id = '', toString(cityHash64(${apart})), '') AS apart, min(${millisOf(log)}) AS began,
          toFloat64(max(${stage})) AS stage, ${duration} AS duration, argMax([${joinSql(texts)}], ${stage}) AS texts
        FROM ${log.from} WHERE ${where} GROUP BY db, name, id, apart ${order}`,
    SCAN,
  );
  return rows.map(toTask);
}

function toTask({ db, name, id, apart, began, stage, duration, texts }: Row): LoggedTask {
  const [status = '', refreshType = '', partitionMap = '', exception = '', ...sent] = texts;
  const outcome = OUTCOMES[stage - 1] ?? 'unexpected';
  const statements = STATEMENTS.map(([, suffix], i) => ({
    queryId: sent[2 * i] || id + suffix,
    text: sent[2 * i + 1] ?? '',
  }));
  return {
    view: { database: db, name },
    key: id || apart,
    queryId: id || null,
    outcome,
    status,
    startedAt: began,
    durationMs: outcome === 'started' ? null : duration,
    full: FULL_REFRESH.includes(refreshType),
    partitionMap,
    exception: exception === '' ? null : cleanServerError(exception),
    statements: id === '' ? [] : statements,
  };
}

/** The ids under which query_log may have what a task sent. ByteHouse uses the task's own. */
export function queryIdsOf({ queryId, statements }: LoggedTask): string[] {
  return queryId === null ? [] : unique([...statements.map((statement) => statement.queryId), queryId]);
}

export function taskLogNotice(error: unknown, username: string, dialect?: Dialect): Notice {
  const table = display(TASK_LOG);
  const notice = (code: string, cause: string, remedy: string): Notice => ({
    code: `task-log-${code}`,
    message: `${cause} Refreshes of async views, and their failures, cannot be seen.`,
    remedy,
  });
  if (isAbsent(error) && dialect === 'bytehouseEnterprise') {
    const remedy = 'Ask its vendor whether this release has a log of refresh tasks. Freshness is told without one.';
    return notice('off', `This ByteHouse Enterprise has no ${table}.`, remedy);
  }
  if (isAbsent(error)) {
    const section = '<cnch_view_refresh_task_log></cnch_view_refresh_task_log>';
    const remedy = `Add this section to the configuration of each server, and restart it: ${section}`;
    return notice('off', `${table} does not exist: the log is off.`, remedy);
  }
  if (isCodedError(error, 'WAREHOUSE_DENIED')) {
    const grant = display(sql`GRANT SELECT ON ${TASK_LOG} TO ${identifier(username)}`);
    return notice('denied', `User "${username}" may not read ${table}.`, `As an admin, run: ${grant}`);
  }
  return notice('failed', `Reading ${table} failed.`, errorRemedy(error));
}
