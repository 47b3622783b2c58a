import { setTimeout as sleep } from 'node:timers/promises';
import { compareIds } from '@/lib/catalog/vouch';
import { getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import type { Connection } from '@/lib/connections/schema';
import { unique } from '@/lib/core/collections';
import { CodedError } from '@/lib/core/errors';
import { failedOnData } from '@/lib/engines/clickhouse/errors';
import { MAX_SKEW_MS } from '@/lib/store/clock';
import type { Run } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { findSuccessor, getManagedView, type ManagedView } from './managed-views';
import { assertMayWrite } from './own-table';
import { hasWork, prepareRefresh } from './prepare';
import { refreshAtOnce, runQueued } from './queue';
import { activeRuns, queueRun, type RunOrder } from './runs';
import { queueSuccessor } from './successors';

const POLL_MS = 100;

interface Requested {
  /** The run that brings the view up to date; null if it was already. */
  run: Run | null;
  /** Of the runs that were waited for. */
  refreshedPartitions: string[];
}

/** As `startRefresh`, but a new version is built first, and a run that was waited for and did not succeed is an error. */
export async function requestRefresh(
  view: ManagedView,
  options: { wait: boolean },
): Promise<{ refreshedPartitions: string[]; runId: string | null }> {
  const built = await buildSuccessor(view, options.wait);
  assertNotStopped(view, built);
  const { run, refreshedPartitions } = await startRefresh(view, options);
  assertNotStopped(view, run);
  return {
    refreshedPartitions: unique([...(built ? partitionsOf(built) : []), ...refreshedPartitions]).sort(compareIds),
    runId: (run ?? built)?.id ?? null,
  };
}

function assertNotStopped({ id }: ManagedView, run: Run | null): void {
  if (run?.status === 'cancelled') throw new CodedError('CANCELLED', `The refresh of ${id} was cancelled.`);
  if (run?.status !== 'failed') return;
  const code = failedOnData(run.error ?? '') ? 'BAD_REQUEST' : 'WAREHOUSE_ERROR';
  throw new CodedError(code, `The refresh of ${id} failed: ${run.error}`);
}

/** The run that was waited for, if any. */
async function buildSuccessor(view: ManagedView, wait: boolean): Promise<Run | null> {
  const successor = await findSuccessor(view.key);
  if (!successor) return null;
  const connection = await getConnection(view.connectionId);
  assertMayWrite(connection, view.table);
  const runId = await queueSuccessor(successor, connection.paused ? 'manual' : 'build');
  if (runId === null) return null;
  await store().run.updateMany({ where: { id: runId }, data: { requested: true } });
  return wait ? runToEnd(runId, successor.key) : null;
}

/** Sees to a run that covers every write made before the call. Whoever waits does the work, unless a worker has it. */
export async function startRefresh(view: ManagedView, { wait }: { wait: boolean }): Promise<Requested> {
  // A run's start is by the clock of the instance that took it, so time alone does not tell which came after the call.
  const succeeded = { managedViewKey: view.key, status: 'succeeded', backfillId: null };
  const recent = { startedAt: { gte: new Date(Date.now() - MAX_SKEW_MS) } };
  const past = wait ? await store().run.findMany({ where: { ...succeeded, ...recent }, select: { id: true } }) : [];
  const connection = await getConnection(view.connectionId);
  assertMayWrite(connection, view.table);
  const earlier = (await activeRuns(view.key)).filter(({ forced }) => !forced);
  const isQueued = earlier.some(({ status }) => status === 'queued');
  if (!wait) return { run: await queueIfNeeded(connection, view.key), refreshedPartitions: [] };

  // A run that has begun may have missed a write, so only its end shows whether another is needed.
  if (!isQueued) for (const { id } of earlier) await runToEnd(id, view.key);
  const atOnce = earlier.length === 0 ? await refreshAtOnce(connection, view.key) : 'busy';
  const queued = atOnce === 'busy' ? await queueIfNeeded(connection, view.key) : atOnce;
  const run = queued && (await runToEnd(queued.id, view.key));
  const awaited = { id: { in: idsOf(run ? [...earlier, run] : earlier) } };
  const covered = await store().run.findMany({
    where: { ...succeeded, OR: [awaited, { ...recent, id: { notIn: idsOf(past) } }] },
  });
  return { run, refreshedPartitions: unique(covered.flatMap(partitionsOf)).sort(compareIds) };
}

/** Rebuilds the source partitions of `scope`, or all, whether they are fresh or not. */
export async function startForcedRefresh(
  view: ManagedView,
  { wait, scope }: { wait: boolean } & Pick<RunOrder, 'scope'>,
): Promise<Requested> {
  const order = { forced: true, scope };
  const queued = await store().$transaction((transaction) => queueRun(transaction, view, 'manual', order));
  if (!wait) return { run: queued, refreshedPartitions: [] };
  const run = await runToEnd(queued.id, view.key);
  return { run, refreshedPartitions: partitionsOf(run) };
}

const idsOf = (runs: readonly { id: string }[]): string[] => runs.map(({ id }) => id);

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
  return store().$transaction((transaction) => queueRun(transaction, view, 'manual'));
}

/** A run whose worker stopped or died is followed to the one that takes its place. */
async function runToEnd(runId: string, viewKey: string): Promise<Run> {
  for (;;) {
    const run = await store().run.findUnique({ where: { id: runId } });
    if (!run) throw new CodedError('CANCELLED', 'The view was dropped during its refresh.');
    if (run.replacedBy !== null) return runToEnd(run.replacedBy, viewKey);
    if (run.status !== 'queued' && run.status !== 'running') return run;
    if (!(await runQueued(viewKey))) await sleep(POLL_MS);
  }
}
