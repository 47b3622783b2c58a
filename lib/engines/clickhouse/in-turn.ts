import type { LimitFunction } from 'p-limit';
import { CodedError } from '@/lib/core/errors';

/** Gives up after waiting for `seconds`, since a slow warehouse would otherwise hold its queue for hours without a word. */
export function inTurn<T>(limit: LimitFunction, seconds: number, url: string, work: () => Promise<T>): Promise<T> {
  if (limit.activeCount + limit.pendingCount < limit.concurrency) return limit(work);
  const deadline = AbortSignal.timeout(seconds * 1000);
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      const message = `${url} is busy: a query waited ${seconds} seconds for Viewkeeper's earlier ones to end. Check the server's load, or raise the connection's maxConcurrentQueries from ${limit.concurrency}.`;
      reject(new CodedError('WAREHOUSE_UNREACHABLE', message));
    };
    deadline.addEventListener('abort', giveUp);
    void limit(async () => {
      deadline.removeEventListener('abort', giveUp);
      if (!deadline.aborted) await work().then(resolve, reject);
    });
  });
}
