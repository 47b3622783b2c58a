import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { configureAuth } from '@/lib/accounts/auth';
import type { Role } from '@/lib/accounts/roles';
import { handleApi } from '@/lib/api/handler';
import { saveConnection } from '@/lib/connections/connections';
import { planApply } from '@/lib/manifests/plan';
import { readYaml } from '@/lib/manifests/read-yaml';
import { KINDS } from '@/lib/manifests/schema';
import type { Caller } from '@/lib/manifests/state';
import { writePlan } from '@/lib/manifests/write';
import { store } from '@/lib/store/store';
import { apiAs } from '@/testing/api';
import { useClickHouse } from '@/testing/clickhouse';
import { SHOP_MANIFEST, SHOP_TABLES } from '@/testing/manifest';
import { addMember } from '@/testing/members';
import { useStore } from '@/testing/store';
import { inTerminal } from '@/testing/terminal';
import { runApply, type ApplyOptions } from './apply';
import { runExport } from './export';
import { listen, type HttpServer } from './http-server';
import type { Terminal } from './terminal';

const clickhouse = useClickHouse();
const folder = useStore();
const api = apiAs();
const ADMIN = 'the-admin-token';
let http: HttpServer;

beforeAll(async () => {
  http = await listen({ host: '127.0.0.1', port: 0, dev: false });
  configureAuth({ baseUrl: http.baseUrl, adminToken: ADMIN });
  http.open(async (request, response) => {
    const { method, url, headers } = request;
    const body = method === 'GET' ? undefined : new Uint8Array(await buffer(request));
    const answer = await handleApi(new Request(http.baseUrl + url, { method, headers: headers as HeadersInit, body }));
    response.writeHead(answer.status).end(await answer.text());
  });
  await clickhouse.run(...SHOP_TABLES);
  await saveConnection('main', { url: clickhouse.address(), allowWrites: true });
});
afterAll(() => http.close());

async function run(command: (terminal: Terminal) => Promise<unknown>, input = '') {
  const { status, ...printed } = await inTerminal(command, input);
  const [out, err] = [printed.out, printed.err].map((each) => each.replaceAll(folder.dataDir + path.sep, ''));
  return { status, out, err };
}

const options = (given: Partial<ApplyOptions>) => ({
  server: http.baseUrl,
  token: ADMIN,
  json: false,
  dryRun: false,
  ...given,
});
const exported = (given = {}) => run((terminal) => runExport(options(given), terminal));
const inFolder = (name: string) => path.join(folder.dataDir, name);

/** Files by name, of which a null one does not exist; or the text of the one file `f.yaml`. */
function apply(content: string | Record<string, string | Buffer | null>, given = {}) {
  const files = Object.entries(typeof content === 'string' ? { 'f.yaml': content } : content);
  for (const [name, bytes] of files) if (bytes !== null) writeFileSync(inFolder(name), bytes);
  return run((terminal) =>
    runApply(
      files.map(([name]) => inFolder(name)),
      options(given),
      terminal,
    ),
  );
}

/** Every version, and all that is queued or built. */
async function snapshot() {
  const select = { select: { version: true } };
  const { dataset, chart, dashboard, rollup, sqlView, run: runs } = store();
  return Promise.all([
    ...[
      dataset.findMany(select),
      chart.findMany(select),
      dashboard.findMany(select),
      rollup.findMany(select),
      sqlView.findMany(select),
    ],
    runs.count({ where: { managedViewKey: { not: null } } }),
    clickhouse.rows("SELECT name FROM system.tables WHERE database = 'viewkeeper' ORDER BY name"),
  ]);
}

const edited = (...pairs: [string, string][]) =>
  pairs.reduce((all, [old, fresh]) => all.replace(old, fresh), SHOP_MANIFEST);
const lineOf = (manifest: string, piece: string) => manifest.slice(0, manifest.indexOf(piece)).split('\n').length;
const chart = (name: string, title = 'A chart') =>
  `---\nkind: chart\nname: ${name}\ntitle: ${title}\ntype: number\nquery: {dataset: sales, measures: [sales]}\n`;

