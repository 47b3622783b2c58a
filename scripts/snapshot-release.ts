// Writes testing/release/VERSION: a store and a warehouse that this version filled, and the names that it offers.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { issueAdminLink } from '@/lib/accounts/admin-link';
import { configureAuth } from '@/lib/accounts/auth';
import { runBackup } from '@/lib/cli/backup';
import { withDatabase } from '@/lib/store/backup-file';
import { storeFileIn } from '@/lib/store/files';
import { openStore } from '@/lib/store/open';
import { runWorker } from '@/lib/worker/worker';
import manifest from '@/package.json';
import { testClickHouse } from '@/testing/clickhouse-server';
import { BASE_URL, callApi } from '@/testing/release/call-api';
import { playScenario } from '@/testing/release/scenario';
import { countRows, snapshotOf } from '@/testing/release/snapshots';
import { currentSurface, printSurface } from '@/testing/release/surface';

/** Rows of the first two last only while work is under way, and those of the third take hours to appear. */
const MAY_BE_EMPTY = ['Lease', 'StagingClaim', 'ViewTally'];
const PATIENCE_MS = 120_000;
const ADMIN_TOKEN = 'token-of-the-scenario';

delete process.env.DATABASE_URL;
delete process.env.VIEWKEEPER_SECRET;
const dataDir = mkdtempSync(path.join(tmpdir(), 'viewkeeper-release-'));
const clickhouse = testClickHouse();
const receiver = createServer((_, response) => response.end()).listen(0, '127.0.0.1');
const stop = new AbortController();
const counts = (): Promise<Record<string, number>> => withDatabase(storeFileIn(dataDir), countRows);

/** The worker fills some of them. */
async function awaitRowsInEveryTable(): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const empty = Object.entries(await counts()).flatMap(([table, rows]) =>
      rows > 0 || MAY_BE_EMPTY.includes(table) ? [] : table,
    );
    if (empty.length === 0) return;
    if (Date.now() > deadline) throw new Error(`Make testing/release/scenario.ts fill: ${empty.join(', ')}`);
    await sleep(1000);
  }
}

try {
  await Promise.all([clickhouse.start(), openStore(dataDir), once(receiver, 'listening')]);
  configureAuth({ baseUrl: BASE_URL, adminToken: ADMIN_TOKEN });
  const worker = runWorker(stop.signal);
  const token = await playScenario(
    clickhouse,
    ADMIN_TOKEN,
    `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`,
  );
  await issueAdminLink(BASE_URL);
  await awaitRowsInEveryTable();
  const { documents } = await callApi('GET /manifest', { authorization: `Bearer ${ADMIN_TOKEN}` });
  stop.abort();
  await worker;
  await clickhouse.stop();

  const snapshot = snapshotOf(manifest.version);
  rmSync(snapshot.dir, { recursive: true, force: true });
  mkdirSync(snapshot.dir);
  await runBackup(snapshot.store, { dataDir, includeSecret: true }, process);
  execFileSync('tar', ['-czf', snapshot.warehouse, '-C', clickhouse.dataDir(), 'metadata', 'store']);
  const facts = { writtenAt: new Date().toISOString(), token, rows: await counts(), documents };
  writeFileSync(snapshot.facts, `${JSON.stringify(facts, null, 2)}\n`);
  writeFileSync(snapshot.surface, printSurface(await currentSurface()));
} finally {
  await clickhouse.dispose();
  rmSync(dataDir, { recursive: true, force: true });
}
process.exit(0);
