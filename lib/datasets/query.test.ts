import { beforeAll, describe, expect, it } from 'vitest';
import { runQuery } from '@/lib/charts/run-query';
import { useSales, type Ask } from '@/testing/sales';
import type { Filter } from './query-schema';

const { clickhouse, dataset } = useSales();

const UUID = '61f0c404-5cb3-11e7-907b-a6006ad3dba0';
const NIL = '00000000-0000-0000-0000-000000000000';
const COLUMNS = ['id', 'at', 'day', 'text', 'big', 'money', 'ratio', 'flag', 'tags', 'codes', 'size', 'uuid', 'fixed'];
const AWKWARD = `a'b\\c%_{p0:String}\n"\` é`;

let t: Awaited<ReturnType<typeof dataset>>;
beforeAll(async () => {
  t = await dataset(
    [
      `CREATE TABLE $.t (id UInt8, at Nullable(DateTime64(3, 'Asia/Tokyo')), day Date, text LowCardinality(Nullable(String)), big Nullable(Int64),
         money Nullable(Decimal(30, 2)), ratio Float32, flag Bool, tags Array(String), codes Array(UInt64), size Enum8('small' = 1, 'large' = 2),
         uuid UUID, fixed FixedString(3)) ENGINE = MergeTree ORDER BY id`,
      `INSERT INTO $.t VALUES
        (1, '2024-03-01 08:59:59.999', '2024-02-29', 'Apple', 9007199254740993, 0.10, 0.1, true, ['x', 'y'], [18446744073709551615], 'small', '${UUID}', 'ab'),
        (2, '2024-03-01 09:00:00', '2024-03-01', 'a''b\\\\c%_{p0:String}\\n"\` é', 9223372036854775807, 0.20, 2.5, false, ['y'], [1], 'large', '${NIL}', 'abc'),
        (3, NULL, '2024-03-02', NULL, NULL, NULL, 0, false, [], [], 'large', '${NIL}', ''),
        (4, '2024-03-04 12:00:00', '2024-03-04', '', -5, 12345678901234567890.12, -1, true, [], [], 'large', '${NIL}', '')`,
    ],
    {
      source: { table: '$.t' },
      dimensions: Object.fromEntries(COLUMNS.map((name) => [name, { sql: name }])),
      measures: {
        n: { agg: 'count' },
        texts: { agg: 'count', sql: 'text' },
        sumBig: { agg: 'sum', sql: 'big' },
        sumMoney: { agg: 'sum', sql: 'money' },
        minText: { agg: 'min', sql: 'text' },
        latest: { agg: 'max', sql: 'at' },
        mean: { agg: 'avg', sql: 'id', where: 'big > 0' },
        kinds: { agg: 'countDistinct', sql: 'text' },
        about: { agg: 'approxDistinct', sql: 'big', where: 'id > 1' },
        median: { agg: 'quantile', sql: 'id', level: 0.5 },
        flags: { agg: 'sum', sql: 'flag' },
        inverse: { agg: 'sum', sql: '1 / (id - 1)', where: 'id < 4' },
        perText: { formula: 'sumMoney / texts' },
        whole: { formula: 'intDiv(n, texts) + n % texts' },
      },
    },
  );
});

const ids = async (query: Partial<Ask>) =>
  (await t.ask({ dimensions: ['id'], measures: [], ...query })).rows.map(({ id }) => id);
const only = (...values: number[]) => [{ field: 'id', op: 'in' as const, values }];

describe('measures', () => {
  const all = () => Object.keys(t.saved.measures);

  it('skip NULLs, and keep what a double cannot hold as text', async () => {
    expect((await t.ask({ measures: all() })).rows).toEqual([
      {
        n: 4,
        texts: 3,
        sumBig: '9232379236109516795',
        sumMoney: '12345678901234567890.42',
        minText: '',
        latest: '2024-03-04 03:00:00.000',
        mean: 1.5,
        kinds: 3,
        about: 2,
        median: 2.5,
        flags: 2,
        inverse: 1.5,
        perText: expect.closeTo(4.115226300411523e18, -4),
        whole: 2,
      },
    ]);
  });

  it('give a decimal that survives JSON as a number, and divide it without cutting', async () => {
    const { rows } = await t.ask({ measures: ['sumMoney', 'perText'], filters: only(1, 2) });
    expect(rows).toEqual([{ sumMoney: 0.3, perText: 0.15 }]);
  });

  it('are 0 for a count of nothing, and otherwise null', async () => {
    const counts = ['n', 'texts', 'kinds', 'about'];
    const { rows } = await t.ask({ measures: all(), filters: only(99) });
    expect(rows).toEqual([Object.fromEntries(all().map((name) => [name, counts.includes(name) ? 0 : null]))]);
  });

  it('are null when they divide by zero', async () => {
    expect((await t.ask({ measures: ['whole', 'kinds'], filters: only(3) })).rows).toEqual([{ whole: null, kinds: 0 }]);
  });
});

