import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { configureAuth } from '@/lib/accounts/auth';
import { handleApi } from '@/lib/api/handler';
import { warehouseOf } from '@/lib/connections/pool';
import { HOUR } from '@/lib/core/time';
import { scanConnection } from '@/lib/monitor/scan';
import { runNextRefresh } from '@/lib/refresh/queue';
import { queueDueRefreshes } from '@/lib/refresh/scheduler';
import { sql } from '@/lib/sql/template';
import { store } from '@/lib/store/store';
import { useClickHouse } from '@/testing/clickhouse';
import { startFaultyProxy, type Fault, type Passing } from '@/testing/faulty-proxy';
import { api, incremental, refresh, refreshable, SOURCE } from '@/testing/monitor';
import { repairable, SOURCE as PLAIN_SOURCE, STORED, TARGET, TRUTH, VIEW } from '@/testing/repair';
import { useStore } from '@/testing/store';

const TOKEN = 'the-admin-token';
const CUTTING = { max_result_rows: 100, result_overflow_mode: 'break', max_block_size: 50 };

// Half an hour off, with summer time, and on the other side of UTC from the tests' own zone.
const clickhouse = useClickHouse({
  timezone: 'America/St_Johns',
  users: {
    cutting: { settings: CUTTING },
    limited: { settings: { limit: 100 } },
    'cutting-reader': { settings: { ...CUTTING, readonly: 1 } },
    'limited-reader': { settings: { limit: 100, readonly: 1 } },
  },
});
useStore();

let proxy: Awaited<ReturnType<typeof startFaultyProxy>>;
beforeAll(async () => void (proxy = await startFaultyProxy(clickhouse.address())));
afterAll(() => proxy.close());
afterEach(() => void vi.useRealTimers());

const has = (text: string) => (statement: Passing) => statement.sql.includes(text);
const isFor = (purpose: string) => (statement: Passing) => statement.queryId.startsWith(`viewkeeper-${purpose}-`);
const CAUSES = { drop: /was cut off/, end: /was cut off/, late: /was cut off|failed late/, memory: /memory limit/ };

/** The deadlines that are set by then pass as soon as the proxy holds a statement. */
async function whileHanging<T>(matches: (statement: Passing) => boolean, work: () => Promise<T>) {
  const deadlines: AbortController[] = [];
  const timeouts = vi.spyOn(AbortSignal, 'timeout').mockImplementation(() => {
    deadlines.push(new AbortController());
    return deadlines.at(-1)!.signal;
  });
  const holds = (statement: Passing) => matches(statement) && (deadlines.forEach((each) => each.abort()), true);
  return proxy.during('hang', holds, work).finally(() => timeouts.mockRestore());
}

/** `$.t` with the incremental view `$.v`, a dataset and, if asked for, a rollup, all behind the proxy. */
async function world(statements: (string | string[])[] = [...SOURCE, incremental()]) {
  const db = await repairable(clickhouse, statements.flat(), { url: proxy.address });
  const { connection } = db;
  const dataset = {
    name: connection,
    connection,
    source: { alias: 't', table: `${connection}.t` },
    dimensions: { p: { sql: 't.p' }, k: { sql: 't.k' } },
    measures: { total: { agg: 'sum' as const, sql: 't.v' } },
  };
  const rollup = { name: connection, dataset: connection, dimensions: ['p'], measures: ['total'] };
  const query = { dataset: connection, dimensions: ['p'], measures: ['total'] };
  return {
    ...db,
    dataset,
    rollup,
    query,
    ask: () => api.charts.query(query),
    truth: () => db.rows('SELECT p, sum(v) AS total FROM $.t GROUP BY p ORDER BY p'),
    refresh: () => api.rollups.refresh({ name: connection, wait: true }),
    managed: () => store().managedView.findFirstOrThrow({ where: { connectionId: connection } }),
    async withRollup(policy = {}) {
      await api.datasets.save(dataset);
      await api.rollups.save({ ...rollup, refresh: { mode: 'manual', ...policy } });
      await this.refresh();
    },
    /** What the worker does, a minute from now. */
    async work() {
      vi.setSystemTime(Date.now() + 60_000);
      await queueDueRefreshes(Date.now(), (id) => id === connection);
      while (await runNextRefresh(new AbortController().signal));
    },
    healths: async () => (await api.views.list({ connection })).views.map(({ health }) => health),
  };
}

