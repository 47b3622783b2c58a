import { randomUUID } from 'node:crypto';
import { beforeEach, describe, expect, test } from 'vitest';
import { saveConnection } from '@/lib/connections/connections';
import { DAY, HOUR, MINUTE } from '@/lib/core/time';
import { apiAs } from '@/testing/api';
import { seeViews, type SeenAs } from '@/testing/seen-views';
import { useStore } from '@/testing/store';
import { store } from '@/lib/store/store';
import { withWrite, type Rhythm } from './conditions/rhythm';
import { pruneAlerts, watchAlerts } from './watch';

useStore();

const api = apiAs({ id: 'ann', name: 'Ann', role: 'engineer' });
const connection = 'main';
const connectionId = connection;
let clock = 0;
let lastHeard = 0;

beforeEach(async () => {
  await store().connection.deleteMany();
  await saveConnection(connection, { url: 'https://db.example' });
  clock = Date.now();
  await heard();
});

/** The notifications since the last call. */
async function heard() {
  const rows = await store().notification.findMany({
    where: { id: { gt: lastHeard } },
    orderBy: { id: 'asc' },
    include: { recipients: true },
  });
  lastHeard = rows.at(-1)?.id ?? lastHeard;
  return rows;
}

/** A scan `ms` after the last finds these views, or fails. Two workers then take their turns at once. */
async function scan(views: Record<string, SeenAs> | 'fails', ms = MINUTE) {
  clock += ms;
  if (views !== 'fails') await seeViews(connection, views, clock);
  else {
    const error = { code: 'WAREHOUSE_UNREACHABLE', message: 'Nothing answers.' };
    await store().scan.update({ where: { connectionId }, data: { lastAttemptAt: new Date(clock), error } });
  }
  await Promise.all([watchAlerts(new Date(clock)), watchAlerts(new Date(clock))]);
  await watchAlerts(new Date(clock));
  return heard();
}

const titles = async (...args: Parameters<typeof scan>) => (await scan(...args)).map(({ title }) => title);
const firing = async (as = api) => (await as.alerts.list({ connection })).alerts;
const endings = async () => (await api.alerts.history({ connection })).alerts.map(({ ending }) => ending);
const own = (viewId: string, personId: string) =>
  store().viewOwner.create({ data: { connectionId, viewId, personId, name: personId } });
const addDataset = (name: string) =>
  store().dataset.create({ data: { name, connectionId, definition: '{}', facts: {}, version: 1 } });

const FRESH = {};
const STALE = { lagSeconds: 900 };
const BROKEN = { fault: 'broken' } as const;
const FAILING = { fault: 'failing' } as const;

