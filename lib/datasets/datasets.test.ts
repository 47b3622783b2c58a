import { beforeAll, describe, expect, it } from 'vitest';
import { saveConnection } from '@/lib/connections/connections';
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
    ['Field "x"', dimension("file('data.csv')")],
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
    ['Source "s"', node('SELECT * FROM system.users')],
    ['Source "s"', node('SELECT 1 SETTINGS max_threads = 1')],
    ['Source "s"', node('DROP TABLE $.sales')],
  ])('%s (%j)', async (message, changes) => {
    await expect(shop.save(changes)).rejects.toMatchObject(refusal('BAD_REQUEST', message));
  });
});

it('reports the problems of a draft field by field', async () => {
  const { name, version, updatedAt, fields, ...draft } = shop.saved;
  expect(await api.datasets.check(draft)).toEqual({ fields, problems: [] });
  const { problems } = await api.datasets.check({
    ...draft,
    dimensions: { a: { sql: 'lower(s.shop)' }, b: { sql: 's.kind' }, c: { sql: '(' } },
  });
  expect(problems.map(({ field }) => field).sort()).toEqual(['a', 'c']);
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
