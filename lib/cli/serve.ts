import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startUpLink } from '@/lib/accounts/admin-link';
import { configureAuth } from '@/lib/accounts/auth';
import { configureRateLimit } from '@/lib/api/rate-limit';
import { flushQueryLog } from '@/lib/charts/query-log';
import { applyFlagConnection } from '@/lib/connections/flag-connection';
import { CodedError } from '@/lib/core/errors';
import { log } from '@/lib/core/log';
import { counted } from '@/lib/core/words';
import type { Demo } from '@/lib/demo/demo';
import { parseAddress } from '@/lib/engines/address';
import { retentionDays } from '@/lib/monitor/retention';
import { markInUse, type Release } from '@/lib/store/in-use';
import { surrenderLeases } from '@/lib/store/lease';
import { closeStore, openStore } from '@/lib/store/open';
import { announce } from '@/lib/store/presence';
import { store, storeProvider, storeSlot } from '@/lib/store/store';
import { runWorker } from '@/lib/worker/worker';
import { withApi } from './api-listener';
import { readEnvironment } from './environment';
import { keepHeapTight } from './heap';
import { listen, type HttpOptions, type HttpServer } from './http-server';
import { startNext } from './next-handler';
import { readOidcFlags, type OidcFlags } from './oidc-flags';
import { startDemoIfWanted } from './start-demo';

export interface ServeOptions extends HttpOptions, OidcFlags {
  dataDir: string;
  clickhouse?: string;
  cluster?: string;
  allowWrites: boolean;
  signInLink: boolean;
  rateLimit: number;
  drainSeconds: number;
}

/** What has been started so far, and so has to be stopped. */
interface Running {
  http?: HttpServer;
  release?: Release;
  demo?: Demo;
  background?: Promise<unknown>;
}

// Refreshes survive being cut short, so a slow one need not hold up Ctrl-C.
const WIND_DOWN_MS = 2500;
const HAND_OVER_MS = 2000;

/** Settles once `stop` has aborted and the server has shut down, even if it was still starting. */
export async function serve(options: ServeOptions, stop: AbortSignal): Promise<void> {
  if (stop.aborted) return;
  const stopped = once(stop, 'abort');
  const running: Running = {};
  const working = new AbortController();
  await Promise.race([start(options, running, working.signal), stopped]);
  await stopped;

  console.error(`Stopping. Requests have ${options.drainSeconds} s to finish; a second signal ends it at once.`);
  // The worker runs on meanwhile, as a request may be waiting for it.
  const cutOff = await running.http?.close(options.drainSeconds * 1000);
  if (cutOff) log().warn(`Cut off ${counted(cutOff, 'request')}. --drain-seconds gives them longer`);
  working.abort();
  const isWoundDown = await Promise.race([running.background?.then(() => true), sleep(WIND_DOWN_MS, false)]);
  if (storeSlot().open) await Promise.race([handOver(isWoundDown === true), sleep(HAND_OVER_MS)]);
  await running.demo?.stop();
  running.release?.();
}

async function handOver(isStoreIdle: boolean): Promise<void> {
  await flushQueryLog().catch((error: unknown) => log().warn({ err: error }, 'The last chart queries were not logged'));
  // What a request began, such as a refresh that it waits for, is no job of the worker's.
  await surrenderLeases();
  // Otherwise the latest writes stay in the log, and a copy of the file alone would lack them.
  if (storeProvider() === 'sqlite') {
    await store().$queryRaw`PRAGMA wal_checkpoint(PASSIVE)`.catch((error: unknown) =>
      log().warn({ err: error }, 'The latest writes stay in viewkeeper.db-wal'),
    );
  }
  if (isStoreIdle) await closeStore();
}

async function start(options: ServeOptions, running: Running, working: AbortSignal): Promise<void> {
  const { adminToken, ...storeOptions } = readEnvironment(process.env);
  // Bad settings are refused before anything is started.
  retentionDays();
  const oidc = readOidcFlags(options);
  if (options.clickhouse !== undefined) parseAddress(options.clickhouse);
  else if (options.cluster !== undefined) {
    throw new CodedError(
      'BAD_REQUEST',
      '--cluster needs --clickhouse. For another connection, name its cluster in Settings.',
    );
  }
  keepHeapTight();
  const dataDir = path.resolve(options.dataDir);
  const http = await listen(options);
  running.http = http;

  if (storeOptions.databaseUrl === undefined) running.release = await markInUse(dataDir);
  await openStore(dataDir, storeOptions);
  configureAuth({ baseUrl: http.baseUrl, adminToken, oidc });
  configureRateLimit(options.rateLimit);
  if (options.clickhouse !== undefined) await announce('flags', working);
  await applyFlagConnection(options.clickhouse, options.allowWrites, options.cluster);
  running.demo = await startDemoIfWanted(dataDir);

  await announce('worker', working);
  running.background = Promise.all([runWorker(working), running.demo?.run(working)]);
  const link = await startUpLink(http.baseUrl, options.signInLink);
  http.open(withApi(await startNext(http.bound, options.dev)));
  console.log(`\nViewkeeper is running at ${http.baseUrl}`);
  if (link) console.log(`Sign in as admin (this link works once): ${link}\n`);
  else console.log('If no admin can sign in, start it again with --sign-in-link.\n');
}
