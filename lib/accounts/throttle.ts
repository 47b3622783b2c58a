import { CodedError } from '@/lib/core/errors';
import type { FailureCount } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { networkOf } from './client-address';
import type { Transaction } from './member-rows';
import { hashSecret } from './secrets';

// The counts are in the store, so that more instances do not give more guesses.
const WINDOW_MS = 15 * 60_000;

/** Failures in a window. One address stops at `pair`, long before it could lock the account for everybody else. */
const LIMITS = { address: 20, pair: 5, account: 50 };

interface Counter {
  key: string;
  limit: number;
}

function counter(kind: keyof typeof LIMITS, ...subject: string[]): Counter {
  return { key: hashSecret(JSON.stringify([kind, ...subject])), limit: LIMITS[kind] };
}

/** Runs `attempt`, whose null is a failure, unless the address or the account has had too many. */
export async function throttled<T>(
  address: string | null,
  account: string,
  attempt: () => Promise<T | null>,
): Promise<T | null> {
  const network = networkOf(address);
  const pair = counter('pair', network, account);
  const wider = [counter('address', network), counter('account', account)];
  // Counted before the attempt, or many at once would all pass.
  const waitMs = await charge([pair, ...wider]);
  if (waitMs !== null) throw tooManyAttempts(Math.ceil(waitMs / 1000));
  const result = await attempt();
  if (result === null) return null;
  await store().$transaction(async ({ failureCount }) => {
    const key = { in: wider.map((each) => each.key) };
    await failureCount.deleteMany({ where: { OR: [{ key: pair.key }, { key, failures: 1 }] } });
    await failureCount.updateMany({ where: { key }, data: { failures: { decrement: 1 } } });
  });
  return result;
}

/** Counts a failure against the address alone, and tells whether it is still within its limit. */
export async function countFailure(address: string | null): Promise<boolean> {
  return (await charge([counter('address', networkOf(address))])) === null;
}

/** Adds a failure to every counter. If one is at its limit, adds none and gives the milliseconds to wait. */
async function charge(counters: readonly Counter[]): Promise<number | null> {
  const now = Date.now();
  // Looked at first without the transaction, so that a flood of refused attempts holds up no writer.
  return (
    (await waitOf(store(), counters, now)) ??
    store().$transaction(async (tx) => {
      const waitMs = await waitOf(tx, counters, now);
      if (waitMs !== null) return waitMs;
      await tx.failureCount.deleteMany({ where: { endsAt: { lte: new Date(now) } } });
      for (const { key } of counters) {
        const create = { key, failures: 1, endsAt: new Date(now + WINDOW_MS) };
        await tx.failureCount.upsert({ where: { key }, create, update: { failures: { increment: 1 } } });
      }
      return null;
    })
  );
}

async function waitOf(tx: Transaction, counters: readonly Counter[], now: number): Promise<number | null> {
  const where = { key: { in: counters.map(({ key }) => key) }, endsAt: { gt: new Date(now) } };
  const isFull = (count: FailureCount): boolean =>
    counters.some(({ key, limit }) => key === count.key && count.failures >= limit);
  const ends = (await tx.failureCount.findMany({ where })).filter(isFull).map(({ endsAt }) => endsAt.getTime());
  return ends.length === 0 ? null : Math.min(Math.max(...ends) - now, WINDOW_MS);
}

function tooManyAttempts(retryAfterSeconds: number): CodedError {
  const minutes = Math.ceil(retryAfterSeconds / 60);
  const message = `Too many failed attempts. Try again in ${minutes === 1 ? 'a minute' : `${minutes} minutes`}.`;
  return tooManyRequests(message, retryAfterSeconds);
}

export function tooManyRequests(message: string, retryAfterSeconds: number): CodedError {
  return Object.assign(new CodedError('TOO_MANY_REQUESTS', message), { retryAfterSeconds });
}

/** The seconds to wait, if `error` is a throttle's refusal. */
export function retryAfterOf(error: unknown): number | undefined {
  return (error as { retryAfterSeconds?: number } | null)?.retryAfterSeconds;
}
