import { Cron } from 'croner';
import { CodedError, messageOf } from '@/lib/core/errors';
import { SECOND } from '@/lib/core/time';
import { POLICY_DEFAULTS, refreshPolicySchema, type RefreshPolicy } from './policy-schema';

const LONGEST_BACKOFF_SECONDS = 900;
/** A warehouse that is back should not wait long for its refreshes. */
const LONGEST_OUTAGE_BACKOFF_MS = 30 * SECOND;

/** A changed source partition that waits for a refresh. */
export interface Pending {
  /** Differs whenever another write has landed. */
  signature: string;
  /** Of the rows that the view holds for it: when this moves, the earlier changes have been built. */
  builtAt: number | null;
  firstSeenAt: number;
  lastChangedAt: number;
}

export function notePending(
  earlier: Pending | undefined,
  seen: Pick<Pending, 'signature' | 'builtAt'>,
  now: number,
): Pending {
  if (earlier?.builtAt !== seen.builtAt) return { ...seen, firstSeenAt: now, lastChangedAt: now };
  return earlier.signature === seen.signature ? earlier : { ...earlier, ...seen, lastChangedAt: now };
}

export const quietSecondsOf = (policy: RefreshPolicy): number => policy.quietSeconds ?? POLICY_DEFAULTS.quietSeconds;

/** Unless it is set, in time for the target lag. */
export function maxWaitSecondsOf(policy: RefreshPolicy, targetLagSeconds: number | null): number {
  const quiet = quietSecondsOf(policy);
  const usual = Math.max(POLICY_DEFAULTS.maxWaitSeconds, 5 * quiet);
  return policy.maxWaitSeconds ?? Math.max(quiet, Math.min(usual, (targetLagSeconds ?? Infinity) / 2));
}

/** Once the writes pause, or, if they never do, after the longest wait. */
export function isChangeDue(
  pending: Pending,
  view: { refresh: RefreshPolicy; targetLagSeconds: number | null },
  now: number,
): boolean {
  return (
    now - pending.lastChangedAt >= quietSecondsOf(view.refresh) * SECOND ||
    now - pending.firstSeenAt >= maxWaitSecondsOf(view.refresh, view.targetLagSeconds) * SECOND
  );
}

/** The pause after a refresh that a change started. Unless it is set, it keeps a view under a fifth of the time in refresh. */
export function restMs({ minIntervalSeconds }: RefreshPolicy, durationMs: number): number {
  if (minIntervalSeconds !== undefined) return minIntervalSeconds * SECOND;
  return Math.max(POLICY_DEFAULTS.minIntervalSeconds * SECOND, 4 * durationMs);
}

export function backoffMs(failuresInARow: number, firstSeconds: number = POLICY_DEFAULTS.retrySeconds): number {
  return Math.min(firstSeconds * 2 ** (failuresInARow - 1), Math.max(firstSeconds, LONGEST_BACKOFF_SECONDS)) * SECOND;
}

interface Failures {
  failures: number;
  /** Those that count towards a halt. */
  strikes: number;
}

/** An outage is nobody's fault and ends by itself, so it is retried for as long as it lasts. */
export function afterFailure(
  before: Failures,
  policy: RefreshPolicy,
  isOutage: boolean,
  now: number,
): Failures & { heldUntil: Date; halts: boolean } {
  const failures = before.failures + 1;
  const strikes = before.strikes + Number(!isOutage);
  const backoff = isOutage
    ? Math.min(backoffMs(failures, policy.retrySeconds), LONGEST_OUTAGE_BACKOFF_MS)
    : backoffMs(strikes, policy.retrySeconds);
  const halts = !isOutage && strikes >= (policy.haltAfterFailures ?? POLICY_DEFAULTS.haltAfterFailures);
  return { failures, strikes, heldUntil: new Date(now + backoff), halts };
}

/** The first turn after `now`; null for a policy without a schedule. Turns that were missed are not made up. */
export function nextTurn(policy: RefreshPolicy, now: number): Date | null {
  const { everySeconds, cron, startAt, timezone = POLICY_DEFAULTS.timezone } = policy;
  const start = startAt === undefined ? null : Date.parse(startAt);
  if (everySeconds !== undefined) {
    const period = everySeconds * SECOND;
    if (start === null) return new Date(now + period);
    return new Date(start + Math.max(0, Math.floor((now - start) / period) + 1) * period);
  }
  if (cron === undefined) return null;
  const pattern = new Cron(cron, { timezone });
  const after = Math.max(now, (start ?? 0) - 1);
  // In the hour that repeats when clocks go back, the same time of day may be resolved to its earlier instant.
  let turn = pattern.nextRun(new Date(after));
  for (let from = after; turn !== null && turn.getTime() <= after; turn = pattern.nextRun(new Date(from))) {
    from += 60 * SECOND;
  }
  return turn;
}

/** The policy with its default mode, if it is valid and can come round. */
export function checkPolicy(policy: RefreshPolicy): RefreshPolicy {
  const parsed = refreshPolicySchema.safeParse(policy);
  if (!parsed.success) throw new CodedError('BAD_REQUEST', `refresh: ${parsed.error.issues[0]?.message}.`);
  assertSchedulable(parsed.data);
  return parsed.data;
}

function assertSchedulable(policy: RefreshPolicy): void {
  if (policy.cron === undefined) return;
  const refuse = (problem: string): CodedError =>
    new CodedError('BAD_REQUEST', `The cron pattern "${policy.cron}" ${problem}. For 03:00 daily, write "0 3 * * *".`);
  let turn: Date | null;
  try {
    turn = nextTurn(policy, Date.now());
  } catch (error) {
    throw refuse(`is not valid (${messageOf(error)})`);
  }
  if (turn === null) throw refuse('never comes round');
}
