import { isCodedError } from '@/lib/core/errors';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { identifier, sql, type Sql } from '@/lib/sql/template';
import type { RefreshStatus, Section, Server, Snapshot } from '../snapshot';
import type { Warehouse } from '../warehouse';
import { worstRefreshes } from '../worst-refresh';
import { gather } from './cluster-reads';
import { errorRemedy, grantRemedy } from './logs/log-access';
import { outcomeOf, timesOf, type OldTimes } from './refresh-layouts';
import { millis, readSection } from './section';

const STATES: Readonly<Record<string, RefreshStatus['state']>> = {
  Disabled: 'stopped',
  Running: 'running',
  RunningOnAnotherReplica: 'running',
  WaitingForDependencies: 'waiting',
  MissingDependencies: 'missingDependencies',
};

interface Row extends TableRef, OldTimes, Omit<RefreshStatus, 'view' | 'state' | 'error' | 'cancelled' | 'progress'> {
  status: string;
  exception: string;
  share: number | null;
}

export function readRefreshes(
  warehouse: Warehouse,
  server: Server & Pick<Snapshot, 'cluster'>,
): Promise<Section<Map<string, RefreshStatus>>> {
  const nodes = gather(warehouse, server.cluster);
  const columns = server.systemColumns.get('view_refreshes');
  const optional = (name: string): Sql => (columns?.has(name) ? identifier(name) : sql`NULL`);
  const read = async (): Promise<Map<string, RefreshStatus>> => {
    const rows = await nodes.rows<Row & { node: string; replica: string | null }>(
      sql`SELECT database, view AS name, status, exception, toString(${optional('last_refresh_result')}) AS result,
            nullIf(${millis(sql`last_success_time`)}, 0) AS lastSuccessAt,
            toFloat64(${optional('last_success_duration_ms')}) AS lastSuccessDurationMs,
            nullIf(${millis(sql`last_refresh_time`)}, 0) AS lastAttemptAt,
            nullIf(${millis(sql`next_refresh_time`)}, 0) AS nextAt,
            toFloat64(${optional('duration_ms')}) AS attemptMs, floor(toUnixTimestamp(now()) - ${optional('elapsed')}) * 1e3 AS runningSince,
            if(isFinite(progress), progress, NULL) AS share, toFloat64(read_rows) AS readRows, toFloat64(written_rows) AS writtenRows,
            ${nodes.node} AS node, nullIf(${optional('last_refresh_replica')}, '') AS replica
          FROM ${nodes.from('view_refreshes')}`,
      { purpose: 'scan' },
    );
    const states = rows.map(({ node, replica, ...row }) => ({
      node,
      status: refreshStatus(row),
      isElsewhere: row.status === 'RunningOnAnotherReplica',
      lastReplica: replica,
    }));
    if (server.cluster?.problem === null) return worstRefreshes(states);
    return new Map(states.map(({ status }) => [tableId(status.view), status]));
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

function refreshStatus(row: Row): RefreshStatus {
  const { database, name, nextAt, share, readRows, writtenRows } = row;
  const state = STATES[row.status] ?? 'scheduled';
  return {
    view: { database, name },
    state,
    ...outcomeOf(row.result, row.exception),
    ...timesOf(row, state === 'running'),
    nextAt,
    progress: share,
    readRows,
    writtenRows,
  };
}
