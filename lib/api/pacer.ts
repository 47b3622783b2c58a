export const DEFAULT_RATE_LIMIT = 500;

/** A caller who was idle may spend this much of its allowance at once. */
const BURST_MS = 4000;

/** Beyond the burst a request waits its turn, so one that follows the answer to the last is never refused. */
const LONGEST_WAIT_MS = 2000;

export const MAX_PACED_KEYS = 10_000;

export interface Turn {
  admitted: boolean;
  /** Until the request may run or, if it was refused, until one would not have to wait. */
  waitMs: number;
}

/** A leaky bucket for each key, kept as the one instant at which it is empty. */
export class Pacer {
  private readonly emptyAt = new Map<string, number>();

  constructor(readonly perSecond: number) {}

  take(key: string, now: number): Turn {
    const emptyAt = Math.max(this.emptyAt.get(key) ?? now, now) + 1000 / this.perSecond;
    const waitMs = Math.max(0, emptyAt - now - BURST_MS);
    if (waitMs > LONGEST_WAIT_MS) return { admitted: false, waitMs };
    // A Map keeps the order of insertion, so its first key has been quiet for longest.
    this.emptyAt.delete(key);
    this.emptyAt.set(key, emptyAt);
    if (this.emptyAt.size > MAX_PACED_KEYS) this.emptyAt.delete(this.emptyAt.keys().next().value ?? key);
    return { admitted: true, waitMs };
  }
}