it("makes a row's division of a decimal by zero NULL", async () => {
  const prices = await dataset([], {
    source: { sql: 'SELECT toDecimal64(6, 2) AS price, number AS units FROM numbers(3)' },
    measures: { each: { agg: 'sum', sql: 'price / units' } },
  });
  expect((await prices.ask({ measures: ['each'] })).rows).toEqual([{ each: 9 }]);
});

it('gives each type of dimension its JSON form', async () => {
  const { rows, columns } = await t.ask({ dimensions: COLUMNS, measures: [], filters: only(1) });
  expect(rows).toEqual([
    {
      id: 1,
      at: '2024-02-29 23:59:59.999',
      day: '2024-02-29',
      text: 'Apple',
      big: '9007199254740993',
      money: 0.1,
      ratio: 0.1,
      flag: true,
      tags: ['x', 'y'],
      codes: ['18446744073709551615'],
      size: 'small',
      uuid: UUID,
      fixed: 'ab',
    },
  ]);
  expect(columns.map(({ kind }) => kind).join()).toBe(
    'number,time,time,string,number,number,number,boolean,array,array,string,string,string',
  );
});

it.each<[string, Filter['op'], Filter['values'], number[]]>([
  ['text', 'eq', [AWKWARD], [2]],
  ['text', 'ne', ['Apple'], [2, 4]],
  ['text', 'in', ['', null], [4]],
  ['text', 'in', [], []],
  ['text', 'notIn', [], [1, 2, 4]],
  ['text', 'notIn', ['', 'Apple'], [2]],
  ['text', 'eq', [null], []],
  ['text', 'contains', ['%_'], [2]],
  ['text', 'contains', ['apple'], []],
  ['text', 'contains', [''], [1, 2, 4]],
  ['text', 'gt', ['Apple'], [2]],
  ['text', 'isNull', [], [3]],
  ['text', 'notNull', [], [1, 2, 4]],
  ['big', 'eq', ['9007199254740993'], [1]],
  ['big', 'eq', ['9007199254740992'], []],
  ['big', 'gt', ['9007199254740992.5'], [1, 2]],
  ['big', 'lte', [-5], [4]],
  ['big', 'lt', ['1e30'], [1, 2, 4]],
  ['big', 'gt', ['-1e400'], [1, 2, 4]],
  ['money', 'lt', ['1e400'], [1, 2, 4]],
  ['id', 'in', [1.5, 257, -255, 2], [2]],
  ['id', 'gte', [2.5], [3, 4]],
  ['money', 'eq', [0.1], [1]],
  ['money', 'in', [0.101, '12345678901234567890.12'], [4]],
  ['money', 'gt', [0.199], [2, 4]],
  ['ratio', 'eq', [0.1], [1]],
  ['ratio', 'lte', [0.1], [1, 3, 4]],
  ['flag', 'eq', [true], [1, 4]],
  ['tags', 'has', ['y'], [1, 2]],
  ['codes', 'has', ['18446744073709551615'], [1]],
  ['size', 'in', ['small', 'unheard of'], [1]],
  ['size', 'contains', ['arg'], [2, 3, 4]],
  ['uuid', 'eq', [UUID.toUpperCase()], [1]],
  ['fixed', 'in', ['ab', 'too long'], [1]],
  ['at', 'eq', ['2024-02-29 23:59:59.999'], [1]],
  ['at', 'gt', ['2024-03-01'], [4]],
  ['at', 'lt', ['9999-12-31'], [1, 2, 4]],
  ['day', 'lte', ['2024-03-01'], [1, 2]],
  ['day', 'gte', ['1800-01-01'], [1, 2, 3, 4]],
  ['texts', 'eq', [0], [3]],
  ['sumMoney', 'lt', [1], [1, 2]],
])('filters %s %s %j', async (field, op, values, expected) => {
  expect(await ids({ filters: [{ field, op, values }] })).toEqual(expected);
});

