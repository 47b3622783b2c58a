import { warehouseOf } from '@/lib/connections/pool';
import { CodedError } from '@/lib/core/errors';
import { store } from '@/lib/store/store';
import { killRefreshQueries } from './own-table';
import { cancelRuns } from './runs';

/** Without it, the scheduler would start the same run again at once. */
const HOLD_MS = 600_000;

/** Packs that the run has swapped keep their new rows. */
export async function cancelRun(connectionId: string, runId: string): Promise<void> {
  const run = await store().run.findFirst({ where: { id: runId, connectionId } });
  if (!run) throw new CodedError('NOT_FOUND', `Connection "${connectionId}" has no run "${runId}". Runs lists them.`);
  const key = run.managedViewKey;
  if (key === null) {
    const message = `ClickHouse carries out the runs of ${run.viewId}, and Viewkeeper cancels only its own. Use SYSTEM CANCEL VIEW.`;
    throw new CodedError('BAD_REQUEST', message);
  }
  const wasRunning = await store().$transaction(async (transaction) => {
    const [cancelled] = await cancelRuns(transaction, { id: runId });
    if (!cancelled) throw new CodedError('CONFLICT', 'The run has ended, so there is nothing to cancel.');
    await transaction.managedView.update({ where: { key }, data: { heldUntil: new Date(Date.now() + HOLD_MS) } });
    return cancelled.status === 'running';
  });
  if (wasRunning) await killRefreshQueries(await warehouseOf({ id: connectionId }), key, runId);
}
