import { afterEach, describe, expect, it, vi } from 'vitest';
import { warehouseOf } from '@/lib/connections/pool';
import { CodedError } from '@/lib/core/errors';
import { runNextRefresh } from '@/lib/refresh/queue';
import { queueDueRefreshes } from '@/lib/refresh/scheduler';
import { display } from '@/lib/sql/template';
import { store } from '@/lib/store/store';
import { JOINED, reasonCodes, useSales } from '@/testing/sales';

const { api, clickhouse, dataset, sales } = useSales();

afterEach(async () => {
  vi.restoreAllMocks();
  for (const { name } of (await api.rollups.list({})).rollups) await api.rollups.remove({ name });
});

const work = () => runNextRefresh(new AbortController().signal);
const tables = async () => (await clickhouse.rows('SHOW TABLES FROM viewkeeper')).map(({ name }) => name);
const inHours = (hours: number) => Date.now() + hours * 3_600_000;
const refuse = () => Promise.reject(new CodedError('WAREHOUSE_ERROR', 'No space left'));

/** Runs `interfere` before the next `times` commands that start with `prefix`. */
async function before(prefix: string, interfere: () => Promise<unknown>, times = 1) {
  const warehouse = await warehouseOf({ id: 'main' });
  const { command } = warehouse;
  vi.spyOn(warehouse, 'command').mockImplementation(async (statement, options) => {
    if (display(statement).startsWith(prefix) && times-- > 0) await interfere();
    return command(statement, options);
  });
}

/** A rollup by city that is built, and then edited to be by kind. */
async function edited() {
  const shop = await sales();
  const { name } = shop;
  const edit = (by: string) =>
    api.rollups.save({ name, dataset: name, dimensions: [by], measures: ['sales'], refresh: { mode: 'manual' } });
  await edit('city');
  await shop.refresh();
  return {
    ...shop,
    edit,
    pending: await edit('kind'),
    status: () => api.rollups.get({ name }),
    expectBy: (by: string, route: 'rollup' | 'hybrid' | 'source') =>
      shop.expectAnswer(
        { dimensions: [by], measures: ['sales'] },
        route,
        `SELECT ${by}, count() AS sales ${JOINED} GROUP BY 1 ORDER BY 1`,
      ),
  };
}

describe('editing a rollup', () => {
  it('serves the old version, exactly, until the new one takes over its id, table and history', async () => {
    const shop = await edited();
    const id = `viewkeeper.${shop.name}`;
    expect(shop.pending).toMatchObject({ id, version: 2, servingVersion: 1, build: { state: 'queued' } });
    await shop.expectBy('city', 'rollup');
    await shop.expectBy('kind', 'source');

    let during: Promise<unknown> | undefined;
    const write = () => shop.run("INSERT INTO $.sales VALUES ('2024-01-26 10:00:00', 1, 'toys', 1, 1)");
    await before('ALTER', () => (during = write().then(() => shop.expectBy('city', 'hybrid'))));
    await work();
    expect(await during).toBeDefined();

    expect(await shop.status()).toMatchObject({ id, version: 2, servingVersion: 2, build: { state: 'ready' } });
    await shop.expectBy('kind', 'hybrid');
    await shop.expectBy('city', 'source');
    expect(await shop.refresh()).toEqual({ refreshedPartitions: ['20240126'] });
    expect(await tables()).toEqual([shop.name]);
    expect(await shop.rows(`SELECT uniqExact(by_kind) AS kinds FROM ${id}`)).toEqual([{ kinds: 3 }]);
    const runs = await store().run.findMany({ where: { viewId: id }, orderBy: { id: 'asc' } });
    expect(runs.map(({ trigger, status }) => `${trigger} ${status}`)).toEqual([
      'build succeeded',
      'build succeeded',
      'manual succeeded',
    ]);
  });

  it("switches to the new version's encoding table, and drops the old one's", async () => {
    const shop = await sales();
    const counted = { measures: ['shops'], distinct: { shops: { method: 'encoded' as const } } };
    await shop.rollup(counted);
    const old = await tables();
    await shop.rollup({ ...counted, dimensions: ['kind'] });
    await shop.run("INSERT INTO $.sales VALUES ('2024-01-26 10:00:00', 9, 'toys', 1, 1)");
    await shop.expectAnswer({ measures: ['shops'] }, 'hybrid', 'SELECT uniqExact(shop) AS shops FROM $.sales');
    const now = await tables();
    expect([now.length, now.filter((name) => old.includes(name))]).toEqual([2, [shop.name]]);
  });

  it.each(['EXCHANGE', 'DROP TABLE IF EXISTS viewkeeper._next'])(
    'finishes a switch that stopped before %s, without building again',
    async (step) => {
      const shop = await edited();
      await before(step, refuse);
      await work();
      await shop.expectBy('kind', step === 'EXCHANGE' ? 'source' : 'rollup');
      await queueDueRefreshes();
      await work();
      await shop.expectBy('kind', 'rollup');
      expect(await tables()).toEqual([shop.name]);
      expect(await store().run.findFirst({ orderBy: { id: 'desc' } })).toMatchObject({ partitions: [] });
    },
  );

  it('gives up a build that keeps failing, drops its table, and builds it on request', async () => {
    const shop = await edited();
    await before('INSERT', refuse, 4);
    for (let hour = 1; await work(); hour++) await queueDueRefreshes(inHours(hour));
    expect(await shop.status()).toMatchObject({
      servingVersion: 1,
      build: { state: 'failed', error: 'No space left' },
    });
    expect(await tables()).toEqual([shop.name]);
    await shop.expectBy('city', 'rollup');
    await shop.refresh();
    await shop.expectBy('kind', 'rollup');
  });

  it.each([
    ['shop', 1],
    ['city', 3],
  ])('abandons the build when it is edited again, to be by %s', async (by, servingVersion) => {
    const shop = await edited();
    await before('ALTER', () => shop.edit(by));
    await work();
    expect(await shop.status()).toMatchObject({ version: 3, servingVersion });
    await shop.expectBy('city', 'rollup');
    await queueDueRefreshes();
    expect(await tables()).toEqual([shop.name]);
    await shop.refresh();
    await shop.expectBy(by, 'rollup');
  });

  it.each(['ALTER', 'EXCHANGE'])('leaves nothing when it is deleted just before the %s', async (step) => {
    const shop = await edited();
    let removal: Promise<unknown> | undefined;
    await before(step, async () => {
      removal = api.rollups.remove({ name: shop.name });
      await (step === 'EXCHANGE'
        ? refuse()
        : expect.poll(() => store().run.count({ where: { status: 'running' } })).toBe(0));
    });
    await work();
    expect(await removal).toEqual({ ok: true });
    expect([await tables(), await store().managedView.count()]).toEqual([[], 0]);
  });
});

