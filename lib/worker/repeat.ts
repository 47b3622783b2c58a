import { setTimeout as sleep } from 'node:timers/promises';
import { isCodedError } from '@/lib/core/errors';
import { log } from '@/lib/core/log';
import { isStoreDown } from '@/lib/store/outage';

const STANDBY_MS = 1000;

/**
 * Runs `job` until `signal` aborts, resting between turns. A failed turn is logged and the next one goes ahead.
 * Off duty it stands by, so that the first turn after a takeover does not wait for a long rest to end.
 */
export async function repeat(
  name: string,
  restMs: number,
  signal: AbortSignal,
  job: () => Promise<unknown>,
  isOnDuty: () => boolean = () => true,
): Promise<void> {
  while (!signal.aborted) {
    const works = isOnDuty();
    if (works) await job().catch((error: unknown) => logFailure(name, error));
    await sleep(works ? restMs : STANDBY_MS, undefined, { signal }).catch(() => undefined);
  }
}

/** An expected failure, such as a warehouse that is down, is on the pages already. */
export function logFailure(job: string, error: unknown): void {
  // The store reports its own outage, which every job would repeat every second.
  if (isStoreDown(error)) return;
  if (isCodedError(error)) log().info({ job, code: error.code }, error.message);
  else log().error({ job, err: error }, 'A background job failed');
}