describe('a scan', () => {
  test('takes no failure of any of its statements for something that happened to a view', async () => {
    const db = await world([SOURCE, incremental('i'), refreshable('r')]);
    const { connection } = db;
    await db.scan();
    await db.scan('INSERT INTO $.t VALUES (1, 100, 1)');
    const state = async () => [await db.healths(), await db.partitions('i'), await db.partitions('r')];
    const before = await state();
    expect(before[0]).toEqual(['fresh', 'behind']);
    const samples = await store().healthSample.count();

    const faults: Fault[] = ['drop', 'memory', 'end'];
    let hit = 0;
    for (let place = 0; hit === place; place++) {
      let sent = 0;
      const fault = faults[place % faults.length]!;
      const isHit = () => sent++ === place && ++hit > 0;
      const failure = await proxy.during(fault, isHit, () => scanConnection(connection)).catch((error) => error);
      if (failure) {
        expect(failure.message).toMatch(CAUSES[fault as 'drop']);
        expect(await api.views.list({ connection })).toMatchObject({
          scan: { error: { message: failure.message } },
          views: [{ lastKnownHealth: 'fresh' }, { lastKnownHealth: 'behind' }],
        });
        await scanConnection(connection);
      }
      expect(await state()).toEqual(before);
    }
    expect(hit).toBeGreaterThan(8);
    expect(await store().healthSample.count()).toBe(samples);
  });

  test('does not take the tables that came before a late failure for all, nor wait without end', async () => {
    const db = await world();
    await db.scan();
    await expect(whileHanging(has('create_table_query'), db.scan)).rejects.toThrow('did not answer within');
    expect(await db.view()).toMatchObject({ health: 'unknown', lastKnownHealth: 'fresh' });
    await expect(proxy.during('late', has('create_table_query'), db.scan)).rejects.toThrow(CAUSES.late);
    expect(new Set(proxy.lateStatuses)).toEqual(new Set([200]));
    expect(await db.view()).toMatchObject({ health: 'unknown', lastKnownHealth: 'fresh' });
    await db.scan();
    expect(await db.healths()).toEqual(['fresh']);
  });

  test('misses no attached partition while part_log fails, and goes on without a log that keeps failing', async () => {
    const db = await world([
      SOURCE,
      incremental(),
      'CREATE TABLE $.side AS $.t',
      'INSERT INTO $.side VALUES (4, 1, 1)',
    ]);
    await db.scan();
    const failing = () => proxy.during('memory', has('FROM system.part_log'), () => scanConnection(db.connection));
    await db.run('ALTER TABLE $.t ATTACH PARTITION 4 FROM $.side', 'SYSTEM FLUSH LOGS');
    await expect(failing()).rejects.toThrow(CAUSES.memory);
    await db.scan();
    expect(await db.unfresh()).toEqual({ 't/4': 'suspect' });

    const outcomes = [];
    for (let i = 0; i < 5; i++)
      outcomes.push(
        await failing().then(
          () => 'stored',
          () => 'failed',
        ),
      );
    expect(outcomes).toEqual(['failed', 'failed', 'failed', 'stored', 'stored']);
    expect((await api.views.list({ connection: db.connection })).scan.notices).toMatchObject([
      { code: 'part-log-failed', remedy: expect.stringMatching(CAUSES.memory) },
    ]);
  });

  test('counts each insert once though the harvest of its log is cut off', async () => {
    const db = await world();
    await db.scan();
    const insert = ['INSERT INTO $.t VALUES (1, 100, 1)', 'SYSTEM FLUSH LOGS'];
    await expect(proxy.during('drop', has('query_views_log'), () => db.scan(insert))).rejects.toThrow(CAUSES.drop);
    await db.scan(insert);
    const { _sum } = await store().run.aggregate({ where: { connectionId: db.connection }, _sum: { inserts: true } });
    expect(_sum.inserts).toBe(2);
  });
});

describe('a profile that cuts answers short', () => {
  const statement = sql`SELECT number FROM numbers(500)`;
  test('is overruled', async () => {
    const read = (user: string) => clickhouse.warehouse(user).rows(statement, { purpose: 'scan' });
    expect((await read('limited')).length).toBe(500);
    await expect(read('cutting')).rejects.toThrow('Limit for result exceeded');
  });

  test.each([
    ['cutting-reader', 'max_result_rows = 100'],
    ['limited-reader', 'limit = 100'],
  ])('is named when %s, who cannot overrule it, reaches it', async (user, setting) => {
    const warehouse = clickhouse.warehouse(user);
    await expect(warehouse.rows(statement, { purpose: 'scan' })).rejects.toThrow(`cuts a query short at ${setting}`);
    expect(await warehouse.rows(sql`${statement} LIMIT 99`, { purpose: 'scan' })).toHaveLength(99);
  });
});

