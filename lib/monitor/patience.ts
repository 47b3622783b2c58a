import { shared } from '@/lib/core/shared';
import { watchSkippedReads } from '@/lib/engines/clickhouse/section';

/** Scans in a row that fail before one does without. */
const TRIES = 3;

/**
 * A stored scan moves on past the log rows that it did not get, and an attached partition or a failed insert among them
 * would never be seen. So a read that failed for a passing reason fails the scan. If it keeps failing, as on a log
 * that is too large to read, scans go on with its notice.
 */
export async function unlessReadsWereSkipped<T>(connectionId: string, look: () => Promise<T>): Promise<T> {
  const failures = shared('scans-with-skipped-reads', () => new Map<string, number>());
  const skipped: Error[] = [];
  const result = await watchSkippedReads((error) => skipped.push(error), look);
  const [first] = skipped;
  const before = failures.get(connectionId) ?? 0;
  if (!first) failures.delete(connectionId);
  else if (before < TRIES) {
    failures.set(connectionId, before + 1);
    throw first;
  }
  return result;
}
