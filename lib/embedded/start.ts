import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { CodedError } from '@/lib/core/errors';
import { freePort } from '@/lib/core/free-port';
import { MINUTE } from '@/lib/core/time';
import { serverXml, SYSTEM_LOGS, usersXml, type EmbeddedUser, type SystemLog } from './config';

export interface EmbeddedOptions {
  /** The caller makes sure that no other server is using this folder. */
  dir: string;
  users: Readonly<Record<string, EmbeddedUser>>;
  port?: number;
  /** Opens the native protocol too, over which the nodes of a cluster reach each other. */
  tcpPort?: number;
  logs?: readonly SystemLog[];
  timezone?: string;
  extraXml?: string;
}

export interface EmbeddedServer {
  url: string;
  port: number;
  pid: number | undefined;
  /** Settles when the process has ended, for whatever reason. */
  exited: Promise<unknown>;
  stop: () => Promise<void>;
}

// The build puts the launcher beside the bundle, so this holds for source and bundle alike.
const LAUNCHER = fileURLToPath(new URL('./launcher.mjs', import.meta.url));
/** It answers only once every part is loaded, and 50,000 parts take half a minute of CPU time. */
const START_LIMIT_MINUTES = 10;

export async function startEmbedded(options: EmbeddedOptions): Promise<EmbeddedServer> {
  const port = options.port ?? (await freePort());
  const dataDir = path.join(options.dir, 'data');
  const configFile = await writeConfig(options, port);
  // With the previous run's log tables in place, the logs never appear and SYSTEM FLUSH LOGS hangs.
  await rm(path.join(dataDir, 'data', 'system'), { recursive: true, force: true });

  // HTTP comes last, as its answer is taken to mean that the server is ready.
  const protocols = options.tcpPort === undefined ? ['HTTP'] : ['TCP', 'HTTP'];
  // Its own process group: Ctrl-C reaches Viewkeeper alone, which stops its workers before their warehouse.
  const child = spawn(process.execPath, [LAUNCHER, dataDir, configFile, ...protocols], {
    stdio: ['pipe', 'ignore', 'pipe'],
    cwd: options.dir,
    // `clickhouse local` ignores the zone in its configuration.
    env: { ...process.env, TZ: options.timezone ?? 'UTC' },
    detached: true,
  });
  let errors = '';
  child.stderr.on('data', (text: Buffer) => (errors = (errors + text.toString()).slice(-4000)));
  const exited = once(child, 'close');
  const server: EmbeddedServer = {
    url: `http://127.0.0.1:${port}`,
    port,
    pid: child.pid,
    exited,
    stop: async () => {
      child.kill('SIGKILL');
      await exited;
    },
  };

  const deadline = Date.now() + START_LIMIT_MINUTES * MINUTE;
  while (!(await answers(server.url))) {
    const hasEnded = child.exitCode !== null || child.signalCode !== null;
    if (hasEnded || Date.now() > deadline) {
      await server.stop();
      const slow = `The embedded ClickHouse was still loading ${dataDir} after ${START_LIMIT_MINUTES} minutes, and was stopped.`;
      throw new CodedError('UNAVAILABLE', hasEnded ? explainFailedStart(errors) : slow);
    }
    await sleep(50);
  }
  return server;
}

async function writeConfig(options: EmbeddedOptions, httpPort: number): Promise<string> {
  const { dir, users, tcpPort, logs = SYSTEM_LOGS, extraXml = '' } = options;
  const configFile = path.join(dir, 'config.xml');
  const usersFile = path.join(dir, 'users.xml');
  await mkdir(path.join(dir, 'data'), { recursive: true });
  await writeFile(usersFile, usersXml(users), { mode: 0o600 });
  await writeFile(configFile, serverXml({ httpPort, tcpPort, usersFile, logs, logHours: 24, extraXml }));
  return configFile;
}

async function answers(url: string): Promise<boolean> {
  try {
    return (await fetch(`${url}/ping`, { signal: AbortSignal.timeout(2000) })).ok;
  } catch {
    return false;
  }
}

function explainFailedStart(errors: string): string {
  if (/ERR_MODULE_NOT_FOUND|Cannot find (module|package)/.test(errors)) {
    return 'The embedded ClickHouse is not installed: it needs the optional packages chdb and ffi-rs, on Linux or macOS.';
  }
  return `The embedded ClickHouse did not start: ${errors.trim() || 'it gave no reason'}`;
}