it('filters a Nullable Enum by a name that it lacks, and a UInt256 by its largest value', async () => {
  const largest = String(2n ** 256n - 1n);
  const wide = await dataset(
    [
      `CREATE TABLE $.t (id UInt8, size Nullable(Enum8('small' = 1, 'large' = 2)), hash UInt256) ENGINE = MergeTree ORDER BY id`,
      `INSERT INTO $.t VALUES (1, 'small', '${largest}'), (2, 'large', 1), (3, NULL, 2)`,
    ],
    {
      source: { table: '$.t' },
      dimensions: { id: { sql: 'id' }, size: { sql: 'size' }, hash: { sql: 'hash' } },
      measures: {},
    },
  );
  const kept = async (field: string, op: Filter['op'], ...values: string[]) =>
    (await wide.ask({ dimensions: ['id'], measures: [], filters: [{ field, op, values }] })).rows.map(({ id }) => id);
  expect(await kept('size', 'in', 'small', 'unheard of')).toEqual([1]);
  expect(await kept('size', 'ne', 'unheard of')).toEqual([1, 2]);
  expect(await kept('hash', 'in', largest, '2', '-1', '1e80')).toEqual([1, 3]);
  expect(await kept('hash', 'lt', largest)).toEqual([2, 3]);
});

it('rolls up by a SimpleAggregateFunction, and names a JSON path that cannot be grouped', async () => {
  const odd = await dataset(
    [
      'CREATE TABLE $.t (plan SimpleAggregateFunction(any, String), more JSON) ENGINE = MergeTree ORDER BY tuple()',
      `INSERT INTO $.t VALUES ('free', '{"a": 1}'), ('free', '{"a": "x"}')`,
    ],
    {
      source: { table: '$.t' },
      dimensions: { plan: { sql: 'plan' }, a: { sql: 'more.a' } },
      measures: { n: { agg: 'count' } },
    },
  );
  const byPlan = { dimensions: ['plan'], measures: ['n'] };
  await odd.rollup(byPlan);
  await odd.expectAnswer(byPlan, 'rollup', "SELECT 'free' AS plan, 2 AS n");
  await expect(odd.ask({ dimensions: ['a'], measures: ['n'] })).rejects.toMatchObject({
    code: 'BAD_REQUEST',
    message: expect.stringContaining('"a" is of type Dynamic'),
  });
});

it('takes twenty thousand decimals in its filters, and refuses one more', async () => {
  const values = Array.from({ length: 10_000 }, (_, i) => i / 10);
  const filters: Filter[] = [
    { field: 'money', op: 'in', values },
    { field: 'money', op: 'notIn', values: values.map((value) => Math.round(value * 10) + 0.2) },
  ];
  expect(await ids({ filters })).toEqual([1]);
  await expect(ids({ filters: [...filters, ...only(1)] })).rejects.toMatchObject({
    code: 'BAD_REQUEST',
    cause: { issues: [{ path: ['filters'], message: expect.stringContaining('at most 20000 values') }] },
  });
});

it('takes a list of ten thousand values', async () => {
  const values = Array.from({ length: 9999 }, (_, i) => `a value that is not there, number ${i}`);
  expect(await ids({ filters: [{ field: 'text', op: 'in', values: [...values, 'Apple'] }] })).toEqual([1]);
});

describe('time', () => {
  it('includes the start and leaves out the end, in the zone asked for', async () => {
    expect(await ids({ time: { field: 'at', to: '2024-03-01' } })).toEqual([1]);
    expect(await ids({ time: { field: 'at', from: '2024-03-01' } })).toEqual([2, 4]);
    expect(
      await ids({ time: { field: 'at', from: '2024-03-01', to: '2024-03-04 12:00:00', timezone: 'Asia/Tokyo' } }),
    ).toEqual([1, 2]);
    expect(await ids({ time: { field: 'at', from: '2024-03-01', to: '2024-03-01' } })).toEqual([]);
  });

  it('takes a date for its first instant, in any zone', async () => {
    const time = {
      field: 'day',
      from: '2024-02-29 00:00:01',
      to: '2024-03-02 00:00:01',
      timezone: 'America/Los_Angeles',
    };
    expect(await ids({ time })).toEqual([2, 3]);
  });

  it.each([
    ['minute', ['2024-03-01 05:29:00', '2024-03-01 05:30:00', '2024-03-04 08:30:00']],
    ['hour', ['2024-03-01 05:00:00', '2024-03-04 08:00:00']],
    ['day', ['2024-03-01', '2024-03-04']],
    ['week', ['2024-02-26', '2024-03-04']],
    ['quarter', ['2024-01-01']],
  ] as const)('labels each %s, with NULL last', async (grain, labels) => {
    const { rows } = await t.ask({ time: { field: 'at', grain, timezone: 'Asia/Kolkata' }, measures: ['n'] });
    expect(rows.map(({ at }) => at)).toEqual([...labels, null]);
  });

  it('ends "last" now, and prunes by an epoch', async () => {
    const epochs = await dataset(
      [
        'CREATE TABLE $.t (ns UInt64) ENGINE = MergeTree PARTITION BY intDiv(ns, 86400000000000) ORDER BY tuple()',
        'INSERT INTO $.t SELECT (toUnixTimestamp(now()) + 86400 - number * 86400) * 1000000000 FROM numbers(30)',
      ],
      {
        source: { table: '$.t' },
        dimensions: { at: { sql: 'ns', epoch: 'ns' } },
        measures: { n: { agg: 'sum', sql: 'sign(ns)' } },
      },
    );
    const { rows, readRows } = await epochs.ask({
      time: { field: 'at', last: '60h', from: '2001-01-01' },
      measures: ['n'],
    });
    expect([rows, readRows]).toEqual([[{ n: 3 }], 3]);
  });
});

