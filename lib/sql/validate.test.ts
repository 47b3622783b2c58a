import { describe, expect, it } from 'vitest';
import { useClickHouse } from '@/testing/clickhouse';
import { lines } from '@/testing/sql-corpus';
import { describeDiagnostics, validateExpression, validateSelect, type Validated } from './validate';

/** Each line is a code, then SQL in which «» mark what the diagnostic points at. */
function refusals(validate: (text: string) => Validated<unknown>, cases: string) {
  it.each(lines(cases))('is refused for %s', (line) => {
    const [, code, before, marked, after] = /^(\S+) (.*)«(.*)»(.*)$/.exec(line)!;
    const span = { start: before!.length, end: before!.length + marked!.length };
    expect(validate(`${before}${marked}${after}`)).toMatchObject({ ok: false, diagnostics: [{ code, span }] });
  });
}

describe('an expression', () => {
  it.each(
    lines(`
      COUNT(*) + sumIf(t.amount, status IN ('paid', 'sent'))
      arrayMap(x -> x + 1, file)
      dictGet('shop.products', 'name', id)
      day IN (today()) OR 'file(1) -- SETTINGS' = system.name
    `),
  )('may be %s', (text) => {
    expect(validateExpression(text).ok).toBe(true);
  });

  refusals(
    validateExpression,
    `
    syntax a «b»
    syntax a +«»
    syntax 1«)» FROM t --
    subquery 1 + («SELECT 1»)
    subquery EXISTS («SELECT 1»)
    subquery f(«SELECT 1»)
    table-access a IN «other»
    table-access a NOT IN («db.other»)
    table-access globalNotIn(a, «other»)
    table-access a IN «merge('db', 'x')»
    table-access «joinGet('db.j', 'v', a)»
    table-access dictGet(«concat('sys', 'tem.d')», 'v', a)
    system-table dictGet(«'system.d'», 'v', a)
    function length(«file('a.txt')»)
    function «"file"('a.txt')»
    function arrayMap(«file», names)
    function «sleepEachRow(1)»
    function «getSetting('x')»
    alias («a AS b») + 1
    parameter «{p0:String}»
    asterisk tuple(«*»)
    hidden-secret HMAC('sha256', body, «'[HIDDEN]'»)
    `,
  );
});

describe('a SELECT', () => {
  it.each(
    lines(`
      WITH c AS (SELECT * FROM shop.orders FINAL) SELECT system FROM c JOIN numbers(3) ON 1 WHERE a IN shop.ids;
      (SELECT 1) UNION ALL SELECT * FROM view(SELECT 2)
      SELECT count() FROM t WHERE label = '[HIDDEN]'
    `),
  )('may be %s', (text) => {
    expect(validateSelect(text).ok).toBe(true);
  });

  refusals(
    validateSelect,
    `
    not-a-select «DROP» TABLE t
    not-a-select «CREATE» VIEW v AS SELECT 1
    syntax SELECT 1; «SELECT» 2
    output-clause SELECT 1 «FORMAT CSV»
    output-clause SELECT 1 «INTO OUTFILE 'a.csv'»
    settings SELECT * FROM (SELECT 1 SETTINGS «max_threads = 1»)
    settings (SELECT 1) SETTINGS «max_threads = 1»
    settings SELECT * FROM numbers(1, SETTINGS «max_threads = 1»)
    system-table SELECT * FROM t JOIN «"system".one» ON 1
    system-table SELECT * FROM view(SELECT * FROM «INFORMATION_SCHEMA.TABLES»)
    system-table WITH unused AS (SELECT 0 IN «system.one») SELECT 1
    system-table WITH «system.one» AS s SELECT 0 IN s
    table-function SELECT * FROM «file('a.csv')»
    table-function SELECT (SELECT 1 FROM «merge('system', 'one')»)
    function SELECT * FROM numbers(«sleep(1)»)
    function SELECT * APPLY «file» FROM t
    parameter SELECT «{p0:String}»
    hidden-secret SELECT count() FROM t WHERE url LIKE «'%?key=[HIDDEN]'»
    `,
  );
});

it('describes every problem with its place', () => {
  const result = validateExpression('sleep(1) +\n  {a:UInt8}');
  expect(!result.ok && describeDiagnostics(result.diagnostics)).toBe(
    'Remove sleep(): it holds up the server (line 1, column 1); Write a value in place of the query parameter {a} (line 2, column 3)',
  );
});

describe("of the server's table functions", () => {
  const clickhouse = useClickHouse();

  it('only those that read nothing are allowed, in FROM or after IN', async () => {
    const names = (await clickhouse.rows<{ name: string }>('SELECT name FROM system.table_functions')).map(
      ({ name }) => name,
    );
    expect(names.filter((name) => validateSelect(`SELECT * FROM ${name}(1)`).ok).sort()).toEqual([
      'generateSeries',
      'generate_series',
      'numbers',
      'values',
      'view',
      'zeros',
    ]);
    expect(names.filter((name) => validateExpression(`a IN ${name}(1)`).ok)).toEqual([]);
  });
});
