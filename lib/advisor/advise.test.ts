import { beforeAll, describe, expect, it } from 'vitest';
import { flushQueryLog } from '@/lib/charts/query-log';
import { warehouseOf } from '@/lib/connections/pool';
import { readChangeRates } from '@/lib/engines/clickhouse/logs/change-rates';
import { scanConnection } from '@/lib/monitor/scan';
import { store } from '@/lib/store/store';
import { apiAs } from '@/testing/api';
import { JOINED, useSales } from '@/testing/sales';
import type { AdviceAnswer, RollupProposal } from './schema';

const { api, clickhouse, sales } = useSales();
const connection = 'main';
const advise = (share: number) => api.advisor.run({ connection, budget: { share }, wait: true });
const rollupsIn = ({ advice }: AdviceAnswer) =>
  advice!.proposals.filter(({ kind, state }) => kind !== 'retire' && state === 'open') as RollupProposal[];

let shop: Awaited<ReturnType<typeof sales>>;
beforeAll(async () => {
  shop = await sales();
  const days = { field: 'at', from: '2024-01-26', to: '2024-01-30' };
  await shop.ask({ time: days, dimensions: ['city'], measures: ['revenue'] });
  await shop.ask({
    time: days,
    dimensions: ['city'],
    measures: ['sales'],
    filters: [{ field: 'kind', op: 'eq', values: ['toys'] }],
  });
  await shop.ask({ time: { field: 'at', grain: 'minute' }, measures: ['sales'] });
  await shop.run("SELECT kind, max(units) FROM $.sales WHERE kind != 'a secret' GROUP BY kind", 'SYSTEM FLUSH LOGS');
  await flushQueryLog();
  await store().loggedQuery.updateMany({ data: { durationMs: 1000 } });
});

describe('the advisor', () => {
  it('proposes nothing that the budget cannot hold', async () => {
    const answer = await advise(0.001);
    expect(answer).toMatchObject({
      run: { status: 'succeeded' },
      advice: { proposals: [], totals: { queries: 3, sourceRows: 1584 } },
    });
  });

  it('runs once at a time, and keeps the last advice when a run is cancelled', async () => {
    await api.advisor.run({ connection });
    await expect(api.advisor.run({ connection })).rejects.toThrow('already running');
    await api.advisor.cancel({ connection });
    await expect
      .poll(async () => (await api.advisor.get({ connection })).run?.status, { timeout: 30_000 })
      .toBe('cancelled');
    expect((await api.advisor.get({ connection })).advice?.budget.share).toBe(0.001);
    await expect.poll(() => store().lease.count(), { timeout: 30_000 }).toBe(0);
  });

  it('proposes a rollup that answers later queries with other ranges, filters and measures', async () => {
    const proposals = rollupsIn(await advise(0.1));
    const [{ n }] = (await shop.rows(`SELECT uniqExact((toDate(at), city, kind)) AS n ${JOINED}`)) as [{ n: number }];
    expect(proposals).toMatchObject([
      {
        kind: 'build',
        rollup: { time: { grain: 'day' }, dimensions: ['city', 'kind'] },
        estimate: { rows: n, refreshMsPerDay: 0 },
        queries: 3,
      },
    ]);
    const [{ id, name, version, rollup, evidence }] = proposals as [RollupProposal];
    expect(evidence.filter(({ origin }) => origin === 'queryLog')).toMatchObject([
      { count: 1, text: expect.stringContaining('kind != ?') },
    ]);

    await api.advisor.dismiss({ connection, proposal: id });
    expect(rollupsIn(await advise(0.1)).map((each) => each.id)).not.toContain(id);
    await api.advisor.restore({ connection, proposal: id });
    await advise(0.1);

    await api.rollups.save({ ...rollup, name, version });
    await shop.refresh(name);
    expect((await api.advisor.get({ connection })).advice?.proposals).toMatchObject([{ id, state: 'done' }]);
    await shop.expectAnswer(
      {
        time: { field: 'at', from: '2024-02-01' },
        dimensions: ['kind'],
        measures: ['revenue', 'most'],
        filters: [{ field: 'city', op: 'eq', values: ['Lima'] }],
        orderBy: [{ field: 'kind' }],
      },
      'rollup',
      `SELECT kind, sum(price) AS revenue, max(units) AS most ${JOINED} WHERE at >= '2024-02-01' AND city = 'Lima' GROUP BY kind ORDER BY kind`,
    );
  });

  it('merges a rollup into one that nearly holds it, and hides that from whoever may not see the dataset', async () => {
    await shop.rollup(
      {
        time: { field: 'at', grain: 'day' },
        dimensions: ['city', 'kind'],
        measures: ['mean'],
        refresh: { mode: 'onChange' },
      },
      'twin',
    );
    const [merge, ...others] = rollupsIn(await advise(0.1));
    expect([merge?.name, ...(merge?.absorbs.map(({ name }) => name) ?? [])].sort()).toEqual([
      `${shop.name}_by_day_city_kind`,
      'twin',
    ]);
    expect(merge?.rollup.measures.toSorted()).toEqual(['mean', 'most', 'revenue', 'sales']);
    expect(others).toEqual([]);

    await api.access.restrict({ name: shop.name, role: 'admin' });
    const { advice } = await apiAs({ role: 'engineer' }).advisor.get({ connection });
    expect(advice).toMatchObject({ proposals: [], totals: { queries: 0, sourceRows: 0 } });
  });

  it('retires a native view only after a month of log without a read, with SQL that drops it', async () => {
    await shop.run(
      'CREATE MATERIALIZED VIEW $.idle ENGINE = MergeTree ORDER BY shop AS SELECT shop, count() AS n FROM $.sales GROUP BY shop',
      'SYSTEM FLUSH LOGS',
    );
    await scanConnection(connection);
    const retirements = async () => (await advise(0.001)).advice!.proposals.filter((each) => each.kind === 'retire');
    expect(await retirements()).toEqual([]);

    const [view, monthAgo] = [`${shop.name}.idle`, Date.now() - 33 * 86_400_000];
    const where = { connectionId_stream: { connectionId: connection, stream: 'reads' } };
    const { position } = await store().logCursor.findUniqueOrThrow({ where });
    const periods = [{ from: monthAgo, to: Date.now() }];
    await store().logCursor.update({ where, data: { position: { ...(position as object), periods } } });
    await store().countedView.updateMany({ where: { viewId: view }, data: { countedFrom: new Date(monthAgo) } });
    const found = await retirements();
    expect(found).toMatchObject([{ view, cause: 'unread' }]);
    await clickhouse.run(found[0]!.sql!);
    expect(await shop.rows("SELECT name FROM system.tables WHERE name = 'idle'")).toEqual([]);
  });
});

it('tells from part_log which partitions are written to, leaving out a first load', async () => {
  const read = async (settleSeconds: number) =>
    readChangeRates(await warehouseOf({ id: connection }), {
      tables: [`${shop.name}.sales`],
      from: Date.now() - 3_600_000,
      windowsSeconds: [3600],
      settleSeconds,
    });
  await shop.run("INSERT INTO $.sales VALUES ('2024-03-01 10:00:00', 1, 'toys', 1, 1)", 'SYSTEM FLUSH LOGS');
  const rates = await read(0);
  expect(rates.ok && rates.value.map(({ any, partitions }) => [any, partitions.get('20240301')])).toEqual([[1, 1]]);
  expect(await read(3600)).toEqual({ ok: true, value: [] });
});
