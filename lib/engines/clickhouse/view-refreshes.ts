import { isCodedError } from '@/lib/core/errors';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { identifier, sql, type Sql } from '@/lib/sql/template';
import type { RefreshStatus, Section, Server } from '../snapshot';
import type { Warehouse } from '../warehouse';
import { cleanServerError } from './errors';
import { errorRemedy, grantRemedy } from './log-access';
import { millis, readSection } from './section';

const STATES: Readonly<Record<string, RefreshStatus['state']>> = {
  Disabled: 'stopped',
  Running: 'running',
  RunningOnAnotherReplica: 'running',
  WaitingForDependencies: 'waiting',
  MissingDependencies: 'missingDependencies',
};

interface Row extends TableRef, Omit<RefreshStatus, 'view' | 'state' | 'error' | 'cancelled'> {
  status: string;
  result: string | null;
  exception: string;
}

export function readRefreshes(warehouse: Warehouse, server: Server): Promise<Section<Map<string, RefreshStatus>>> {
  const columns = server.systemColumns.get('view_refreshes');
  const optional = (name: string): Sql => (columns?.has(name) ? identifier(name) : sql`NULL`);
  const read = async (): Promise<Map<string, RefreshStatus>> => {
    const rows = await warehouse.rows<Row>(
      sql`SELECT database, view AS name, status, exception, toString(${optional('last_refresh_result')}) AS result,
            nullIf(${millis(sql`last_success_time`)}, 0) AS lastSuccessAt,
            toFloat64(${optional('last_success_duration_ms')}) AS lastSuccessDurationMs,
            nullIf(${millis(sql`last_refresh_time`)}, 0) AS lastAttemptAt,
            nullIf(${millis(sql`next_refresh_time`)}, 0) AS nextAt,
            progress, toFloat64(read_rows) AS readRows, toFloat64(written_rows) AS writtenRows
          FROM system.view_refreshes`,
      { purpose: 'scan' },
    );
    return new Map(rows.map((row) => [tableId(row), refreshStatus(row)]));
  };
  return readSection(read, (error) => {
    const denied = isCodedError(error, 'WAREHOUSE_DENIED');
    return {
      code: `view-refreshes-${denied ? 'denied' : 'failed'}`,
      message: 'system.view_refreshes cannot be read, so the state of refreshable views is unknown.',
      remedy: denied ? grantRemedy('view_refreshes', warehouse.username) : errorRemedy(error),
    };
  });
}

/** Older servers name the last result and keep an old exception. Newer ones have only the exception. */
function refreshStatus({ database, name, status, result, exception, ...measures }: Row): RefreshStatus {
  const cancelled = result === null ? exception === 'cancelled' : result.startsWith('Cancel');
  const failed = result === null ? exception !== '' && !cancelled : result === 'Error' || result === 'Exception';
  return {
    view: { database, name },
    state: STATES[status] ?? 'scheduled',
    error: failed ? cleanServerError(exception) : null,
    cancelled,
    ...measures,
  };
}
