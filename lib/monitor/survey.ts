import { setTimeout as sleep } from 'node:timers/promises';
import type { Notice } from '@/lib/engines/snapshot';
import { assess, type Assessment } from './assess';
import { readEvidence } from './read-evidence';
import type { SurveyInput } from './survey-input';

/** Together a little over the server's default interval between flushes. */
const PAUSES_MS = [500, 1000, 1000, 2000, 2000, 2000];

export interface Survey extends Assessment {
  notices: Notice[];
  serverVersion: string;
  hasLogs: boolean;
}

/** One look at a warehouse. It writes nothing. */
export async function survey(input: SurveyInput): Promise<Survey> {
  const evidence = await readEvidence(input);
  return {
    ...assess(evidence, input.memory),
    notices: [...new Map(evidence.notices.map((notice) => [notice.code, notice])).values()],
    serverVersion: evidence.snapshot.version,
    hasLogs: evidence.hasLogs,
  };
}

/**
 * For somebody who waits for the answer: looks again while the logs have yet to place a change that the first look
 * found. Without logs, times are whole seconds, so it lets this one end: what happens next is then surely later.
 */
export async function surveyUntilSettled(look: () => Promise<Survey>): Promise<Survey> {
  let result = await look();
  const { readAt } = result.memory;
  if (!result.hasLogs) {
    await sleep(1000 - (readAt % 1000));
    return look();
  }
  for (const pause of PAUSES_MS) {
    if ((result.undecidedSince ?? Infinity) > readAt) break;
    await sleep(pause);
    result = await look();
  }
  return result;
}
