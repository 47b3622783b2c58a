import { getConnection, listConnections } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import type { Connection } from '@/lib/connections/schema';
import { unique } from '@/lib/core/collections';
import { isCodedError, messageOf } from '@/lib/core/errors';
import { log } from '@/lib/core/log';
import { counted } from '@/lib/core/words';
import { isOutOfMemory } from '@/lib/engines/clickhouse/errors';
import { tableId } from '@/lib/sql/table-ref';
import { sql } from '@/lib/sql/template';
import type { Prisma, Run } from '@/lib/store/generated/client';
import { heldLeases, withLease } from '@/lib/store/lease';
import { isStoreDown } from '@/lib/store/outage';
import { store } from '@/lib/store/store';
import { executeRefresh } from './execute';
import { findViews, getManagedView, leaseOf, sourcesOf, type ManagedView } from './managed-views';
import {
  isOutage,
  recordFailure,
  recordInterruption,
  recordSuccess,
  wasCutOff,
  wasKilled,
  type Failure,
} from './outcome';
import { assertMayWrite, clearRun } from './own-table';
import { hasWork, prepareRefresh, type Preparation } from './prepare';
import { loadQueueState } from './queue-state';
import { resolveScope } from './run-scope';
import { ACTIVE, lockView, queueRun } from './runs';
import { awaitSwitch, finishSwitch } from './switch';
import { limitOf, placesOf, type Place } from './waits';

const ABANDONED = 'The worker stopped before the run ended. Another run takes its place.';
const KILLED =
  'Its query was killed in ClickHouse, and not by Viewkeeper. To keep it from being retried, pause the view.';
const CUT_OFF =
  'Its query got no answer, though ClickHouse answers others. A proxy or load balancer may be cutting long requests: raise its timeout, or set "maxPartitionsPerRun".';
const OUT_OF_MEMORY =
  'ClickHouse ran out of memory. If it happens again, raise "maxMemoryBytes" or the user\'s max_memory_usage, or set "maxPartitionsPerRun".';
const MANAGED = { managedViewKey: { not: null } };

/** Carries out the first run of the queue that may start. False if there is none. */
export async function runNextRefresh(signal: AbortSignal): Promise<boolean> {
  await replaceAbandoned();
  const queued = await store().run.groupBy({ by: ['connectionId'], where: { ...MANAGED, status: 'queued' } });
  const waiting = new Set(queued.map(({ connectionId }) => connectionId));
  for (const connection of waiting.size > 0 ? await listConnections() : []) {
    for (const place of waiting.has(connection.id) ? await startable(connection) : []) {
      if (await start(connection, place, signal)) return true;
    }
  }
  return false;
}

/** Carries out the view's next run. False if it has none that may start. */
export async function runQueued(viewKey: string, stop?: AbortSignal): Promise<boolean> {
  await replaceAbandoned();
  const [view] = await findViews({ key: viewKey, runs: { some: { status: 'queued' } } });
  if (!view) return false;
  const connection = await getConnection(view.connectionId);
  // Not by its place: without a worker, nobody would carry out the runs of other views that stand before it.
  const state = await loadQueueState(connection);
  const runs = state.runs.filter((run) => run.status === 'running' || run.managedViewKey === viewKey);
  const place = placesOf({ ...state, runs }).find(mayStart);
  return place !== undefined && start(connection, place, stop);
}

/**
 * For a request that waits, when nothing else is at work on the view. Under the lease, the plan that shows a run to be
 * needed is also the one to carry out. The run is never seen queued, so no later request counts on that earlier plan.
 * Gives the run, which is left queued if it may not start; null if none is needed; and `busy` if it has done nothing.
 */
export async function refreshAtOnce(connection: Connection, key: string): Promise<Run | null | 'busy'> {
  const leased = await withLease(leaseOf(key), async (lost) => {
    const view = await getManagedView(key);
    if (view.failures > 0 || view.outgoingKey !== null || view.replacesKey !== null) return 'busy';
    const preparation = await prepareRefresh(await warehouseOf(connection), view, 'all', lost);
    if (!hasWork(preparation)) return null;
    const run = await store().$transaction(async (transaction) => {
      const { generation, ledgerRevision } = view;
      const isAsPlanned =
        (await lockView(transaction, { key, generation, ledgerRevision })) &&
        (await transaction.run.count({ where: { managedViewKey: key, status: ACTIVE } })) === 0;
      const queued = await queueRun(transaction, view, 'manual');
      return (isAsPlanned && (await claim(transaction, connection, queued, view))) || queued;
    });
    if (run.status === 'running') await carryOut(connection, run, view, { lost, preparation });
    return run;
  });
  return leased.held ? leased.value : 'busy';
}

const mayStart = ({ run, wait }: Place): boolean => run.status === 'queued' && wait === null;

async function startable(connection: Connection): Promise<Place[]> {
  return placesOf(await loadQueueState(connection)).filter(mayStart);
}

/** A run is carried out under its view's lease, so one whose lease is free has lost its worker. */
async function replaceAbandoned(): Promise<void> {
  const running = { ...MANAGED, status: 'running' };
  const runs = await store().run.findMany({ where: running, select: { managedViewKey: true } });
  const keys = unique(runs.flatMap(({ managedViewKey }) => managedViewKey ?? []));
  const held = keys.length > 0 ? await heldLeases(keys.map(leaseOf)) : new Set();
  for (const key of keys.filter((each) => !held.has(leaseOf(each)))) {
    await withLease(leaseOf(key), async () => {
      for (const run of await store().run.findMany({ where: { ...running, managedViewKey: key } })) {
        await recordInterruption(run, await getManagedView(key), ABANDONED);
      }
    });
  }
}

