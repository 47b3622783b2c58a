import { describe, expect, it } from 'vitest';
import { useClickHouse } from '@/testing/clickhouse';
import { lines, query } from '@/testing/sql-corpus';
import { printSelect } from './print';
import { tableId } from './table-ref';
import { qualifyTables, readsOf, tablesOf } from './tables';

const reads = (text: string) => readsOf(query(text), 'db');
const roles = (text: string) =>
  reads(text)
    .tables.map(({ table, role }) => `${role} ${tableId(table)}`)
    .join(', ');

it.each([
  ['SELECT 1', ''],
  ['SELECT * FROM a JOIN x.b USING (k), c', 'from db.a, join x.b, join db.c'],
  ['SELECT * FROM (SELECT * FROM a JOIN b USING k) JOIN (SELECT * FROM c) USING k', 'from db.a, join db.b, join db.c'],
  [
    'SELECT (SELECT 1 FROM b, c) FROM a WHERE EXISTS (SELECT 1 FROM d)',
    'from db.a, subquery db.b, subquery db.c, subquery db.d',
  ],
  ['SELECT * FROM a JOIN b ON k IN (SELECT k FROM c)', 'from db.a, join db.b, subquery db.c'],
  ['SELECT * FROM a UNION ALL SELECT * FROM b, c', 'from db.a, union db.b, join db.c'],
  ['WITH c AS (SELECT * FROM a), unused AS (SELECT * FROM b) SELECT * FROM c, c', 'from db.a, join db.a'],
  ['WITH n AS (SELECT count() AS n FROM a) SELECT n FROM n', 'from db.a'],
  ['WITH n AS (SELECT count() FROM a) SELECT n + 1', 'subquery db.a'],
  ['WITH a AS (SELECT * FROM a) SELECT * FROM a', 'from db.a'],
  ['WITH a AS (SELECT * FROM b) SELECT * FROM db.a', 'from db.a'],
  ['WITH c AS (SELECT * FROM a), a AS (SELECT * FROM c) SELECT * FROM a', 'from db.a'],
  ['SELECT * FROM (WITH b AS (SELECT * FROM a) SELECT * FROM b), b', 'from db.a, join db.b'],
  ['WITH c AS (SELECT * FROM a) SELECT 1 UNION ALL SELECT * FROM c', 'union db.a'],
  ['WITH RECURSIVE r AS (SELECT * FROM a UNION ALL SELECT * FROM r) SELECT * FROM r', 'from db.a'],
  ['SELECT k IN x.b, k NOT IN (c), globalIn(k, d)', 'subquery x.b, subquery db.c, subquery db.d'],
  [
    'WITH c AS (SELECT * FROM b), [1] AS ks SELECT k IN c, k IN ks, k IN t.ks, f(x -> 1 IN x) FROM a t',
    'from db.a, subquery db.b',
  ],
  ["SELECT dictGet('x.d', 'v', k), dictHas(e, k), joinGet('`x y`.j', 'v', k)", 'lookup x.d, lookup db.e, lookup x y.j'],
  ["WITH 'x.d' AS d SELECT dictGetString(d, 'v', k)", 'lookup x.d'],
  ['SELECT * FROM view(SELECT * FROM a)', 'from db.a'],
  [
    "SELECT * FROM cluster('c', x.a), cluster('c', x, b), clusterAllReplicas('c', currentDatabase(), 'c'), dictionary('d')",
    'from x.a, join x.b, join db.c, join db.d',
  ],
  ["SELECT * FROM remote('h', view(SELECT * FROM a)), remote('h', x.b)", ''],
])('finds what %s reads', (text, expected) => {
  expect(roles(text)).toBe(expected);
});

it('gives the alias, FINAL and place of a table', () => {
  const text = 'SELECT * FROM x."a b" AS t FINAL';
  const [{ alias, final, span }] = reads(text).tables as [ReturnType<typeof reads>['tables'][0]];
  expect([alias, final, text.slice(span.start, span.end)]).toEqual(['t', true, 'x."a b"']);
});

it('tells table functions apart', () => {
  const { functions } = reads(
    "SELECT * FROM numbers(1), s3('u'), merge('^a'), merge(x, '^b'), merge(REGEXP('x'), '^c')",
  );
  expect(functions.map(({ kind, pattern }) => [kind, pattern])).toEqual([
    ['generator', null],
    ['external', null],
    ['catalog', { database: 'db', tables: '^a' }],
    ['catalog', { database: 'x', tables: '^b' }],
    ['catalog', { database: null, tables: '^c' }],
  ]);
});

it('lists a table once', () => {
  expect(tablesOf(query('SELECT * FROM a, db.a'), 'db')).toEqual([{ database: 'db', name: 'a' }]);
});

it('writes the database before tables and dictionaries, but not before CTEs', () => {
  const text = "WITH a AS (SELECT * FROM a) SELECT dictGet('d', 'v', k) FROM a, x.b WHERE k IN c";
  expect(printSelect(qualifyTables(query(text), 'db'))).toBe(
    "WITH a AS (SELECT * FROM db.a) SELECT dictGet('db.d', 'v', k) FROM a, x.b WHERE k IN db.c",
  );
});

describe('an incremental view', () => {
  const clickhouse = useClickHouse();

  it.each(
    lines(`
      SELECT k FROM a JOIN b USING k
      SELECT k FROM (SELECT k FROM b) AS s JOIN a USING k
      SELECT k FROM a WHERE k IN (SELECT k FROM b)
      SELECT k FROM a UNION ALL SELECT k FROM b
      SELECT k FROM (SELECT k FROM b UNION ALL SELECT k FROM a)
      WITH c AS (SELECT k FROM b) SELECT k FROM c JOIN a USING k
      WITH c AS (SELECT k FROM b) SELECT k FROM a JOIN c USING k
    `),
  )('over %s is fired by the table whose role is from', async (text) => {
    await clickhouse.run(
      'DROP VIEW IF EXISTS v',
      ...['a', 'b', 'target'].map((name) => `CREATE TABLE IF NOT EXISTS ${name} (k UInt8) ENGINE = Memory`),
      `CREATE MATERIALIZED VIEW v TO target AS ${text}`,
    );
    const triggers = reads(text).tables.filter(({ role }) => role === 'from');
    expect(triggers.map(({ table }) => ({ name: table.name }))).toEqual(
      await clickhouse.rows("SELECT name FROM system.tables WHERE has(dependencies_table, 'v')"),
    );
  });
});
