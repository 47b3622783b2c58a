import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { configureAuth } from '@/lib/accounts/auth';
import { handleApi } from '@/lib/api/handler';
import { flushQueryLog } from '@/lib/charts/query-log';
import { HOUR, MINUTE } from '@/lib/core/time';
import { runNextRefresh } from '@/lib/refresh/queue';
import { store } from '@/lib/store/store';
import { apiAs } from '@/testing/api';
import { NO_LOGS, useClickHouse } from '@/testing/clickhouse';
import { addMember } from '@/testing/members';
import { api, SOURCE } from '@/testing/monitor';
import { onPostgres } from '@/testing/postgres';
import { repairable } from '@/testing/repair';
import { warehouseOf } from '@/lib/connections/pool';
import { display } from '@/lib/sql/template';
import { useStore } from '@/testing/store';
import { scanConnection } from '@/lib/monitor/scan';

const clickhouse = useClickHouse(NO_LOGS);
const folder = useStore();
afterEach(() => void vi.useRealTimers());

let isLocked = false;
// It never goes back, which the limit on requests would take for a flood.
let aheadMs = 0;
beforeAll(() => {
  const real = performance.now.bind(performance);
  vi.spyOn(performance, 'now').mockImplementation(() => real() + aheadMs);
});

const HOLDER = `import { createClient } from '@libsql/client';
  const held = await createClient({ url: process.argv[1], timeout: 30_000 }).transaction('write');
  console.log('held');
  process.stdin.on('end', () => held.close()).resume();`;

/** Each of these breaks the store, and gives what mends it. */
async function lock() {
  const url = `file:${path.join(folder.dataDir, 'viewkeeper.db')}`;
  const holder = spawn(process.execPath, ['--input-type=module', '-e', HOLDER, url]);
  onTestFinished(() => void holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');
  isLocked = true;
  return async () => {
    holder.stdin.end();
    await once(holder, 'exit');
    isLocked = false;
  };
}

/** No file of this process can be written any more. */
async function fill() {
  const limit = (bytes: string) => void execFileSync('prlimit', [`--pid=${process.pid}`, `--fsize=${bytes}:`]);
  onTestFinished(() => limit('unlimited'));
  limit('0');
  return async () => limit('unlimited');
}

/** While another process holds the lock, time runs fast, so that a write soon has waited long enough. */
async function outwait<T>(work: () => Promise<T>) {
  const hurry = setInterval(() => isLocked && (aheadMs += 1000), 20);
  return work().finally(() => clearInterval(hurry));
}

const hasPrlimit = spawnSync('prlimit', ['--version']).status === 0;
let db: Awaited<ReturnType<typeof repairable>>;
let token: string;
const query = { dataset: 'sums', dimensions: ['p'], measures: ['total'] };
const truth = () => db.rows('SELECT p, sum(v) AS total FROM $.t GROUP BY p ORDER BY p');

beforeAll(async () => {
  configureAuth({ baseUrl: 'http://localhost' });
  token = (await apiAs(await addMember('Ann', 'admin')).tokens.create({ name: 'CI', role: 'admin' })).secret;
  db = await repairable(clickhouse, SOURCE);
  await api.datasets.save({
    name: 'sums',
    connection: db.connection,
    source: { alias: 't', table: `${db.connection}.t` },
    dimensions: { p: { sql: 't.p' } },
    measures: { total: { agg: 'sum', sql: 't.v' } },
  });
  await api.rollups.save({ name: 'sums', ...query, refresh: { mode: 'manual' } });
  await api.rollups.refresh({ name: 'sums', wait: true });
});

async function call(method: string, route: string, body?: unknown) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const response = await handleApi(
    new Request(`http://localhost/api/v1${route}`, { method, headers, body: JSON.stringify(body) }),
  );
  return { ...(await response.json()), status: response.status };
}

/** Breaks the store as soon as the warehouse has run a command with this text. Gives what mends it. */
async function breakAfter(text: string, breaks: typeof lock) {
  const warehouse = await warehouseOf({ id: db.connection });
  const { command } = warehouse;
  let mend: (() => Promise<void>) | undefined;
  const spy = vi.spyOn(warehouse, 'command').mockImplementation(async (statement, options) => {
    const result = await command(statement, options);
    if (display(statement).includes(text)) mend ??= await breaks();
    return result;
  });
  return () => (spy.mockRestore(), mend!());
}

