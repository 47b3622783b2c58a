import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startUpLink } from '@/lib/accounts/admin-link';
import { configureAuth } from '@/lib/accounts/auth';
import { configureRateLimit } from '@/lib/api/rate-limit';
import { applyFlagConnection } from '@/lib/connections/flag-connection';
import { CodedError } from '@/lib/core/errors';
import { parseAddress } from '@/lib/engines/address';
import { retentionDays } from '@/lib/monitor/retention';
import { surrenderLeases } from '@/lib/store/lease';
import { closeStore, openStore } from '@/lib/store/open';
import { announce } from '@/lib/store/presence';
import { runWorker } from '@/lib/worker/worker';
import { withApi } from './api-listener';
import { readEnvironment } from './environment';
import { listen, type HttpOptions } from './http-server';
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
}

// Refreshes survive being cut short, so a slow one need not hold up Ctrl-C.
const WIND_DOWN_MS = 3000;
const HAND_OVER_MS = 2000;

/** Settles after a signal to stop. */
export async function serve(options: ServeOptions): Promise<void> {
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
  const dataDir = path.resolve(options.dataDir);
  const http = await listen(options);

  await openStore(dataDir, storeOptions);
  configureAuth({ baseUrl: http.baseUrl, adminToken, oidc });
  configureRateLimit(options.rateLimit);
  const stopping = new AbortController();
  if (options.clickhouse !== undefined) await announce('flags', stopping.signal);
  await applyFlagConnection(options.clickhouse, options.allowWrites, options.cluster);
  const demo = await startDemoIfWanted(dataDir);

  await announce('worker', stopping.signal);
  const background = Promise.all([runWorker(stopping.signal), demo?.run(stopping.signal)]);
  const link = await startUpLink(http.baseUrl, options.signInLink);
  http.open(withApi(await startNext(http.bound, options.dev)));
  console.log(`\nViewkeeper is running at ${http.baseUrl}`);
  if (link) console.log(`Sign in as admin (this link works once): ${link}\n`);
  else console.log('If no admin can sign in, start it again with --sign-in-link.\n');

  await Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));
  http.close();
  stopping.abort();
  const closing = Promise.race([background, sleep(WIND_DOWN_MS)]).then(async (woundDown) => {
    // What a request began, such as a refresh that it waits for, is no job of the worker's.
    await surrenderLeases();
    if (woundDown) await closeStore();
  });
  await Promise.race([closing, sleep(WIND_DOWN_MS + HAND_OVER_MS)]);
  await demo?.stop();
}
