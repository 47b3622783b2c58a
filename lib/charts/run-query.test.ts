import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { saveConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { Flights } from '@/lib/core/flights';
import { reasonCodes, useSales, type Ask } from '@/testing/sales';
import { runQuery } from './run-query';

const { api, clickhouse, dataset } = useSales({
  users: {
    tight: { settings: { max_execution_time: 2, max_memory_usage: 50_000_000 } },
    quirky: {
      settings: {
        use_query_cache: 1,
        query_cache_system_table_handling: 'ignore',
        query_cache_nondeterministic_function_handling: 'ignore',
        aggregate_functions_null_for_empty: 1,
        empty_result_for_aggregation_by_empty_set: 1,
        join_default_strictness: 'ANY',
      },
    },
  },
});
afterEach(() => void vi.restoreAllMocks());

const total = { measures: ['total'] };
const counter = async (dimensions = {}, engine = 'MergeTree PARTITION BY k ORDER BY k') => {
  const t = await dataset(
    [
      `CREATE TABLE $.t (k UInt8, v Int32, at DateTime DEFAULT now(), luck UInt32 ALIAS rand()) ENGINE = ${engine}`,
      ...(engine === 'Memory' ? [] : ['SYSTEM STOP MERGES $.t']),
      'INSERT INTO $.t (k, v) VALUES (1, 1), (2, 2)',
    ],
    { source: { table: '$.t' }, dimensions, measures: { total: { agg: 'sum', sql: 'v' } } },
  );
  const read = async (query: Partial<Ask> = {}) => {
    const { rows, route } = await t.ask({ ...total, ...query });
    return [rows[0]?.total, route.kind, route.cached];
  };
  const start = (signal?: AbortSignal) => runQuery({ dataset: t.name, ...total }, { signal });
  const log = async () => (await api.charts.log({ name: t.name })).queries;
  return { ...t, read, start, log, add: (k: number, v: number) => t.run(`INSERT INTO $.t (k, v) VALUES (${k}, ${v})`) };
};

/** Holds back chart queries on their way to the warehouse. */
async function holdQueries() {
  const warehouse = await warehouseOf({ id: 'main' });
  const send = warehouse.query;
  const signals: (AbortSignal | undefined)[] = [];
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  vi.spyOn(warehouse, 'query').mockImplementation(async (statement, options) => {
    if (options.purpose === 'chart') {
      signals.push(options.signal);
      await released;
    }
    return send(statement, options);
  });
  const joins = vi.spyOn(Flights.prototype, 'join');
  const waiting = (callers: number) => expect.poll(() => joins.mock.calls.length, { timeout: 30_000 }).toBe(callers);
  return { signals, release, waiting };
}

describe('the result cache', () => {
  it('answers a repeated query until a write, on every route', async () => {
    const t = await counter();
    expect([await t.read(), await t.read(), await t.read({ use: 'source' })]).toEqual([
      [3, 'source', false],
      [3, 'source', true],
      [3, 'source', false],
    ]);
    await t.rollup(total);
    await clickhouse.run(`SYSTEM STOP MERGES viewkeeper.${t.name}`);
    expect([await t.read(), await t.read()]).toEqual([
      [3, 'rollup', false],
      [3, 'rollup', true],
    ]);
    await t.add(1, 10);
    expect(await t.read()).toEqual([13, 'hybrid', false]);
    await t.add(1, 100);
    expect([await t.read(), await t.read()]).toEqual([
      [113, 'hybrid', false],
      [113, 'hybrid', true],
    ]);
    expect((await t.log())[0]).toMatchObject({ status: 'answered', route: 'hybrid', cached: true, readBytes: 0 });
  });

  it('is neither read nor filled by a query that turns it off', async () => {
    const t = await counter();
    const cached = [];
    for (const cache of [false, true, false, true]) {
      cached.push((await api.charts.query({ dataset: t.name, ...total, cache })).route.cached);
    }
    expect(cached).toEqual([false, false, false, true]);
  });

  it('keeps nothing that can change while the fingerprints do not', async () => {
    const t = await counter({ dice: { sql: 'rand() % 1' }, luck: { sql: 'luck % 1' } });
    const memory = await counter({}, 'Memory');
    for (const read of [() => t.read({ dimensions: ['dice'] }), () => t.read({ dimensions: ['luck'] }), memory.read]) {
      await read();
      expect(await read()).toEqual([3, 'source', false]);
    }
  });

  it('follows a plain view that is redefined', async () => {
    const t = await counter();
    await t.run('CREATE VIEW $.scaled AS SELECT v * 2 AS v FROM $.t');
    await t.save({ source: { table: '$.scaled' } });
    await t.read();
    expect(await t.read()).toEqual([6, 'source', true]);
    await t.run('CREATE OR REPLACE VIEW $.scaled AS SELECT v * 3 AS v FROM $.t');
    expect(await t.read()).toEqual([9, 'source', false]);
  });

  it('lets rows leave a range that ends now', async () => {
    const t = await counter({ at: { sql: 'at' } });
    const time = { field: 'at', last: '1h' };
    const now = vi.spyOn(Date, 'now').mockReturnValue(Date.now());
    await t.read({ time });
    expect(await t.read({ time })).toEqual([3, 'source', true]);
    now.mockReturnValue(Date.now() + 7_200_000);
    expect(await t.read({ time })).toEqual([null, 'source', false]);
  });
});

describe('identical queries in flight', () => {
  it('run once, but not for a caller who began after a write, and leave nothing stale behind', async () => {
    const t = await counter();
    const { signals, release, waiting } = await holdQueries();
    const early = [t.start(), t.start()];
    await waiting(2);
    await t.add(3, 10);
    const late = t.start();
    await waiting(3);
    expect(signals).toHaveLength(2);
    release();
    expect((await late).rows).toEqual([{ total: 13 }]);
    expect((await Promise.all(early)).map(({ route }) => route.cached).sort()).toEqual([false, true]);

    // The early read saw the write, and the table now has the fingerprints that it began with.
    await t.read();
    await t.run('ALTER TABLE $.t DROP PARTITION 3');
    expect(await t.read()).toEqual([3, 'source', false]);
  });

  it.each([1, 2])('are cancelled only when nobody waits, as %i of 2 callers leave', async (leaving) => {
    const t = await counter();
    const { signals, release, waiting } = await holdQueries();
    const callers = [new AbortController(), new AbortController()];
    const outcomes = callers.map(({ signal }) =>
      t.start(signal).then(
        ({ rows }) => rows,
        ({ code }) => code,
      ),
    );
    await waiting(2);
    for (const caller of callers.slice(0, leaving)) caller.abort();
    expect(signals.map((signal) => signal?.aborted)).toEqual([leaving === 2]);
    release();
    expect(await Promise.all(outcomes)).toEqual(['CANCELLED', leaving === 2 ? 'CANCELLED' : [{ total: 3 }]]);
    expect((await t.log()).filter(({ status }) => status === 'cancelled')).toHaveLength(leaving);
  });
});

describe('a rollup over tables that have settled', () => {
  async function settled(changes = {}) {
    const t = await counter();
    await t.save(changes);
    await t.rollup(total);
    const ask = () => runQuery({ dataset: t.name, ...total }, { skipsCache: true });
    for (let i = 0; i < 3; i++) await ask();
    return { ...t, ask };
  }

  /** Lets no fingerprints be read until a chart has had its rows, and `between` has run. */
  async function chartFirst(between?: () => Promise<unknown>) {
    const warehouse = await warehouseOf({ id: 'main' });
    const { query, rows } = warehouse;
    let release!: () => void;
    const released = new Promise<void>((resolve) => (release = resolve)).then(between);
    vi.spyOn(warehouse, 'rows').mockImplementationOnce((...call) => released.then(() => rows(...call)));
    const sent = vi.spyOn(warehouse, 'query').mockImplementation((...call) => query(...call).finally(release));
    return () => sent.mock.calls.filter(([, { purpose }]) => purpose === 'chart').length;
  }

  it('is read while the fingerprints are, and only once', async () => {
    const t = await settled();
    const charts = await chartFirst();
    const { rows, route } = await t.ask();
    expect([rows, route.kind, charts()]).toEqual([[{ total: 3 }], 'rollup', 1]);
  });

  it('gives no rows that were read for other fingerprints', async () => {
    const t = await settled();
    await t.add(1, 10);
    await chartFirst();
    const { rows, route } = await t.ask();
    expect([rows, route.kind]).toEqual([[{ total: 13 }], 'hybrid']);
  });

  it('is read again when other fingerprints lead to the same plan', async () => {
    const t = await settled();
    const table = `viewkeeper.${t.name}`;
    await t.run(`CREATE TABLE $.empty AS ${table}`, `EXCHANGE TABLES ${table} AND $.empty`);
    await chartFirst(() => t.run(`EXCHANGE TABLES ${table} AND $.empty`, "ALTER TABLE $.t COMMENT COLUMN v 'Sold'"));
    const { rows, route } = await t.ask();
    expect([rows, route.kind]).toEqual([[{ total: 3 }], 'rollup']);
  });

  it('says how old it is now, and stops answering when that is too old', async () => {
    const t = await settled({ maxStalenessSeconds: 3600 });
    await t.add(1, 10);
    for (let i = 0; i < 3; i++) expect((await t.ask()).rows).toEqual([{ total: 3 }]);
    const warehouse = await warehouseOf({ id: 'main' });
    const { rows } = warehouse;
    // The server's clock, which is the only number of 13 digits in an outline.
    const later = (seconds: number) =>
      vi.spyOn(warehouse, 'rows').mockImplementationOnce(async (...call) => {
        const text = JSON.stringify(await rows(...call));
        return JSON.parse(text.replace(/\b\d{13}\b/, (now) => String(Number(now) + seconds * 1000)));
      });
    later(1800);
    expect((await t.ask()).route.stalenessSeconds).toBeGreaterThanOrEqual(1800);
    later(7200);
    expect((await t.ask()).rows).toEqual([{ total: 13 }]);
  });
});

describe('the log', () => {
  it('records a routed query that failed, which the source answers, and a query that was refused', async () => {
    const t = await counter();
    await t.rollup(total);
    const { signals, release } = await holdQueries();
    const asked = t.start();
    await expect.poll(() => signals.length, { timeout: 30_000 }).toBe(1);
    await t.run(`DROP TABLE viewkeeper.${t.name}`);
    release();
    const answer = await asked;
    expect([answer.rows, answer.route.kind, reasonCodes(answer)]).toEqual([
      [{ total: 3 }],
      'source',
      ['rollup-failed'],
    ]);

    await expect(t.ask({ measures: ['nothing'] })).rejects.toMatchObject({ code: 'BAD_REQUEST' });
    const newest = await api.charts.log({ name: t.name, limit: 1 });
    const older = await api.charts.log({ name: t.name, cursor: newest.nextCursor! });
    expect([...newest.queries, ...older.queries]).toMatchObject([
      { status: 'failed', route: null, failure: expect.stringContaining('no measure "nothing"') },
      { status: 'answered', route: 'source', readRows: 2, failure: expect.stringContaining(`viewkeeper.${t.name}`) },
    ]);
  });
});

it("answers as standard SQL does, and up to date, whatever the user's profile prefers", async () => {
  await saveConnection('quirky', { url: clickhouse.address('quirky'), allowWrites: true });
  const t = await counter();
  await t.run('CREATE TABLE $.twice ENGINE = MergeTree ORDER BY k AS SELECT toUInt8(1) AS k FROM numbers(2)');
  await t.save({
    connection: 'quirky',
    joins: [{ alias: 'w', table: '$.twice', on: [['t.k', 'w.k']] }],
    dimensions: { k: { sql: 't.k' } },
    measures: { total: { agg: 'sum', sql: 'v' }, kinds: { agg: 'countDistinct', sql: 'v' } },
  });
  expect(await t.read()).toEqual([4, 'source', false]);
  await t.add(2, 10);
  expect(await t.read()).toEqual([14, 'source', false]);

  await t.rollup({ dimensions: ['k'], measures: ['total', 'kinds'] });
  expect(await t.read()).toEqual([14, 'rollup', false]);
  const { rows, route } = await t.ask({ measures: ['kinds'], filters: [{ field: 'k', op: 'eq', values: [9] }] });
  expect([rows, route.kind]).toEqual([[{ kinds: 0 }], 'rollup']);
});

describe('the caps', () => {
  beforeAll(() => saveConnection('tight', { url: clickhouse.address('tight') }));

  it('are 60 seconds and 4 GiB', async () => {
    const t = await counter();
    await t.read();
    const sent = async () => {
      await t.run('SYSTEM FLUSH LOGS query_log');
      return t.rows(`SELECT Settings['max_execution_time'] AS seconds, Settings['max_memory_usage'] AS bytes
        FROM system.query_log WHERE type = 'QueryFinish' AND query_id LIKE 'viewkeeper-chart-%' AND has(tables, '$.t')`);
    };
    await expect.poll(sent, { timeout: 30_000 }).toEqual([{ seconds: '60', bytes: '4294967296' }]);
  });

  it.each([
    ['time limit', { agg: 'max', sql: 'sipHash64(number)' }],
    ['memory limit', { agg: 'countDistinct', sql: 'number' }],
  ] as const)("stop a query at the user's tighter %s, and say what to do", async (limit, measure) => {
    const source = { sql: 'SELECT number FROM numbers(1000000000000)' };
    await api.datasets.save({ name: 'endless', connection: 'tight', source, measures: { total: measure } });
    const message = expect.stringMatching(`${limit}. Narrow its time range`);
    await expect(api.charts.query({ dataset: 'endless', ...total })).rejects.toMatchObject({
      code: 'TOO_LARGE',
      message,
    });
    expect((await api.charts.log({ name: 'endless' })).queries[0]).toMatchObject({
      status: 'failed',
      failure: message,
    });
  });
});
