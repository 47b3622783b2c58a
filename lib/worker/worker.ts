import { setMaxListeners } from 'node:events';
import { watchAlerts } from '@/lib/alerts/watch';
import { flushQueryLog } from '@/lib/charts/query-log';
import { byConnection } from '@/lib/connections/by-connection';
import { listConnections } from '@/lib/connections/connections';
import type { Connection } from '@/lib/connections/schema';
import { forgetUnusedResults } from '@/lib/core/memoize';
import { SECOND } from '@/lib/core/time';
import { scanAndLint } from '@/lib/doctor/lint/scan';
import { runScheduledVerifications } from '@/lib/doctor/verifications/run-schedule';
import { sweepRepairs } from '@/lib/doctor/repair/settle';
import { tallyMetrics } from '@/lib/metrics/tally';
import { watchAllColumns } from '@/lib/impact/watch';
import { runNextRefresh } from '@/lib/refresh/queue';
import { queueDueRefreshes } from '@/lib/refresh/scheduler';
import { sweepStaging } from '@/lib/refresh/sweep';
import { reviewRequests } from '@/lib/requests/review';
import { sendDigests } from '@/lib/reports/digest';
import { tallyQueries } from '@/lib/reports/tally-queries';
import { checkClock } from './clock-check';
import { keepDelivering } from './deliver';
import { Duties, UPKEEP, watching } from './duties';
import { forgetWhatIsGone, pruneStore } from './prune';
import { logFailure, repeat } from './repeat';
import { isScanDue, type LastScan } from './scan-schedule';

/** The background jobs of `serve`. Settles once `signal` has aborted and they have wound down. */
export async function runWorker(signal: AbortSignal): Promise<void> {
  // Every job listens, and Node takes more than ten listeners for a leak.
  setMaxListeners(0, signal);
  const duties = new Duties();
  const watches = (connectionId: string): boolean => duties.has(watching(connectionId));
  const upkeep = (name: string, restMs: number, job: () => Promise<unknown>): Promise<void> =>
    repeat(name, restMs, signal, job, () => duties.has(UPKEEP));

  await Promise.all([
    // Every instance does these.
    repeat('share duties', SECOND, signal, () => duties.balance()).then(() => duties.giveUp()),
    keepRefreshing(signal),
    keepDelivering(signal),
    repeat('log chart queries', 2 * SECOND, signal, flushQueryLog),
    repeat('forget what is gone', 600 * SECOND, signal, forgetWhatIsGone),
    repeat('forget unused results', 3600 * SECOND, signal, () => Promise.resolve().then(forgetUnusedResults)),
    repeat('check the clock', 3600 * SECOND, signal, checkClock),

    keepScanning(signal, watches),
    repeat('schedule refreshes', SECOND, signal, () => queueDueRefreshes(Date.now(), watches)),
    repeat('watch columns', 10 * SECOND, signal, () => watchAllColumns(watches)),

    upkeep('sweep staging tables', 15 * SECOND, sweepStaging),
    upkeep('sweep repairs', 15 * SECOND, sweepRepairs),
    upkeep('review requests', 2 * SECOND, () => reviewRequests(signal)),
    upkeep('watch alerts', 2 * SECOND, watchAlerts),
    upkeep('tally metrics', 10 * SECOND, tallyMetrics),
    upkeep('tally chart queries', 15 * SECOND, tallyQueries),
    upkeep('verify on schedule', 30 * SECOND, () => runScheduledVerifications(signal)),
    upkeep('send digests', 600 * SECOND, sendDigests),
    upkeep('prune history', 600 * SECOND, pruneStore),
  ]);
}

/** Every turn opens a lane, which closes when no run may start. So only the connections' limits bound their number. */
async function keepRefreshing(signal: AbortSignal): Promise<void> {
  const lanes = new Set<Promise<unknown>>();

  async function drain(): Promise<void> {
    while (!signal.aborted && (await runNextRefresh(signal)));
  }

  await repeat('refresh', SECOND / 2, signal, () => {
    const lane = drain()
      .catch((error: unknown) => logFailure('refresh', error))
      .finally(() => lanes.delete(lane));
    lanes.add(lane);
    return Promise.resolve();
  });
  await Promise.all(lanes);
}

/** Each connection is scanned on its own, so a slow warehouse delays no other. */
async function keepScanning(signal: AbortSignal, isOwn: (connectionId: string) => boolean): Promise<void> {
  const lastScans = byConnection<LastScan>('last-scans');
  const running = new Map<string, Promise<void>>();

  async function scan({ id, version }: Connection): Promise<void> {
    const startedAt = performance.now();
    let failuresInARow = 0;
    try {
      await scanAndLint(id);
    } catch (error) {
      failuresInARow = (lastScans.get(id)?.failuresInARow ?? 0) + 1;
      logFailure(`scan ${id}`, error);
    }
    const endedAt = performance.now();
    lastScans.set(id, { version, failuresInARow, endedAt, durationMs: endedAt - startedAt });
    running.delete(id);
  }

  await repeat('schedule scans', SECOND / 2, signal, async () => {
    for (const connection of (await listConnections()).filter(({ id }) => isOwn(id))) {
      if (running.has(connection.id) || !isScanDue(connection, lastScans.get(connection.id), performance.now()))
        continue;
      running.set(connection.id, scan(connection));
    }
  });
  await Promise.all(running.values());
}
