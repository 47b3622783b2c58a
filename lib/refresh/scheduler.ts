import { advancePack } from '@/lib/catalog/advance-pack';
import { byConnection } from '@/lib/connections/by-connection';
import { listConnections } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import type { Connection } from '@/lib/connections/schema';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import { MAX_SKEW_MS } from '@/lib/store/clock';
import { store } from '@/lib/store/store';
import { queueStep } from './backfill-steps';
import { mutatingSourceOf, noteChanges, type Changes } from './changes';
import { backoffMs, isChangeDue, nextTurn, quietSecondsOf } from './due';
import { restatePack } from './ledger-store';
import { tablesOf, type ManagedView } from './managed-views';
import { loadQueueState } from './queue-state';
import type { Sighting } from './run-scope';
import { ACTIVE, orderOf, queueRun, type RunOrder } from './runs';
import { needsRefresh } from './scope';
import { tendSuccessors } from './successors';
import { vouchFor } from './vouching';
import { hasWorkAhead, type QueueState } from './waits';

const WATCH_MS = 5000;
/** Between two looks the warehouse rests this many times as long as the last one took. */
const REST_FACTOR = 20;

/** What the scheduler remembers of one connection. Losing it costs one quiet period. */
interface Watch {
  lookedAt: number;
  notBefore: number;
  /** Successors are left alone for a while after their tables could not be dropped. */
  tendNotBefore: number;
  failures: number;
  /** By view key. */
  changes: Map<string, Changes>;
}

function watchOf({ id }: Connection, now: number): Watch {
  const watches = byConnection<Watch>('refresh-watches');
  // After the machine's clock was set back, every wait would last until it has caught up.
  if ((watches.get(id)?.lookedAt ?? 0) > now + MAX_SKEW_MS) watches.delete(id);
  const watch = watches.get(id) ?? {
    lookedAt: 0,
    notBefore: 0,
    tendNotBefore: 0,
    failures: 0,
    changes: new Map<string, Changes>(),
  };
  watches.set(id, watch);
  return watch;
}

