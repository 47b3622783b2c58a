import { Cron } from 'croner';
import { CodedError, messageOf } from '@/lib/core/errors';
import type { RefreshPolicy } from './schema';

const SECOND = 1000;

/** How long the sources must stand still before a change is built. */
export const QUIET_MS = 2 * SECOND;
const LONGEST_WAIT_MS = 30 * SECOND;

/** Changes that wait for a refresh. */
export interface Pending {
  /** Differs whenever another write has landed. */
  signature: string;
  firstSeenAt: number;
  lastChangedAt: number;
}

export function notePending(earlier: Pending | undefined, signature: string, now: number): Pending {
  if (earlier?.signature === signature) return earlier;
  return { signature, firstSeenAt: earlier?.firstSeenAt ?? now, lastChangedAt: now };
}

/** Once the writes pause, or, if they never do, in time for the target lag. */
export function isChangeDue(pending: Pending, targetLagSeconds: number | null, now: number): boolean {
  const longestWait = Math.min(LONGEST_WAIT_MS, ((targetLagSeconds ?? Infinity) * SECOND) / 2);
  return now - pending.lastChangedAt >= QUIET_MS || now - pending.firstSeenAt >= longestWait;
}

/** The pause after a refresh that a change started. It keeps a view under a fifth of the time in refresh. */
export function restMs(durationMs: number): number {
  return Math.max(10 * SECOND, 4 * durationMs);
}

export function backoffMs(failuresInARow: number): number {
  return Math.min(10 * SECOND * 2 ** (failuresInARow - 1), 900 * SECOND);
}

/** Null for a policy without a schedule. Turns that were missed are not made up. */
export function nextTurn({ everySeconds, cron }: RefreshPolicy, now: number): Date | null {
  if (everySeconds !== undefined) return new Date(now + everySeconds * SECOND);
  return cron === undefined ? null : new Cron(cron, { timezone: 'UTC' }).nextRun(new Date(now));
}

export function assertSchedulable(policy: RefreshPolicy): void {
  if (policy.cron === undefined) return;
  const refuse = (problem: string): CodedError =>
    new CodedError(
      'BAD_REQUEST',
      `The cron pattern "${policy.cron}" ${problem}. For 03:00 UTC daily, write "0 3 * * *".`,
    );
  let turn: Date | null;
  try {
    turn = nextTurn(policy, Date.now());
  } catch (error) {
    throw refuse(`is not valid (${messageOf(error)})`);
  }
  if (turn === null) throw refuse('never comes round');
}
