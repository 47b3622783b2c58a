import { advancePack } from '@/lib/catalog/advance-pack';
import { liveTableOf, type Vouching } from '@/lib/catalog/vouch';
import { listConnections } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import type { Connection } from '@/lib/connections/schema';
import { digest } from '@/lib/core/digest';
import { shared } from '@/lib/core/shared';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import { store } from '@/lib/store/store';
import { backoffMs, isChangeDue, nextTurn, notePending, QUIET_MS, type Pending } from './due';
import { restatePack } from './ledger-store';
import { listManagedViews, sourcesOf, tablesOf, type ManagedView } from './managed-views';
import { planRefresh } from './plan';
import { ACTIVE, queueRun, type Trigger } from './runs';
import { tendSuccessors } from './successors';
import { vouchFor } from './vouching';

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
  pending: Map<string, Pending>;
}

function watchOf({ id }: Connection): Watch {
  const watches = shared('refresh-watches', () => new Map<string, Watch>());
  const watch = watches.get(id) ?? {
    lookedAt: 0,
    notBefore: 0,
    tendNotBefore: 0,
    failures: 0,
    pending: new Map<string, Pending>(),
  };
  watches.set(id, watch);
  return watch;
}

/** Cheap enough to call every second: a connection gets at most one statement, and in most calls none. */
export async function queueDueRefreshes(now = Date.now()): Promise<void> {
  const connections = (await listConnections()).filter(({ allowWrites, paused }) => allowWrites && !paused);
  const outcomes = await Promise.allSettled(
    connections.flatMap((connection) => [schedule(connection, now), tend(connection, now)]),
  );
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

async function tend(connection: Connection, now: number): Promise<void> {
  const watch = watchOf(connection);
  if (now < watch.tendNotBefore) return;
  try {
    await tendSuccessors(connection, now);
  } catch (error) {
    watch.tendNotBefore = now + 60_000;
    throw error;
  }
}

async function schedule(connection: Connection, now: number): Promise<void> {
  const active = await store().run.findMany({
    where: { connectionId: connection.id, status: ACTIVE, managedViewKey: { not: null } },
    select: { managedViewKey: true },
  });
  const busy = new Set(active.map(({ managedViewKey }) => managedViewKey));
  const idle = (await listManagedViews(connection.id)).filter(({ key }) => !busy.has(key));
  for (const view of idle) if (!isBuilt(view) && !isHeld(view, now)) await queue(view, 'build');

  const built = idle.filter(isBuilt);
  const watch = watchOf(connection);
  if (!isLookDue(connection, built, watch, now)) return;
  const live = await look(connection, built, watch, now);
  const earlier = watch.pending;
  watch.pending = new Map();
  for (const view of built) {
    const vouching = await vouchFor(view, live);
    for (const pack of vouching.intactPacks) {
      const advanced = advancePack(pack, view.table, view.spec, live);
      if (advanced) await restatePack(view.key, pack, advanced);
    }
    if (isTurnDue(view, now)) await takeTurn(view, vouching, now);
    if (view.refresh.mode !== 'onChange' || !awaitsRefresh(view, vouching, live)) continue;
    const pending = notePending(earlier.get(view.key), signatureOf(view, live), now);
    if (isHeld(view, now) || !isChangeDue(pending, view.targetLagSeconds, now)) watch.pending.set(view.key, pending);
    else await queue(view, 'change');
  }
}

const isBuilt = ({ refreshedAt, outgoingKey }: ManagedView): boolean => refreshedAt !== null && outgoingKey === null;

const isHeld = ({ heldUntil }: ManagedView, now: number): boolean => heldUntil !== null && heldUntil.getTime() > now;

/** A failed turn is tried again after its backoff, not left until the next. */
function isTurnDue(view: ManagedView, now: number): boolean {
  if (view.refresh.mode !== 'schedule' || isHeld(view, now)) return false;
  return view.failures > 0 || (view.dueAt !== null && view.dueAt.getTime() <= now);
}

function isLookDue(connection: Connection, views: readonly ManagedView[], watch: Watch, now: number): boolean {
  if (views.length === 0 || now < watch.notBefore) return false;
  const intervalOf = (view: ManagedView): number => {
    if (isTurnDue(view, now)) return 0;
    if (watch.pending.has(view.key) && !isHeld(view, now)) return QUIET_MS;
    return Math.min(connection.scanIntervalSeconds * 1000, view.refresh.mode === 'onChange' ? WATCH_MS : Infinity);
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

async function takeTurn(view: ManagedView, vouching: Vouching, now: number): Promise<void> {
  await store().managedView.updateMany({
    where: { key: view.key, dueAt: view.dueAt },
    data: { dueAt: nextTurn(view.refresh, now) },
  });
  const hasWork = vouching.unreadable !== null || planRefresh(vouching, 'all').batches.length > 0;
  if (hasWork || view.failures > 0) await queue(view, 'schedule');
}

/** Nothing that is built during a mutation can be vouched for, so that is waited out. */
function awaitsRefresh(view: ManagedView, vouching: Vouching, live: LiveFingerprints): boolean {
  const sources = sourcesOf(view.spec).map((table) => liveTableOf(live, table));
  if (sources.some((table) => table.kind === 'partitioned' && table.unfinishedMutations > 0)) return false;
  return view.failures > 0 || planRefresh(vouching, 'stale').batches.length > 0;
}

/** Leaves out what a merge changes. */
function signatureOf(view: ManagedView, live: LiveFingerprints): string {
  const marks = sourcesOf(view.spec).flatMap((source) => {
    const table = liveTableOf(live, source);
    if (table.kind !== 'partitioned') return [];
    return [...table.partitions.values()].map(
      ({ id, fingerprint: f }) => `${f.tableUuid} ${id} ${f.maxBlock} ${f.mutation}`,
    );
  });
  return digest(marks.sort());
}

async function queue(view: ManagedView, trigger: Trigger): Promise<void> {
  await store().$transaction((transaction) => queueRun(transaction, view, trigger));
}
