import { listConnections } from '@/lib/connections/connections';
import type { Connection } from '@/lib/connections/schema';
import { log } from '@/lib/core/log';
import { DAY } from '@/lib/core/time';
import { retentionDays } from '@/lib/monitor/retention';
import { loadScan, scanStateOf } from '@/lib/monitor/scan-state';
import { withLease } from '@/lib/store/lease';
import { isStoreDown } from '@/lib/store/outage';
import { store } from '@/lib/store/store';
import { judgeAlerts } from './judge';
import { tellAlerts } from './tell';

/** One turn for every connection, by one worker at a time. It reads only the store. */
export async function watchAlerts(now = new Date()): Promise<void> {
  await withLease('alerts', async (lost) => {
    for (const connection of await listConnections()) {
      await watchConnection(connection, now, lost).catch((error: unknown) => {
        if (isStoreDown(error)) throw error;
        log().error({ err: error, connection: connection.id }, "Could not decide a connection's alerts");
      });
    }
  });
}

async function watchConnection(connection: Connection, now: Date, lost: AbortSignal): Promise<void> {
  const scan = await loadScan(connection.id);
  if (!scan) return;
  await judgeAlerts(connection, scan, now, lost);
  await tellAlerts(connection.id, scanStateOf(connection, scan).status === 'ok', now, lost);
}

export async function pruneAlerts(now = new Date()): Promise<void> {
  const old = { lt: new Date(now.getTime() - retentionDays() * DAY) };
  await store().alert.deleteMany({ where: { resolvedAt: old } });
  await store().silence.deleteMany({ where: { endsAt: old } });
}
