import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { CodedError } from '@/lib/core/errors';
import type { Prisma, Run } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { tallyRun } from './cost';
import type { ManagedView } from './managed-views';

type Transaction = Prisma.TransactionClient;

export const ACTIVE = { in: ['queued', 'running'] };

/** The columns of a view that has no failure to answer for. */
export const RECOVERED = { failures: 0, strikes: 0, haltedAt: null, heldUntil: null, heldFor: null };

const runScopeSchema = z.object({ only: z.array(z.string()).optional(), except: z.array(z.string()).optional() });

/** The source partitions that a run is confined to, or that it leaves for later. */
export type RunScope = z.infer<typeof runScopeSchema>;

export const scopeOf = (run: Run): RunScope => runScopeSchema.parse(run.scope ?? {});

export interface RunOrder {
  requested?: boolean;
  forced?: boolean;
  scope?: RunScope;
  backfillId?: string | null;
}

/** What another run needs in order to do this one's work. */
export function orderOf(run: Run): RunOrder {
  const { requested, forced, backfillId } = run;
  return { requested, forced, backfillId, scope: scopeOf(run) };
}

/** A write rather than a read, so that other workers wait for the transaction. False if no view matches. */
export async function lockView(transaction: Transaction, where: Prisma.ManagedViewWhereInput): Promise<boolean> {
  return (await transaction.managedView.updateMany({ where, data: { failures: { increment: 0 } } })).count > 0;
}

/** The view's queued run, which is made if it has none: one run serves every request made before it starts. */
export async function queueRun(
  transaction: Transaction,
  view: Pick<ManagedView, 'key' | 'connectionId' | 'id' | 'failures'>,
  trigger: string,
  { requested = trigger === 'manual', forced = false, scope = {}, backfillId = null }: RunOrder = {},
): Promise<Run> {
  await lockView(transaction, { key: view.key });
  const queued = { managedViewKey: view.key, status: 'queued', forced, backfillId };
  const alike = await transaction.run.findMany({ where: queued });
  const earlier = alike.find((run) => !forced || isDeepStrictEqual(scopeOf(run), scope));
  if (!earlier) {
    const attempt = view.failures > 0 ? view.failures + 1 : null;
    const { connectionId, id: viewId } = view;
    return transaction.run.create({
      data: { ...queued, connectionId, viewId, trigger, requested, scope, attempt, startedAt: new Date() },
    });
  }
  if (forced) return earlier;
  // A run that a change started leaves alone what is unknown, so it takes on the wider purpose.
  const takesOver = earlier.trigger === 'change' || (requested && earlier.trigger !== 'build');
  return transaction.run.update({
    where: { id: earlier.id },
    data: { scope: {}, requested: earlier.requested || requested, trigger: takesOver ? trigger : earlier.trigger },
  });
}

/** Those of its backfills aside. */
export function activeRuns(viewKey: string): Promise<Run[]> {
  const where = { managedViewKey: viewKey, status: ACTIVE, backfillId: null };
  return store().run.findMany({ where, orderBy: { startedAt: 'asc' } });
}

/** A write rather than a read, so that the row stays locked for the rest of the transaction. */
export async function assertRunning(transaction: Transaction, runId: string): Promise<void> {
  await updateRunning(transaction, runId, { status: 'running' });
}

/** Throws once the run has been cancelled, superseded or taken over. */
export async function updateRunning(
  client: Transaction,
  id: string,
  data: Prisma.RunUpdateManyMutationInput,
): Promise<void> {
  const { count } = await client.run.updateMany({ where: { id, status: 'running' }, data });
  if (count === 0) throw new CodedError('CANCELLED', 'The run was cancelled.');
}

/** False if the run is no longer in the state that `run` shows. */
export async function endRun(
  transaction: Transaction,
  run: Run,
  status: 'succeeded' | 'failed' | 'cancelled',
  error: string | null = null,
  isAbandoned = false,
): Promise<boolean> {
  const durationMs = run.status === 'running' ? Math.max(0, Date.now() - run.startedAt.getTime()) : null;
  const { count } = await transaction.run.updateMany({
    where: { id: run.id, status: run.status },
    data: { status, error, durationMs, progress: null },
  });
  if (count > 0) await tallyRun(transaction, run.id, isAbandoned);
  return count > 0;
}

export async function cancelRuns(transaction: Transaction, where: Prisma.RunWhereInput): Promise<Run[]> {
  const runs = await transaction.run.findMany({ where: { status: ACTIVE, ...where } });
  for (const run of runs) await endRun(transaction, run, 'cancelled');
  return runs;
}

interface BuildStatus {
  state: 'queued' | 'building' | 'ready' | 'failed';
  progress: number | null;
  error: string | null;
}

/** Of the first build of the view's present spec. */
export async function buildStatus(view: ManagedView): Promise<BuildStatus> {
  const newest = await store().run.findFirst({
    where: { managedViewKey: view.key, backfillId: null },
    orderBy: { id: 'desc' },
  });
  if (view.outgoingKey !== null && view.failures === 0) return { state: 'building', progress: 1, error: null };
  // The view may have been loaded just before that run ended.
  if (view.outgoingKey === null && (view.refreshedAt !== null || newest?.status === 'succeeded'))
    return { state: 'ready', progress: null, error: null };
  if (newest?.status === 'running') return { state: 'building', progress: newest.progress, error: null };
  if (!newest || newest.status === 'queued') return { state: 'queued', progress: null, error: null };
  return { state: 'failed', progress: null, error: newest.error ?? 'The build was cancelled.' };
}
