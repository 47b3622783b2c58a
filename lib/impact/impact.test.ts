import { describe, expect, it } from 'vitest';
import { listChartReads } from '@/lib/charts/chart-reads';
import { scanConnection } from '@/lib/monitor/scan';
import { store } from '@/lib/store/store';
import { apiAs } from '@/testing/api';
import { JOINED, reasonCodes, SALES, useSales } from '@/testing/sales';
import { forecastImpact } from './forecast';
import { pruneWatches, watchColumns } from './watch';

const { api, clickhouse, sales } = useSales();
const ann = apiAs({ id: 'ann', name: 'Ann', role: 'engineer' });
const bob = apiAs({ id: 'bob', name: 'Bob', role: 'analyst' });
const connection = 'main';

const { at, shop, kind, city } = SALES.dimensions;
const MEASURES = {
  sales: SALES.measures.sales,
  revenue: SALES.measures.revenue,
  most: SALES.measures.most,
};

/** Ann's rollup by day, kind and city, and three charts that it covers. */
async function shopWithCharts() {
  const world = await sales({ measures: MEASURES });
  const { name } = world;
  const stored = {
    dataset: name,
    time: { field: 'at', grain: 'day' },
    dimensions: ['kind', 'city'],
    measures: ['sales', 'revenue', 'most'],
    refresh: { mode: 'manual' },
  };
  await ann.rollups.save({ name, ...stored });
  await world.refresh();
  const chart = (title, query) => ({
    name: `${name} ${title}`,
    title,
    type: 'table',
    query: { dataset: name, ...query },
  });
  const charts = {
    kinds: chart('kinds', { dimensions: ['kind'], measures: ['revenue'] }),
    cities: chart('cities', { dimensions: ['city'], measures: ['sales'] }),
    days: chart('days', { time: { field: 'at', grain: 'day' }, measures: ['most'] }),
  };
  for (const each of Object.values(charts)) await bob.charts.save(each);
  const { version, updatedAt, fields, ...definition } = world.saved;
  return {
    ...world,
    stored,
    charts,
    definition,
    forecast: (changes) => api.impact.dataset({ ...definition, ...changes }),
    trouble: async () => (await api.impact.list({ connection })).datasets.find(({ dataset }) => dataset === name),
    view: () => api.views.get({ connection, id: `viewkeeper.${name}` }),
    told: () => toldOf(name),
    watch: () => watchColumns(connection, { kind: 'dataset', subject: name }),
  };
}

/** What Ann was told that names a database. */
async function toldOf(name) {
  const { notifications } = await ann.notifications.list({});
  return notifications.filter(
    ({ topic, title, link }) => topic === 'impact' && new RegExp(`${name}\\b`).test(title + link),
  );
}

const effects = ({ charts }) => charts.map(({ title, effect }) => `${title} ${effect}`).sort();

describe('charts, dashboards and rollups', () => {
  it('warns before an edit costs a chart its rollup, and tells the owner afterwards', async () => {
    const world = await shopWithCharts();
    const { name, charts } = world;
    const edit = (query) => ({ ...charts.kinds, query: { ...charts.kinds.query, ...query } });
    const [harmless, costly] = [edit({ dimensions: ['city'] }), edit({ dimensions: ['shop'] })];
    expect(await bob.impact.chart(harmless)).toEqual({ charts: [], rollups: [] });
    expect((await bob.impact.chart(costly)).charts).toMatchObject([
      {
        effect: 'slower',
        sourceMs: null,
        lost: [{ rollup: name, reasons: [{ code: 'dimension-missing', field: 'shop' }] }],
      },
    ]);
    const run = await bob.charts.query(costly.query);
    expect(run.route.kind).toBe('source');
    expect((await bob.impact.chart(costly)).charts[0].sourceMs).toBeCloseTo(run.durationMs);

    await bob.charts.save(harmless);
    await expect(bob.charts.save({ ...costly, version: 1 })).rejects.toMatchObject({ code: 'CONFLICT' });
    expect(await world.told()).toEqual([]);
    await bob.charts.save(costly);
    await bob.charts.save({ ...costly, title: 'shops' });
    expect(await world.told()).toMatchObject([{ actor: 'Bob', title: `The chart "kinds" lost the rollup "${name}"` }]);

    const dashboard = { name, title: 'Shop', charts: [{ chart: charts.days.name }, { chart: charts.cities.name }] };
    await bob.dashboards.save({ ...dashboard, timeRange: { last: '7d' } });
    const narrowed = { ...dashboard, timeRange: { last: '1h' } };
    expect((await bob.impact.dashboard(narrowed)).charts).toMatchObject([
      { title: 'days', dashboard: name, lost: [{ reasons: [{ code: 'range-within-bucket' }] }] },
    ]);
    await bob.dashboards.save(narrowed);
    expect(await world.told()).toHaveLength(2);

    const withoutCity = { name, ...world.stored, dimensions: ['kind'] };
    expect(effects(await api.impact.rollup(withoutCity))).toEqual(['cities slower']);
    expect(effects(await api.impact.rollupRemoval({ name }))).toEqual(['cities slower', 'days slower']);

    // A second rollup takes over, unless routing to it is stopped.
    const spare = `${name}_spare`;
    await api.rollups.save({ ...world.stored, name: spare, measures: ['sales'] });
    expect(effects(await api.impact.rollupRemoval({ name }))).toEqual(['days slower']);
    await api.actions.stopRouting({ connection, id: `viewkeeper.${spare}`, confirm: true });
    expect(effects(await api.impact.rollupRemoval({ name }))).toEqual(['cities slower', 'days slower']);
    expect((await listChartReads(connection)).find(({ title }) => title === 'cities').rollups).toEqual([
      `viewkeeper.${name}`,
    ]);

    await api.actions.drop({ connection, id: `viewkeeper.${name}`, confirm: true });
    expect((await world.told())[0].title).toBe(`2 charts lost the rollup "${name}"`);
  });
});

