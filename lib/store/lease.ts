import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { log } from '@/lib/core/log';
import { shared } from '@/lib/core/shared';
import { storeNow } from './clock';
import { isStoreDown } from './outage';
import { isUniqueViolation, store } from './store';

// Expiry is written and judged by the store's clock, so the instances' own clocks need not agree.
const LIFE_MS = 20_000;
const RENEW_MS = 5000;

export interface Lease {
  /** Aborts when somebody else may have it. */
  lost: AbortSignal;
  release: () => Promise<void>;
}

export type Leased<T> = { held: true; value: T } | { held: false };

interface Holding {
  lost: AbortController;
  lapse?: NodeJS.Timeout;
}

interface Keeper {
  /** By holder. */
  holdings: Map<string, Holding>;
  renewal?: NodeJS.Timeout;
  isClosed: boolean;
}

const keeper = (): Keeper => shared('leases', (): Keeper => ({ holdings: new Map(), isClosed: false }));

/** Null if somebody else, in this process or another, holds `name`. A crashed holder's lease lapses by itself. */
export async function takeLease(name: string): Promise<Lease | null> {
  const own = keeper();
  // An operator can tell from the store which process does what.
  const holder = `${hostname()} ${process.pid} ${randomUUID()}`;
  const askedAt = performance.now();
  if (own.isClosed || !(await acquire(name, holder))) return null;
  // The write may have waited for another writer, while the process began to stop or the lease ran out.
  if (isTooLate(own, askedAt)) {
    await release(own, [holder]);
    return takeLease(name);
  }
  const lost = new AbortController();
  own.holdings.set(holder, { lost });
  prolong(own, holder, askedAt);
  own.renewal ??= setInterval(() => void renew(own), RENEW_MS);
  return { lost: lost.signal, release: () => release(own, [holder]) };
}

/** Runs `work` unless somebody else holds `name`. */
export async function withLease<T>(name: string, work: (lost: AbortSignal) => Promise<T>): Promise<Leased<T>> {
  const lease = await takeLease(name);
  if (!lease) return { held: false };
  try {
    return { held: true, value: await work(lease.lost) };
  } finally {
    await lease.release();
  }
}

/** Those of `names` that somebody holds. */
export async function heldLeases(names: readonly string[]): Promise<Set<string>> {
  const where = { name: { in: [...names] }, expiresAt: { gte: new Date(await storeNow()) } };
  return new Set((await store().lease.findMany({ where })).map(({ name }) => name));
}

/** How many leases are held whose names begin with `prefix`. */
export async function countLeases(prefix: string): Promise<number> {
  return store().lease.count({
    where: { name: { startsWith: prefix }, expiresAt: { gte: new Date(await storeNow()) } },
  });
}

/** For a process that is about to exit: others need not wait for its leases to lapse, and it gets no new one. */
export async function surrenderLeases(): Promise<void> {
  const own = keeper();
  own.isClosed = true;
  const holders = [...own.holdings.keys()];
  for (const holder of holders) lose(own, holder);
  await release(own, holders);
}

/** A lease whose name nobody asks for again would stay for ever. */
export async function pruneLeases(): Promise<void> {
  await store().lease.deleteMany({ where: { expiresAt: { lt: new Date(await storeNow()) } } });
}

/** A lease has to last until its first renewal. */
function isTooLate({ isClosed }: Keeper, askedAt: number): boolean {
  return isClosed || performance.now() - askedAt > LIFE_MS - RENEW_MS;
}

async function acquire(name: string, holder: string): Promise<boolean> {
  const now = await storeNow();
  const data = { holder, expiresAt: new Date(now + LIFE_MS) };
  // Read first, so that those who wait for a lease do not queue up to write.
  const found = await store().lease.findUnique({ where: { name } });
  if (found && found.expiresAt.getTime() >= now) return false;
  if (found) return (await store().lease.updateMany({ where: found, data })).count > 0;
  try {
    await store().lease.create({ data: { name, ...data } });
    return true;
  } catch (error) {
    if (isUniqueViolation(error)) return false;
    throw error;
  }
}

/** One write for all that the process holds. After a failure they are still good until they lapse. */
async function renew(own: Keeper): Promise<void> {
  const holders = [...own.holdings.keys()];
  const askedAt = performance.now();
  try {
    const renewed = await store().lease.updateManyAndReturn({
      where: { holder: { in: holders } },
      data: { expiresAt: new Date((await storeNow()) + LIFE_MS) },
    });
    const kept = new Set(renewed.map(({ holder }) => holder));
    for (const holder of holders) {
      if (kept.has(holder)) prolong(own, holder, askedAt);
      else lose(own, holder);
    }
  } catch (error) {
    if (!isStoreDown(error)) log().warn({ err: error }, 'Could not renew the leases');
  }
}

/** Counted from before the store was asked, so a holder that is cut off from it stops before another can begin. */
function prolong(own: Keeper, holder: string, askedAt: number): void {
  const holding = own.holdings.get(holder);
  if (!holding) return;
  clearTimeout(holding.lapse);
  const lapse = (): void => {
    lose(own, holder);
    // A renewal that is still on its way would keep it alive with nobody behind it.
    void release(own, [holder]);
  };
  holding.lapse = setTimeout(lapse, Math.max(0, askedAt + LIFE_MS - performance.now()));
}

function lose(own: Keeper, holder: string): void {
  forget(own, holder)?.lost.abort();
}

function forget(own: Keeper, holder: string): Holding | undefined {
  const holding = own.holdings.get(holder);
  clearTimeout(holding?.lapse);
  own.holdings.delete(holder);
  if (own.holdings.size === 0) {
    clearInterval(own.renewal);
    own.renewal = undefined;
  }
  return holding;
}

/** A failure here must not hide how the work ended. */
async function release(own: Keeper, holders: string[]): Promise<void> {
  for (const holder of holders) forget(own, holder);
  try {
    await store().lease.deleteMany({ where: { holder: { in: holders } } });
  } catch (error) {
    if (!isStoreDown(error)) log().warn({ err: error }, 'A lease could not be given back, and is left to lapse');
  }
}
