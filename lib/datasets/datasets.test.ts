import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { saveConnection } from '@/lib/connections/connections';
import { apiAs } from '@/testing/api';
import { SALES, useSales } from '@/testing/sales';
import type { DatasetInput } from './schema';

const { api, clickhouse, dataset, sales } = useSales({ users: { reader: { settings: { readonly: 1 } } } });

const refusal = (code: string, message: string) => ({ code, message: expect.stringContaining(message) });

let shop: Awaited<ReturnType<typeof sales>>;
beforeAll(async () => {
  shop = await sales();
});

it('types each field as the server does', () => {
  const types = Object.fromEntries(shop.saved.fields.map(({ name, kind, type }) => [name, `${kind} ${type}`]));
  expect(types).toMatchObject({
    at: "time DateTime('UTC')",
    city: 'string Nullable(String)',
    sales: 'number UInt64',
    revenue: 'number Nullable(Decimal(38, 2))',
    bigShare: 'number Nullable(Float64)',
  });
});

describe('refuses', () => {
  const dimension = (sql: string, rest = {}) => ({ dimensions: { x: { sql, ...rest } } });
  const measure = (x: object, rest = {}) => ({ measures: { x, ...rest } });
  const node = (sql: string) => ({ source: { alias: 's', sql }, joins: [], dimensions: {}, measures: {} });
  const joins = (...all: object[]) => ({ joins: all, dimensions: {} });
  const shops = (alias: string, left: string) => ({ alias, table: '$.shops', on: [[left, `${alias}.id`]] });

  it.each<[string, Partial<DatasetInput>]>([
    ['There is no table "nowhere.t"', { source: { alias: 's', table: 'nowhere.t' } }],
    ['system tables cannot be used', { source: { alias: 's', table: 'system.users' } }],
    ['either "table" or "sql"', { source: { alias: 's' } }],
    ['"p" is named twice', { source: { alias: 'p', table: '$.sales' } }],
    ['must read only "p"', { joins: [{ alias: 'p', table: '$.shops', on: [['s.shop', 's.units']] }] }],
    ['Field "x": There is no column "s.nope"', dimension('s.nope')],
    ['Field "x": There is no column "s._part"', dimension('s._part')],
    [
      'Column "id" is in "p", "q"',
      { joins: [...SALES.joins, { alias: 'q', table: '$.shops', on: [['s.shop', 'q.id']] }], ...dimension('id') },
    ],
    ['Field "x"', dimension('noSuchFunction(s.shop)')],
    ['Field "x"', dimension('1) FROM system.users --')],
    ['cannot aggregate', dimension('sum(s.units)')],
    ['arrayJoin', dimension('arrayJoin([1, 2])')],
    ['"epoch" needs an integer', dimension('s.kind', { epoch: 's' })],
    ['A dimension has the same name', { measures: { city: { agg: 'count' } } }],
    ['either "agg" or "formula"', measure({})],
    ['"sum" needs "sql"', measure({ agg: 'sum' })],
    ['"sum" needs a number', measure({ agg: 'sum', sql: 's.kind' })],
    ['needs "level"', measure({ agg: 'quantile', sql: 's.units' })],
    ['Field "x"', measure({ agg: 'count', where: 's.kind' })],
    ['no measure "units"', measure({ formula: 'units + 1' })],
    ['cycle: x -> y -> x', measure({ formula: 'y + 1' }, { y: { formula: 'x * 2' } })],
    ['It uses "y", which has a problem', measure({ formula: 'y + 1' }, { y: { agg: 'sum', sql: 's.nope' } })],
    ['Join "p": s.kind is of type LowCardinality(String) and p.id of type UInt8', joins(shops('p', 's.kind'))],
    [
      'Join "p": s.at is of type',
      joins({
        ...shops('p', 's.shop'),
        on: [
          ['s.shop', 'p.id'],
          ['s.at', 'p.city'],
        ],
      }),
    ],
    ['Join "p" refers to "q", which is joined after it', joins(shops('p', 'q.id'), shops('q', 's.shop'))],
    ['"q" is named twice', joins(shops('q', 's.shop'), shops('q', 's.shop'))],
  ])('%s (%j)', async (message, changes) => {
    await expect(shop.save(changes)).rejects.toMatchObject(refusal('BAD_REQUEST', message));
  });

  it.each<[RegExp, Partial<DatasetInput>]>([
    [/^Field "x": .*","/, dimension('s.shop, s.kind')],
    [/^Field "x": .*subquery/, dimension('(SELECT 1)')],
    [/^Field "x": .*file/, dimension("file('data.csv')")],
    [/^Source "s": .*system/, node('SELECT * FROM system.users')],
    [/^Source "s": .*file/, node("SELECT * FROM file('data.csv')")],
    [/^Source "s": .*SETTINGS/, node('SELECT 1 SETTINGS max_threads = 1')],
    [/^Source "s": .*SELECT/, node('DROP TABLE $.sales')],
    [/^Source "s": .*line 1, column 1[01]/, node('SELECT 1; SELECT 2')],
    [/^Join "p": .*system/, joins({ alias: 'p', sql: 'SELECT dummy FROM system.one', on: [['s.shop', 'p.dummy']] })],
  ])('SQL that is not allowed, as %s', async (message, changes) => {
    await expect(shop.save(changes)).rejects.toMatchObject({
      code: 'BAD_REQUEST',
      message: expect.stringMatching(message),
    });
  });
});

