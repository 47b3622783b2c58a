import { beforeAll, describe, expect, it } from 'vitest';
import { pruneQueryLog } from '@/lib/charts/query-log';
import { saveConnection } from '@/lib/connections/connections';
import { querySchema } from '@/lib/datasets/query-schema';
import { pruneHistory } from '@/lib/monitor/retention';
import type { Prisma } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { apiAs } from '@/testing/api';
import { useSales } from '@/testing/sales';
import { sendDigests } from './digest';
import { keepTotals } from './keep-totals';
import { loadReport } from './report';
import type { Labels } from './schema';
import { tallyQueries } from './tally-queries';

const { api, sales } = useSales();

const named = <T extends Labels>(rows: T[], label: string) => rows.find((row) => row.label === label);

it('follows a chart through its misses, a build, hits and a comparison, and past their deletion', async () => {
  const shop = await sales({
    measures: {
      sales: { agg: 'count' },
      brittle: { agg: 'sum', sql: "toUInt8(replaceAll(toString(s.shop), '9', 'x'))" },
    },
  });
  const query = { dataset: shop.name, dimensions: ['kind'], measures: ['sales'] };
  const other = { dataset: shop.name, measures: ['sales'] };
  const routed = async () => (await api.reports.get({ connection: 'main' })).routed;
  await api.charts.save({ name: 'kinds', title: 'Kinds', type: 'bar', query });
  const open = () => api.charts.query({ ...query, chart: 'kinds', dashboard: 'home' });
  const miss = await open();
  await shop.rollup({ dimensions: ['kind'], measures: ['sales', 'brittle'] });
  await shop.run(`INSERT INTO $.sales VALUES ('2024-03-01 00:00:00', 9, 'food', 1, 1)`);
  await expect(shop.refresh()).rejects.toThrow();
  await shop.run(`ALTER TABLE $.sales DROP PARTITION '2024-03-01'`);
  const [hit, again, total] = [await open(), await open(), await api.charts.query(other)];
  expect([miss, hit, again, total].map(({ route }) => `${route.kind} ${route.cached}`)).toEqual([
    'source false',
    'rollup false',
    'rollup true',
    'rollup false',
  ]);
  const runs = await store().run.findMany({ where: { connectionId: 'main' } });
  const refreshMs = runs.reduce((sum, run) => sum + (run.durationMs ?? 0), 0);
  const before = await routed();
  expect(before.current).toMatchObject({
    hits: 3,
    misses: 1,
    cachedHits: 1,
    baselineShare: 0.5,
    savedBytes: miss.readBytes - hit.readBytes,
    runs: 2,
    failedRuns: 1,
    netMs: expect.closeTo(miss.durationMs - hit.durationMs - refreshMs),
  });
  expect(before.current.refreshBytes).toBeGreaterThan(miss.readBytes);
  expect(named(before.charts, 'Unsaved queries')?.current).toMatchObject({ hits: 1, savedMs: null });
  expect(named(before.dashboards, 'home')?.current).toMatchObject({ hits: 2, misses: 1 });
  expect(before.missReasons).toMatchObject([{ name: 'no-rollup', current: { misses: 1 } }]);
  expect(before.owners).toMatchObject([{ label: 'Test', current: { refreshMs } }]);

  const { source } = await api.charts.compare(other);
  await api.charts.query({ ...other, dimensions: ['shop'], use: 'source' });
  const after = await routed();
  expect(after.current).toMatchObject({ hits: 3, misses: 1, baselineShare: 1 });
  expect(named(after.charts, 'Unsaved queries')?.current.savedMs).toBeCloseTo(source.durationMs - total.durationMs);

  await api.charts.remove({ name: 'kinds' });
  await api.rollups.remove({ name: shop.name });
  await store().loggedQuery.deleteMany();
  await keepTotals();
  const left = await routed();
  expect(left.current).toEqual(after.current);
  expect(left.rollups).toMatchObject([{ label: shop.name, exists: false, current: { hits: 3, refreshMs } }]);
  expect(named(left.charts, 'kinds')).toMatchObject({ exists: false, current: { hitRate: 2 / 3 } });

  // Runs of one name in one quarter of an hour share a total.
  for (const { connectionId, viewId, at } of await store().refreshTally.findMany({ orderBy: { at: 'asc' } })) {
    const data = { at: new Date(at.getTime() - 900_000) };
    await store().refreshTally.updateMany({ where: { connectionId, viewId, at }, data });
  }
  const view = { connection: 'main', id: `viewkeeper.${shop.name}` };
  await api.sqlViews.save({ ...view, sql: `SELECT DISTINCT kind FROM ${shop.name}.sales` });
  await api.refresh.view({ ...view, confirm: true, wait: true });
  const taken = await api.reports.get({ connection: 'main' });
  expect(taken.routed.rollups).toMatchObject([{ label: shop.name, exists: false, current: { hits: 3, refreshMs } }]);
  expect(named(taken.native.views, view.id)).toMatchObject({ exists: true, current: { runs: 1 } });
});

