import { warehouseOf } from '@/lib/connections/pool';
import type { Connection } from '@/lib/connections/schema';
import { display } from '@/lib/sql/template';
import type { ManagedView } from './managed-views';
import { assertMayWrite, stagingTable } from './own-table';
import { hasWork, prepareRefresh } from './prepare';
import { startRefresh } from './request';
import type { RefreshAnswer, RefreshRequest } from './schema';
import { plannedStatements } from './statements';

const count = (partitions: readonly string[]): string =>
  `${partitions.length.toLocaleString('en')} source partition${partitions.length === 1 ? '' : 's'}`;

export async function refreshManagedView(
  connection: Connection,
  view: ManagedView,
  { confirm, wait }: RefreshRequest,
): Promise<RefreshAnswer> {
  assertMayWrite(connection, view.table);
  const preparation = await prepareRefresh(await warehouseOf(connection), view, 'all');
  const { partitions } = preparation;
  const sql = plannedStatements(preparation, stagingTable(view, 'run')).map(display);
  const plan = { sql, partitions, runId: null, error: null };
  const upToDate: RefreshAnswer = {
    ...plan,
    status: 'upToDate',
    message: `${view.id} has every change of its sources.`,
  };
  if (!confirm) {
    if (!hasWork(preparation) && view.failures === 0) return upToDate;
    const how = preparation.create ? `Creates ${view.id} anew, from` : `Brings ${view.id} up to date with`;
    return { ...plan, status: 'planned', message: `${how} ${count(partitions)}.` };
  }

  const { run, refreshedPartitions } = await startRefresh(view, { wait });
  const outcome = { ...plan, runId: run?.id ?? null, error: run?.error ?? null };
  if (run?.status === 'failed') return { ...outcome, status: 'failed', message: `The refresh of ${view.id} failed.` };
  if (run?.status === 'cancelled') {
    return { ...outcome, status: 'cancelled', message: `The refresh of ${view.id} was cancelled.` };
  }
  if (run?.status === 'queued') return { ...outcome, status: 'started', message: `A refresh of ${view.id} is queued.` };
  if (!run && refreshedPartitions.length === 0) return upToDate;
  const message = `Refreshed ${count(refreshedPartitions)} of ${view.id}.`;
  return { ...outcome, partitions: refreshedPartitions, status: 'succeeded', message };
}
