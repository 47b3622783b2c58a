import { beforeAll, describe, expect, it } from 'vitest';
import { useClickHouse } from '@/testing/clickhouse';
import { catalogOf, lines, query } from '@/testing/sql-corpus';
import { columnUse, type SourceColumn } from './columns';
import { branchesOf } from './expressions';
import { groupingOf, outputsOf } from './outputs';
import { printExpression } from './print';

const clickhouse = useClickHouse();
const send = (text: string, settings = {}) =>
  clickhouse.send(text, { database: 'db', default_format: 'JSON', ...settings });

const TABLES: Record<string, Record<string, string>> = {
  t: {
    k: 'UInt8',
    a: 'UInt8',
    b: 'UInt8',
    xs: 'Array(UInt8)',
    'n.p': 'Array(UInt8)',
    'n.q': 'Array(UInt8)',
    pair: 'Tuple(l UInt8, r UInt8)',
    m: 'Map(String, UInt8)',
    j: 'JSON',
  },
  u: { k: 'UInt8', a: 'UInt8', c: 'Nullable(UInt8)' },
  keys: { k: 'UInt8' },
};
const namesOf = (table: string) => Object.keys(TABLES[table]!);
const catalog = catalogOf({ t: namesOf('t'), u: namesOf('u'), keys: ['k'] });
const names = (sources: readonly SourceColumn[]) =>
  sources
    .map(({ table, column }) => `${table.name}.${column}`)
    .sort()
    .join(' ');

const create = (table: string, without?: string) => {
  const columns = Object.entries(TABLES[table]!).filter(([name]) => name !== without);
  return send(
    `CREATE OR REPLACE TABLE ${table} (${columns.map(([name, type]) => `"${name}" ${type}`)}) ENGINE = Memory`,
  );
};

beforeAll(async () => {
  await clickhouse.run('CREATE DATABASE db');
  for (const table of Object.keys(TABLES)) await create(table);
});

const USES = lines(`
  SELECT a, t.b, db.t.k FROM t => t.a t.b t.k
  SELECT count(*) FROM t =>
  SELECT * FROM u => u.a u.c u.k
  SELECT * EXCEPT (a, gone) REPLACE (k + 1 AS c) FROM u => u.k
  SELECT u.* FROM t, u => u.a u.c u.k
  SELECT sum(a) AS a, a + 1 AS b FROM t HAVING b > 0 => t.a
  SELECT (a + 1 AS x) * x, y FROM t WHERE (b AS y) > 0 => t.a t.b
  SELECT t.a AS b, t.b AS x FROM t => t.a t.b
  WITH a + 1 AS x, gone AS unused, y -> y + b AS f SELECT f(x) FROM t => t.a t.b
  WITH 1 AS one SELECT * FROM (SELECT a + one FROM t) => t.a
  WITH 1 AS one SELECT a FROM t UNION ALL SELECT c + one FROM u => t.a u.c
  WITH unused AS (SELECT gone FROM t), t AS (SELECT c AS b FROM u) SELECT b FROM t => u.c
  WITH s (x) AS (SELECT a FROM t) SELECT s.x FROM s => t.a
  SELECT arrayMap(a -> a + b, xs) FROM t => t.b t.xs
  SELECT arrayMap(lambda(tuple(x), x + b), xs) FROM t => t.b t.xs
  SELECT x, i FROM t ARRAY JOIN xs AS x, arrayEnumerate(xs) AS i => t.xs
  SELECT n.p FROM t ARRAY JOIN n => t.n.p t.n.q
  SELECT e.p FROM t ARRAY JOIN n AS e => t.n.p t.n.q
  SELECT pair.l, t.m.keys, xs.size0, "pair.r", j.some.path, j.z.:Int64 FROM t => t.j t.m t.pair t.xs
  SELECT s.p.l FROM (SELECT pair AS p FROM t) AS s => t.pair
  SELECT b, c FROM t JOIN u USING k => t.b t.k u.c u.k
  SELECT x.a FROM t AS y JOIN u AS x ON x.k = y.b => t.b u.a u.k
  SELECT "u.a", c FROM (SELECT t.a, u.a, u.c FROM t, u) => t.a u.a u.c
  SELECT b FROM t WHERE k IN (SELECT c FROM u) => t.b t.k u.c
  SELECT 1 FROM t WHERE EXISTS (SELECT 1 FROM u WHERE c = b) => t.b u.c
  WITH s AS (SELECT c FROM u) SELECT k IN s FROM t => t.k u.c
  SELECT sum(a) OVER w FROM t WINDOW w AS (PARTITION BY b ORDER BY k) => t.a t.b t.k
  SELECT a FROM t ORDER BY b LIMIT 1 BY k SETTINGS max_threads = 1 => t.a t.b t.k
  SELECT a FROM view(SELECT a FROM t) v, numbers(1) s WHERE number = 0 => t.a
`).map((line) => line.split(/ =>\s*/) as [string, string]);