describe
  .skipIf(onPostgres())
  .for([
    { state: 'locked', breaks: lock, cause: 'store is locked by another process' },
    ...(hasPrlimit ? [{ state: 'full', breaks: fill, cause: 'its disk is full' }] : []),
  ])('while the store is $state', ({ state, breaks, cause }) => {
  test('reads are answered, writes name the cause, and all goes on afterwards', async () => {
    const chart = { title: 'Sums', type: 'table', query };
    await scanConnection(db.connection);
    await flushQueryLog();
    const logged = await store().loggedQuery.count();
    await store().apiToken.updateMany({ data: { lastUsedAt: null } });
    await db.run('INSERT INTO $.t VALUES (1, 100, 1)');

    const mend = await breaks();
    const refused = {
      status: 503,
      code: 'UNAVAILABLE',
      message: expect.stringMatching(`^Nothing was changed. Viewkeeper's .*${cause}`),
    };
    expect(await outwait(() => call('PUT', `/charts/${state}`, chart))).toMatchObject(refused);
    await expect(scanConnection(db.connection)).rejects.toThrow(cause);
    expect(await call('POST', '/query', query)).toMatchObject({ status: 200, rows: await truth() });
    expect(await call('GET', '/charts')).toMatchObject({ status: 200 });
    await flushQueryLog();
    vi.setSystemTime(Date.now() + HOUR);
    expect((await call('GET', `/connections/${db.connection}/views`)).views).toMatchObject([
      { health: 'unknown', nextStep: expect.stringContaining(cause) },
    ]);
    vi.useRealTimers();

    await mend();
    expect(await call('PUT', `/charts/${state}`, { ...chart, version: 0 })).toMatchObject({ status: 200 });
    await scanConnection(db.connection);
    await flushQueryLog();
    await folder.reopen();
    expect(await store().loggedQuery.count()).toBe(logged + 1);
    expect(await api.views.list({ connection: db.connection })).toMatchObject({ views: [{ health: 'behind' }] });
  });

  test('a refresh that has just swapped gives no wrong answer, and is finished afterwards', async () => {
    await db.run('INSERT INTO $.t VALUES (2, 100, 1)');
    const mend = await breakAfter('REPLACE PARTITION', breaks);
    await expect(outwait(() => api.rollups.refresh({ name: 'sums', wait: true }))).rejects.toThrow(cause);
    expect((await api.charts.query(query)).rows).toEqual(await truth());

    await mend();
    // The lease that could not be given back has lapsed by then.
    vi.setSystemTime(Date.now() + MINUTE);
    while (await runNextRefresh(new AbortController().signal));
    expect(await api.charts.query(query)).toMatchObject({ rows: await truth(), route: { kind: 'rollup' } });
  });
});

describe.skipIf(onPostgres())('a passing lock', () => {
  test('holds up no read, and the write that waited for it is made', async () => {
    const mend = await lock();
    // However slow the machine, the write does not run out of patience.
    vi.useFakeTimers({ toFake: ['performance'] });
    const writing = store()
      .lease.create({ data: { name: 'waited', holder: 'test', expiresAt: new Date(0) } })
      .then(({ name }) => name);
    for (let i = 0; i < 20; i++) expect(await store().lease.count({ where: { name: 'waited' } })).toBe(0);
    await mend();
    expect(await writing).toBe('waited');
  });

  test('half-way through an apply names what was applied and what was not', async () => {
    const view = (name: string, from: string) => ({
      kind: 'sqlView',
      name,
      connection: db.connection,
      sql: `SELECT p FROM ${from}`,
    });
    const documents = [view('first', `${db.connection}.t`), view('second', `${db.ownDatabase}.first`)];
    const mend = await breakAfter('REPLACE PARTITION', lock);
    const { status, message } = await outwait(() => call('POST', '/manifest/apply', { documents, confirm: true }));
    await mend();
    expect([status, message]).toEqual([
      503,
      expect.stringMatching(/locked.* "first" was saved first, .* Nothing else was applied\.$/),
    ]);
    expect(await store().managedView.findMany({ where: { origin: { not: 'rollup' } } })).toMatchObject([
      { name: 'first' },
    ]);
  });
});