describe("a view's alert", () => {
  test('fires once to its owner with the cause and the next step, and resolves once', async () => {
    await own('v', 'bob');
    expect(await scan({ v: STALE })).toMatchObject([
      {
        event: 'alert.fired',
        title: 'v is stale',
        text: expect.stringMatching(
          /^It is 15 minutes behind, over its target of 5 minutes.*\n\nNext step: Refresh it now/,
        ),
        recipients: [{ personId: 'bob' }],
        role: null,
      },
    ]);
    expect(await titles({ v: STALE })).toEqual([]);
    expect(await titles({ v: FRESH })).toEqual([]);
    expect(await firing()).toMatchObject([{ recovering: true, owner: 'bob' }]);
    expect(await scan({ v: FRESH })).toMatchObject([
      { event: 'alert.resolved', text: 'It has recovered, 2 minutes after the alert fired.', severity: 'warning' },
    ]);
    expect(await titles({ v: FRESH })).toEqual([]);
    expect([await firing(), await endings()]).toEqual([[], ['recovered']]);
    await pruneAlerts(new Date(clock + 91 * DAY));
    expect(await endings()).toEqual([]);
  });

  test('does not fire for a view that is behind, paused or unknown, or that fails once', async () => {
    const views = { behind: { lagSeconds: 299 }, paused: { fault: 'paused' }, unknown: { unknown: true } } as const;
    expect([await titles({ ...views, v: FAILING }), await titles({ ...views, v: FRESH })]).toEqual([[], []]);
    expect([await firing(), await endings()]).toEqual([[], []]);
  });

  test('fires at once for rejected inserts and for drift', async () => {
    expect(await titles({ a: { ...FAILING, rejectsInserts: true }, b: { suspect: true } })).toEqual([
      'a is failing',
      'b may have drifted from its source',
    ]);
  });

  test('stays one alert from stale to failing to halted, and is told again only when it is worse than ever', async () => {
    await scan({ v: STALE });
    const [{ id }] = await firing();
    expect(await titles({ v: FAILING })).toEqual(['Now worse: v is failing']);
    expect([await titles({ v: STALE }), await titles({ v: FAILING })]).toEqual([[], []]);
    expect(await titles({ v: { ...FAILING, halted: true } })).toEqual(['Now worse: v is halted']);
    expect(await firing()).toMatchObject([{ id, kind: 'halted' }]);
  });

  test('stops resolving when its trouble keeps coming back', async () => {
    const told = [];
    for (let round = 0; round < 4; round++) {
      for (const v of [STALE, FRESH, FRESH, FRESH]) told.push(...(await titles({ v })));
    }
    expect(told).toEqual(['v is stale', 'Resolved: v is stale', 'v is stale']);
  });

  test('does not take an unknown freshness for a recovery', async () => {
    await scan({ stale: STALE, broken: BROKEN });
    const unknown = { stale: { unknown: true }, broken: { unknown: true } };
    expect([await titles(unknown), await titles(unknown)]).toEqual([[], ['Resolved: broken is broken']]);
  });

  test('ends when the view is deleted or paused, or its kind is switched off', async () => {
    await scan({ a: BROKEN, b: BROKEN, c: STALE });
    await api.alerts.saveSettings({ connection, kindsOff: ['stale'] });
    expect(await titles({ b: { fault: 'paused' }, c: STALE, d: STALE })).toHaveLength(3);
    expect([await firing(), (await endings()).sort()]).toEqual([[], ['gone', 'paused', 'switchedOff']]);
    const first = await api.alerts.history({ connection, limit: 2 });
    const rest = await api.alerts.history({ connection, cursor: first.nextCursor! });
    expect([...first.alerts, ...rest.alerts].map(({ view }) => view).sort()).toEqual(['a', 'b', 'c']);
  });

  test('neither fires nor resolves while the connection is unreachable or paused', async () => {
    await scan({ a: BROKEN, b: FAILING });
    expect([await titles('fails'), await titles('fails'), await titles('fails')]).toEqual([
      [],
      ['The connection main cannot be scanned'],
      [],
    ]);
    await store().connection.updateMany({ data: { paused: true } });
    const changed = { a: FRESH, b: FAILING };
    expect([await titles(changed), await titles(changed)]).toEqual([
      ['Resolved: The connection main cannot be scanned'],
      [],
    ]);
    expect(await firing()).toMatchObject([{ view: 'a', recovering: false }]);
  });
});