describe('an edit of a dataset', () => {
  it('is forecast by what it does to each rollup and chart', async () => {
    const world = await shopWithCharts();
    const { name, forecast, definition } = world;
    const { revenue, most, ...rest } = MEASURES;

    const renamed = await forecast({
      dimensions: { at, shop, kind, town: city },
      measures: { ...rest, most, income: revenue },
    });
    expect(renamed.rollups).toEqual([]);
    expect(effects(renamed)).toEqual(['cities breaks', 'kinds breaks']);

    const changed = await forecast({ measures: { ...rest, revenue: { agg: 'sum', sql: 's.price * 2' } } });
    expect(effects(changed)).toEqual(['days breaks', 'kinds changes']);
    expect(changed.rollups).toMatchObject([{ rollup: name, fields: ['most', 'revenue'], leavesOut: ['most'] }]);

    expect(effects(await forecast({ timezone: 'Asia/Tokyo' }))).toEqual(['days changes']);

    const joined = (key) =>
      forecast({ joins: [...definition.joins, { alias: 'q', table: `${name}.shops`, on: [key] }] });
    expect(await joined(['s.shop + 1', 'q.id'])).toEqual({ charts: [], rollups: [] });
    const repeated = await joined(['s.kind', 'q.city']);
    expect(effects(repeated)).toEqual(['cities changes', 'days changes', 'kinds changes']);
    expect(repeated.rollups).toMatchObject([{ fields: null }]);

    const unjoined = await forecast({ joins: [], dimensions: { at, shop, kind } });
    expect(effects(unjoined)).toEqual(['cities breaks', 'days slower', 'kinds slower']);

    // As a set, in which the chart follows the renamed field.
    const { name: chart, ...cities } = await api.charts.get({ name: world.charts.cities.name });
    const together = await forecastImpact({
      datasets: new Map([[name, { ...definition, dimensions: { at, shop, kind, town: city } }]]),
      charts: new Map([[chart, { ...cities, query: { ...cities.query, dimensions: ['town'] } }]]),
    });
    expect(together).toEqual({ charts: [], rollups: [] });
    expect(await world.told()).toEqual([]);
  });

  it('stops its rollups at once, cache included, until one call rebuilds them', async () => {
    const world = await shopWithCharts();
    const { name } = world;
    const query = { dimensions: ['kind'], measures: ['revenue'] };
    await world.ask(query);
    expect((await world.ask(query)).route).toMatchObject({ kind: 'rollup', cached: true });

    await world.save({
      dimensions: { at, shop, kind, town: city },
      measures: { sales: MEASURES.sales, revenue: { agg: 'sum', sql: 's.price * 2' } },
    });
    const DOUBLED = 'SELECT kind, sum(price * 2) AS revenue FROM $.sales GROUP BY kind ORDER BY kind';
    expect(reasonCodes(await world.expectAnswer(query, 'source', DOUBLED))).toEqual(['field-redefined']);
    expect(await world.view()).toMatchObject({
      health: 'broken',
      reason: expect.stringContaining('"revenue" is redefined'),
    });
    expect(await world.told()).toMatchObject([
      { event: 'rollup.invalidated', text: expect.stringContaining('A rebuild leaves out "most"') },
    ]);
    expect(effects(await world.trouble())).toEqual(['cities breaks', 'days breaks', 'kinds slower']);

    await expect(ann.impact.rebuild({ name, rollups: ['nope'] })).rejects.toThrow('has no rollup "nope"');
    expect(await ann.impact.rebuild({ name })).toEqual({ rollups: [{ rollup: name, leftOut: ['most'], error: null }] });
    expect((await world.trouble()).rollups).toMatchObject([{ isRebuilding: true }]);
    await world.refresh();
    await world.expectAnswer(query, 'rollup', DOUBLED);
    expect(await api.rollups.get({ name })).toMatchObject({
      dimensions: ['kind', 'town'],
      measures: ['sales', 'revenue'],
    });
    expect((await world.trouble()).rollups).toEqual([]);
    await scanConnection(connection);
    expect((await world.view()).health).toBe('fresh');
  });
});