describe('a check of a draft', () => {
  const draft = () => {
    const { name, version, updatedAt, fields, ...definition } = shop.saved;
    return definition;
  };

  it('gives the fields as saving does, and the columns of each node', async () => {
    const { fields, problems, nodes } = await api.datasets.check(draft());
    expect([fields, problems]).toEqual([shop.saved.fields, []]);
    expect(nodes[1]).toEqual({
      alias: 'p',
      columns: [
        { name: 'id', type: 'UInt8', sql: 'p.id' },
        { name: 'city', type: 'String', sql: 'p.city' },
      ],
    });
  });

  it('finds every faulty field at once, and types the others', async () => {
    const { problems, fields } = await api.datasets.check({
      ...draft(),
      dimensions: { a: { sql: 'lower(s.shop)' }, b: { sql: 's.shop' }, c: { sql: '(' } },
      measures: {
        n: { agg: 'count' },
        text: { agg: 'sum', sql: 's.kind' },
        filtered: { agg: 'count', where: 's.nope' },
        viaText: { formula: 'text / n' },
        twice: { formula: 'n * 2' },
      },
    });
    expect(problems.map(({ field }) => field).sort()).toEqual(['a', 'c', 'filtered', 'text', 'viaText']);
    expect(fields.map(({ name, type }) => `${name} ${type}`)).toEqual(['b UInt8', 'n UInt64', 'twice UInt64']);
  });

  it('blames the one join that is at fault', async () => {
    const [p] = draft().joins;
    const joins = [p, { ...p, alias: 'q', on: [['s.kind', 'q.id']] }, { ...p, alias: 'r', on: [['s.shop', 'r.id']] }];
    const { problems, nodes } = await api.datasets.check({ ...draft(), joins });
    expect(problems.map(({ node }) => node)).toEqual(['q']);
    expect(nodes).toHaveLength(4);
  });
});

