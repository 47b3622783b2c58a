import { isCodedError } from '@/lib/core/errors';
import { log } from '@/lib/core/log';
import { isOverloaded, serverCodeOf } from '@/lib/engines/clickhouse/errors';
import { hasStrayed } from '@/lib/engines/clickhouse/same-node';
import { isShardDown } from '@/lib/engines/sharded-table';
import type { Run } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { recordFailedStep, recordStep } from './backfill-steps';
import { afterFailure, restMs } from './due';
import type { ManagedView } from './managed-views';
import { endRun, orderOf, queueRun, RECOVERED } from './runs';
import { commitSwitch } from './switch';

/** What a server answers while it shuts down or starts, or has lost its Keeper or its network. */
const OUTAGE_CODES = {
  SOCKET_TIMEOUT: 209,
  NETWORK_ERROR: 210,
  ABORTED: 236,
  TABLE_IS_READ_ONLY: 242,
  ALL_CONNECTION_TRIES_FAILED: 279,
  QUERY_WAS_CANCELLED: 394,
  KEEPER_EXCEPTION: 999,
};

const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'EHOSTUNREACH', 'ENETUNREACH'];

export function isOutage(error: unknown): boolean {
  if (hasStrayed(error) || isOverloaded(error)) return true;
  return isCodedError(error, 'WAREHOUSE_UNREACHABLE') || Object.values(OUTAGE_CODES).includes(serverCodeOf(error) ?? 0);
}

/** A server that shuts down kills its queries too, so this alone does not tell an admin's KILL from an outage. */
export const wasKilled = (error: unknown): boolean => serverCodeOf(error) === OUTAGE_CODES.QUERY_WAS_CANCELLED;

/** It was sent and never answered. A refused connection is not that: the server may have come back since. */
export function wasCutOff(error: unknown): boolean {
  if (!isCodedError(error, 'WAREHOUSE_UNREACHABLE') || isShardDown(error)) return false;
  return !NEVER_CONNECTED.includes(String((error.cause as { code?: unknown } | undefined)?.code));
}

export interface Failure {
  error: string;
  isOutage: boolean;
}

interface Success {
  /** Source partitions that are left to another run. */
  rest: string[];
  /** Keys of the managed views that now lack what it built. */
  readers: string[];
}

export function recordSuccess(run: Run, view: ManagedView, { rest, readers }: Success): Promise<void> {
  const { key, replacesKey } = view;
  return store().$transaction(async (transaction) => {
    if (!(await endRun(transaction, run, 'succeeded'))) return;
    const now = Date.now();
    await transaction.stagingClaim.deleteMany({ where: { runId: run.id } });
    // In the same transaction, or a view further down could start before they have noticed the change.
    const ofReaders = { where: { key: { in: readers } }, data: { pendingSince: new Date(now) } };
    if (readers.length > 0) await transaction.managedView.updateMany(ofReaders);
    if (run.backfillId !== null) return recordStep(transaction, view, run.backfillId);

    const restsUntil = new Date(now + restMs(view.refresh, now - run.startedAt.getTime()));
    const hold = run.trigger === 'change' ? { heldUntil: restsUntil, heldFor: 'rest' } : {};
    await transaction.managedView.update({
      where: { key },
      data: { ...RECOVERED, ...hold, refreshedAt: new Date(now) },
    });
    if (replacesKey !== null) await commitSwitch(transaction, key, replacesKey);
    if (rest.length === 0) return;
    await queueRun(transaction, { ...view, failures: 0 }, run.trigger, { requested: false, scope: { only: rest } });
  });
}

export async function recordFailure(run: Run, view: ManagedView, failure: Failure): Promise<void> {
  const { key } = view;
  const stopped = await store().$transaction(async (transaction) => {
    if (!(await endRun(transaction, run, 'failed', failure.error))) return false;
    if (run.backfillId !== null) return recordFailedStep(transaction, view, run.backfillId, failure);
    const before = await transaction.managedView.findUniqueOrThrow({ where: { key } });
    const { halts, ...failures } = afterFailure(before, view.refresh, failure.isOutage, Date.now());
    // A successor is given up instead, since the view that it would replace still serves.
    const haltsNow = halts && before.haltedAt === null && view.replacesKey === null;
    const data = { ...failures, heldFor: 'backoff', haltedAt: haltsNow ? new Date() : before.haltedAt };
    await transaction.managedView.update({ where: { key }, data });
    return haltsNow;
  });
  if (!stopped) return;
  const what = run.backfillId === null ? 'A view was halted' : 'A backfill was stopped';
  const about = { connection: view.connectionId, view: view.id, run: run.id, error: failure.error };
  log().error(about, `${what} after repeated failures, until an engineer resumes it`);
}

/** For a run that a shutdown or a dead worker cut short, which is no failure of the view's. What it swapped stays. */
export function recordInterruption(run: Run, view: ManagedView, error: string | null): Promise<void> {
  return store().$transaction(async (transaction) => {
    const ended = await endRun(transaction, run, error === null ? 'cancelled' : 'failed', error, error !== null);
    if (!ended) return;
    const { id: replacedBy } = await queueRun(transaction, view, run.trigger, orderOf(run));
    await transaction.run.update({ where: { id: run.id }, data: { replacedBy } });
  });
}
