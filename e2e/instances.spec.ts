import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test, type APIRequestContext } from '@playwright/test';
import { findPostgres, WITHOUT_POSTGRES } from '@/scripts/steps/postgres.mjs';
import { startBalancer } from '@/testing/balancer';
import { testClickHouse } from '@/testing/clickhouse-server';
import { postgresRows, startPostgres } from '@/testing/postgres-server';
import { MEMBER_PASSWORD } from './members';
import { startViewkeeper, type Viewkeeper } from './viewkeeper';

const VIEW = '/connections/default/views/viewkeeper.by_shop';
const QUERY = { dataset: 'sales', dimensions: ['shop'], measures: ['total'], orderBy: [{ field: 'shop' }] };

/** By more than a lease lasts, so that by this clock every other instance's has lapsed. */
const FAST_CLOCK = `--import=data:text/javascript,${encodeURIComponent(`
  const now = Date.now;
  Date.now = () => now() + 30000;
  globalThis.Date = new Proxy(Date, {
    construct: (real, given, as) => Reflect.construct(real, given.length ? given : [Date.now()], as),
  });`)}`;

const dataset = (total: string) => ({
  connection: 'default',
  source: { alias: 's', table: 'shop.sales' },
  dimensions: { shop: { sql: 's.shop' } },
  measures: { total: { agg: 'sum', sql: total } },
});

const cleanUps: (() => unknown)[] = [];
test.afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

/** A way to ClickHouse on which a run can be left waiting for ever, at a known step. */
async function startDetour(address: string) {
  const silent = createServer();
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  const balancer = await startBalancer([address, `http://127.0.0.1:${(silent.address() as AddressInfo).port}`]);
  cleanUps.push(balancer.close, () => silent.close().closeAllConnections());
  let isArmed = false;
  balancer.choose = (request) => {
    if (!isArmed || !request.includes('REPLACE PARTITION')) return 0;
    isArmed = false;
    return 1;
  };
  return {
    address: balancer.address,
    stallNextSwap() {
      isArmed = true;
      return once(silent, 'request');
    },
  };
}

async function startTwo() {
  const clickhouse = testClickHouse();
  cleanUps.push(clickhouse.dispose);
  const [postgres] = await Promise.all([startPostgres(), clickhouse.start()]);
  cleanUps.push(postgres.dispose);
  const detour = await startDetour(clickhouse.address());

  async function start(more: Record<string, string>) {
    const env = { DATABASE_URL: postgres.url, VIEWKEEPER_SECRET: 'secret-of-both', ...more };
    const instance = await startViewkeeper({ flags: [`--clickhouse=${detour.address}`, '--allow-writes'], env });
    cleanUps.push(instance.dispose);
    return instance;
  }
  const both = await Promise.all([start({}), start({ NODE_OPTIONS: FAST_CLOCK })]);

  /** The instance behind each lease whose name is LIKE `pattern`. */
  async function holdersOf(pattern: string) {
    const statement = `SELECT holder FROM "Lease" WHERE name LIKE '${pattern}' ORDER BY name`;
    const rows = await postgresRows<{ holder: string }>(postgres.url, statement);
    return rows.map(({ holder }) => both.find(({ pid }) => holder.includes(` ${pid} `))!);
  }
  return { clickhouse, detour, both, holdersOf };
}

async function expectSharedAccounts(a: Viewkeeper, b: Viewkeeper, browser: APIRequestContext) {
  const email = 'ada@example.com';
  const status = async (url: string, headers = {}) => (await browser.get(url, { headers })).status();
  const landing = async (link: string) => (await fetch(link, { redirect: 'manual' })).headers.get('location');
  expect([await landing(a.signInLink), await landing(b.signInLink)]).toEqual(['/', '/sign-in?link=used']);

  const { link } = await a.api('POST', '/invitations', { email, role: 'engineer' });
  const data = { secret: new URL(link).hash.slice(1), name: 'Ada', password: MEMBER_PASSWORD };
  await expect(await browser.post(`${b.url}/api/auth/invitation/accept`, { data })).toBeOK();
  const made = await browser.post(`${a.url}/api/v1/tokens`, { data: { name: 'script', role: 'viewer' } });
  const token = await made.json();
  const [sales, bearer] = [`${b.url}/api/v1/datasets/sales`, { authorization: `Bearer ${token.secret}` }];
  expect(await status(sales, bearer)).toBe(200);
  await a.api('DELETE', `/tokens/${token.id}`);
  expect(await status(sales, bearer)).toBe(401);

  await a.api('PUT', '/datasets/sales/restriction', { role: 'engineer' });
  expect(await status(sales)).toBe(200);
  await a.api('PATCH', `/members/${token.owner.id}`, { role: 'viewer' });
  expect([403, 404]).toContain(await status(sales));

  const answers = [];
  for (const { url } of [a, b, a, b, a, b]) {
    answers.push((await browser.post(`${url}/api/auth/sign-in`, { data: { email, password: 'mistyped' } })).status());
  }
  expect(answers).toEqual([401, 401, 401, 401, 401, 429]);
}