async function start(connection: Connection, place: Place, stop?: AbortSignal): Promise<boolean> {
  const { key, refresh } = place.view;
  const leased = await withLease(leaseOf(key), async (lost) => {
    const run = await store().$transaction((transaction) => claim(transaction, connection, place.run, place.view));
    if (run) await carryOut(connection, run, { ...(await getManagedView(key)), refresh }, { lost, stop });
    return run !== null;
  });
  return leased.held && leased.value;
}

async function claim(
  transaction: Prisma.TransactionClient,
  connection: Connection,
  { id }: Run,
  view: ManagedView,
): Promise<Run | null> {
  const connectionId = connection.id;
  // A write, so that two workers count the running runs one after the other.
  await transaction.connection.updateMany({ where: { id: connectionId }, data: { version: { increment: 0 } } });
  const running = await transaction.run.findMany({
    where: { ...MANAGED, connectionId, status: 'running' },
    select: { managedViewKey: true },
  });
  if (running.length >= limitOf(connection) || running.some((run) => run.managedViewKey === view.key)) return null;
  const [claimed] = await transaction.run.updateManyAndReturn({
    where: { id, status: 'queued' },
    data: { status: 'running', startedAt: new Date() },
  });
  if (!claimed) return null;
  const data = { runId: id, viewKey: view.key, connectionId, database: view.table.database };
  await transaction.stagingClaim.create({ data });
  return claimed;
}

interface Carrying {
  /** Of the view's lease. */
  lost: AbortSignal;
  stop?: AbortSignal;
  /** Of all that is due, made under the same lease. */
  preparation?: Preparation;
}

async function carryOut(
  connection: Connection,
  run: Run,
  view: ManagedView,
  { lost, stop, preparation: prepared }: Carrying,
): Promise<void> {
  const { timeoutSeconds } = view.refresh;
  const timeout = timeoutSeconds === undefined ? undefined : AbortSignal.timeout(timeoutSeconds * 1000);
  const signal = AbortSignal.any([lost, stop, timeout].filter((each) => each !== undefined));
  let undo: (() => Promise<void>) | undefined;
  let built: { rest: string[]; partitions: string[] };
  try {
    assertMayWrite(connection, view.table);
    const warehouse = await warehouseOf(connection);
    if (view.outgoingKey !== null) await finishSwitch(warehouse, view.key);
    if (view.replacesKey !== null) await awaitSwitch(warehouse, view.replacesKey);
    const { scope, rest } = await resolveScope(warehouse, view, run);
    const preparation = prepared ?? (await prepareRefresh(warehouse, view, scope, signal));
    undo = () => clearRun(warehouse, view, run.id);
    await executeRefresh(warehouse, preparation, run.id, signal);
    const { partitions } = preparation;
    const done = new Set(partitions);
    built = { partitions, rest: rest.filter((id) => !done.has(id)) };
  } catch (error) {
    const timedOut = timeout?.aborted ?? false;
    if (!isCodedError(error)) log().error({ err: error, view: view.id }, 'A refresh failed');
    await undo?.().catch((cause: unknown) => log().info({ err: cause }, 'A staging table is left for the sweep'));
    // Without the lease, the run is the next holder's to end.
    if (lost.aborted) return;
    if (stop?.aborted || isStoreDown(error)) return recordInterruption(run, view, null);
    return recordFailure(run, view, await failureOf(connection, error, timedOut ? timeoutSeconds : undefined));
  }
  await recordSuccess(run, view, {
    rest: built.rest,
    readers: built.partitions.length > 0 ? await readersOf(view) : [],
  });
  if (view.replacesKey === null) return;
  try {
    await awaitSwitch(await warehouseOf(connection), view.replacesKey);
  } catch (error) {
    log().info({ err: error, view: view.id }, 'The switch to a new version is left for the next run');
  }
}

/** An outage also times a run out, kills it or cuts it off. So these are the run's own failures only if the warehouse answers. */
async function failureOf(connection: Connection, error: unknown, timedOutAfter?: number): Promise<Failure> {
  if (timedOutAfter !== undefined) {
    const message = `The run was stopped at its timeout of ${counted(timedOutAfter, 'second')}. Raise "timeoutSeconds", or set "maxPartitionsPerRun".`;
    return { error: message, isOutage: !(await answers(connection)) };
  }
  const own = wasKilled(error) ? KILLED : wasCutOff(error) ? CUT_OFF : null;
  if (own !== null && (await answers(connection))) return { error: own, isOutage: false };
  if (isOutOfMemory(error)) return { error: `${OUT_OF_MEMORY} ${messageOf(error)}`, isOutage: false };
  return { error: messageOf(error), isOutage: isOutage(error) };
}

async function answers(connection: Connection): Promise<boolean> {
  try {
    await (await warehouseOf(connection)).rows(sql`SELECT 1`, { purpose: 'check', timeoutSeconds: 5 });
    return true;
  } catch (error) {
    return !isOutage(error);
  }
}

async function readersOf({ connectionId, id }: ManagedView): Promise<string[]> {
  return (await findViews({ connectionId, replacesKey: null }))
    .filter(({ refresh, spec }) => refresh.mode === 'onChange' && sourcesOf(spec).some((t) => tableId(t) === id))
    .map(({ key }) => key);
}
