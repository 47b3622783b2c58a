import { isCodedError, messageOf } from '@/lib/core/errors';
import { display, identifier, sql } from '@/lib/sql/template';
import type { LogName } from '../../logs';
import type { Notice } from '../../snapshot';
import { serverCodeOf } from '../errors';

const UNKNOWN_TABLE = 60;

export const LOST_WITHOUT: Record<LogName, string> = {
  query_log: 'Hit rate and unused views are unknown, and only the refreshes that a scan sees are recorded.',
  query_views_log: 'Inserts through incremental views, and their failures, cannot be seen.',
  part_log: 'An attached partition cannot be told from an insert.',
};

function isMissingTable(error: unknown): boolean {
  return serverCodeOf(error) === UNKNOWN_TABLE;
}

export function selectGrant(systemTable: string, username: string): string {
  return display(sql`GRANT SELECT ON system.${identifier(systemTable)} TO ${identifier(username)}`);
}

export function grantRemedy(systemTable: string, username: string): string {
  return `As a ClickHouse admin, run: ${selectGrant(systemTable, username)}`;
}

export function errorRemedy(error: unknown): string {
  return `See to the error, if it lasts: ${messageOf(error)}`;
}

/** A whole file for the server's config.d. */
export function logConfig(log: LogName): string {
  return `<clickhouse><${log}><database>system</database><table>${log}</table></${log}></clickhouse>`;
}

/** ClickHouse creates a log's table with its first row, so a missing table has two causes. */
export function missingLogCause(log: LogName): string {
  return `system.${log} does not exist: the log is off, or nothing has been written to it yet.`;
}

export const ENABLE_LOG = "If it is off, put this in a file in the server's config.d and restart ClickHouse";

/** Explains the failure of a query on `log`. */
export function logNotice(log: LogName, error: unknown, username: string, loss = LOST_WITHOUT[log]): Notice {
  const notice = (code: string, cause: string, remedy: string): Notice => ({
    code: `${log.replaceAll('_', '-')}-${code}`,
    message: `${cause} ${loss}`,
    remedy,
  });
  if (isMissingTable(error)) return notice('off', missingLogCause(log), `${ENABLE_LOG}: ${logConfig(log)}`);
  if (isCodedError(error, 'WAREHOUSE_DENIED')) {
    return notice('denied', `User "${username}" may not read system.${log}.`, grantRemedy(log, username));
  }
  return notice('failed', `Reading system.${log} failed.`, errorRemedy(error));
}
