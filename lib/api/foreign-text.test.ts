import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { configureAuth } from '@/lib/accounts/auth';
import { watchAlerts } from '@/lib/alerts/watch';
import { flushQueryLog } from '@/lib/charts/query-log';
import { runLint } from '@/lib/cli/lint';
import { runStatus } from '@/lib/cli/status';
import { runVerify } from '@/lib/cli/verify';
import { getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { createLogger, log } from '@/lib/core/log';
import { shared } from '@/lib/core/shared';
import { drainChannel } from '@/lib/notifications/channels/outbox';
import { trustedSql } from '@/lib/sql/template';
import { Prisma } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { apiAs } from '@/testing/api';
import { PASSWORD, useClickHouse } from '@/testing/clickhouse';
import { addMember } from '@/testing/members';
import { httpReceiver, mailReceiver } from '@/testing/receivers';
import { useStore } from '@/testing/store';
import { callerWith, everyGetPath } from '@/testing/sweep';

// One warehouse whose definitions hold secrets and whose names hold syntax, and everything that Viewkeeper says of it.

const SECRET = 'S3CR3T-0f-16-ch5';
/** In SQL that an engineer wrote here. It is kept as written, and shown to engineers alone. */
const OWN_KEY = '0WNK3Y-0f-16-ch5';
const TOKEN = `admin-${SECRET}`;
const ODD = '=a\'"`\\\n<b>{p0:String}.é @here\x1b[2J';
const ODD_ID = `@d b.${ODD}`;
const odd = (suffix = '') => '`=a\'"\\`\\\\\\n<b>{p0:String}.é @here\\x1b[2J' + suffix + '`';
const C = '/connections/main';

const clickhouse = useClickHouse();
useStore();
const call = callerWith(TOKEN);
const logged: string[] = [];

/** As an older server, which shows the secrets that this one hides. */
const telltale = createServer((request, response) => {
  const { method, headers, url } = request;
  const onward = httpRequest(new URL(clickhouse.address()).origin + url, { method, headers, agent: false });
  request.pipe(onward).on('response', async (answer) => {
    const own = Object.entries(answer.headers).filter(([name]) => name.startsWith('x-clickhouse'));
    const body = await text(answer).catch(() => '');
    response.writeHead(answer.statusCode!, Object.fromEntries(own)).end(body.replaceAll('[HIDDEN]', SECRET));
  });
  onward.on('error', () => response.destroy());
});
const address = () => `http://app:${PASSWORD}@127.0.0.1:${(telltale.address() as AddressInfo).port}`;
afterAll(() => void telltale.close().closeAllConnections());

async function must(...request: Parameters<typeof call>) {
  const { status, text, json } = await call(...request);
  expect(status, text).toBe(200);
  return json;
}

const refreshing = (name: string, select: string) =>
  `CREATE MATERIALIZED VIEW s.${name} REFRESH AFTER 1 DAY SETTINGS refresh_retries = 0 (k UInt8)
   ENGINE = MergeTree ORDER BY k EMPTY AS ${select}`;

beforeAll(async () => {
  shared('log', () => createLogger('trace', { write: (line) => void logged.push(line) }));
  configureAuth({ baseUrl: 'http://127.0.0.1:3000', adminToken: TOKEN });
  await once(telltale.listen(0, '127.0.0.1'), 'listening');
  // Every outside source is this same server, which refuses the login.
  const { host, port } = new URL(clickhouse.address());
  await clickhouse.run(
    'CREATE DATABASE s',
    'CREATE DATABASE `@d b`',
    'CREATE TABLE s.t (day Date, k UInt8, body String) ENGINE = MergeTree PARTITION BY day ORDER BY k',
    `CREATE TABLE s.outside (k UInt8) ENGINE = URL('http://me:${SECRET}@${host}/?token=${SECRET}', CSV)`,
    `CREATE TABLE s.orders (k UInt8) ENGINE = MySQL('${host}', 'd', 't', 'me', '${SECRET}')`,
    `CREATE TABLE s.keyed (k UInt8, c String DEFAULT encrypt('aes-128-ecb', toString(k), '${SECRET}'))
     ENGINE = MergeTree PARTITION BY length(encrypt('aes-128-ecb', toString(k), '${SECRET}')) ORDER BY k`,
    `CREATE DICTIONARY s.d (k UInt64, v UInt8) PRIMARY KEY k LIFETIME(0) LAYOUT(FLAT())
     SOURCE(HTTP(URL 'http://127.0.0.1:${port}/?query=x' FORMAT 'CSV' CREDENTIALS(USER 'me' PASSWORD '${SECRET}')))`,
    refreshing('by_url', `SELECT k FROM url('http://me:${SECRET}@${host}/?query=x&token=${SECRET}', CSV, 'k UInt8')`),
    refreshing('by_s3', `SELECT k FROM s3('http://${host}/bucket/key', 'id', '${SECRET}', 'CSV', 'k UInt8')`),
    refreshing('by_tables', 'SELECT k FROM s.outside UNION ALL SELECT k FROM s.orders'),
    `CREATE MATERIALIZED VIEW s.sealed TO s.keyed AS
     SELECT k, encrypt('aes-128-ecb', body, '${SECRET}') AS c FROM s.t LIMIT 5`,
    `CREATE MATERIALIZED VIEW s.aliased ENGINE = MergeTree ORDER BY k AS
     WITH '${SECRET}' AS pepper SELECT k, encrypt('aes-128-ecb', body, pepper) AS c FROM s.t`,
    `CREATE MATERIALIZED VIEW s.unnamed ENGINE = MergeTree ORDER BY k AS
     SELECT k, encrypt('aes-128-ecb', body, '${SECRET}') FROM s.t`,
    `CREATE MATERIALIZED VIEW s.joined ENGINE = MergeTree ORDER BY k AS
     SELECT t.k AS k FROM s.t AS t JOIN s.keyed AS o ON o.c = encrypt('aes-128-ecb', t.body, '${SECRET}')`,
    `CREATE MATERIALIZED VIEW s.parted REFRESH AFTER 1 DAY ENGINE = MergeTree
     PARTITION BY length(encrypt('aes-128-ecb', toString(k), '${SECRET}'))
     ORDER BY encrypt('aes-128-ecb', toString(k), '${SECRET}') AS SELECT k FROM s.keyed`,
    'CREATE MATERIALIZED VIEW s.plain TO s.keyed AS SELECT k FROM s.t',
    "INSERT INTO s.t VALUES ('2024-01-01', 1, 'a')",
    `SELECT count() FROM s.sealed WHERE decrypt('aes-128-ecb', c, '${SECRET}') != ''`,

    `CREATE TABLE \`@d b\`.${odd('t')} (${odd()} String, ${odd('n')} UInt8) ENGINE = MergeTree PARTITION BY ${odd()} ORDER BY ()`,
    `CREATE MATERIALIZED VIEW \`@d b\`.${odd('i')} ENGINE = SummingMergeTree PARTITION BY ${odd()} ORDER BY ${odd()} AS
     SELECT ${odd()}, sum(${odd('n')}) AS total FROM \`@d b\`.${odd('t')} GROUP BY ${odd()}`,
    `CREATE MATERIALIZED VIEW \`@d b\`.${odd()} REFRESH AFTER 1 DAY SETTINGS refresh_retries = 0 ENGINE = MergeTree ORDER BY ()
     EMPTY AS SELECT toUInt8(${odd()}) AS k FROM \`@d b\`.${odd('t')}`,
    `INSERT INTO \`@d b\`.${odd('t')} SELECT unhex('${Buffer.from(ODD).toString('hex')}'), 7`,
  );
  for (const view of ['s.by_url', `\`@d b\`.${odd()}`]) {
    await clickhouse.run(`SYSTEM REFRESH VIEW ${view}`);
    await expect(clickhouse.run(`SYSTEM WAIT VIEW ${view}`)).rejects.toThrow('Refresh failed');
  }
  await must('PUT', C, { url: address(), allowWrites: true });
  await must('POST', `${C}/scan`);
});

test('odd names stay names in the SQL of a verification, a repair, a chart, a rollup and a drop', async () => {
  const view = `${C}/views/${encodeURIComponent(`${ODD_ID}i`)}`;
  expect(await must('GET', view)).toMatchObject({ health: 'fresh', sources: [`${ODD_ID}t`] });
  await clickhouse.run(`INSERT INTO \`@d b\`.${odd('i')} SELECT ${odd()}, 1 FROM \`@d b\`.${odd('t')}`);
  expect((await must('POST', `${view}/verify`)).result).toBe('drift');
  await must('POST', `${view}/repair`, { confirm: true });
  expect(await clickhouse.rows(`SELECT total FROM \`@d b\`.${odd('i')}`)).toEqual([{ total: 7 }]);

  const { dataset } = await must('GET', `${C}/tables/${encodeURIComponent(`${ODD_ID}t`)}`);
  const measures = { [`${ODD}sum`]: { agg: 'sum', sql: odd('n') } };
  await must('PUT', '/datasets/odd', { ...dataset, dimensions: { [ODD]: { sql: odd() } }, measures });
  const shape = { dataset: 'odd', dimensions: [ODD], measures: [`${ODD}sum`] };
  await must('PUT', '/rollups/odd', shape);
  await must('POST', '/rollups/odd/refresh', { wait: true });
  expect(await must('POST', '/query', { ...shape, filters: [{ field: ODD, op: 'eq', values: [ODD] }] })).toMatchObject({
    rows: [{ [ODD]: ODD, [`${ODD}sum`]: 7 }],
    route: { kind: 'rollup' },
  });
  const rollup = await must('GET', '/rollups/odd');
  expect(await must('PUT', '/rollups/odd', rollup)).toMatchObject({ ...shape, build: { state: 'ready' } });
});

test('odd names and errors stay text in metrics, CSV and alerts', async () => {
  const [receiver, mail] = await Promise.all([httpReceiver(), mailReceiver()]);
  const smtp = { kind: 'smtp', host: '127.0.0.1', port: mail.port, tls: 'none', from: 'a@x.test', to: ['b@x.test'] };
  const channels = [
    { name: 'hook', destination: { kind: 'webhook', url: `${receiver.url}/hook?code=${SECRET}` }, secret: SECRET },
    { name: 'chat', destination: { kind: 'slack' }, secret: `${receiver.url}/chat/${SECRET}` },
    { name: 'mail', destination: smtp },
    { name: 'login', destination: { ...smtp, username: 'me' }, secret: SECRET, enabled: false },
  ];
  for (const channel of channels) await must('POST', '/channels', { ...channel, topics: ['alerts'] });
  // A failing view alerts at the second scan, once it has failed for a while.
  await watchAlerts(new Date(Date.now() - 60_000));
  await must('POST', `${C}/scan`);
  await watchAlerts();
  for (const { id } of (await must('GET', '/channels')).channels) await drainChannel(id);

  const posted = (path: string) => receiver.posts.filter((post) => post.path === path).map(({ body }) => body);
  const [hook, chat] = [posted(`/hook?code=${SECRET}`).join(), posted(`/chat/${SECRET}`).join()];
  const html = mail.mails.map(({ parsed }) => parsed.html).join();
  expect(hook).toContain('<b>{p0:String}.é @here');
  expect(chat).toContain('&lt;b&gt;{p0:String}.é @\u200Bhere');
  expect(html).toContain('&lt;b&gt;{p0:String}.é @here');
  expect(chat + html).not.toContain('<b>');
  expect(hook + chat + html).not.toContain(SECRET);

  const { text: metrics } = await call('GET', '/metrics');
  expect(metrics).toContain('view="@d b.=a\'\\"`\\\\\\n<b>{p0:String}.é @here');
  const isLine = (line: string) => /^(|# .*|viewkeeper_\w+\{(\w+="([^"\\]|\\["\\n])*",?)+\} \S+)$/.test(line);
  expect(metrics.split('\n').filter((line) => !isLine(line))).toEqual([]);

  expect((await call('GET', `${C}/report/csv/native-views`)).text).toContain(`"'@d b.=a'""\`\\\n<b>`);
});

test('no secret and no control character reaches a terminal', async () => {
  let printed = '';
  const write = (text: string, done?: () => void) => ((printed += text), done?.(), true);
  const terminal = { stdout: { write }, stderr: { write } } as never;
  const stdout = vi.spyOn(process.stdout, 'write').mockImplementation(write as never);
  for (const json of [false, true]) {
    const options = { clickhouse: address(), json };
    await runStatus(options);
    await runLint([], { ...options, fix: false, dryRun: false }, terminal);
    for (const view of ['s.sealed', 's.by_url', `${ODD_ID}i`]) await runVerify(view, options, terminal);
  }
  stdout.mockRestore();
  expect(printed).toContain('<b>{p0:String}.é @here');
  expect(printed).toContain('[HIDDEN]');
  expect(printed.split('\n').filter((line) => /S3CR3T|test-password|\p{Cc}/u.test(line))).toEqual([]);
});

test('no secret is in an answer of any route, in the store or in the log', async () => {
  const plain = `encrypt('aes-128-ecb', t.body, '${OWN_KEY}')`;
  const source = { table: 's.t' };
  const fields = { dimensions: { rows: { sql: `hex(${plain})` } }, measures: { n: { agg: 'count' } } };
  const query = { dataset: 'own', dimensions: ['rows'], measures: ['n'] };
  await must('PUT', '/datasets/own', { connection: 'main', source, ...fields });
  await must('PUT', '/charts/own', { title: 'Own', type: 'table', query });
  await must('PUT', '/dashboards/own', { title: 'Own', charts: [{ chart: 'own' }] });
  await must('PUT', `${C}/views/viewkeeper.own`, { sql: `SELECT day, hex(${plain}) AS code FROM s.t AS t` });
  const { requests } = await must('POST', '/charts/own/request', {});
  await must('PUT', '/rollups/own_codes', query);
  await must('POST', '/rollups/own_codes/refresh', { wait: true });
  await must('POST', `${C}/views/viewkeeper.own/refresh`, { confirm: true });
  await must('POST', `${C}/scan`);
  const warehouse = await warehouseOf(await getConnection('main'));
  await warehouse
    .query(trustedSql(`SELECT nothing, encrypt('aes-128-ecb', body, '${SECRET}') FROM s.t`), { purpose: 'check' })
    .catch((err: unknown) => log().error({ err }, 'A query failed'));

  const views: string[] = (await must('GET', `${C}/views`)).views.map(({ id }) => id);
  const paths = everyGetPath({
    'connections/{connection}': ['main'],
    'views/{id}': views,
    'tables/{id}': ['s.keyed', 's.outside', 's.orders', 's.d'],
    'runs/{runId}': (await must('GET', `${C}/runs`)).runs.map(({ id }) => id),
    'costly-queries/{hash}': ['0', ...(await must('GET', `${C}/costly-queries`)).shapes.map(({ hash }) => hash)],
    'channels/{id}': (await must('GET', '/channels')).channels.map(({ id }) => id),
    'csv/{table}': ['native-views', 'charts', 'rollups'],
    'requests/{id}': requests.map(({ id }) => id),
    'datasets/{name}': ['own'],
    'charts/{name}': ['own'],
    'dashboards/{name}': ['own'],
    'rollups/{name}': ['own_codes'],
  });
  const keyed = { connection: 'main', source: { table: 's.keyed' }, measures: fields.measures };
  const chart = { title: 'Own', type: 'table', query: { ...query, dimensions: [] } };
  const changed = { kind: 'dataset', name: 'own', ...keyed, source, dimensions: { rows: { sql: 't.body' } } };
  const questions: [string, object][] = [
    ['/query/compare', query],
    ['/query/values', { dataset: 'own', field: 'rows' }],
    ['/query/rollup-sql', { query }],
    ['/rollups/suggest', { charts: ['own'] }],
    ['/rollups/preview', query],
    ['/rollups/export', { ...query, name: 'native' }],
    ['/charts/own/impact', chart],
    ['/datasets/own/impact', { ...keyed, source, dimensions: changed.dimensions }],
    ['/datasets/check', keyed],
    ['/datasets/preview', keyed],
    ['/datasets/propose', { connection: 'main', node: { alias: 't', table: 's.keyed' } }],
    ['/manifest/apply', { documents: [changed] }],
    [`${C}/import`, { sql: 'SELECT count() FROM s.t' }],
    [`${C}/import`, { sql: 'SELECT c, count() FROM s.keyed GROUP BY c' }],
    [`${C}/views/check`, { sql: 'SELECT k, c FROM s.keyed' }],
    [`${C}/views/check`, { sql: 'SELECT k, c FROM s.keyed', partitionBy: 'k' }],
    [`${C}/views/check`, { sql: 'SELECT k, count() AS n FROM s.parted GROUP BY k' }],
  ];
  const member = await addMember('Ann', 'analyst');
  const { secret } = await apiAs(member).tokens.create({ name: 'sweep', role: 'analyst' });
  const [toAdmin, toAnalyst] = [[await call('GET', '/metrics')], [] as Awaited<ReturnType<typeof call>>[]];
  for (const [answers, as] of [
    [toAdmin, call],
    [toAnalyst, callerWith(secret)],
  ] as const) {
    for (const use of ['auto', 'source']) answers.push(await as('POST', '/query', { ...query, use }));
    for (const id of views.filter((each) => each.startsWith('s.'))) {
      for (const action of ['verify', 'repair', 'prefilter', 'refresh'])
        answers.push(await as('POST', `${C}/views/${id}/${action}`));
    }
    for (const [path, body] of questions) answers.push(await as('POST', path, body));
    await flushQueryLog();
    for (const path of paths) answers.push(await as('GET', path));
  }

  const stored = [];
  for (const model of Object.values(Prisma.ModelName)) {
    const rows = await store()[model[0].toLowerCase() + model.slice(1)].findMany();
    stored.push({ line: model, text: JSON.stringify(rows, (_, item) => (typeof item === 'bigint' ? 0 : item)) });
  }
  const everything = [...toAdmin, ...toAnalyst, ...stored, { line: 'the log', text: logged.join() }];
  const holding = (marker: string, places: { line: string; text: string; headers?: string }[]) =>
    places.flatMap(({ line, text, headers }) => {
      const at = (text + headers).indexOf(marker);
      return at < 0 ? [] : `${line}: ${text.slice(Math.max(0, at - 90), at + 10)}`;
    });
  expect.soft(toAdmin.filter(({ status }) => status === 500)).toEqual([]);
  const answered = new Set(toAdmin.flatMap(({ line, status }) => (status === 200 ? line : [])));
  expect.soft(questions.filter(([path]) => !answered.has(`POST ${path}`))).toEqual([]);
  expect.soft([SECRET, PASSWORD, secret].flatMap((marker) => holding(marker, everything))).toEqual([]);
  expect.soft(holding(OWN_KEY, [...toAnalyst, everything.at(-1)!])).toEqual([]);
  const shown = holding(OWN_KEY, toAdmin).map((place) => place.split(':')[0]);
  expect
    .soft(shown)
    .toEqual([
      ...['/query', '/query/compare', '/rollups/preview', '/rollups/export', `${C}/import`].map(
        (path) => `POST ${path}`,
      ),
      ...['/datasets', '/datasets/own', `${C}/views/viewkeeper.own/definition`].map((path) => `GET ${path}`),
    ]);
  expect(logged.join()).toContain('nothing');
});