test(
  'two instances on one PostgreSQL share the work and take over from each other',
  { tag: '@extended' },
  async ({ request }) => {
    test.skip(!findPostgres(), WITHOUT_POSTGRES);
    const { clickhouse, detour, both, holdersOf } = await startTwo();
    const [a, b] = both;
    const sell = (day: number) =>
      clickhouse.run(`INSERT INTO shop.sales SELECT toDate('2024-01-0${day}'), number % 3, number FROM numbers(10)`);
    const byHand = (total: string) =>
      clickhouse.rows(`SELECT shop, toFloat64(sum(${total})) AS total FROM shop.sales GROUP BY shop ORDER BY shop`);
    const refresh = (instance: Viewkeeper, wait: boolean) => instance.api('POST', '/rollups/by_shop/refresh', { wait });
    async function expectAnswer(instance: Viewkeeper, kind: string, total = 'cents') {
      expect(await instance.api('POST', '/query', QUERY)).toMatchObject({ route: { kind }, rows: await byHand(total) });
    }

    await test.step('they divide the recurring work', async () => {
      await expect.poll(async () => new Set(await holdersOf('duty %')).size).toBe(2);
    });

    await test.step('an edit through one holds on the other at once', async () => {
      await clickhouse.run(
        'CREATE DATABASE shop',
        'CREATE TABLE shop.sales (day Date, shop UInt8, cents UInt32) ENGINE = MergeTree PARTITION BY day ORDER BY shop',
      );
      await Promise.all([1, 2, 3].map(sell));
      await a.api('PUT', '/datasets/sales', dataset('s.cents * 2'));
      await expectAnswer(b, 'source', 'cents * 2');
      await a.api('PUT', '/datasets/sales', dataset('s.cents'));
      await expectAnswer(b, 'source');

      const rollup = { dataset: 'sales', dimensions: ['shop'], measures: ['total'], refresh: { mode: 'manual' } };
      await a.api('PUT', '/rollups/by_shop', rollup);
      await refresh(a, true);
      await expectAnswer(b, 'rollup');
      await a.api('POST', '/connections/default/scan');
      await a.api('POST', `${VIEW}/stop-routing`, { confirm: true });
      await expectAnswer(b, 'source');
      await a.api('POST', `${VIEW}/resume-routing`, { confirm: true });

      const target = { table: 'shop.sales', column: 'cents', confirm: true };
      const { block } = await a.api('POST', '/connections/default/blocks', target);
      await expect(b.api('POST', '/query', QUERY)).rejects.toThrow('FORBIDDEN');
      await a.api('DELETE', `/connections/default/blocks/${block.id}`);
      await expectAnswer(b, 'rollup');
    });

    await test.step('links, sessions, tokens, roles and limits are shared', () => expectSharedAccounts(a, b, request));

    const survivor = await test.step('the run of one that is killed is finished by the other', async () => {
      await Promise.all([2, 4].map(sell));
      await Promise.all([detour.stallNextSwap(), refresh(a, false)]);
      const [victim] = await holdersOf('refresh:%');
      const other = victim === a ? b : a;
      const waiting = refresh(other, true);
      expect((await other.api('POST', '/query', QUERY)).rows).toEqual(await byHand('cents'));
      await victim.stop('SIGKILL');

      expect((await waiting).refreshedPartitions).toEqual(expect.arrayContaining(['20240102', '20240104']));
      await expectAnswer(other, 'rollup');
      const { runs } = await other.api('GET', `${VIEW}/runs`);
      expect(runs.filter(({ status }: { status: string }) => status !== 'succeeded')).toMatchObject([
        { status: 'failed', error: expect.stringContaining('The worker stopped') },
      ]);
      return other;
    });

    await test.step('scans and upkeep go on', async () => {
      await expect.poll(() => holdersOf('duty %')).toEqual([survivor, survivor]);
      await clickhouse.run('CREATE MATERIALIZED VIEW shop.late ENGINE = Memory AS SELECT shop FROM shop.sales');
      await survivor.api('PUT', '/connections/default', { url: detour.address, scanIntervalSeconds: 5 });
      await expect
        .poll(async () => (await survivor.api('GET', '/connections/default/views')).views)
        .toContainEqual(expect.objectContaining({ id: 'shop.late' }));
    });

    await test.step('a clean stop in the middle of a run leaves no lease to wait for', async () => {
      await sell(5);
      const stalled = detour.stallNextSwap();
      const waiting = refresh(survivor, true).catch(() => undefined);
      await stalled;
      await Promise.all([survivor.stop(), waiting]);
      expect(await holdersOf('%')).not.toContain(survivor);
    });
  },
);