describe('a chart', () => {
  let db: Awaited<ReturnType<typeof world>>;
  beforeAll(async () => {
    configureAuth({ baseUrl: 'http://localhost', adminToken: TOKEN });
    db = await world();
    await db.withRollup();
  });

  async function post(route: string, body: unknown) {
    const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' };
    const request = new Request(`http://localhost/api/v1${route}`, {
      method: 'POST',
      headers,
      body: JSON.stringify(body),
    });
    const response = await handleApi(request);
    return { ...(await response.json()), status: response.status };
  }

  test.each(['drop', 'end', 'late'] as const)(
    'whose answer is cut off (%s) is neither shown nor cached',
    async (fault) => {
      await db.run('INSERT INTO $.t VALUES (1, 100, 1)');
      const answer = await proxy.during(fault, isFor('chart'), () => post('/query', db.query));
      expect(answer).toMatchObject({ status: 502, message: expect.stringMatching(CAUSES[fault]) });
      expect(await db.ask()).toMatchObject({ rows: await db.truth(), route: { kind: 'hybrid', cached: false } });
    },
  );

  test('gets nothing from the cache or the rollup while fingerprints cannot be read', async () => {
    await db.refresh();
    await db.ask();
    await db.run('INSERT INTO $.t VALUES (2, 100, 1)');
    await expect(proxy.during('end', isFor('fingerprint'), db.ask)).rejects.toThrow(CAUSES.end);
    const answer = await proxy.during('memory', isFor('fingerprint'), db.ask);
    expect(answer).toMatchObject({ rows: await db.truth(), route: { kind: 'source', cached: false } });
    expect((await db.ask()).route.kind).toBe('hybrid');
  });

  test('names a warehouse that is down, or too slow, and is answered again afterwards', async () => {
    await proxy.close();
    const down = await post('/query', db.query).finally(proxy.reopen);
    expect(down).toMatchObject({
      status: 502,
      code: 'WAREHOUSE_UNREACHABLE',
      message: expect.stringMatching(/Nothing is listening|closed the connection/),
    });

    const slow = await whileHanging(isFor('chart'), () => post('/query', { ...db.query, use: 'source' }));
    expect(slow).toMatchObject({ status: 502, message: expect.stringContaining('did not answer within 60 seconds') });
    expect((await db.ask()).rows).toEqual(await db.truth());
  });

  test('gives up waiting behind queries that hang, says so, and is answered again afterwards', async () => {
    const warehouse = await warehouseOf({ id: db.connection });
    const release = new AbortController();
    const deadline = new AbortController();
    let held = 0;
    const waited = await proxy.during(
      'hang',
      (statement) => has('SELECT 42')(statement) && ++held > 0,
      async () => {
        const options = { purpose: 'chart', signal: release.signal } as const;
        const hanging = Array.from({ length: 8 }, () => warehouse.rows(sql`SELECT 42`, options));
        await expect.poll(() => held).toBe(8);
        // The deadline passes as soon as it is set.
        const timeouts = vi.spyOn(AbortSignal, 'timeout').mockImplementation((ms) => {
          if (ms === 60_000) setImmediate(() => deadline.abort());
          return ms === 60_000 ? deadline.signal : release.signal;
        });
        const answer = await post('/query', { ...db.query, use: 'source' }).finally(() => timeouts.mockRestore());
        release.abort();
        await Promise.allSettled(hanging);
        return answer;
      },
    );
    expect(waited).toMatchObject({ status: 502, message: expect.stringMatching(/waited 60 seconds.*from 8/) });
    expect((await db.ask()).rows).toEqual(await db.truth());
  });

  test("does not blame its dataset for the warehouse's trouble", async () => {
    const saving = proxy.during('memory', has('DESCRIBE'), () => api.datasets.save({ ...db.dataset, name: 'other' }));
    await expect(saving).rejects.toMatchObject({
      code: 'WAREHOUSE_ERROR',
      message: expect.stringMatching(CAUSES.memory),
    });
  });

  test('blames the input for a field that fails on the data, and for a zone that ClickHouse lacks', async () => {
    const own = { ...db.dataset, name: 'unfit' };
    await expect(api.datasets.save({ ...own, timezone: 'SystemV/AST4' })).rejects.toMatchObject({
      code: 'BAD_REQUEST',
      message: expect.stringContaining('Cannot load time zone SystemV/AST4'),
    });
    await api.datasets.save({ ...own, dimensions: { p: { sql: 'toFixedString(toString(t.k), 1)' } } });
    const refused = { status: 400, code: 'BAD_REQUEST', message: expect.stringContaining('String too long') };
    expect(await post('/query', { ...db.query, dataset: 'unfit' })).toMatchObject(refused);
    await api.rollups.save({ ...db.rollup, name: 'unfit', dataset: 'unfit' });
    expect(await post('/rollups/unfit/refresh', { wait: true })).toMatchObject(refused);
    await api.rollups.remove({ name: 'unfit' });
  });
});

