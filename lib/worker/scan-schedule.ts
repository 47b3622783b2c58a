import type { Connection } from '@/lib/connections/schema';

export interface LastScan {
  /** Of the connection as it was scanned. */
  version: number;
  /** By `performance.now()`, so that scans go on when the machine's clock is set back. */
  endedAt: number;
  durationMs: number;
  failuresInARow: number;
}

const MAX_BACKOFF_MS = 120_000;
// However short the interval, scanning takes at most a fifth of the time.
const REST_PER_WORK = 4;

export function isScanDue(connection: Connection, last: LastScan | undefined, now: number): boolean {
  if (connection.paused) return false;
  if (last?.version !== connection.version) return true;
  const interval = connection.scanIntervalSeconds * 1000;
  const backoff = Math.max(interval * 2 ** last.failuresInARow, last.durationMs * REST_PER_WORK);
  return now - last.endedAt >= Math.max(interval, Math.min(backoff, MAX_BACKOFF_MS));
}