async function tokenOf(role: Role) {
  return (await apiAs(await addMember(role, role)).tokens.create({ name: 'CI', role })).secret;
}

describe('on an empty server', () => {
  test('a dry run checks views over views that do not exist yet, and changes nothing', async () => {
    const before = await snapshot();
    const { status, out, err } = await apply(SHOP_MANIFEST, { dryRun: true });
    expect([status, err]).toEqual([0, '']);
    expect(out.split('\n').slice(0, 3)).toEqual([
      '+ sqlView daily on main: new, will be built',
      '+ sqlView by_month on main: new, will be built',
      '+ dataset months: new',
    ]);
    expect(out).toContain('Dry run: 10 new, 0 changed, 0 unchanged; 4 views to build. Nothing was applied.');
    expect(await snapshot()).toEqual(before);
  });

  test('every problem is told at once with its file and line, and nothing is applied', async () => {
    const before = await snapshot();
    const wrong = edited(
      ["PREWHERE code != ''", "PREWHERE coed != ''"],
      ['sql: s.id', 'sql: s.idd'],
      ['measures: [sales, revenue]', 'measures:\n  - sales\n  - profit'],
      ['agg: count', 'agg: cuont'],
      ['measures: [total]\n---', 'measures: [totl]\n---'],
      ['title: Shop', 'title: Shop\ncolour: red'],
      ['chart: codes', 'chart: kodes'],
      ['title: All sales', 'title: 2024'],
    );
    const more = `kind: dataset\nname: other\nconnection: nowhere\nsource: {table: a.b}\nmeasures: {}
---\nkind: dataset\nname: third\nconnection: main\nmeasures: {}\nsource:\n  sql: |\n    SELECT day,\n      nope\n    FROM shop.sales
---\nkind: chart\nname: tabs\nquery:\n\tdataset: sales\n${chart('codes')}---\nkind: Chart\n---\nformat: viewkeeper/2\n`;
    const latin = Buffer.from('kind: chart\ntitle: café', 'latin1');
    const { status, out, err } = await apply({
      'a.yaml': wrong,
      'b.yaml': more,
      'c.yaml': '',
      'd.yaml': null,
      'e.yaml': latin,
    });
    const at = (piece: string, cause: string) => expect.stringMatching(`^a.yaml:${lineOf(wrong, piece)}: .*${cause}`);
    expect([status, out]).toEqual([2, '']);
    expect(err.trimEnd().split('\n')).toEqual([
      at('coed', 'coed'),
      at('s.idd', 'Field "id": .*idd'),
      at('cuont', 'expected one of "count"'),
      at('- profit', 'has no measure "profit"'),
      at('title: 2024', 'Put it in quotes'),
      at('totl', 'has no measure "totl"'),
      at('colour', 'no field "colour"'),
      at('kodes', 'no chart "kodes"'),
      'b.yaml:3: There is no connection "nowhere". This server has "main".',
      expect.stringMatching(/^b.yaml:14: .*nope/),
      expect.stringMatching(/^b.yaml:20: .*tab/),
      expect.stringMatching(`^b.yaml:23: .*same name.* a.yaml:${lineOf(wrong, 'name: codes')}.$`),
      expect.stringMatching(/^b.yaml:28: "Chart" is no kind/),
      expect.stringMatching(/^b.yaml:30: .*upgrade the server/),
      expect.stringMatching(/^c.yaml: It is empty/),
      'd.yaml: There is no such file or folder.',
      'e.yaml:2: This is not UTF-8 text. Save the file as UTF-8.',
      '17 problems. Nothing was applied.',
    ]);
    expect(await snapshot()).toEqual(before);
  });

  test('views that read each other are refused', async () => {
    const { err } = await apply(edited(['FROM shop.sales', 'FROM viewkeeper.by_month']));
    expect(err).toMatch(/^f.yaml:7: .*"by_month" would be built from itself: it reads the SQL view "daily", which/);
  });

  test('a build that fails takes back the views that were saved before it', async () => {
    const before = await snapshot();
    const { status, err } = await apply(edited(['sum(viewkeeper.daily.sales)', 'sum(toUInt8(code))']));
    expect([status, err]).toEqual([
      2,
      expect.stringMatching(/^f.yaml:3: The refresh of viewkeeper.by_month failed.*\n1 problem. Nothing was applied/),
    ]);
    expect(await snapshot()).toEqual(before);
  });

  test('documents in any order and across files are applied, and export as the same bytes', async () => {
    const documents = SHOP_MANIFEST.split('---\n').slice(1).reverse();
    const result = await apply({
      'a.yaml': documents.slice(0, 5).join('---\n'),
      'b.yaml': documents.slice(5).join('---\n'),
    });
    expect([result.status, result.err]).toEqual([0, '']);
    expect(await exported()).toMatchObject({ out: SHOP_MANIFEST, err: '' });

    for (const name of ['by_year', 'by_code']) await api.rollups.refresh({ name, wait: true });
    const ask = async (name: string) => api.charts.query((await api.charts.get({ name })).query);
    expect(await ask('total')).toMatchObject({ rows: [{ total: 3 }], route: { rollup: 'by_year' } });
    expect((await ask('007')).rows).toEqual([{ sales: 1 }]);
    expect(await store().viewOwner.count({ where: { personId: 'admin-token' } })).toBe(4);
  });
});