describe('a refresh', () => {
  test('that runs out of memory says so, leaves the rows and answers right, and is retried', async () => {
    const db = await world();
    await api.datasets.save(db.dataset);
    const settings = { maxMemoryBytes: 20_000_000 };
    await api.rollups.save({ ...db.rollup, dimensions: ['p', 'k'], refresh: { mode: 'manual', settings } });
    await db.refresh();
    await db.run('INSERT INTO $.t SELECT 4, number, 1 FROM numbers(1e6)');
    await expect(db.refresh()).rejects.toThrow(/ClickHouse ran out of memory.*"maxMemoryBytes".*memory limit exceeded/);
    expect(await db.ask()).toMatchObject({ rows: await db.truth(), route: { kind: 'hybrid' } });
    expect(await db.leftovers()).toHaveLength(1);

    await db.run('ALTER TABLE $.t DROP PARTITION 4', 'INSERT INTO $.t VALUES (4, 1, 1)');
    await db.work();
    expect(await db.ask()).toMatchObject({ rows: await db.truth(), route: { kind: 'rollup' } });
  });

  test('that finds the warehouse down again and again does not halt, and is made once it is back', async () => {
    const db = await world();
    await db.withRollup({ mode: 'onChange', quietSeconds: 0 });
    await db.run('INSERT INTO $.t VALUES (1, 100, 1)');
    await proxy.close();
    try {
      const cause = /Nothing is listening|closed the connection/;
      await expect(db.refresh()).rejects.toThrow(cause);
      for (let i = 0; i < 6; i++) await db.work().catch((error) => expect(error.message).toMatch(cause));
    } finally {
      await proxy.reopen();
    }
    await db.work();
    await db.work();
    expect(await db.ask()).toMatchObject({ rows: await db.truth(), route: { kind: 'rollup' } });
  });

  test('whose INSERT gets no answer says so, and is retried', async () => {
    const db = await world();
    await db.withRollup();
    await db.run('INSERT INTO $.t VALUES (1, 100, 1)');
    await expect(whileHanging(has('INSERT INTO'), db.refresh)).rejects.toThrow('Its query got no answer');
    expect((await db.ask()).rows).toEqual(await db.truth());
    await db.work();
    expect(await db.ask()).toMatchObject({ rows: await db.truth(), route: { kind: 'rollup' } });
  });

  test.each([
    ['drop', 'REPLACE PARTITION', 'got no answer', 1],
    ['busy', 'INSERT INTO', 'Too many simultaneous queries', 0],
  ] as const)('that meets a %s at its %s is retried', async (fault, text, cause, strikes) => {
    const db = await world();
    await db.withRollup();
    await db.run('INSERT INTO $.t VALUES (1, 100, 1)');
    await expect(proxy.during(fault, has(text), db.refresh)).rejects.toThrow(cause);
    expect(await db.managed()).toMatchObject({ failures: 1, strikes });
    expect((await db.ask()).rows).toEqual(await db.truth());
    await db.work();
    expect(await db.ask()).toMatchObject({ rows: await db.truth(), route: { kind: 'rollup' } });
  });
});