/** Valid, although each has a name that is no column of the catalog. */
const LOOK_ALIKES = lines(`
  SELECT _table, a FROM t ORDER BY ALL
  SELECT dummy, CURRENT_DATE, CURRENT_TIMESTAMP
  SELECT a IN keys, a IN db.keys FROM t
  SELECT arrayMap(toString, xs) FROM t
  SELECT * APPLY toString FROM u
  SELECT "count()", "plus(a, 1)", "1" FROM (SELECT count(), a + 1, 1 FROM t GROUP BY a)
  SELECT "sum(a)" FROM (SELECT COLUMNS('a') APPLY sum FROM u)
  SELECT if(0, gone, a), multiIf(a = 1 AND 0, 1, 2) FROM t
  WITH 0 AS enabled SELECT if(enabled, gone, a) FROM t
  SELECT "pair.l" FROM (SELECT pair.* FROM t)
  SELECT "p.l" FROM (SELECT untuple(pair) AS p FROM t)
  SELECT x FROM values('x UInt8', 1) v, t
  SELECT name FROM t, system.databases
  WITH RECURSIVE r AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM r WHERE i < 3) SELECT i FROM r
  SELECT dateDiff(day, today(), today()), a FROM t
`);

describe('columnUse', () => {
  it.each(USES)('finds the columns of %s', async (text, expected) => {
    await send(text);
    const { used, missing, complete } = columnUse(query(text), catalog);
    expect({ used: names(used), missing, complete }).toEqual({ used: expected, missing: [], complete: true });
  });

  it.each(LOOK_ALIKES)('misses nothing in %s', async (text) => {
    await send(text);
    expect(columnUse(query(text), catalog).missing).toEqual([]);
  });

  it.each([
    ['t', 'a'],
    ['t', 'b'],
    ['t', 'k'],
    ['t', 'xs'],
    ['t', 'pair'],
    ['u', 'c'],
    ['u', 'k'],
  ])('reports a column as missing only where the server fails, once %s.%s is dropped', async (table, column) => {
    const altered = catalogOf({
      t: namesOf('t'),
      u: namesOf('u'),
      [table]: namesOf(table).filter((name) => name !== column),
    });
    const broken = [...USES.map(([text]) => text), ...LOOK_ALIKES].filter(
      (text) => columnUse(query(text), altered).missing.length > 0,
    );
    await create(table, column);
    try {
      expect(broken.length).toBeGreaterThan(0);
      for (const enable_analyzer of ['0', '1']) {
        for (const text of broken) await expect(send(text, { enable_analyzer }), text).rejects.toThrow(/Code: \d+/);
      }
    } finally {
      await create(table);
    }
  });

  it.each([
    ['SELECT sum(gone) AS gone FROM t', 'gone', ['t']],
    ['SELECT x.b FROM t, u AS x', 'b', ['u']],
    ['SELECT b FROM (SELECT a FROM t)', 'b', ['t']],
    ['SELECT 1 FROM t JOIN u USING b', 'b', ['u']],
    ['SELECT if(a > 1, gone, 0) FROM t, u', 'gone', ['t', 'u']],
    ["SELECT 1 FROM t WHERE a = 1 AND gone = 'x'", 'gone', ['t']],
    ['WITH gone + 1 AS x SELECT x, x FROM t', 'gone', ['t']],
  ])('names what %s lacks', async (text, name, tables) => {
    await expect(send(text)).rejects.toThrow(/UNKNOWN_IDENTIFIER/);
    expect(columnUse(query(text), catalog).missing).toMatchObject([
      { name, tables: tables.map((table) => ({ name: table })) },
    ]);
  });

  it('cannot tell for a table that it does not know', () => {
    expect(columnUse(query('SELECT x FROM other'), catalog)).toEqual({ used: [], missing: [], complete: false });
  });
});

