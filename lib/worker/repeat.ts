import { setTimeout as sleep } from 'node:timers/promises';
import { isCodedError } from '@/lib/core/errors';
import { log } from '@/lib/core/log';

/** Runs `job` until `signal` aborts, resting between turns. A failed turn is logged and the next one goes ahead. */
export async function repeat(
  name: string,
  restMs: number,
  signal: AbortSignal,
  job: () => Promise<unknown>,
): Promise<void> {
  while (!signal.aborted) {
    await job().catch((error: unknown) => logFailure(name, error));
    await sleep(restMs, undefined, { signal }).catch(() => undefined);
  }
}

/** An expected failure, such as a warehouse that is down, is on the pages already. */
export function logFailure(job: string, error: unknown): void {
  if (isCodedError(error)) log().info({ job, code: error.code }, error.message);
  else log().error({ job, err: error }, 'A background job failed');
}