describe('on a server that has it all', () => {
  const UNCHANGED = { status: 0, out: 'Applied: 0 new, 0 changed, 10 unchanged.\n', err: '' };

  test('its export changes nothing, however the file was saved or given', async () => {
    const before = await snapshot();
    const windows = `\ufeff${SHOP_MANIFEST.replaceAll('\n', '\r\n')}`;
    const utf16 = Buffer.from(windows, 'utf16le');
    const keyless = edited(['partitionBy: toYYYYMM(month)\norderBy: month\n', '']);
    for (const bytes of [SHOP_MANIFEST, windows, utf16, Buffer.from(utf16).swap16(), keyless]) {
      expect(await apply({ 'f.yaml': bytes })).toEqual(UNCHANGED);
    }
    expect(await run((terminal) => runApply(['-'], options({}), terminal), windows)).toEqual(UNCHANGED);
    mkdirSync(inFolder('all/nested'), { recursive: true });
    writeFileSync(inFolder('all/notes.md'), 'Not YAML: [');
    expect(await apply({ all: null, 'all/nested/shop.yml': SHOP_MANIFEST })).toEqual(UNCHANGED);
    expect(await snapshot()).toEqual(before);
  });

  test('a dry run shows the diff, and the chart that would lose its rollup', async () => {
    const before = await snapshot();
    const narrower = edited(['dimensions: [__proto__]\nmeasures', 'dimensions: [id]\nmeasures']);
    const { out } = await apply(narrower, { dryRun: true });
    expect(out).toContain('~ rollup by_code: changed, will be rebuilt\n');
    expect(out).toContain('    -dimensions: [__proto__]\n    +dimensions: [id]\n');
    expect(out).toMatch(/Charts that would lose their rollup:\n {2}codes: .*by_code/);
    expect(JSON.parse((await apply(narrower, { dryRun: true, json: true })).out)).toMatchObject({
      applied: false,
      changes: expect.arrayContaining([
        { kind: 'rollup', name: 'by_code', action: 'changed', build: 'rebuild', diff: expect.any(String) },
      ]),
      impact: { charts: [{ chart: 'codes', lost: [{ rollup: 'by_code' }] }] },
    });
    expect(await snapshot()).toEqual(before);
  });

  test("a rollup in the files is rebuilt when its dataset's change needs it, and only then", async () => {
    const plan = async (pair: [string, string]) => (await apply(edited(pair), { dryRun: true })).out;
    expect(await plan(['agg: count', 'agg: count\n    where: s.id > 1'])).toContain(
      '= rollup by_code: its dataset changed, will be rebuilt',
    );
    expect(await plan(['agg: count', 'agg: count\n    label: Sales'])).not.toContain('rollup');
  });

  test('a dry run names what it cannot foresee', async () => {
    const daily = SHOP_MANIFEST.split('---\n')[2]!.replace('count() AS sales', 'count() AS n');
    const moved = `---\nkind: sqlView\nname: fresh\nconnection: main\nsql: SELECT DISTINCT code FROM shop.sales
---\nkind: dataset\nname: fresh\nconnection: main\nsource: {table: viewkeeper.fresh}\nmeasures: {sales: {agg: count}}
${chart('codes').replace('dataset: sales', 'dataset: fresh')}`;
    expect(JSON.parse((await apply(daily + moved, { dryRun: true, json: true })).out).notes).toEqual([
      expect.stringContaining('The SQL view "by_month" reads viewkeeper.daily'),
      expect.stringContaining('The chart "codes" may lose its rollup'),
    ]);
  });

  test('an unchanged document that a change would break is a problem', async () => {
    const renamed = edited(['count() AS sales', 'count() AS n'], ['  id:\n', '  number:\n']);
    expect((await apply(renamed)).err.split('\n')).toEqual([
      expect.stringMatching(/^f.yaml:8: .*sales/),
      expect.stringMatching(`^f.yaml:${lineOf(renamed, 'field: id')}: Dataset "sales" has no field "id"`),
      '2 problems. Nothing was applied.',
      '',
    ]);
  });

  test('a failure after a view was rebuilt restores its definition and its rows', async () => {
    const failing = edited(
      ['count() AS sales', 'count() * 2 AS sales'],
      ['sum(viewkeeper.daily.sales)', 'sum(toUInt8(code))'],
      ['sql: m.total', 'sql: m.total + 0'],
    );
    expect((await apply(failing)).err).toMatch(/by_month failed.*\n1 problem. Nothing was applied/);
    expect((await exported()).out).toBe(SHOP_MANIFEST);
    expect(await clickhouse.rows('SELECT toString(sum(sales)) AS n FROM viewkeeper.daily')).toEqual([{ n: '3' }]);
  });

  test('an edit between the check and the write stops all of it', async () => {
    const routes = Object.fromEntries(
      KINDS.map((kind) => [kind, { read: 'viewer', save: 'viewer', route: '', action: 'Raced' }]),
    );
    const caller = { actor: await addMember('Ann', 'admin'), routes } as Caller;
    const plan = await planApply(
      readYaml(chart('first') + chart('raced')).map(({ value }) => value),
      caller,
      true,
    );
    await apply(chart('raced', 'Theirs'));
    expect((await writePlan(plan, caller)).problems).toMatchObject([
      { document: 1, message: expect.stringContaining('already exists') },
    ]);
    expect(await store().chart.findMany({ where: { name: { in: ['first', 'raced'] } } })).toMatchObject([
      { definition: { title: 'Theirs' } },
    ]);
    expect(await store().auditEntry.count({ where: { action: 'Raced' } })).toBe(0);
  });

  test('each kind needs its own role, each change is audited, and restricted datasets stay hidden', async () => {
    const token = await tokenOf('analyst');
    const own = await exported({ token });
    expect(own.err).toBe('viewkeeper: SQL views are left out: reading them needs the engineer role.\n');
    expect((await apply(own.out.replace('sql: s.id', 'sql: s.id + 1'), { token })).err).toContain(
      'Saving the dataset "sales" needs the engineer role, and yours is analyst.',
    );
    expect((await apply(own.out.replace('Sales by code', 'Codes'), { token })).status).toBe(0);
    expect((await api.audit.list({ limit: 2 })).entries).toMatchObject([
      {
        action: 'Save a chart',
        object: 'codes',
        actor: { role: 'analyst' },
        changes: [{ field: 'title', before: 'Sales by code', after: 'Codes' }],
      },
      { action: 'Apply files', outcome: 'succeeded' },
    ]);

    await store().restriction.create({ data: { datasetName: 'months', role: 'admin' } });
    const restricted = (await exported({ token })).out;
    expect(restricted).not.toMatch(/months|by_year|total/);
    expect((await apply(chart('total'), { token })).err).toContain('taken by something that your role cannot see');
    expect((await apply(chart('peek').replace('dataset: sales', 'dataset: months'), { token })).err).toContain(
      'There is no dataset "months"',
    );
    expect((await apply(restricted.replace('title: Shop', 'title: Store'), { token })).status).toBe(0);
    expect((await api.dashboards.get({ name: 'shop' })).charts).toMatchObject([{ chart: 'total' }, { chart: 'codes' }]);
  });

  test('a dataset can be applied right after the view that it reads', async () => {
    await apply('kind: sqlView\nname: codes\nconnection: main\nsql: SELECT DISTINCT code FROM shop.sales');
    const dataset =
      'kind: dataset\nname: codes\nconnection: main\nsource: {table: viewkeeper.codes}\nmeasures: {n: {agg: count}}';
    expect(await apply(dataset)).toMatchObject({ status: 0, err: '' });
    expect((await api.charts.query({ dataset: 'codes', measures: ['n'] })).rows).toEqual([{ n: 3 }]);
  });

  test('a failed apply does not take back a rollup that something else reads, and says so', async () => {
    await clickhouse.run('CREATE VIEW shop.reader (n UInt64) AS SELECT count() AS n FROM viewkeeper.awaited');
    const { err } = await apply(
      `kind: rollup\nname: awaited\ndataset: sales\nmeasures: [sales]\n---
kind: sqlView\nname: fails\nconnection: main\nsql: SELECT sum(toUInt8(code)) AS n FROM shop.sales\n---
kind: sqlView\nname: last\nconnection: main\nsql: SELECT count() AS n FROM viewkeeper.awaited, viewkeeper.fails`,
    );
    expect(err).toContain(
      'The rollup "awaited" was saved first, and undoing that failed. Other views or datasets read',
    );
    expect(await store().managedView.findMany({ where: { name: { in: ['awaited', 'fails', 'last'] } } })).toMatchObject(
      [{ name: 'awaited' }],
    );
  });

  test('a secret in SQL is not exported, and is kept by applying the export', async () => {
    const sql = "hex(encrypt('aes-128-ecb', t.code, 'hunter2hunter2xx'))";
    await apply(
      `kind: dataset\nname: keys\nconnection: main\nsource: {table: shop.sales}\nmeasures: {}\ndimensions:\n  k:\n    sql: ${sql}`,
    );
    const { out, err } = await exported();
    expect(out).not.toContain('hunter2');
    expect(err).toContain('dataset "keys"');
    expect((await apply(out.replace('name: keys', 'name: keys\ntitle: Keys'))).out).not.toContain('hunter2');
    expect(await api.datasets.get({ name: 'keys' })).toMatchObject({ title: 'Keys', dimensions: { k: { sql } } });
    expect((await apply(out.replace('name: keys', 'name: copy'))).err).toContain('Write the secret in its place');
  });

  test('a stream may be larger than the 1 MiB of other routes', async () => {
    const filters = `filters: [{field: __proto__, op: in, values: [${Array(120).fill('x'.repeat(10_000))}]}]`;
    expect(await apply(chart('large').replace('[sales]', `[sales], ${filters}`))).toMatchObject({ status: 0, err: '' });
  });

  test('a dry run takes more than a thousand charts', async () => {
    const charts = Array.from({ length: 1100 }, (_, index) => chart(`many-${index}`)).join('');
    const { out, err } = await apply(charts, { dryRun: true });
    expect([out, err]).toEqual([expect.stringContaining('1100 new'), '']);
  });

  test('a wrong address or token is told as such', async () => {
    await expect(exported({ server: 'localhost:3000' })).rejects.toThrow('--server is the address');
    await expect(exported({ token: 'wrong' })).rejects.toThrow(/token/);
    const closed = await listen({ host: '127.0.0.1', port: 0, dev: false });
    closed.close();
    await expect(exported({ server: closed.baseUrl })).rejects.toThrow('that Viewkeeper is running');
  });
});
