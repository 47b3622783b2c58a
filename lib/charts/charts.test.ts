import { beforeAll, describe, expect, it } from 'vitest';
import { deleteConnection, saveConnection } from '@/lib/connections/connections';
import { store } from '@/lib/store/store';
import { apiAs } from '@/testing/api';
import { useSales } from '@/testing/sales';
import { listChartReads } from './chart-reads';
import { flushQueryLog, pruneQueryLog } from './query-log';

const { api, clickhouse, sales } = useSales();

const chart = (name: string, dataset: string, dimensions: string[] = []) => ({
  name,
  title: name,
  type: 'bar' as const,
  query: { dataset, dimensions, measures: ['sales'] },
});
const dashboard = (name: string, ...charts: string[]) => ({
  name,
  title: name,
  charts: charts.map((chart) => ({ chart })),
});
const refusal = (code: string, message: string) => ({ code, message: expect.stringContaining(message) });

let shop: Awaited<ReturnType<typeof sales>>;
beforeAll(async () => {
  shop = await sales();
});

it('checks a chart against its dataset, and keeps one that a dashboard shows', async () => {
  await expect(api.charts.save(chart('a', shop.name, ['nope']))).rejects.toMatchObject(
    refusal('BAD_REQUEST', '"nope"'),
  );
  await api.charts.save(chart('a', shop.name));
  await api.charts.save(chart('b', shop.name));
  await expect(api.charts.save({ ...chart('a', shop.name), version: 5 })).rejects.toMatchObject({ code: 'CONFLICT' });
  await expect(api.dashboards.save(dashboard('wall', 'a', 'nope'))).rejects.toMatchObject(
    refusal('BAD_REQUEST', '"nope"'),
  );
  await expect(api.dashboards.save({ ...dashboard('wall', 'a'), timeRange: { from: 'soon' } })).rejects.toMatchObject(
    refusal('BAD_REQUEST', '"soon"'),
  );

  expect(await api.dashboards.save(dashboard('wall', 'b', 'a'))).toMatchObject({
    version: 1,
    connections: ['main'],
    charts: [{ chart: 'b', width: 6 }, { chart: 'a' }],
  });
  await expect(api.charts.remove({ name: 'a' })).rejects.toMatchObject(refusal('CONFLICT', '"wall"'));
  await api.dashboards.save({ ...dashboard('wall', 'b'), version: 1 });
  await api.charts.remove({ name: 'a' });
  await api.dashboards.remove({ name: 'wall' });
  expect((await api.charts.list({ dataset: shop.name })).charts.map(({ name }) => name)).toEqual(['b']);
});

it("logs each query with its route, for the chart's heat and for a while", async () => {
  const hot = await sales();
  const { query, heat } = await api.charts.save(chart('hot', hot.name, ['city']));
  await api.charts.save(chart('cold', hot.name, ['kind']));
  expect(heat).toEqual({ queries: 0, hitRate: null, meanMs: null, sourceMs: null, rollupMs: null, lastRoute: null });
  const slow = await api.charts.query({ ...query, chart: 'hot' });
  await hot.rollup({ dimensions: ['city'], measures: ['sales'] });
  const fast = await api.charts.query({ ...query, chart: 'hot' });
  await api.charts.query({ dataset: shop.name, measures: ['sales'], chart: 'hot' });
  expect((await api.charts.get({ name: 'hot' })).heat).toMatchObject({
    queries: 2,
    hitRate: 0.5,
    sourceMs: expect.closeTo(slow.durationMs),
    rollupMs: expect.closeTo(fast.durationMs),
    lastRoute: 'rollup',
  });
  const tables = [`${hot.name}.sales`, `${hot.name}.shops`];
  expect(await listChartReads('main')).toEqual(
    expect.arrayContaining([
      { name: 'hot', title: 'hot', dataset: hot.name, tables, rollups: [`viewkeeper.${hot.name}`] },
      { name: 'cold', title: 'cold', dataset: hot.name, tables, rollups: [] },
    ]),
  );

  await store().loggedQuery.updateMany({ where: { route: 'source' }, data: { at: new Date('2020-01-01') } });
  await pruneQueryLog();
  expect(await store().loggedQuery.findMany()).toMatchObject([
    { route: 'rollup', rollupName: hot.name, readBytes: fast.readBytes },
  ]);
});

