import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

export const ROOT = path.dirname(import.meta.dirname);
export const BIN = path.join(ROOT, 'dist', 'viewkeeper.mjs');
export const TOKEN = 'token-of-the-browser-tests';

interface Options {
  flags?: string[];
  command?: string[];
  dataDir?: string;
  cwd?: string;
  env?: Record<string, string>;
}

/** The environment without the developer's own settings. */
export function cleanEnv() {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(VIEWKEEPER_|DATABASE_URL)/.test(name)));
}

/** The built `viewkeeper serve` on a free port, once it has printed its address. */
export async function startViewkeeper({ flags = [], command = [process.execPath, BIN, 'serve'], ...options }: Options) {
  const dataDir = options.dataDir ?? mkdtempSync(path.join(tmpdir(), 'viewkeeper-e2e-'));
  const child = spawn(command[0], [...command.slice(1), '--port=0', `--data-dir=${dataDir}`, ...flags], {
    cwd: options.cwd ?? ROOT,
    env: { ...cleanEnv(), VIEWKEEPER_ADMIN_TOKEN: TOKEN, ...options.env },
  });
  const exited = once(child, 'exit');
  let output = '';
  const signInLink = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => {
        output += text;
        const link = /(http\S+\/api\/sign-in\/\S+)\n/.exec(output)?.[1];
        if (link) resolve(link);
      });
    }
    void exited.then(() => reject(new Error(`Viewkeeper did not start:\n${output}`)));
  });
  const url = new URL(signInLink).origin;

  /** Gives the exit status. */
  async function stop(signal: NodeJS.Signals = 'SIGTERM') {
    child.kill(signal);
    return (await exited)[0] as number | null;
  }

  return {
    url,
    signInLink,
    dataDir,
    pid: child.pid,
    stop,
    output: () => output,
    async api(method: string, route: string, body?: unknown) {
      const headers = { authorization: `Bearer ${TOKEN}` };
      const response = await fetch(`${url}/api/v1${route}`, { method, headers, body: JSON.stringify(body) });
      if (!response.ok) throw new Error(`${method} ${route}: ${await response.text()}`);
      return response.json();
    },
    async dispose() {
      await stop();
      rmSync(dataDir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

export type Viewkeeper = Awaited<ReturnType<typeof startViewkeeper>>;
