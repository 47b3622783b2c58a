import { setTimeout as sleep } from 'node:timers/promises';
import { compareIds } from '@/lib/catalog/vouch';
import { getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import type { Connection } from '@/lib/connections/schema';
import { unique } from '@/lib/core/collections';
import { CodedError } from '@/lib/core/errors';
import type { Run } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { getManagedView, type ManagedView } from './managed-views';
import { assertMayWrite } from './own-table';
import { hasWork, prepareRefresh } from './prepare';
import { runQueued } from './queue';
import { activeRuns, queueRun } from './runs';

const POLL_MS = 100;

interface Requested {
  /** The run that brings the view up to date; null if it was already. */
  run: Run | null;
  /** Of the runs that were waited for. */
  refreshedPartitions: string[];
}

/** As `startRefresh`, but a run that was waited for and did not succeed is an error. */
export async function requestRefresh(
  view: ManagedView,
  options: { wait: boolean },
): Promise<{ refreshedPartitions: string[]; runId: string | null }> {
  const { run, refreshedPartitions } = await startRefresh(view, options);
  if (run?.status === 'cancelled') throw new CodedError('CANCELLED', `The refresh of ${view.id} was cancelled.`);
  if (run?.status === 'failed')
    throw new CodedError('WAREHOUSE_ERROR', `The refresh of ${view.id} failed: ${run.error}`);
  return { refreshedPartitions, runId: run?.id ?? null };
}

/** Sees to a run that covers every write made before the call. Whoever waits does the work, unless a worker has it. */
export async function startRefresh(view: ManagedView, { wait }: { wait: boolean }): Promise<Requested> {
  const calledAt = new Date();
  const connection = await getConnection(view.connectionId);
  assertMayWrite(connection, view.table);
  const earlier = await activeRuns(view.key);
  const isQueued = earlier.some(({ status }) => status === 'queued');
  if (!wait) return { run: await queueIfNeeded(connection, view.key), refreshedPartitions: [] };

  // A run that has begun may have missed a write, so only its end shows whether another is needed.
  if (!isQueued) for (const { id } of earlier) await runToEnd(id, view.key);
  const queued = await queueIfNeeded(connection, view.key);
  const run = queued && (await runToEnd(queued.id, view.key));
  const covered = await store().run.findMany({
    where: {
      managedViewKey: view.key,
      status: 'succeeded',
      OR: [{ id: { in: earlier.map(({ id }) => id) } }, { startedAt: { gte: calledAt } }],
    },
  });
  return { run, refreshedPartitions: unique(covered.flatMap(partitionsOf)).sort(compareIds) };
}

function partitionsOf(run: Run): string[] {
  return (run.partitions as string[] | null) ?? [];
}

async function queueIfNeeded(connection: Connection, key: string): Promise<Run | null> {
  const view = await getManagedView(key);
  const isNeeded =
    view.failures > 0 ||
    (await activeRuns(key)).length > 0 ||
    hasWork(await prepareRefresh(await warehouseOf(connection), view, 'all'));
  if (!isNeeded) return null;
  return store().$transaction(async (transaction) => {
    const run = await queueRun(transaction, view, 'manual');
    // Only a run on request rebuilds what is unknown, and starts while the connection is paused.
    if (run.trigger === 'build' && !connection.paused) return run;
    return transaction.run.update({ where: { id: run.id }, data: { trigger: 'manual' } });
  });
}

async function runToEnd(runId: string, viewKey: string): Promise<Run> {
  for (;;) {
    const run = await store().run.findUnique({ where: { id: runId } });
    if (!run) throw new CodedError('CANCELLED', 'The view was dropped during its refresh.');
    if (run.status !== 'queued' && run.status !== 'running') return run;
    if (!(await runQueued(viewKey))) await sleep(POLL_MS);
  }
}