describe('a proposal', () => {
  const propose = (node: object, earlier: object[] = []) =>
    api.datasets.proposeNode({ connection: 'main', node, earlier });
  const table = (alias: string, name: string, rest = {}) => ({ alias, table: `star.${name}`, ...rest });
  beforeAll(() =>
    clickhouse.run(
      'CREATE DATABASE star',
      `CREATE TABLE star.trips (id UInt32, riderId UInt64, origin String, destination String, started_at_ms Int64, wait_ms UInt32)
       ENGINE = MergeTree ORDER BY id`,
      'CREATE TABLE star.riders (id UInt32, name String, category_id UInt8) ENGINE = MergeTree ORDER BY id',
      'CREATE TABLE star.dim_categories (id UInt8, category_id String) ENGINE = MergeTree ORDER BY id',
      'CREATE TABLE star.airports (iata String, city String) ENGINE = MergeTree ORDER BY iata',
    ),
  );

  it('tells codes, times and amounts apart in a SELECT', async () => {
    const { dimensions, measures } = await propose({
      alias: 'q',
      sql: `SELECT toUInt16(200 + number % 3) AS status, number % 4 AS seats, number * 7 AS bytes, 1700000000 + number AS user_id,
              1700000000 + number AS seen, if(number = 0, 0, 1700000000000000 + number) AS closed FROM numbers(500)`,
    });
    expect(dimensions).toEqual({
      status: { sql: 'q.status' },
      seats: { sql: 'q.seats' },
      user_id: { sql: 'q.user_id' },
      seen: { sql: 'q.seen', epoch: 's' },
      closed: { sql: 'q.closed', epoch: 'us' },
    });
    expect(Object.keys(measures)).toEqual(['rows', 'total_seats', 'average_seats', 'total_bytes', 'average_bytes']);
  });

  it('goes by names in an empty table', async () => {
    const { dimensions, measures } = await propose(table('t', 'trips'));
    expect(dimensions.started_at_ms).toEqual({ sql: 't.started_at_ms', epoch: 'ms' });
    expect(Object.keys(measures)).toEqual(['rows', 'total_wait_ms', 'average_wait_ms']);
  });

  it('finds keys by name, in a star and a snowflake, and never across kinds of type', async () => {
    const [trips, riders] = [table('t', 'trips'), table('r', 'riders')];
    expect((await propose(riders, [trips])).keys.map(({ on }) => on)).toEqual([
      ['t.riderId', 'r.id'],
      ['t.id', 'r.id'],
    ]);
    const { keys } = await propose(table('c', 'dim_categories'), [trips, riders]);
    expect(keys[0].on).toEqual(['r.category_id', 'c.id']);
    expect(keys.map(({ on }) => on)).not.toContainEqual(['r.category_id', 'c.category_id']);
  });

  it('falls back on the sorting key, and puts a key that is not joined yet first', async () => {
    const earlier = [table('t', 'trips'), table('o', 'airports', { on: [['t.origin', 'o.iata']] })];
    expect((await propose(table('d', 'airports'), earlier)).keys).toEqual([
      { on: ['t.destination', 'd.iata'], basis: 'type' },
      { on: ['t.origin', 'd.iata'], basis: 'type' },
    ]);
  });
});

it('renames an alias only where it qualifies a column', async () => {
  const { expressions } = await api.datasets.references({
    expressions: ["concat(o.city, 'o.city', o)", 'arrayMap(o -> o.a, f.list)', 'f.a+1', 'o.city ('.repeat(2)],
    rename: { from: 'o', to: 'from here' },
  });
  expect(expressions).toEqual([
    { sql: "concat(`from here`.city, 'o.city', o)", names: [['from here', 'city'], ['o']] },
    { sql: 'arrayMap(o -> o.a, f.list)', names: [['f', 'list']] },
    { sql: 'f.a+1', names: [['f', 'a']] },
    { sql: 'o.city (o.city (', names: [] },
  ]);
});

