import { getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { unique } from '@/lib/core/collections';
import { isCodedError, messageOf } from '@/lib/core/errors';
import { log } from '@/lib/core/log';
import type { Run } from '@/lib/store/generated/client';
import { withLease } from '@/lib/store/lease';
import { store } from '@/lib/store/store';
import { backoffMs, restMs } from './due';
import { executeRefresh } from './execute';
import { getManagedView, leaseOf, type ManagedView } from './managed-views';
import { assertMayWrite, clearRun } from './own-table';
import { prepareRefresh } from './prepare';
import { ACTIVE, activeRuns, endRun, queueRun } from './runs';
import { awaitSwitch, commitSwitch, finishSwitch } from './switch';

const ABANDONED = 'The worker stopped before the run ended. Another run takes its place.';

/** Carries out the oldest run that nobody is working on. False if there is none. */
export async function runNextRefresh(signal: AbortSignal): Promise<boolean> {
  const runs = await store().run.findMany({
    where: {
      status: ACTIVE,
      managedViewKey: { not: null },
      OR: [{ connection: { paused: false } }, { trigger: 'manual' }],
    },
    orderBy: { startedAt: 'asc' },
    select: { managedViewKey: true },
  });
  for (const key of unique(runs.flatMap(({ managedViewKey }) => managedViewKey ?? []))) {
    if (await runQueued(key, signal)) return true;
  }
  return false;
}

/** Carries out the view's queued run. False if it has none, or if somebody else is refreshing the view. */
export async function runQueued(viewKey: string, stop?: AbortSignal): Promise<boolean> {
  const leased = await withLease(leaseOf(viewKey), async (lost) => {
    const run = await claim(viewKey);
    if (run) await carryOut(run, await getManagedView(viewKey), lost, stop);
    return run !== null;
  });
  return leased.held && leased.value;
}

async function claim(viewKey: string): Promise<Run | null> {
  // The lease was free, so whoever was running one of these is gone.
  for (const run of (await activeRuns(viewKey)).filter(({ status }) => status === 'running')) {
    const view = await getManagedView(viewKey);
    await store().$transaction(async (transaction) => {
      if (await endRun(transaction, run, 'failed', ABANDONED)) await queueRun(transaction, view, run.trigger);
    });
  }
  const [claimed] = await store().run.updateManyAndReturn({
    where: { id: (await activeRuns(viewKey))[0]?.id ?? '', status: 'queued' },
    data: { status: 'running', startedAt: new Date() },
  });
  return claimed ?? null;
}

async function carryOut(run: Run, view: ManagedView, lost: AbortSignal, stop?: AbortSignal): Promise<void> {
  let undo: (() => Promise<void>) | undefined;
  try {
    const connection = await getConnection(view.connectionId);
    assertMayWrite(connection, view.table);
    const warehouse = await warehouseOf(connection);
    if (view.outgoingKey !== null) await finishSwitch(warehouse, view.key);
    if (view.replacesKey !== null) await awaitSwitch(warehouse, view.replacesKey);
    const preparation = await prepareRefresh(warehouse, view, run.trigger === 'change' ? 'stale' : 'all');
    undo = () => clearRun(warehouse, view, run.id);
    await executeRefresh(warehouse, preparation, run.id, stop ? AbortSignal.any([lost, stop]) : lost);
  } catch (error) {
    if (!isCodedError(error)) log().error({ err: error, view: view.id }, 'A refresh failed');
    await undo?.().catch((cause: unknown) => log().info({ err: cause }, 'A staging table is left for the next run'));
    // Without the lease, the run is the next holder's to end.
    if (lost.aborted) return;
    await (stop?.aborted ? recordInterruption(run, view) : recordFailure(run, view, messageOf(error)));
    return;
  }
  await recordSuccess(run, view);
  if (view.replacesKey === null) return;
  try {
    await awaitSwitch(await warehouseOf({ id: view.connectionId }), view.replacesKey);
  } catch (error) {
    log().info({ err: error, view: view.id }, 'The switch to a new version is left for the next run');
  }
}

function recordSuccess(run: Run, { key, replacesKey }: ManagedView): Promise<void> {
  return store().$transaction(async (transaction) => {
    if (!(await endRun(transaction, run, 'succeeded'))) return;
    const now = Date.now();
    const heldUntil = run.trigger === 'change' ? new Date(now + restMs(now - run.startedAt.getTime())) : null;
    await transaction.managedView.update({
      where: { key },
      data: { refreshedAt: new Date(now), failures: 0, heldUntil },
    });
    if (replacesKey !== null) await commitSwitch(transaction, key, replacesKey);
  });
}

function recordFailure(run: Run, view: ManagedView, error: string): Promise<void> {
  return store().$transaction(async (transaction) => {
    if (!(await endRun(transaction, run, 'failed', error))) return;
    const failures = view.failures + 1;
    const heldUntil = new Date(Date.now() + backoffMs(failures));
    await transaction.managedView.update({ where: { key: view.key }, data: { failures, heldUntil } });
  });
}

/** A shutdown: the batches that were swapped stay, and the next start builds the rest. */
function recordInterruption(run: Run, view: ManagedView): Promise<void> {
  return store().$transaction(async (transaction) => {
    if (await endRun(transaction, run, 'cancelled')) await queueRun(transaction, view, run.trigger);
  });
}
