import { assertWritesAllowed } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import type { Connection } from '@/lib/connections/schema';
import { CodedError } from '@/lib/core/errors';
import { readRefreshState, refreshView, startView, waitForRefresh } from '@/lib/engines/clickhouse/native-refresh';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { display } from '@/lib/sql/template';
import type { RefreshAnswer, RefreshRequest } from './schema';

/** For a view that ClickHouse itself refreshes. */
export async function refreshNativeView(
  connection: Connection,
  view: TableRef,
  { confirm, wait }: RefreshRequest,
): Promise<RefreshAnswer> {
  assertWritesAllowed(connection);
  const id = tableId(view);
  const warehouse = await warehouseOf(connection);
  const answer = (status: RefreshAnswer['status'], message: string, error: string | null = null): RefreshAnswer => ({
    status,
    message,
    error,
    sql: [display(refreshView(view))],
    partitions: null,
    runId: null,
  });
  const gone = new CodedError(
    'NOT_FOUND',
    `ClickHouse no longer has a refreshable view ${id}. The next scan removes it.`,
  );

  const before = await readRefreshState(warehouse, view);
  if (!before) throw gone;
  if (before.stopped) {
    // The request is not sent: the server would remember it, and run it whenever the view is started.
    const why = `${id} is stopped, so ClickHouse would accept a refresh and do nothing. Start it first: ${display(startView(view))}`;
    return confirm ? answer('failed', `${id} was not refreshed.`, why) : answer('planned', why);
  }
  if (!confirm) return answer('planned', `ClickHouse runs the whole query of ${id} now, outside its schedule.`);

  await warehouse.command(refreshView(view), { purpose: 'action' });
  if (!wait || !(await waitForRefresh(warehouse, view))) return answer('started', `ClickHouse is refreshing ${id}.`);
  const after = await readRefreshState(warehouse, view);
  if (!after) throw gone;
  if (after.cancelled || after.stopped) return answer('cancelled', `The refresh of ${id} was stopped or cancelled.`);
  if (after.error !== null) return answer('failed', `The refresh of ${id} failed.`, after.error);
  return answer('succeeded', `Refreshed ${id}.`);
}