describe('outputsOf', () => {
  it.each(
    lines(`
      SELECT a, t.b, k AS "the key", pair.l, n.p, a + 1, count(), 'x' FROM t GROUP BY ALL
      SELECT t.a, u.a, u.c FROM t, u
      SELECT * FROM u JOIN keys USING k
      SELECT * FROM u AS x JOIN u AS y ON x.k = y.k
      SELECT * EXCEPT a REPLACE (1 AS c) FROM (SELECT * FROM u)
    `),
  )('names the columns of %s as the server does', async (text) => {
    const { meta } = JSON.parse(await send(text)) as { meta: { name: string }[] };
    expect(outputsOf(query(text), catalog)?.map(({ name }) => name)).toEqual(meta.map(({ name }) => name));
  });

  it.each([
    ['SELECT a + 1 AS a, a * b AS x, 1 FROM t WHERE k', ['a + 1 < t.a', '(a + 1) * b < t.a t.b', '1 < ']],
    ['WITH s AS (SELECT a + b AS x FROM t) SELECT max(x) FROM s', ['max(x) < t.a t.b']],
    ['SELECT a FROM t UNION ALL SELECT c FROM u', ['a < t.a u.c']],
    ['SELECT x FROM t ARRAY JOIN xs AS x', ['x < t.xs']],
    ['SELECT x FROM other', ['x < ?']],
  ])('traces the columns of %s', (text, expected) => {
    const outputs = outputsOf(query(text), catalog);
    expect(outputs?.map((o) => `${printExpression(o.expression)} < ${o.sources ? names(o.sources) : '?'}`)).toEqual(
      expected,
    );
  });

  it.each(['SELECT * FROM other', "SELECT COLUMNS('a') FROM t", 'SELECT * APPLY sum FROM u'])(
    'cannot tell for %s',
    (text) => {
      expect(outputsOf(query(text), catalog)).toBeNull();
    },
  );
});

it.each([
  ['SELECT a, sum(b) OVER () FROM t', false, []],
  ['WITH sum(a) AS s SELECT s FROM t', true, []],
  ['SELECT 1 FROM t HAVING count() > 0', true, []],
  ['SELECT a + 1 AS a, b FROM t GROUP BY a, 2', true, ['a + 1', 'b']],
  ['SELECT a + 1 AS a FROM t GROUP BY a + 1 AS a', true, ['a + 1']],
  ['SELECT a, 1, f(b + 1, sum(k)) FROM t GROUP BY ALL', true, ['a', 'b + 1']],
  ['SELECT 1 FROM t GROUP BY GROUPING SETS ((a, b), (a), ())', true, ['a', 'b']],
])('finds the grouping of %s', (text, ...expected) => {
  const { aggregates, keys } = groupingOf(branchesOf(query(text))[0]!);
  expect([aggregates, keys.map(printExpression)]).toEqual(expected);
});