describe('order and limit', () => {
  it('puts NULLs last in both directions, sorts numbers as numbers, and settles ties by the dimensions', async () => {
    const by = (field: string, direction: 'asc' | 'desc') => ids({ orderBy: [{ field, direction }] });
    expect(await by('sumBig', 'asc')).toEqual([4, 1, 2, 3]);
    expect(await by('sumBig', 'desc')).toEqual([2, 1, 4, 3]);
    expect(await by('flags', 'desc')).toEqual([1, 4, 2, 3]);
  });

  it('marks only a cut that was not asked for', async () => {
    const many = await dataset([], {
      source: { sql: 'SELECT number FROM numbers(10001)' },
      dimensions: { number: { sql: 'number' } },
      measures: {},
    });
    const cut = async (page: object) => {
      const { rows, truncated } = await many.ask({ dimensions: ['number'], measures: [], ...page });
      return [rows.length, truncated];
    };
    expect([await cut({}), await cut({ offset: 1 }), await cut({ limit: 5 }), await cut({ limit: 0 })]).toEqual([
      [10_000, true],
      [10_000, false],
      [5, false],
      [0, false],
    ]);
  });

  it('refuses a result over the size limit', async () => {
    const wide = await dataset([], {
      source: { sql: 'SELECT number FROM numbers(700)' },
      dimensions: { text: { sql: 'repeat(leftPad(toString(number), 10), 10000)' } },
      measures: {},
    });
    await expect(wide.ask({ dimensions: ['text'], measures: [] })).rejects.toMatchObject({ code: 'TOO_LARGE' });
  });
});

it('stops a query in the warehouse when its caller leaves', async () => {
  const endless = await dataset([], {
    source: { sql: 'SELECT number FROM numbers(1000000000000)' },
    measures: { n: { agg: 'max', sql: 'sipHash64(number)' } },
  });
  const running = async () =>
    (await clickhouse.rows("SELECT 1 FROM system.processes WHERE query_id LIKE 'viewkeeper-chart-%'")).length;
  const caller = new AbortController();
  const outcome = runQuery({ dataset: endless.name, measures: ['n'] }, { signal: caller.signal }).catch(
    (error) => error,
  );
  await expect.poll(running, { timeout: 20_000 }).toBe(1);
  caller.abort();
  expect(await outcome).toMatchObject({ code: 'CANCELLED' });
  await expect.poll(running, { timeout: 20_000 }).toBe(0);
});

it.each<[string, Partial<Ask> & { dataset?: string }]>([
  ['no dataset "nope"', { dataset: 'nope' }],
  ['no measure "constructor"', { measures: ['constructor'] }],
  ['no dimension "n"', { dimensions: ['n'] }],
  ['asks for nothing', { measures: [] }],
  ['"at" is named twice', { dimensions: ['at'], time: { field: 'at', grain: 'day' } }],
  ['ordered by "id"', { orderBy: [{ field: 'id' }] }],
  ['"id" is of type UInt8, not a time', { time: { field: 'id' } }],
  ['"day" is a date', { time: { field: 'day', grain: 'hour' } }],
  ['"2024-02-30", which is no time', { time: { field: 'at', from: '2024-02-30' } }],
  ['ends before it starts', { time: { field: 'at', from: '2024-03-02', to: '2024-03-01' } }],
  ['on "id" cannot take "1 OR 1"', { filters: [{ field: 'id', op: 'eq', values: ['1 OR 1'] }] }],
  ['in a string if a double cannot hold it', { filters: [{ field: 'big', op: 'eq', values: [2 ** 60] }] }],
  ['on "text" cannot take 5', { filters: [{ field: 'text', op: 'eq', values: [5] }] }],
  ['Give a UUID', { filters: [{ field: 'uuid', op: 'eq', values: ['x'] }] }],
  ['takes one value, not 2', { filters: [{ field: 'id', op: 'gt', values: [1, 2] }] }],
  ['needs an array', { filters: [{ field: 'text', op: 'has', values: ['a'] }] }],
  ['needs text', { filters: [{ field: 'id', op: 'contains', values: ['1'] }] }],
])('refuses a query: %s', async (message, query) => {
  await expect(t.ask({ measures: ['n'], ...query })).rejects.toMatchObject({
    code: 'BAD_REQUEST',
    message: expect.stringContaining(message),
  });
});