/** Cheap enough to call every second: a connection gets at most one statement, and in most calls none. */
export async function queueDueRefreshes(
  now = Date.now(),
  isOwn: (connectionId: string) => boolean = () => true,
): Promise<void> {
  const connections = (await listConnections()).filter(
    ({ id, allowWrites, paused }) => allowWrites && !paused && isOwn(id),
  );
  const outcomes = await Promise.allSettled(
    connections.flatMap((connection) => [schedule(connection, now), tend(connection, now)]),
  );
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

async function tend(connection: Connection, now: number): Promise<void> {
  const watch = watchOf(connection, now);
  if (now < watch.tendNotBefore) return;
  try {
    await tendSuccessors(connection, now);
  } catch (error) {
    watch.tendNotBefore = now + 60_000;
    throw error;
  }
}

async function schedule(connection: Connection, now: number): Promise<void> {
  const state = await loadQueueState(connection, now);
  await continueBackfills(state);
  const busy = new Set(state.runs.flatMap((run) => (run.backfillId === null ? [run.managedViewKey] : [])));
  const idle = [...state.views.values()].filter(({ key, replacesKey }) => replacesKey === null && !busy.has(key));
  for (const view of idle) if (!isBuilt(view) && !isHeld(view, now)) await queue(view, 'build');

  // A view has more views upstream than any that it reads, so this puts it after them.
  const depthOf = ({ key }: ManagedView): number => state.upstream.get(key)?.length ?? 0;
  const built = idle.filter(isBuilt).sort((a, b) => depthOf(a) - depthOf(b));
  const watch = watchOf(connection, now);
  if (!isLookDue(connection, built, watch, now)) return;
  const live = await look(connection, built, watch, now);
  for (const key of watch.changes.keys()) if (!state.views.has(key)) watch.changes.delete(key);
  for (const view of built) {
    const vouching = await vouchFor(view, live);
    for (const pack of vouching.intactPacks) {
      const advanced = advancePack(pack, view.table, view.spec, live);
      if (advanced) await restatePack(view.key, pack, advanced);
    }
    const mutatingSource = mutatingSourceOf(view, live);
    if (mutatingSource !== view.mutatingSource) {
      await store().managedView.updateMany({ where: { key: view.key }, data: { mutatingSource } });
    }
    if (isRetryDue(view, now) && mutatingSource === null) await retry(view);
    else if (isTurnDue(view, now)) await takeTurn(connection, view, { live, vouching }, state);
    else await followChanges(view, { live, vouching }, watch, state);
  }
}

/** After a step failed, or was cancelled by a switch to a new version. */
async function continueBackfills({ backfills, runs, views, now }: QueueState): Promise<void> {
  for (const { id, viewKey, heldUntil } of backfills) {
    const view = views.get(viewKey);
    if (!view || (heldUntil?.getTime() ?? 0) > now || runs.some(({ backfillId }) => backfillId === id)) continue;
    await store().$transaction((transaction) => queueStep(transaction, view, id));
  }
}

const isBuilt = ({ refreshedAt, outgoingKey }: ManagedView): boolean => refreshedAt !== null && outgoingKey === null;

function isHeld({ heldUntil, pausedAt, haltedAt }: ManagedView, now: number): boolean {
  return pausedAt !== null || haltedAt !== null || (heldUntil?.getTime() ?? 0) > now;
}

/** In every mode, a failed run is tried again after its backoff. */
const isRetryDue = (view: ManagedView, now: number): boolean => view.failures > 0 && !isHeld(view, now);

function isTurnDue(view: ManagedView, now: number): boolean {
  return view.refresh.mode === 'schedule' && !isHeld(view, now) && (view.dueAt?.getTime() ?? Infinity) <= now;
}

function isLookDue(connection: Connection, views: readonly ManagedView[], watch: Watch, now: number): boolean {
  if (views.length === 0 || now < watch.notBefore) return false;
  const intervalOf = (view: ManagedView): number => {
    if (isTurnDue(view, now)) return 0;
    const isWatched = view.refresh.mode === 'onChange' || isRetryDue(view, now);
    const usual = Math.min(connection.scanIntervalSeconds * 1000, isWatched ? WATCH_MS : Infinity);
    const isPending = view.pendingSince !== null && !isHeld(view, now);
    return isPending ? Math.min(usual, Math.max(1, quietSecondsOf(view.refresh)) * 1000) : usual;
  };
  return views.some((view) => now - watch.lookedAt >= intervalOf(view));
}

async function look(
  connection: Connection,
  views: ManagedView[],
  watch: Watch,
  now: number,
): Promise<LiveFingerprints> {
  const startedAt = performance.now();
  watch.lookedAt = now;
  try {
    const live = await readFingerprints(await warehouseOf(connection), views.flatMap(tablesOf));
    watch.failures = 0;
    watch.notBefore = now + Math.min(REST_FACTOR * (performance.now() - startedAt), 60_000);
    return live;
  } catch (error) {
    watch.failures += 1;
    watch.notBefore = now + performance.now() - startedAt + Math.min(backoffMs(watch.failures), 60_000);
    throw error;
  }
}

/** A forced run is repeated as it was, since no fingerprint shows what it left undone. */
async function retry(view: ManagedView): Promise<void> {
  const last = await store().run.findFirst({
    where: { managedViewKey: view.key, backfillId: null, status: { in: ['failed', 'cancelled'] } },
    orderBy: { id: 'desc' },
  });
  const order = last?.forced && last.status === 'failed' ? orderOf(last) : {};
  await queue(view, last?.trigger ?? 'change', { ...order, requested: false });
}

async function takeTurn(
  connection: Connection,
  view: ManagedView,
  { vouching }: Sighting,
  { upstream, now }: QueueState,
): Promise<void> {
  const dueAt = nextTurn(view.refresh, now);
  const feeders = upstream.get(view.key) ?? [];
  // A fresh view would otherwise miss, by a whole turn, what the views that feed it are about to build.
  const isUpstreamBusy = async (): Promise<boolean> => {
    const state = await loadQueueState(connection, now);
    return feeders.some((feeder) => hasWorkAhead(state.views.get(feeder.key) ?? feeder, state, now));
  };
  const hasWork = vouching.unreadable !== null || needsRefresh(vouching, 'all');
  if (hasWork || (feeders.length > 0 && (await isUpstreamBusy()))) await queue(view, 'schedule', {}, dueAt);
  else await store().managedView.updateMany({ where: { key: view.key, dueAt: view.dueAt }, data: { dueAt } });
}

async function followChanges(view: ManagedView, sighting: Sighting, watch: Watch, state: QueueState): Promise<void> {
  const { key, pendingSince } = view;
  const { now } = state;
  const isFollowed = view.refresh.mode === 'onChange' && mutatingSourceOf(view, sighting.live) === null;
  const changes = isFollowed ? [...noteChanges(watch.changes.get(key), view, sighting, now)] : [];
  const waiting = changes.filter(([, pending]) => isHeld(view, now) || !isChangeDue(pending, view, now));
  watch.changes.set(key, new Map(waiting));
  if (waiting.length < changes.length) {
    // A run that waits for the views upstream must take all that they have built by the time it starts.
    const except = state.upstream.get(key)?.length ? [] : waiting.map(([id]) => id);
    await queue(view, 'change', { scope: { except } });
  } else if (changes.length > 0 !== (pendingSince !== null)) {
    const data = { pendingSince: changes.length > 0 ? new Date(now) : null };
    await store().managedView.updateMany({ where: { key, pendingSince }, data });
  }
}

/** Does nothing if the view is no longer as it was loaded, as when another worker has queued the same turn. */
async function queue(view: ManagedView, trigger: string, order: RunOrder = {}, nextDueAt?: Date | null): Promise<void> {
  const { key, refreshedAt, failures, dueAt, heldUntil, pausedAt, haltedAt } = view;
  await store().$transaction(async (transaction) => {
    const runs = { none: { status: ACTIVE, backfillId: null } };
    const { count } = await transaction.managedView.updateMany({
      where: { key, refreshedAt, failures, dueAt, heldUntil, pausedAt, haltedAt, runs },
      data: { pendingSince: null, dueAt: nextDueAt },
    });
    if (count > 0) await queueRun(transaction, view, trigger, order);
  });
}
