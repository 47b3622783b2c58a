import { setTimeout as sleep } from 'node:timers/promises';
import type { Actor } from '@/lib/accounts/actor';
import { networkOf } from '@/lib/accounts/client-address';
import { tooManyRequests } from '@/lib/accounts/throttle';
import { shared } from '@/lib/core/shared';
import { DEFAULT_RATE_LIMIT, Pacer } from './pacer';

const STRANGERS_SHARE = 0.1;

/** Apart, so that strangers cannot push callers out of memory, nor wrong tokens keep an address from signing in. */
type Pacers = Record<'caller' | 'visitor' | 'unidentified', Pacer>;

function pacersFor(perSecond: number): Pacers | null {
  if (perSecond === 0) return null;
  const forStrangers = Math.ceil(perSecond * STRANGERS_SHARE);
  return { caller: new Pacer(perSecond), visitor: new Pacer(forStrangers), unidentified: new Pacer(forStrangers) };
}

function limits(): { pacers: Pacers | null } {
  return shared('rateLimit', () => ({ pacers: pacersFor(DEFAULT_RATE_LIMIT) }));
}

/** Requests a second for each member and each token. 0 is no limit. */
export function configureRateLimit(perSecond: number): void {
  limits().pacers = pacersFor(perSecond);
}

export function paceCaller({ kind, id }: Actor): Promise<void> {
  return pace('caller', `${kind} ${id}`, `one ${kind}`);
}

/** For the routes that need no login. */
export function paceVisitor(address: string | null): Promise<void> {
  return pace('visitor', networkOf(address), 'one address before signing in');
}

/** For a request whose token or login was wrong or missing. */
export function paceUnidentified(address: string | null): Promise<void> {
  return pace('unidentified', networkOf(address), 'one address without a valid token or login');
}

async function pace(kind: keyof Pacers, key: string, whom: string): Promise<void> {
  const pacer = limits().pacers?.[kind];
  if (!pacer) return;
  const { admitted, waitMs } = pacer.take(key, performance.now());
  if (!admitted) {
    const seconds = Math.ceil(waitMs / 1000);
    const limit = `The limit is ${pacer.perSecond} a second for ${whom}`;
    throw tooManyRequests(`Too many requests. ${limit}. Try again in ${seconds} s, or raise --rate-limit.`, seconds);
  }
  if (waitMs > 0) await sleep(waitMs);
}