describe('a change in the warehouse', () => {
  it('names a dropped column once, clears when it is back, and can be accepted', async () => {
    const world = await shopWithCharts();
    const { name } = world;
    await world.run('ALTER TABLE $.sales ADD COLUMN note String', 'ALTER TABLE $.sales RENAME COLUMN units TO amount');
    await Promise.all([world.watch(), world.watch()]);
    await world.watch();
    const message = `The column "units" of ${name}.sales was dropped.`;
    const trouble = await world.trouble();
    expect(trouble).toMatchObject({
      changes: [{ message, was: 'Nullable(Int32)', fields: ['most'] }],
      brokenFields: ['most'],
      rollups: [{ causes: [message], fields: null, leavesOut: ['most'] }],
    });
    expect(effects(trouble)).toEqual(['cities slower', 'days breaks', 'kinds slower']);
    expect(await world.told()).toMatchObject([{ severity: 'error', text: expect.stringContaining(message) }]);
    await scanConnection(connection);
    expect(await world.view()).toMatchObject({ health: 'broken', reason: expect.stringContaining(message) });

    await world.run('ALTER TABLE $.sales RENAME COLUMN amount TO units');
    await world.watch();
    expect(await world.trouble()).toBeUndefined();

    await world.run('ALTER TABLE $.sales DROP COLUMN units');
    await expect(ann.impact.acceptDataset({ name })).rejects.toThrow('Accepting removes "most"');
    const accepted = await ann.impact.acceptDataset({ name, version: 1, fields: ['most'] });
    expect(accepted.rollups).toEqual([{ rollup: name, leftOut: ['most'], error: null }]);
    await world.refresh();
    const BY_CITY = `SELECT city, count() AS sales ${JOINED} GROUP BY city ORDER BY city`;
    await world.expectAnswer({ dimensions: ['city'], measures: ['sales'] }, 'rollup', BY_CITY);
    expect(await world.trouble()).toMatchObject({
      changes: [],
      rollups: [],
      charts: [{ title: 'days', effect: 'breaks' }],
    });
    expect(await world.told()).toHaveLength(2);

    await world.run('ALTER TABLE $.sales DROP COLUMN shop');
    await world.watch();
    expect(effects(await world.trouble())).toEqual(['cities breaks', 'days breaks', 'kinds breaks']);
    expect((await ann.impact.rebuild({ name })).rollups[0].error).toContain('Edit it first');
  });

  it('rebuilds for a new type, and tells the owner of a SQL view too', async () => {
    const world = await shopWithCharts();
    const { name } = world;
    const view = { connection, id: `viewkeeper.${name}_sql` };
    const sql = `SELECT kind, max(units) AS most FROM ${name}.sales GROUP BY kind`;
    await ann.sqlViews.save({ ...view, sql, refresh: { mode: 'manual' } });
    const ofView = async () => (await api.impact.list({ connection })).views;

    await world.run(
      "ALTER TABLE $.sales MODIFY COLUMN units Nullable(Int64), MODIFY COLUMN kind Enum('books', 'food', 'toys')",
    );
    await watchColumns(connection);
    const { changes, rollups, retyped } = await world.trouble();
    expect(changes).toContainEqual(
      expect.objectContaining({ column: 'units', was: 'Nullable(Int32)', now: 'Nullable(Int64)' }),
    );
    expect([...rollups, ...retyped]).toMatchObject([{ rollup: name }]);
    expect(await ofView()).toMatchObject([{ id: view.id, failure: null, changes: [{}, {}] }]);

    expect((await ann.impact.acceptDataset({ name })).rollups).toEqual([{ rollup: name, leftOut: [], error: null }]);
    await world.refresh();
    await world.expectAnswer({ dimensions: ['kind'], measures: ['most'] }, 'rollup', `${sql} ORDER BY kind`);
    expect(await world.trouble()).toBeUndefined();
    await ann.impact.acceptView(view);
    expect(await ofView()).toEqual([]);

    await world.run('ALTER TABLE $.sales DROP COLUMN units');
    await watchColumns(connection);
    await scanConnection(connection);
    expect(await api.views.get(view)).toMatchObject({ health: 'broken', reason: expect.stringContaining('"units"') });
    expect((await toldOf(`${name}_sql`)).map(({ severity }) => severity)).toEqual(['error', 'warning']);
    await expect(ann.impact.acceptView(view)).rejects.toThrow('no longer runs');

    await api.actions.drop({ ...view, confirm: true });
    await pruneWatches();
    expect(await store().columnWatch.count({ where: { kind: 'view' } })).toBe(0);
  });

  it('is looked for with one statement, however many datasets there are', async () => {
    const sent = async () => {
      await clickhouse.run('SYSTEM FLUSH LOGS query_log');
      // An end may be logged after its answer, and the client reads the user's profile again by the clock.
      const [{ count }] = await clickhouse.rows(`SELECT count() AS count FROM system.query_log
        WHERE type IN ('QueryStart', 'ExceptionBeforeStart') AND NOT match(query, 'query_log|system[.]settings')`);
      return Number(count);
    };
    await Promise.all([sales({ measures: MEASURES }), sales({ measures: MEASURES })]);
    await watchColumns(connection);
    const before = await sent();
    await watchColumns(connection);
    expect((await sent()) - before).toBe(1);
  });
});