describe('retention', () => {
  const visits = (partitionBy: string) =>
    dataset(
      [
        `CREATE TABLE $.t (at DateTime('UTC'), k UInt8) ENGINE = MergeTree PARTITION BY ${partitionBy} ORDER BY at`,
        // Two rows on each of the days 0, 10, 20 and 30 before today.
        "INSERT INTO $.t SELECT toStartOfDay(now('UTC')) - intDiv(number, 2) * 864000, number % 2 FROM numbers(8)",
      ],
      {
        source: { table: '$.t' },
        dimensions: { at: { sql: 'at' }, k: { sql: 'k' } },
        measures: { n: { agg: 'count' } },
      },
    );
  const daily = { time: { field: 'at', grain: 'day' as const }, measures: ['n'] };
  const daysAgo = (days: number) => new Date(inHours(-24 * days)).toISOString().slice(0, 10);

  it('leaves old partitions to the source, and follows a change of the limit without a rebuild', async () => {
    const t = await visits('toDate(at)');
    const held = () => t.rows(`SELECT count() AS days FROM viewkeeper.${t.name}`);
    const total = 'SELECT count() AS n FROM $.t';
    await t.rollup({ ...daily, retentionDays: 25 });
    expect(await held()).toEqual([{ days: 3 }]);

    await t.run('INSERT INTO $.t SELECT now() - 30 * 86400, 1', 'INSERT INTO $.t SELECT now() - 90 * 86400, 1');
    expect(await t.refresh()).toEqual({ refreshedPartitions: [] });
    await api.views.scan({ connection: 'main' });
    expect(await api.views.get({ connection: 'main', id: `viewkeeper.${t.name}` })).toMatchObject({ health: 'fresh' });
    expect(reasonCodes(await t.expectAnswer({ measures: ['n'] }, 'hybrid', total))).toEqual(['beyond-retention']);
    const recent = { time: { field: 'at', from: daysAgo(15) }, measures: ['n'] };
    await t.expectAnswer(recent, 'rollup', `${total} WHERE at >= '${daysAgo(15)}'`);
    const old = { time: { field: 'at', to: daysAgo(27) }, measures: ['n'] };
    const answer = await t.expectAnswer(old, 'source', `${total} WHERE at < '${daysAgo(27)}'`);
    expect(reasonCodes(answer)).toEqual(['beyond-retention']);

    const keep = (retentionDays?: number) =>
      api.rollups.save({ name: t.name, dataset: t.name, ...daily, retentionDays });
    expect(await keep(5)).toMatchObject({ version: 2, servingVersion: 2 });
    await t.expectAnswer({ measures: ['n'] }, 'hybrid', total);
    await work();
    expect(await held()).toEqual([{ days: 1 }]);
    await keep();
    await work();
    await t.expectAnswer({ measures: ['n'] }, 'rollup', total);
  });

  it.each(['k', 'tuple()'])('is refused for a source partitioned by %s', async (key) => {
    const t = await visits(key);
    await expect(t.rollup({ ...daily, retentionDays: 7 })).rejects.toMatchObject({
      code: 'BAD_REQUEST',
      message: expect.stringContaining('is not partitioned by one Date or DateTime column'),
    });
  });
});