test('a verification or a repair that is cut off records no verdict, loses no row, and works the next time', async () => {
  const rows = 'INSERT INTO $.t VALUES (1, 1, 1), (1, 2, 2), (2, 1, 4)';
  const db = await world([PLAIN_SOURCE, TARGET, VIEW, rows, 'INSERT INTO $.totals VALUES (1, 1, 100)']);
  await db.scan();
  const drifted = await db.rows(STORED);
  await expect(proxy.during('end', has('sum(v)'), () => api.verify.run(db.ref()))).rejects.toThrow(CAUSES.end);
  expect(await db.view()).toMatchObject({ driftedPartitions: 0 });

  const repair = () => api.repairs.run({ ...db.ref(), confirm: true });
  await expect(proxy.during('drop', has('INSERT INTO'), repair)).rejects.toThrow(
    /closed the connection.*how far this one got/,
  );
  expect(await db.rows(STORED)).toEqual(drifted);
  expect((await repair()).status).toBe('succeeded');
  expect(await db.rows(STORED)).toEqual(await db.rows(TRUTH));
});

describe.each([
  [3 * HOUR, 'behind'],
  [-3 * HOUR, 'ahead of'],
])("with Viewkeeper's clock %i ms off", (skew, words) => {
  test('health, lag, runs and answers stay right, and a notice names the gap', async () => {
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + skew, shouldAdvanceTime: true });
    const db = await world([SOURCE, incremental('i'), refreshable('r')]);
    const { connection } = db;
    await db.withRollup();
    const { notices } = await db.scan();
    expect(notices).toMatchObject([{ code: 'clock-skew', message: expect.stringContaining(`is 3 hours ${words}`) }]);
    expect(await db.healths()).toEqual(['fresh', 'fresh', 'fresh']);

    await db.scan('INSERT INTO $.t VALUES (1, 100, 1)');
    const { views } = await api.views.list({ connection });
    expect(views.map(({ health }) => health)).toEqual(['fresh', 'behind', 'behind']);
    for (const { lagSeconds } of views) expect(lagSeconds).toSatisfy((lag) => lag >= 0 && lag < 1800);
    expect(await db.ask()).toMatchObject({ rows: await db.truth(), route: { kind: 'hybrid' } });
    expect((await api.runs.ofView(db.ref('i'))).runs).toMatchObject([{ status: 'succeeded' }]);

    await db.refresh();
    await db.scan(refresh('r'));
    expect(await db.healths()).toEqual(['fresh', 'fresh', 'fresh']);
    expect((await api.runs.ofView(db.ref('r'))).runs).toHaveLength(2);
  });
});

test("refreshes go on after Viewkeeper's clock is set back", async () => {
  const db = await world();
  await db.withRollup({ mode: 'onChange', quietSeconds: 0 });
  vi.setSystemTime(Date.now() + 3 * HOUR);
  await db.work();
  vi.useRealTimers();
  await db.run('INSERT INTO $.t VALUES (1, 100, 1)');
  await db.work();
  expect(await db.ask()).toMatchObject({ rows: await db.truth(), route: { kind: 'rollup' } });
});

test("times in the server's zone keep their instants, across its change of clocks", async () => {
  // At 04:30 UTC on 3 November 2024 the clocks of St. John's went back from 02:00 to 01:00.
  const db = await world([
    'CREATE TABLE $.t (at DateTime, v Int64) ENGINE = MergeTree PARTITION BY toDate(at) ORDER BY at',
    "INSERT INTO $.t SELECT toDateTime('2024-11-02 12:00:00', 'UTC') + number * 900, 1 FROM numbers(192)",
    refreshable('r', 'SELECT count() AS n FROM $.t'),
  ]);
  await api.datasets.save({ ...db.dataset, dimensions: { at: { sql: 't.at' } } });
  await api.rollups.save({ ...db.rollup, dimensions: [], time: { field: 'at', grain: 'minute' } });
  await db.refresh();
  const totals = async (timezone: string, use: 'auto' | 'source') => {
    const { rows, route } = await api.charts.query({
      ...db.query,
      dimensions: [],
      time: { field: 'at', grain: 'day', timezone },
      use,
    });
    return [route.kind, ...rows.map(({ total }) => total)];
  };
  for (const [use, kind] of [
    ['auto', 'rollup'],
    ['source', 'source'],
  ] as const) {
    expect(await totals('UTC', use)).toEqual([kind, 48, 96, 48]);
    expect(await totals('America/St_Johns', use)).toEqual([kind, 58, 100, 34]);
  }

  await db.scan();
  expect((await db.partitions('r')).map(({ date }) => date).sort()).toEqual(['2024-11-02', '2024-11-03', '2024-11-04']);
  const [run] = (await api.runs.ofView(db.ref('r'))).runs;
  expect(Math.abs(Date.parse(run!.startedAt) - Date.now())).toBeLessThan(HOUR / 4);
});