describe('a preview', () => {
  // Orders 0 to 9 name the customers 0 to 4, twice each; order 9 names none. Customer 1 has three rows, and 4 none.
  let orders: Awaited<ReturnType<typeof dataset>>;
  const preview = (changes = {}, as = api) => {
    const { name, version, updatedAt, fields, ...definition } = orders.saved;
    return as.datasets.preview({ ...definition, ...changes });
  };
  beforeAll(async () => {
    orders = await dataset(
      [
        `CREATE TABLE $.orders (n UInt8, ts Int64, big UInt64, customer Nullable(UInt8) MATERIALIZED if(n = 9, NULL, n % 5))
         ENGINE = MergeTree ORDER BY n`,
        'INSERT INTO $.orders SELECT number, 1704067200000, 18446744073709551615 FROM numbers(10)',
        `CREATE TABLE $.customers ENGINE = MergeTree ORDER BY tuple() AS SELECT * FROM
         values('id Nullable(UInt8), land String', (0, 'no'), (1, 'pe'), (1, 'pe'), (1, 'pe'), (2, 'no'), (3, 'xx'), (NULL, 'no'), (NULL, 'no'))`,
        'CREATE TABLE $.lands (code String, name String) ENGINE = ReplacingMergeTree ORDER BY code',
        'SYSTEM STOP MERGES $.lands',
        "INSERT INTO $.lands VALUES ('no', 'Norge'), ('pe', 'Peru')",
        "INSERT INTO $.lands VALUES ('no', 'Norway')",
      ],
      {
        timezone: 'Asia/Kolkata',
        source: { alias: 'o', table: '$.orders' },
        joins: [
          { alias: 'c', table: '$.customers', on: [['o.customer', 'c.id']] },
          { alias: 'l', table: '$.lands', type: 'inner', on: [['c.land', 'l.code']] },
          {
            alias: 'x',
            sql: 'SELECT 0 AS n, 0 AS m UNION ALL SELECT 0, 1',
            on: [
              ['o.n', 'x.n'],
              ['o.customer', 'x.m'],
            ],
          },
        ],
        dimensions: { n: { sql: 'o.n' }, at: { sql: 'o.ts', epoch: 'ms' }, land: { sql: 'l.name' }, m: { sql: 'x.m' } },
        measures: { total: { agg: 'sum', sql: 'o.big' }, most: { agg: 'max', sql: 'o.big' } },
      },
    );
  });

  it('says of each join whether its key is unique, and what it does to the rows', async () => {
    const sampled = (rows, unmatched, multiplied, joinedRows) => ({
      state: 'sampled',
      rows,
      unmatched,
      multiplied,
      joinedRows,
    });
    expect((await preview()).joins).toEqual([
      {
        alias: 'c',
        type: 'left',
        key: { state: 'repeated', examples: [{ values: ['1'], rows: 3 }] },
        matches: sampled(10, 2, 2, 14),
      },
      { alias: 'l', type: 'inner', key: { state: 'unique' }, matches: sampled(14, 4, 0, 10) },
      { alias: 'x', type: 'left', key: { state: 'unique' }, matches: sampled(10, 9, 0, 10) },
    ]);
  });

  it("shows rows as text, with times in the dataset's zone", async () => {
    const { sample } = await preview();
    expect(sample.columns.map(({ name }) => name)).toEqual(['n', 'at', 'land', 'm', 'o.big']);
    expect(sample.rows).toHaveLength(10);
    expect(sample.rows).toContainEqual([
      '2',
      expect.stringMatching(/^2024-01-01 05:30:00/),
      'Norway',
      null,
      '18446744073709551615',
    ]);
  });

  it('reads only the first rows of a source without end', async () => {
    const { sample, joins } = await preview({
      source: { alias: 'o', sql: 'SELECT number AS customer FROM numbers(1000000000000)' },
      joins: orders.saved.joins.slice(0, 1),
      dimensions: { land: { sql: 'c.land' } },
      measures: {},
    });
    expect(sample.rows).toHaveLength(20);
    expect(joins[0].matches).toMatchObject({ rows: 10_000, unmatched: 9996 });
  });

  it('keeps the reports on joins when a field fails on the data', async () => {
    const { sample, joins } = await preview({
      dimensions: { x: { sql: 'toUInt8(c.land)' }, y: { sql: 'toDate(l.name)' } },
    });
    expect(sample).toEqual({ state: 'unknown', reason: expect.stringContaining('Cannot parse') });
    expect(joins.map(({ key }) => key.state)).toEqual(['repeated', 'unique', 'unique']);
  });

  it('calls unknown what is not done when its time is up', async () => {
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    const clock = vi
      .spyOn(AbortSignal, 'timeout')
      .mockImplementation((ms) => (ms === 15_000 ? AbortSignal.abort() : timeout(ms)));
    onTestFinished(() => clock.mockRestore());
    const { sample, joins } = await preview();
    const late = { state: 'unknown', reason: expect.stringContaining('15 seconds') };
    expect([sample, joins[0].key, joins[0].matches]).toEqual([late, late, late]);
  });

  it('is for engineers only, and refuses a faulty draft by name', async () => {
    await expect(preview({}, apiAs({ role: 'analyst' }))).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await expect(preview({ dimensions: { x: { sql: 'o.nope' } } })).rejects.toMatchObject(
      refusal('BAD_REQUEST', 'o.nope'),
    );
  });
});

it('keeps names as data, in the source and in a rollup', async () => {
  const names = [
    '__proto__',
    '___proto__',
    'constructor',
    's',
    'units',
    'bucket',
    'by_s',
    '_source_partition',
    'a`b"\' {p0:String}; --',
    '销售',
  ];
  const odd = await sales({
    dimensions: Object.fromEntries(names.slice(0, 5).map((name, i) => [name, { sql: `s.shop + ${i}` }])),
    measures: Object.fromEntries(names.slice(5).map((name, i) => [name, { agg: 'max' as const, sql: `units + ${i}` }])),
  });
  const query = { dimensions: names.slice(0, 5), measures: names.slice(5) };
  const first = async () => {
    const { rows, route } = await odd.ask({ ...query, filters: [{ field: '__proto__', op: 'eq', values: [0] }] });
    return [route.kind, Object.keys(rows[0]!), Object.values(rows[0]!)];
  };
  const values = [0, 1, 2, 3, 4, 10, 11, 12, 13, 14];
  expect(await first()).toEqual(['source', names, values]);
  await odd.rollup(query);
  expect(await first()).toEqual(['rollup', names, values]);
});

