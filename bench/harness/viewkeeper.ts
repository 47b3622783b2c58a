import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { createORPCClient } from '@orpc/client';
import type { ContractRouterClient } from '@orpc/contract';
import { OpenAPILink } from '@orpc/openapi-client/fetch';
import { failureIn } from '@/components/api/client';
import { contract } from '@/lib/api/contract/contract';
import { customJsonSerializers } from '@/lib/api/contract/serializers';
import type { ClickHouse } from './clickhouse';
import { send } from './http';
import { watchMemory, type Memory } from './memory';

/** The built `viewkeeper serve`, with its worker, in a process of its own. Its connection is `default`. */
export interface Viewkeeper {
  url: string;
  /** Of an admin. */
  token: string;
  pid: number;
  dataDir: string;
  /** The typed client, for setting up. */
  api: ContractRouterClient<typeof contract>;
  /** A route under /api/v1 through the baselines' bare client, for what is timed. */
  call: <T>(method: string, route: string, body?: unknown, token?: string) => Promise<T>;
  memory: () => Memory;
  stop: () => Promise<void>;
}

export interface ViewkeeperOptions {
  dataDir: string;
  flags?: readonly string[];
  env?: Readonly<Record<string, string>>;
}

const CLI = path.join(import.meta.dirname, '..', '..', 'dist', 'viewkeeper.mjs');

export async function startViewkeeper(clickhouse: ClickHouse, options: ViewkeeperOptions): Promise<Viewkeeper> {
  const { dataDir, flags = [], env } = options;
  const token = randomBytes(24).toString('hex');
  // The caller's own settings could point the benchmark at a real store.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(VIEWKEEPER_|DATABASE_URL$)/.test(name));
  const child = spawn(process.execPath, [CLI, 'serve', '--port=0', '--allow-writes', '--data-dir', dataDir, ...flags], {
    stdio: ['ignore', 'pipe', 'inherit'],
    env: {
      ...Object.fromEntries(inherited),
      NODE_ENV: 'production',
      VIEWKEEPER_ADMIN_TOKEN: token,
      VIEWKEEPER_CLICKHOUSE: clickhouse.url.replace('//', `//${clickhouse.username}:${clickhouse.password}@`),
      ...env,
    },
  });
  const abandon = (): boolean => child.kill('SIGKILL');
  process.on('exit', abandon);
  const exited = once(child, 'exit').finally(() => process.off('exit', abandon));
  const url = await addressIn(child.stdout);
  if (url === null || child.pid === undefined) throw new Error('Viewkeeper ended before it was ready');
  child.stdout.resume();

  const memory = watchMemory(child.pid);
  const link = new OpenAPILink(contract, {
    url: `${url}/api/v1`,
    headers: { authorization: `Bearer ${token}` },
    customJsonSerializers,
    customErrorResponseBodyDecoder: failureIn,
  });
  return {
    url,
    token,
    pid: child.pid,
    dataDir,
    api: createORPCClient(link),
    call: async <T>(method: string, route: string, body?: unknown, bearer = token): Promise<T> => {
      const headers = { authorization: `Bearer ${bearer}`, 'content-type': 'application/json' };
      return JSON.parse(await send(method, new URL(`/api/v1${route}`, url), headers, JSON.stringify(body))) as T;
    },
    memory: memory.read,
    stop: async () => {
      memory.read();
      memory.stop();
      child.kill('SIGTERM');
      await exited;
    },
  };
}

async function addressIn(output: NodeJS.ReadableStream): Promise<string | null> {
  for await (const line of createInterface(output)) {
    const url = /running at (\S+)/.exec(line)?.[1];
    if (url) return url;
  }
  return null;
}