describe('two editors', () => {
  const outcomes = async (saves) =>
    (await Promise.allSettled(saves)).map(({ status, reason }) => reason?.code ?? status).sort();

  it('get one save and one conflict, also when the thing was deleted and made again', async () => {
    const { name, saved } = await sales({ measures: MEASURES });
    const id = `viewkeeper.${name}_sql`;
    const manual = { mode: 'manual' };
    const chart = { name, title: 'c', type: 'table', query: { dataset: name, measures: ['sales'] } };
    await api.charts.save({ ...chart, name: 'tile' });
    const editors = {
      chart: [(version) => api.charts.save({ ...chart, version }), () => api.charts.remove({ name })],
      dashboard: [
        (version) => api.dashboards.save({ name, title: 'd', charts: [{ chart: 'tile' }], version }),
        () => api.dashboards.remove({ name }),
      ],
      dataset: [
        (version) => api.datasets.save({ ...saved, name: 'copy', version }),
        () => api.datasets.remove({ name: 'copy' }),
      ],
      rollup: [
        (version) => api.rollups.save({ name, dataset: name, measures: ['sales'], refresh: manual, version }),
        () => api.rollups.remove({ name }),
      ],
      sqlView: [
        (version) =>
          api.sqlViews.save({ connection, id, sql: `SELECT id FROM ${name}.shops`, refresh: manual, version }),
        () => api.actions.drop({ connection, id, confirm: true }),
      ],
      connection: [
        (version) => api.connections.save({ connection: 'other', url: clickhouse.address(), version }),
        () => api.connections.remove({ connection: 'other' }),
      ],
    };
    for (const [kind, [save, remove]] of Object.entries(editors)) {
      expect(await outcomes([save(0), save(0)]), kind).toEqual(['CONFLICT', 'fulfilled']);
      expect(await outcomes([save(1), save(1)]), kind).toEqual(['CONFLICT', 'fulfilled']);
      await remove();
      expect((await save(0)).version, kind).toBe(3);
    }

    const schedule = (everySeconds) =>
      api.actions.schedule({ connection, id, confirm: true, refresh: { mode: 'schedule', everySeconds }, basedOn });
    const { refresh: basedOn } = await api.actions.list({ connection, id });
    expect(await outcomes([schedule(600), schedule(900)])).toEqual(['CONFLICT', 'fulfilled']);
    await expect(schedule(1200)).rejects.toThrow('Somebody changed the schedule');
  });
});