it('joins SQL nodes in a snowflake, and reads a collapsing table with FINAL', async () => {
  const t = await dataset(
    [
      'CREATE TABLE $.t (k UInt8, v Int32, sign Int8) ENGINE = CollapsingMergeTree(sign) ORDER BY k',
      'SYSTEM STOP MERGES $.t',
      'INSERT INTO $.t VALUES (1, 10, 1), (2, 20, 1), (3, 30, 1), (4, 40, 1)',
      'INSERT INTO $.t VALUES (1, 10, -1)',
    ],
    {
      source: { table: '$.t' },
      joins: [
        {
          alias: 'a',
          sql: 'SELECT number AS k, number * 2 AS twice FROM numbers(4)',
          type: 'inner',
          on: [['t.k', 'a.k']],
        },
        { alias: 'b', sql: "SELECT 4 AS twice, 'four' AS word", on: [['b.twice', 'a.twice']] },
      ],
      dimensions: { word: { sql: 'word' } },
      measures: { total: { agg: 'sum', sql: 'v' } },
    },
  );
  expect((await t.ask({ dimensions: ['word'], measures: ['total'] })).rows).toEqual([
    { word: 'four', total: 20 },
    { word: null, total: 30 },
  ]);
});

it('lists tables, and proposes a dataset that saves and answers', async () => {
  await clickhouse.run(
    'CREATE DATABASE `my.db`',
    "CREATE TABLE `my.db`.`a b` ENGINE = MergeTree ORDER BY tuple() AS SELECT 7 AS user_id, 2.5 AS `unit price`, 'x' AS rows, map(1, 2) AS m",
  );
  const { tables } = await api.datasets.tables({ connection: 'main' });
  expect(tables).toContainEqual({ id: 'my.db.a b', engine: 'MergeTree', rows: 1 });
  expect(tables.filter(({ id }) => id.startsWith('system.'))).toEqual([]);

  const { dataset } = await api.datasets.propose({ connection: 'main', id: 'my.db.a b' });
  await api.datasets.save({ name: 'proposed', ...dataset });
  const { rows } = await api.charts.query({
    dataset: 'proposed',
    dimensions: Object.keys(dataset.dimensions),
    measures: Object.keys(dataset.measures),
  });
  expect(rows).toEqual([{ user_id: 7, rows: 'x', rows_: 1, 'total_unit price': 2.5, 'average_unit price': 2.5 }]);
});

it('serves a readonly=1 user, and names the setting that a LEFT join needs', async () => {
  await saveConnection('reader', { url: clickhouse.address('reader') });
  const { name, version, updatedAt, fields, ...definition } = shop.saved;
  const draft = { ...definition, name: 'read', connection: 'reader' };
  await expect(api.datasets.save(draft)).rejects.toMatchObject(refusal('WAREHOUSE_READONLY', 'join_use_nulls'));
  await api.datasets.save({ ...draft, joins: [], dimensions: { kind: { sql: 'kind' } } });
  expect((await api.charts.query({ dataset: 'read', measures: ['sales'] })).rows).toEqual([{ sales: 1584 }]);
  expect(await api.rollups.preview({ dataset: 'read', dimensions: ['kind'], measures: ['sales'] })).toMatchObject({
    rows: 33,
    warnings: [{ code: 'read-only' }],
  });
});

it('refuses a save over a newer version, and a deletion while it is used', async () => {
  const used = await sales();
  const { name } = used;
  await expect(used.save({ version: 0 } as object)).rejects.toMatchObject({ code: 'CONFLICT' });
  expect((await used.save({ version: 1 } as object)).version).toBe(2);

  await api.charts.save({
    name: 'count',
    title: 'Count',
    type: 'number',
    query: { dataset: name, measures: ['sales'] },
  });
  await used.rollup({ measures: ['sales'] }, 'totals');
  await expect(api.datasets.remove({ name })).rejects.toMatchObject(
    refusal('CONFLICT', 'the charts "count" and the rollups "totals"'),
  );
  await api.charts.remove({ name: 'count' });
  await api.rollups.remove({ name: 'totals' });
  await api.datasets.remove({ name });
  await expect(api.datasets.get({ name })).rejects.toMatchObject({ code: 'NOT_FOUND' });
});