it('drops the buffered queries of a dataset that was deleted, and no others', async () => {
  const [gone, kept] = [await sales(), await sales()];
  for (const { ask } of [gone, kept]) await ask({ measures: ['sales'] });
  await api.datasets.remove({ name: gone.name });
  await flushQueryLog();
  expect(await store().loggedQuery.count({ where: { datasetName: kept.name } })).toBe(1);
});

describe('a guest', () => {
  const guest = apiAs({ kind: 'guest' });
  const definition = (connection: string) => ({
    connection,
    source: { table: `${shop.name}.sales` },
    measures: { sales: { agg: 'count' as const } },
  });
  const rollup = (name: string, dataset: string) => ({ name, dataset, measures: ['sales'] });
  const theirs = { name: 'private' };

  beforeAll(async () => {
    await saveConnection('demo', { url: clickhouse.address(), allowWrites: true }, 'demo');
    for (const [caller, name, connection] of [
      [api, 'private', 'main'],
      [guest, 'open', 'demo'],
    ] as const) {
      await caller.datasets.save({ name, ...definition(connection) });
      await caller.charts.save(chart(name, name));
      await caller.dashboards.save(dashboard(name, name));
      await caller.rollups.save(rollup(name, name));
    }
    await api.dashboards.save(dashboard('mixed', 'open', 'private'));
  });

  it('sees and queries only what is on the demo', async () => {
    const lists = [
      (await guest.datasets.list({})).datasets,
      (await guest.charts.list({})).charts,
      (await guest.dashboards.list({})).dashboards,
      (await guest.rollups.list({})).rollups,
    ];
    expect(lists.map((list) => list.map(({ name }) => name))).toEqual([['open'], ['open'], ['open'], ['open']]);
    expect((await guest.charts.query({ dataset: 'open', measures: ['sales'] })).rows).toEqual([{ sales: 1584 }]);
  });

  it.each<[string, () => Promise<unknown>]>([
    ...(['datasets', 'charts', 'dashboards', 'rollups'] as const).flatMap((area) =>
      (['get', 'remove'] as const).map((verb): [string, () => Promise<unknown>] => [
        `${verb} others' ${area}`,
        () => guest[area][verb](theirs),
      ]),
    ),
    ['query another dataset', () => guest.charts.query({ dataset: 'private', measures: ['sales'] })],
    ['check a dataset elsewhere', () => guest.datasets.check(definition('main'))],
    ['list tables elsewhere', () => guest.datasets.tables({ connection: 'main' })],
    ['save a dataset elsewhere', () => guest.datasets.save({ name: 'new', ...definition('main') })],
    ['overwrite a dataset', () => guest.datasets.save({ ...theirs, ...definition('demo') })],
    ['chart another dataset', () => guest.charts.save(chart('new', 'private'))],
    ['overwrite a chart', () => guest.charts.save(chart('private', 'open'))],
    ['show another chart', () => guest.dashboards.save(dashboard('new', 'private'))],
    ['overwrite a dashboard', () => guest.dashboards.save(dashboard('mixed', 'open'))],
    ['roll up another dataset', () => guest.rollups.save(rollup('new', 'private'))],
    ['overwrite a rollup', () => guest.rollups.save(rollup('private', 'open'))],
    ['refresh a rollup', () => guest.rollups.refresh(theirs)],
    ['ask for a suggestion', () => guest.rollups.suggest({ charts: ['private'] })],
    ['preview another dataset', () => guest.rollups.preview(rollup('new', 'private'))],
    ['preview against another chart', () => guest.rollups.preview({ ...rollup('new', 'open'), charts: ['private'] })],
  ])('may not %s', async (_, call) => {
    await expect(call()).rejects.toMatchObject({ code: 'UNAUTHORIZED' });
  });

  it('loses its charts and dashboards with the demo', async () => {
    await deleteConnection('demo');
    const { dashboards } = await api.dashboards.list({});
    expect(dashboards.map(({ name, charts }) => [name, charts.length])).toEqual([
      ['mixed', 1],
      ['private', 1],
    ]);
  });
});