describe('grouping', () => {
  const chain = (up: SeenAs, down: SeenAs = FRESH) => ({
    up,
    a: { upstream: ['up'], ...down },
    ...Object.fromEntries(['b', 'c', 'd', 'e'].map((id) => [id, { upstream: ['up'] }])),
  });

  test('a broken upstream with five stale dependents is one message, and one that outlasts it fires for itself', async () => {
    await own('up', 'bob');
    await own('e', 'eve');
    const [message, ...others] = await scan(chain({ ...BROKEN, ...STALE }));
    expect([message.title, others]).toEqual(['up is broken, which affects 5 other views', []]);
    expect(message.text).toContain('- a is stale\n- b is stale\n- c is stale\n- d is stale\n- e is stale');
    expect(message.recipients.map(({ personId }) => personId).sort()).toEqual(['bob', 'eve']);

    expect(await titles(chain(FRESH, STALE))).toEqual([]);
    const last = await scan(chain(FRESH, STALE));
    expect(last.map(({ title }) => title).sort()).toEqual(['Resolved: up is broken', 'a is stale']);
    expect(last.flatMap(({ recipients }) => recipients.map(({ personId }) => personId))).toContain('eve');
  });

  test('a dependent that follows later is told to its owner, and to no channel', async () => {
    await apiAs().channels.create({
      name: 'Hook',
      destination: { kind: 'webhook', url: 'http://127.0.0.1:9/never-sent' },
      topics: ['alerts'],
    });
    await own('down', 'eve');
    await scan({ up: BROKEN, down: { upstream: ['up'] } });
    expect(await scan({ up: { ...BROKEN, ...STALE }, down: { upstream: ['up'] } })).toMatchObject([
      { event: 'alert.joined', title: 'down is stale', recipients: [{ personId: 'eve' }] },
    ]);
    expect(await store().delivery.count()).toBe(1);
    await store().channel.deleteMany();
  });

  test('dependents wait for a cause that has yet to fire', async () => {
    const views = chain({ ...FAILING, ...STALE });
    expect([await titles(views), await titles(views)]).toEqual([[], ['up is failing, which affects 5 other views']]);
  });

  test("a dependent's own trouble is not hidden under its upstream's", async () => {
    const views = { up: BROKEN, a: { upstream: ['up'], ...BROKEN }, b: { upstream: ['up'], ...STALE } };
    expect(await titles(views)).toEqual(['a is broken', 'up is broken', 'b is stale']);
  });

  test('a view whose insert failed in another is grouped under that one', async () => {
    const views = { culprit: { ...FAILING, rejectsInserts: true }, other: { ...FAILING, blamed: 'culprit' } };
    await scan(views);
    await scan(views);
    const [culprit, other] = await firing();
    expect([culprit.cause, other.cause]).toEqual([null, culprit.id]);
  });

  test('200 bad views are one message, and so is their recovery', async () => {
    const many = (as: SeenAs) => Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`v${i}`, as]));
    expect(await scan({ ...many(STALE), worst: BROKEN })).toMatchObject([
      {
        title: '201 alerts on main fired',
        severity: 'error',
        text: expect.stringMatching(/^- worst is broken\n[^]*and 181 more$/),
      },
    ]);
    await scan(many(FRESH));
    expect(await titles(many(FRESH))).toEqual(['200 alerts on main resolved']);
  });

  test("a restricted dataset's rollup is named only to those who may see it", async () => {
    await addDataset('pay');
    await store().restriction.create({ data: { datasetName: 'pay', role: 'admin' } });
    const { key } = await store().managedView.create({
      data: { connectionId, viewId: 'secret', database: 'vk', name: 'secret', origin: 'rollup', spec: {}, refresh: {} },
    });
    await store().rollup.create({
      data: {
        name: 'secret',
        datasetName: 'pay',
        definition: {},
        layout: {},
        viewKey: key,
        specDigest: '',
        version: 1,
      },
    });
    await scan({ up: { ...BROKEN, ...STALE }, secret: { upstream: ['up'] } });
    const inbox = async (as: typeof api) => (await as.notifications.list({})).notifications.map(({ title }) => title);
    expect(await inbox(api)).toContain('up is broken');
    expect(JSON.stringify([await api.notifications.list({}), await firing()])).not.toContain('secret');
    expect(await inbox(apiAs())).toContain('secret is stale');

    const [, { id }] = await firing(apiAs());
    await expect(api.alerts.silence({ connection, alert: id, seconds: 60, reason: 'x' })).rejects.toThrow('no alert');
    await apiAs().alerts.silence({ connection, alert: id, seconds: 3600, reason: 'x' });
    await apiAs().alerts.silence({ connection, view: 'secret', seconds: 3600, reason: 'x' });
    expect((await api.alerts.silences({ connection })).silences).toEqual([]);
  });
});

describe('a silence', () => {
  const silence = (scope: object = {}) => api.alerts.silence({ connection, seconds: 3600, reason: 'Moving', ...scope });

  test.each([
    [{ view: 'a' }, ['b is broken', 'c is stale']],
    [{ kind: 'stale' }, ['a is broken', 'b is broken']],
    [{ view: 'b', kind: 'stale' }, ['a is broken', 'b is broken', 'c is stale']],
    [{}, []],
  ])('of %j holds back what it covers', async (scope, told) => {
    await scan({ a: FRESH, b: FRESH, c: FRESH });
    await silence(scope);
    expect(await titles({ a: BROKEN, b: BROKEN, c: STALE })).toEqual(told);
  });

  test('that runs out tells what still fires, and nothing of what came and went', async () => {
    await scan({ old: BROKEN });
    await silence();
    await scan({ old: BROKEN, brief: STALE, lasting: STALE });
    const views = { old: BROKEN, lasting: STALE };
    expect(await titles(views)).toEqual([]);
    expect((await titles(views, HOUR)).sort()).toEqual(['Still firing: old is broken', 'lasting is stale']);
    expect(await titles(views)).toEqual([]);
  });

  test('of an alert covers its group, is listed, and can be ended once', async () => {
    const views = { up: { ...BROKEN, ...STALE }, down: { upstream: ['up'] } };
    await scan(views);
    const { id } = await silence({ alert: (await firing())[0].id });
    await scan(views);
    expect(await firing()).toMatchObject([{ silence: id }, { silence: id }]);
    expect((await api.alerts.silences({ connection })).silences).toMatchObject([
      { covers: 'The alert "up is broken"', createdBy: 'Ann', reason: 'Moving' },
    ]);
    await api.alerts.endSilence({ connection, silenceId: id });
    expect(await titles(views)).toEqual(['Still firing: up is broken, which affects 1 other view']);
    await expect(api.alerts.endSilence({ connection, silenceId: id })).rejects.toThrow('may have ended already');
  });

  test("of a dependent ends with a word to that view's owner", async () => {
    const views = { up: { ...BROKEN, ...STALE }, down: { upstream: ['up'] } };
    await scan(views);
    await silence({ view: 'down' });
    const told = [await titles(views), await titles(views, HOUR), await titles(views)];
    expect(told).toEqual([[], ['down is stale'], []]);
  });

  test('needs a reason and something that exists', async () => {
    await expect(silence({ reason: ' ' })).rejects.toMatchObject({ code: 'BAD_REQUEST' });
    await expect(silence({ view: 'typo' })).rejects.toThrow('found no view "typo"');
    await expect(silence({ alert: 'x', kind: 'stale' })).rejects.toThrow('Give one or the other');
  });
});