describe('the week of 10 March 2025', () => {
  const connectionId = 'books';
  const WEEK = { connection: connectionId, from: '2025-03-10', to: '2025-03-16' };
  const at = (time: string) => new Date(`2025-03-${time}Z`);
  const viewer = apiAs({ id: 'val', role: 'viewer' });

  /** A query is named by its one measure. */
  function log(
    time: string,
    measure: string,
    durationMs: number,
    more: Partial<Prisma.LoggedQueryCreateManyInput> = {},
  ) {
    const datasetName = more.datasetName ?? 'open';
    const query = querySchema.parse({ dataset: datasetName, measures: [measure] });
    const work = { durationMs, readRows: 1, readBytes: durationMs * 10 };
    const route = more.rollupName ? 'rollup' : 'source';
    return { datasetName, at: at(time), query, chartName: measure, route, ...work, ...more };
  }

  async function rollup(name: string, dataset: string, time: string, durationMs: number, owner?: string) {
    const view = { connectionId, viewId: `viewkeeper.${name}` };
    const cost = { runs: 1, failedRuns: 0, durationMs, readBytes: 1000 };
    await store().refreshTally.create({ data: { ...view, at: at(time), rollup: name, dataset, ...cost } });
    if (owner) await store().viewOwner.create({ data: { ...view, personId: owner, name: owner } });
  }

  async function charts() {
    for (const name of ['open', 'secret']) {
      await store().dataset.create({ data: { name, connectionId, definition: '{}', facts: {}, version: 1 } });
    }
    await store().restriction.create({ data: { datasetName: 'secret', role: 'admin' } });
    await store().chart.create({ data: { name: 'c', datasetName: 'secret', definition: { title: 'C' }, version: 1 } });
    const tiles = { create: { position: 0, chartName: 'c', width: 6 } };
    await store().dashboard.create({
      data: { name: 'board', definition: { title: 'A secret plan' }, version: 1, tiles },
    });
    await rollup('good', 'open', '10T08:00', 300, '=Ann');
    await rollup('idle', 'open', '11T08:00', 250, '=Ann');
    await rollup('blind', 'open', '11T08:00', 50);
    await rollup('hush', 'secret', '11T08:00', 7000);
    await store().loggedQuery.createMany({
      data: [
        log('05T10:00', 'a', 900, { missReason: 'no-rollup' }),
        log('09T18:29', 'a', 1100, { missReason: 'no-rollup' }),
        log('09T18:31', 'a', 0, { missReason: 'no-rollup', cached: true }),
        log('10T09:00', 'a', 100, { rollupName: 'good' }),
        log('10T09:01', 'a', 200, { rollupName: 'good', route: 'hybrid' }),
        log('10T09:02', 'a', 0, { rollupName: 'good', cached: true }),
        log('12T09:00', 'a', 5000, { missReason: 'rollup-failed', failure: 'It failed' }),
        log('12T09:00', 'a', 1, { status: 'failed', route: null }),
        log('12T09:00', 'a', 1, { status: 'cancelled', route: null }),
        log('12T09:00', 'b', 40, { rollupName: 'blind', dashboardName: 'board' }),
        log('12T09:00', 'c', 10, { rollupName: 'hush', datasetName: 'secret' }),
        log('20T09:00', 'c', 510, { purpose: 'comparison', datasetName: 'secret' }),
      ],
    });
  }

  /** Scanned from 10:00 to 14:00 on the 12th, but for an outage from 12:00 to 13:00. */
  async function nativeViews() {
    const [read, unread] = ['db.read', 'db.unread'].map((viewId) => ({ connectionId, viewId }));
    const [from, to] = [at('12T10:00').getTime(), at('12T14:00').getTime()];
    const position = { until: to, floor: 0, backfillBefore: null, quietSince: null, periods: [{ from, to }] };
    await store().logCursor.create({ data: { connectionId, stream: 'reads', position } });
    const counted = { countedFrom: at('01T00:00'), downstream: [] };
    await store().countedView.createMany({
      data: [
        { ...read, ...counted, lastReadAt: at('12T13:30') },
        { ...unread, ...counted },
      ],
    });
    const bucket = (time: string, hits: number, misses: number) => ({
      ...read,
      startAt: at(time),
      seconds: 60,
      hits,
      misses,
      shapes: [],
    });
    await store().usageBucket.createMany({
      data: [
        bucket('12T10:30', 5, 1),
        bucket('12T13:30', 1, 1),
        { ...bucket('12T10:30', 99, 0), viewId: 'viewkeeper.good' },
      ],
    });
    const run = (time: string, status: string, durationMs: number) => ({
      ...unread,
      trigger: 'server',
      startedAt: at(time),
      status,
      durationMs,
    });
    await store().run.createMany({ data: [run('12T10:10', 'succeeded', 400), run('12T13:10', 'failed', 100)] });
    await store().scanSpan.createMany({
      data: [
        { connectionId, from: at('12T10:00'), to: at('12T12:00') },
        { connectionId, from: at('12T13:00'), to: at('12T14:00') },
      ],
    });
    const sample = (time: string, health: string) => ({ ...read, at: at(time), health, reason: '', growing: false });
    await store().healthSample.createMany({
      data: [
        sample('01T00:00', 'fresh'),
        sample('12T10:30', 'unknown'),
        sample('12T11:30', 'stale'),
        sample('12T13:00', 'behind'),
      ],
    });
  }

  beforeAll(async () => {
    await saveConnection(connectionId, { url: 'https://db.example', paused: true });
    await store().connection.update({ where: { id: connectionId }, data: { createdAt: at('01T00:00') } });
    await charts();
    await nativeViews();
    await Promise.all([tallyQueries(), tallyQueries()]);
  });

  it('credits uncached hits against the clean misses of the same query, and charges every refresh', async () => {
    const { routed, verdict } = await viewer.reports.get(WEEK);
    // Two hits of "a" against its mean of 1,000 ms: 900 + 800. Refreshes: 300 + 250 + 50.
    expect(routed.current).toMatchObject({
      queries: 5,
      hitRate: 0.8,
      failedQueries: 1,
      cachedHits: 1,
      baselineShare: 2 / 3,
      savedMs: 1700,
      refreshMs: 600,
      netMs: 1100,
      netBytes: 17_000 - 3000,
    });
    expect(routed.previous).toMatchObject({ queries: 3, hitRate: 0, savedMs: 0 });
    expect(routed.rollups.map(({ label, current }) => [label, current.hitRate, current.netMs])).toEqual([
      ['good', 0.6, 1400],
      ['idle', 0, -250],
      ['blind', 0.2, null],
    ]);
    expect(routed.owners.map(({ label, current }) => [label, current.netMs])).toEqual([
      ['=Ann', 1150],
      ['No owner', null],
    ]);
    expect(routed.missReasons).toMatchObject([
      { name: 'rollup-failed', current: { misses: 1, share: 1, missMs: 5000 }, previous: { misses: 0 } },
      { name: 'no-rollup', current: { misses: 0 }, previous: { misses: 3 } },
    ]);
    expect(verdict).toMatchObject({ kind: 'paying', headline: expect.stringContaining('1.1 s') });
  });

  it('shows a restricted dataset to those who may see it alone, with a later comparison as its baseline', async () => {
    expect(JSON.stringify(await viewer.reports.get(WEEK))).not.toMatch(/secret|hush/);
    const { routed } = await api.reports.get(WEEK);
    expect(named(routed.datasets, 'secret')?.current).toMatchObject({ savedMs: 500, netMs: -6500 });
    expect(named(routed.dashboards, 'A secret plan')?.current.hits).toBe(1);
  });

  it('names no owner to a guest', async () => {
    const actor = { id: 'guest', kind: 'guest', name: 'Guest', role: 'admin', member: null, address: null } as const;
    const { routed } = await loadReport(
      connectionId,
      { ...WEEK, timezone: 'UTC' },
      { visible: new Set(['open']), actor },
    );
    expect(routed.owners.map(({ label }) => label).sort()).toEqual(['A member', 'No owner']);
    expect(JSON.stringify(routed)).not.toContain('Ann');
  });

  it('calls a loss one only when every hit has a baseline', async () => {
    const verdictFor = async (datasets: string[], day: string) =>
      (await loadReport(connectionId, { from: day, to: '2025-03-16', timezone: 'UTC' }, { visible: new Set(datasets) }))
        .verdict;
    expect(await verdictFor(['secret'], '2025-03-10')).toMatchObject({
      kind: 'losing',
      headline: expect.stringContaining('loss of 6.5 s'),
    });
    expect(await verdictFor(['open', 'secret'], '2025-03-10')).toMatchObject({
      kind: 'unproven',
      headline: expect.stringContaining('5.4 s'),
    });
    expect(await verdictFor(['open'], '2025-03-12')).toMatchObject({
      kind: 'unproven',
      headline: expect.stringContaining('no baseline'),
    });
    expect((await verdictFor(['open'], '2025-03-13')).kind).toBe('idle');
  });

  it('starts a day at midnight in a zone that is half an hour off', async () => {
    const { routed } = await viewer.reports.get({ ...WEEK, timezone: 'Asia/Kolkata' });
    expect([routed.current.misses, routed.previous.misses]).toEqual([2, 2]);
  });

  it('leaves a gap before the record begins, and says so', async () => {
    const { routed, native, points, caveats, unused } = await viewer.reports.get({
      ...WEEK,
      from: '2025-03-04',
      to: '2025-03-06',
    });
    expect(points.map(({ misses, hitRate }) => [misses, hitRate])).toEqual([
      [null, null],
      [1, 0],
      [0, null],
    ]);
    expect([routed.previous.queries, native.current.reads, native.current.refreshMs, unused]).toEqual([
      null,
      null,
      null,
      null,
    ]);
    expect(caveats).toContain('Chart queries are on record from 2025-03-05 10:00.');
  });

  it('exports numbers as numbers, names as text, and no figure as an empty cell', async () => {
    const file = await viewer.reports.csv({ ...WEEK, table: 'owners' });
    const [head, ann, nobody] = (await file.text()).split('\r\n');
    expect(file.name).toBe('books-owners-2025-03-10-to-2025-03-16.csv');
    expect(head).toMatch(/^"Owner","Id","Deleted","Hits","Hits, previous period","With baseline/);
    expect(ann).toMatch(/^"'=Ann","'=Ann",false,3,0,1,,1700,0,550,0,1150,0,/);
    expect(nobody).toMatch(/^"No owner",,false,1,0,0,,,0,50,0,,0,/);
  });

  it("sends last week's digest once, to its subscribers, without restricted datasets", async () => {
    const leaver = apiAs({ id: 'lee', role: 'viewer' });
    for (const person of [viewer, viewer, leaver])
      await person.reports.subscribe({ connection: connectionId, subscribed: true });
    await leaver.reports.subscribe({ connection: connectionId, subscribed: false });
    expect((await viewer.reports.digest({ connection: connectionId })).subscribed).toBe(true);
    await sendDigests(at('17T00:30').getTime());
    expect(await store().notification.count({ where: { topic: 'digest' } })).toBe(0);
    await Promise.all([sendDigests(at('19T09:00').getTime()), sendDigests(at('19T09:00').getTime())]);
    await sendDigests(at('23T23:00').getTime());
    const sent = await store().notification.findMany({ where: { topic: 'digest' }, include: { recipients: true } });
    expect(sent).toMatchObject([
      { title: 'Weekly report for books: 2025-03-10 to 2025-03-16', recipients: [{ personId: 'val' }] },
    ]);
    expect(sent[0].text).toContain('- Hit rate: 80% (week before: 0%)');
    expect(sent[0].text).toContain('- idle: −250 ms');
    expect(sent[0].text).not.toContain('hush');
  });

  it('gives the same figures from the history, from totals, and once the history is pruned', async () => {
    const expectWeek = async () => {
      const report = await viewer.reports.get(WEEK);
      // Fresh for 30 minutes, stale for 30 before the outage, and behind for 60 after it.
      expect(report.native.current).toMatchObject({
        reads: 6,
        misses: 2,
        hitRate: 0.75,
        runs: 2,
        failedRuns: 1,
        refreshMs: 500,
        withinTarget: 0.75,
      });
      expect(report.native.views.map(({ name }) => name)).toEqual(['db.read', 'db.unread']);
      expect(report.points.map(({ nativeHitRate }) => nativeHitRate)).toEqual([
        null,
        null,
        0.75,
        null,
        null,
        null,
        null,
      ]);
      expect(report.points[2].nativeWithinTarget).toBe(0.75);
      expect(report.caveats).toContain('Freshness was watched for 3 h of this period, and none of the previous one.');
      expect(report.routed.current.netMs).toBe(1100);
      return report;
    };
    expect((await expectWeek()).unused).toMatchObject([
      { name: 'db.unread', current: { refreshMs: 500, observedSeconds: 14_400 } },
    ]);
    const hoursTallied = () => store().viewTally.count({ where: { connectionId, viewId: '' } });
    await Promise.all([keepTotals(at('12T14:00').getTime()), keepTotals(at('12T14:00').getTime())]);
    expect(await hoursTallied()).toBe(11);
    await expectWeek();

    await store().scanSpan.create({ data: { connectionId, from: at('17T00:00'), to: at('17T04:00') } });
    await keepTotals(at('17T04:00').getTime());
    const later = new Date('2025-09-01');
    await keepTotals(later.getTime());
    await pruneHistory(later);
    await pruneQueryLog();
    expect(await store().usageBucket.count({ where: { connectionId } })).toBe(0);
    expect(await hoursTallied()).toBe(5 + 1);
    await expectWeek();
  });
});
