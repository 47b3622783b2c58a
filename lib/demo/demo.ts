import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { deleteConnection, findConnection } from '@/lib/connections/connections';
import { DEMO_CONNECTION } from '@/lib/connections/schema';
import { scanAndLint } from '@/lib/doctor/lint/scan';
import { sql } from '@/lib/sql/template';
import { repeat } from '@/lib/worker/repeat';
import { ANALYST_TURN_MS, analystWorkload } from './analysts';
import { sendAll, type Send } from './client';
import { saveDashboards } from './dashboards';
import { FLIGHT_VIEWS, flightsDataDir, loadFlights } from './flights';
import { takeRewritesForMerges } from './merges';
import { SHOP_TABLES } from './shop';
import { INCREMENTAL_VIEWS, MISHAPS, PAUSE, REFRESHABLE_VIEWS } from './shop-views';
import { saveDemoSqlView } from './sql-view';
import { assertDemoNotRunning, startDemoWarehouse, type DemoWarehouse } from './warehouse';
import { catchUp, shopWorkload, TURN_MS } from './workload';

export interface Demo {
  /** The live workload, until `signal` aborts or the demo is removed in Settings. */
  run: (signal: AbortSignal) => Promise<void>;
  stop: () => Promise<void>;
}

type Report = (step: string) => void;

export async function removeDemoFiles(dir: string): Promise<void> {
  await rm(dir, { recursive: true, force: true });
}

export async function startDemo(dir: string, report: Report): Promise<Demo> {
  const dataDir = flightsDataDir();
  await assertDemoNotRunning();
  const loadedMark = path.join(dir, 'loaded');
  const loaded = existsSync(loadedMark);
  if (!loaded) {
    // A first start that was cut short begins again.
    if (await findConnection(DEMO_CONNECTION)) await deleteConnection(DEMO_CONNECTION);
    await removeDemoFiles(dir);
  }
  report('starting ClickHouse');
  const warehouse = await startDemoWarehouse(dir);
  if (!loaded) {
    await load(warehouse.send, dataDir, report);
    await writeFile(loadedMark, '');
  }
  await warehouse.send(PAUSE);
  await scanAndLint(DEMO_CONNECTION);
  if (loaded) await takeRewritesForMerges(DEMO_CONNECTION);
  return { run: (signal) => live(warehouse, dir, signal), stop: warehouse.server.stop };
}

async function load(send: Send, dataDir: string, report: Report): Promise<void> {
  report('loading 3 million real flights');
  await sendAll(send, [...loadFlights(dataDir), ...FLIGHT_VIEWS]);
  report('generating a shop and its views');
  await sendAll(send, [...SHOP_TABLES, ...INCREMENTAL_VIEWS]);
  await catchUp(send);
  await sendAll(send, REFRESHABLE_VIEWS);
  await sendAll(send, [sql`SYSTEM WAIT VIEW shop.discounts_daily`, sql`SYSTEM WAIT VIEW shop.refunds_daily`, PAUSE]);
  report('saving dashboards');
  await saveDashboards();
  await saveDemoSqlView();
  await send(sql`SYSTEM FLUSH LOGS`);
  await scanAndLint(DEMO_CONNECTION);
  await sendAll(send, [...MISHAPS, sql`SYSTEM FLUSH LOGS`]);
}

async function live({ server, send }: DemoWarehouse, dir: string, stopping: AbortSignal): Promise<void> {
  const removed = new AbortController();
  const signal = AbortSignal.any([stopping, removed.signal]);
  await Promise.all([
    repeat('demo shop', TURN_MS, signal, shopWorkload(send)),
    repeat('demo charts', ANALYST_TURN_MS, signal, analystWorkload(signal)),
    repeat('demo removal', 1000, signal, async () => {
      if (!(await findConnection(DEMO_CONNECTION))) removed.abort();
    }),
  ]);
  if (!removed.signal.aborted) return;
  await server.stop();
  await removeDemoFiles(dir);
}
