import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { configureAuth } from '@/lib/accounts/auth';
import { LOCAL_VISITOR_HEADER } from '@/lib/accounts/request-origin';
import { watchAlerts } from '@/lib/alerts/watch';
import { handleApi } from '@/lib/api/handler';
import { saveConnection } from '@/lib/connections/connections';
import { DAY, HOUR, MINUTE } from '@/lib/core/time';
import { pruneHistory } from '@/lib/monitor/retention';
import { channelsWithPending, drainChannel } from '@/lib/notifications/channels/outbox';
import { store, storeSlot } from '@/lib/store/store';
import { useClickHouse } from '@/testing/clickhouse';
import { api, incremental, refresh, refreshable, SOURCE, watchedDatabase } from '@/testing/monitor';
import { seeViews } from '@/testing/seen-views';
import { useStore } from '@/testing/store';
import { scrapeMetrics } from './scrape';
import { tallyMetrics } from './tally';

const BASE = 'http://127.0.0.1:3000';
const clickhouse = useClickHouse();
useStore();
beforeAll(() => configureAuth({ baseUrl: BASE, adminToken: 'the-admin-token' }));

const get = (headers: Record<string, string>) => handleApi(new Request(`${BASE}/metrics`, { headers }));

/** Reads the text format by its grammar, and refuses a line that is not in it. */
function parse(text: string) {
  const LABEL = /(\w+)="((?:[^"\\\n]|\\["\\n])*)"/g;
  const SAMPLE = new RegExp(`^viewkeeper_(?<name>\\w+)\\{(?<labels>(?:${LABEL.source},?)+)\\} (?<value>[\\d.e+-]+)$`);
  const samples = text
    .split('\n')
    .filter((line) => line !== '' && !/^# (HELP|TYPE) /.test(line))
    .map((line) => {
      const { name, labels, value } = SAMPLE.exec(line)?.groups ?? expect.unreachable(line);
      const pairs = [...labels.matchAll(LABEL)].map(([, key, quoted]) => [key, JSON.parse(`"${quoted}"`)]);
      return { name, labels: Object.fromEntries(pairs), value: Number(value) };
    });
  return (name: string, labels: Record<string, string>) =>
    samples
      .filter(
        (sample) =>
          sample.name === name && Object.entries(labels).every(([key, value]) => sample.labels[key] === value),
      )
      .map(({ value }) => value);
}

const scrape = async () => parse(await (await get({ authorization: 'Bearer the-admin-token' })).text());
const scrapeAs = (role: 'viewer' | 'admin') =>
  scrapeMetrics({ kind: 'token', id: 't', name: 't', role, member: null, address: null });

async function connect(connectionId: string) {
  await saveConnection(connectionId, { url: clickhouse.address() });
  return connectionId;
}

test('a view breaks: one alert reaches a webhook and the metrics; it is mended: one resolution arrives', async () => {
  const received: unknown[] = [];
  const receiver = createServer(async (request, response) => {
    received.push(await json(request));
    response.end();
  }).listen(0, '127.0.0.1');
  await once(receiver, 'listening');
  onTestFinished(() => receiver.close().closeAllConnections());
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`;
  await api.channels.create({ name: 'Hook', destination: { kind: 'webhook', url }, topics: ['alerts'] });

  const TARGET = 'CREATE TABLE $.out (p UInt8) ENGINE = MergeTree ORDER BY p';
  const db = await watchedDatabase(clickhouse, [
    ...SOURCE,
    TARGET,
    'CREATE MATERIALIZED VIEW $.v TO $.out AS SELECT p FROM $.t',
    incremental('down', 'SELECT p FROM $.out'),
  ]);
  let clock = Date.now();
  async function turn(...statements: string[]) {
    await db.scan(...statements);
    await watchAlerts(new Date((clock += MINUTE)));
    for (const id of await channelsWithPending()) await drainChannel(id, { now: () => clock });
    return db.shorten(received.splice(0));
  }

  expect(await turn()).toEqual([]);
  expect(await turn('RENAME TABLE $.out TO $.away')).toMatchObject([
    {
      event: 'alert.fired',
      severity: 'error',
      title: '$.v is broken, which affects 1 other view',
      text: expect.stringMatching(/^Its target \$\.out does not exist[^]*Next step: Restore[^]*- \$\.down is broken$/),
    },
  ]);
  expect(await turn()).toEqual([]);
  const read = await scrape();
  expect(read('view_health', { view: db.ref().id, health: 'broken' })).toEqual([1]);
  expect(read('alerts', { connection: db.connection, kind: 'broken', state: 'firing' })).toEqual([2]);

  const mended = [await turn('RENAME TABLE $.away TO $.out'), await turn(), await turn()];
  expect(mended.flat()).toMatchObject([{ event: 'alert.resolved', title: 'Resolved: $.v is broken' }]);
});

test("counters follow the warehouse's refreshes, inserts and reads, and count nothing twice", async () => {
  const db = await watchedDatabase(clickhouse, [...SOURCE, refreshable('r'), incremental('i')]);
  async function counters(...statements: (string | string[])[]) {
    await db.scan(...statements);
    await tallyMetrics();
    const read = await scrape();
    return [
      read('view_runs_total', { view: db.ref('r').id, status: 'succeeded' }),
      read('view_inserts_total', { view: db.ref('i').id, status: 'succeeded' }),
      read('view_hits_total', { view: db.ref('r').id }),
    ].flat();
  }
  expect(await counters()).toEqual([1, 0, 0]);
  const insert = 'INSERT INTO $.t VALUES (1, 1, 1)';
  expect(await counters(insert, insert, refresh('r'), 'SELECT * FROM $.r')).toEqual([2, 2, 1]);
  expect(await counters()).toEqual([2, 2, 1]);
});

test('counters do not fall when history is thinned and pruned, and go on rising after', async () => {
  const connectionId = await connect('aging');
  const start = Date.now();
  const run = (at: number, status = 'succeeded') =>
    store().run.create({ data: { connectionId, viewId: 'v', status, trigger: 'server', startedAt: new Date(at) } });
  async function totalAt(at: number) {
    await seeViews(connectionId, { v: {} }, at);
    await tallyMetrics(new Date(at));
    await pruneHistory(new Date(at));
    await tallyMetrics(new Date(at));
    return (await scrape())('view_runs_total', { connection: connectionId, status: 'succeeded' })[0];
  }
  await Promise.all([run(start), run(start), run(start)]);
  const long = await run(start, 'running');
  expect([await totalAt(start), await totalAt(start + 5 * HOUR)]).toEqual([3, 3]);
  await store().run.update({ where: { id: long.id }, data: { status: 'succeeded' } });
  expect([await totalAt(start + 6 * HOUR), await totalAt(start + 3 * DAY), await totalAt(start + 99 * DAY)]).toEqual([
    4, 4, 4,
  ]);
  expect(await store().run.count({ where: { connectionId } })).toBe(0);
  await run(start + 99 * DAY);
  expect(await totalAt(start + 99 * DAY)).toBe(5);
});

test('an unknown figure has no sample, and a name stays text', async () => {
  const connection = await connect('odd');
  const view = 'db.a"} 1\nviewkeeper_x{y="\\';
  await seeViews(connection, { [view]: { lagSeconds: 40 }, blind: { unknown: true } });
  let read = await scrape();
  expect([read('view_lag_seconds', { view }), read('view_lag_seconds', { view: 'blind' })]).toEqual([[40], []]);
  expect(read('view_hits_total', { connection })).toEqual([]);

  await store().scan.update({ where: { connectionId: connection }, data: { error: { code: 'X', message: 'Down' } } });
  read = await scrape();
  expect(read('view_lag_seconds', { connection })).toEqual([]);
  expect(read('view_health', { view, health: 'unknown' })).toEqual([1]);
  expect(read('scan_status', { connection, status: 'failed' })).toEqual([1]);
});

test('a scrape needs a token, which a guest has not', async () => {
  const refused = [
    await get({}),
    await get({ [LOCAL_VISITOR_HEADER]: '1' }),
    await get({ authorization: 'Bearer no' }),
  ];
  expect(refused.map(({ status }) => status)).toEqual([401, 401, 401]);
  const allowed = await get({ authorization: 'Bearer the-admin-token' });
  expect(allowed.headers.get('content-type')).toContain('text/plain; version=0.0.4');
});

test("a restricted dataset and its rollup are left out of a lesser role's scrape", async () => {
  const connectionId = await connect('guarded');
  const { key: viewKey } = await store().managedView.create({
    data: { connectionId, viewId: 'vk.payroll', database: 'vk', name: 'x', origin: 'rollup', spec: {}, refresh: {} },
  });
  const rollups = { create: { name: 'x', definition: {}, layout: {}, viewKey, specDigest: '', version: 1 } };
  await store().dataset.create({
    data: {
      name: 'payroll',
      connectionId,
      definition: '{}',
      facts: {},
      version: 1,
      rollups,
      restriction: { create: { role: 'admin' } },
    },
  });
  await store().loggedQuery.create({
    data: {
      datasetName: 'payroll',
      at: new Date(),
      query: {},
      route: 'rollup',
      durationMs: 1,
      readRows: 1,
      readBytes: 1,
    },
  });
  await seeViews(connectionId, { 'vk.payroll': { fault: 'broken' } });
  await watchAlerts();
  await tallyMetrics();
  const [all, some] = [(await scrapeAs('admin')).text, (await scrapeAs('viewer')).text];
  expect(parse(all)('chart_queries_total', { dataset: 'payroll', route: 'rollup' })).toEqual([1]);
  expect(some).not.toContain('payroll');
  const broken = { connection: connectionId, kind: 'broken', state: 'firing' };
  expect([parse(all)('alerts', broken), parse(some)('alerts', broken)]).toEqual([[1], [0]]);
});

test('a scrape takes as many queries however many connections and views there are', async () => {
  const open = storeSlot().open!;
  const { client } = open;
  async function queries() {
    let count = 0;
    open.client = client.$extends({
      query: { $allOperations: ({ args, query }) => (count++, query(args)) },
    }) as typeof client;
    await scrapeAs('admin').finally(() => (open.client = client));
    return count;
  }
  const before = await queries();
  await seeViews(await connect('more'), { a: {}, b: { fault: 'broken' }, c: {} });
  expect(before).toBeGreaterThan(0);
  expect(await queries()).toBe(before);
});