describe('trends, from the stored history', () => {
  const twice = async (views: Record<string, SeenAs>) => [
    await titles(views, 5 * MINUTE),
    await titles(views, 5 * MINUTE),
  ];

  test('slow runs fire at the second look, and settle after a week', async () => {
    await store().run.createMany({
      data: Array.from({ length: 20 }, (_, i) => ({
        ...{ id: randomUUID(), connectionId, viewId: 'v', status: 'succeeded', trigger: 'server', readRows: 10 },
        startedAt: new Date(clock - i * MINUTE),
        durationMs: i < 5 ? 9000 : 2000,
      })),
    });
    expect(await twice({ v: FRESH })).toEqual([[], ['Runs of v have slowed']]);
    await scan({ v: FRESH }, 7 * DAY);
    const stillSlow = { status: 'succeeded', trigger: 'server', readRows: 10, durationMs: 9000 };
    await store().run.create({ data: { connectionId, viewId: 'v', startedAt: new Date(clock), ...stillSlow } });
    expect([await twice({ v: FRESH }), await endings()]).toEqual([[[], []], ['settled']]);
  });

  test('the hit rates of charts and of views fall apart from each other', async () => {
    await addDataset('sales');
    const logged = (count: number, route: string, ago: number, purpose = 'usage') =>
      Array.from({ length: count }, () => ({
        ...{ datasetName: 'sales', query: {}, route, purpose, durationMs: 1, readRows: 1, readBytes: 1 },
        at: new Date(clock - ago),
      }));
    await store().loggedQuery.createMany({
      data: [...logged(200, 'rollup', 2 * DAY), ...logged(50, 'hybrid', 0), ...logged(50, 'source', 0, 'comparison')],
    });
    const bucket = { connectionId, viewId: '', seconds: 60, shapes: [] };
    await store().usageBucket.createMany({
      data: [
        { ...bucket, startAt: new Date(clock - 2 * DAY), hits: 300, misses: 0 },
        { ...bucket, startAt: new Date(clock), hits: 30, misses: 30 },
      ],
    });
    expect(await twice({ v: FRESH })).toEqual([[], ['The hit rate of views on main has fallen']]);
    await store().loggedQuery.createMany({ data: logged(50, 'source', 0) });
    expect(await twice({ v: FRESH })).toEqual([[], ['The hit rate of charts on sales has fallen']]);
  });

  test('a source is silent against the rhythm that scans have learnt, until it is written to', async () => {
    const nights = Array.from({ length: 9 }, (_, i) => clock - (9 - i) * DAY);
    const rhythm = nights.reduce<Rhythm | undefined>(withWrite, undefined)!;
    await store().sourceRhythm.create({ data: { connectionId, tableId: 'v_source', ...rhythm } });
    const tonight = { v: { writtenAt: clock } };
    expect([await titles(tonight, 23 * HOUR), await titles(tonight, 9 * HOUR)]).toEqual([
      [],
      ['v_source has gone silent'],
    ]);
    expect(await twice({ v: { writtenAt: clock } })).toEqual([[], ['Resolved: v_source has gone silent']]);
  });
});
