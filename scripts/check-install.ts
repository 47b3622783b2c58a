// Installs the last commit as a user would, in a temporary folder, and runs its demo.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { cleanEnv, ROOT, startViewkeeper, type Viewkeeper } from '../e2e/viewkeeper';
import manifest from '../package.json';
import { step } from './steps/run.mjs';

const NOT_FOR_USERS = ['prisma', '@prisma/engines', 'recharts', '@xyflow/react', 'typescript', 'vitest', 'esbuild'];
const NOT_IN_PACKAGE = /(^|\/)(\.env|cache\/|node_modules\/)|\.test\.|\.map$|\.tsx?$/;

/** Each installs under `prefix`, and gives the folder that the command is in. */
const WAYS: Record<string, (prefix: string, scratch: string) => Promise<string>> = {
  async pack(prefix, scratch) {
    const clone = path.join(scratch, 'clone');
    await run(scratch, 'git', 'clone', '--quiet', ROOT, clone);
    writeFileSync(path.join(clone, '.env'), 'PRIVATE=1\n');
    await run(clone, 'npm', 'pack', `--pack-destination=${scratch}`);
    const tarball = path.join(scratch, `${manifest.name}-${manifest.version}.tgz`);
    rmSync(clone, { recursive: true });
    const files = (await run(scratch, 'tar', '-tzf', tarball)).trim().split('\n');
    assert.deepEqual(
      files.filter((file) => NOT_IN_PACKAGE.test(file)),
      [],
    );
    console.log(`  ${files.length} files, ${(statSync(tarball).size / 1e6).toFixed(1)} MB`);
    await run(scratch, 'npm', 'install', '--global', `--prefix=${prefix}`, tarball);
    return path.join(prefix, 'bin');
  },
  async git(prefix) {
    writeFileSync(path.join(prefix, 'package.json'), '{}');
    await run(prefix, 'npm', 'install', `git+${pathToFileURL(ROOT)}`);
    return path.join(prefix, 'node_modules', '.bin');
  },
  async 'git-global'(prefix) {
    await run(
      prefix,
      'npm',
      'install',
      '--global',
      '--install-links',
      `--prefix=${prefix}`,
      `git+${pathToFileURL(ROOT)}`,
    );
    return path.join(prefix, 'bin');
  },
};

const ways = process.argv.length > 2 ? process.argv.slice(2) : ['pack', 'git'];
if (!ways.every((way) => Object.hasOwn(WAYS, way))) {
  console.error(`Name any of: ${Object.keys(WAYS).join(', ')}.`);
  process.exit(2);
}

// Stands in for Prisma's download server, to show that nothing asks it.
const downloads: unknown[] = [];
const mirror = createServer((request, response) => {
  downloads.push(request.url);
  response.writeHead(404).end();
}).listen(0, '127.0.0.1');
await once(mirror, 'listening');
// What `npm run` says about this checkout would mislead the npm that runs below.
const OF_THIS_RUN = /^npm_(package_|lifecycle_|command|config_(local_prefix|allow_scripts))/;
const env = {
  ...Object.fromEntries(Object.entries(cleanEnv()).filter(([name]) => !OF_THIS_RUN.test(name))),
  PRISMA_ENGINES_MIRROR: `http://127.0.0.1:${(mirror.address() as AddressInfo).port}`,
  npm_config_audit: 'false',
};

for (const way of ways) {
  const scratch = mkdtempSync(path.join(tmpdir(), 'viewkeeper-install-'));
  try {
    const prefix = path.join(scratch, 'prefix');
    mkdirSync(prefix);
    let command = '';
    await step(`Installing: ${way}`, async () => (command = path.join(await WAYS[way](prefix, scratch), 'viewkeeper')));
    assert.deepEqual(downloads, [], "Something asked for Prisma's engine");
    const installed = readdirSync(prefix, { recursive: true, encoding: 'utf8' });
    assert.deepEqual(
      NOT_FOR_USERS.filter((name) => installed.some((file) => file.endsWith(`node_modules/${name}`))),
      [],
    );
    await step(`Running the demo: ${way}`, () => checkCommand(command, scratch));
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
mirror.close();
console.log(`\nInstalled and ran: ${ways.join(', ')}.`);

async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(command, args, { cwd, env, maxBuffer: 2 ** 26 })).stdout;
}

async function checkCommand(command: string, cwd: string): Promise<void> {
  assert.equal((await run(cwd, command, '--version')).trim(), manifest.version);
  const dataDir = path.join(cwd, 'data');
  const server = await startViewkeeper({ command: [command, 'serve'], cwd, dataDir });
  try {
    assert.deepEqual(await (await fetch(`${server.url}/api/health`)).json(), { status: 'ok' });
    for (const page of ['/', '/dashboards', '/sign-in']) await checkPage(server, page);
    await checkRoutedChart(server);
    await run(cwd, command, 'backup', 'backup.db.gz', `--data-dir=${dataDir}`);
    await assert.rejects(run(cwd, command, 'restore', 'backup.db.gz', `--data-dir=${dataDir}`), /Stop it first/);
    assert.equal(await server.stop(), 0, server.output());
    assert.ok(!(await run(cwd, 'ps', '-A', '-ww', '-o', 'args=')).includes(dataDir), 'A process was left behind');
    await run(cwd, command, 'restore', 'backup.db.gz', `--data-dir=${dataDir}`, '--replace');
  } finally {
    await server.stop('SIGKILL');
  }
}

async function checkPage({ url }: Viewkeeper, page: string): Promise<void> {
  const response = await fetch(url + page);
  assert.equal(response.status, 200, page);
  const assets = new Set((await response.text()).match(/\/_next\/static\/[\w./~-]+/g));
  for (const kind of ['.js', '.css'])
    assert.ok(
      [...assets].some((asset) => asset.endsWith(kind)),
      `${page} has no ${kind}`,
    );
  for (const asset of assets) {
    const answer = await fetch(url + asset);
    assert.ok(answer.status === 200 && (await answer.arrayBuffer()).byteLength > 0, asset);
  }
}

async function checkRoutedChart({ api }: Viewkeeper): Promise<void> {
  const source = { connection: 'demo', source: { table: 'air.flights' } };
  await api('PUT', '/datasets/installed', { ...source, measures: { flights: { agg: 'count' } } });
  const query = { dataset: 'installed', measures: ['flights'] };
  await api('PUT', '/rollups/installed', query);
  await api('POST', '/rollups/installed/refresh', { wait: true });
  const { route, rows } = await api('POST', '/query', query);
  assert.deepEqual([route.kind, rows], ['rollup', [{ flights: 3_000_000 }]]);
}
