import { describe, expect, it } from 'vitest';
import { useClickHouse } from '@/testing/clickhouse';
import { expression, lines } from '@/testing/sql-corpus';
import { expressionKey, normalize } from './normalize';
import { printExpression } from './print';
import { columnsOf, mapColumns } from './walk';

const clickhouse = useClickHouse();

/** Each line is one meaning, in several spellings. */
const MEANINGS = lines(`
  a+b | plus(a, b) | ((a) + "b") | (a AS x) + b AS y
  a - b - 1 | minus(minus(a, b), 1)
  a - (b - 1)
  a + 1
  a + 1.0
  'a'
  a | \`a\`
  COUNT(*) | count() | Count()
  count(b)
  count(DISTINCT b) | countDistinct(b)
  count(*) FILTER (WHERE a > 1) | countIf(a > 1)
  sum(a) FILTER (WHERE b = 1) | sumIf(a, b == 1) | SUM(a) FILTER (WHERE equals(b, 1))
  sum(a)
  sum(a) OVER ()
  quantile(0.1)(a)
  quantile(0.9)(a) | median(0.9)(a)
  a > 0 AND (b > 0 AND a < 3) | and(a > 0, b > 0) AND a < 3
  a BETWEEN 1 AND 2 | a >= 1 AND a <= 2
  a NOT BETWEEN 1 AND 2 | a < 1 OR a > 2
  a IN (1, 2) | in(a, tuple(1, 2))
  a NOT IN (1) | notIn(a, 1)
  a <> 1 ? 1 : -a | IF(a != 1, 1, negate(a))
  CASE WHEN a > 1 THEN 2 END | multiIf(a > 1, 2, NULL)
  CASE a WHEN 1 THEN 2 ELSE 3 END
  b IS NULL | isNull(b) | ISNULL(b)
  NOT a | not(a)
  a::String | CAST(a AS String) | cast(a, 'String')
  0.1::Decimal(38, 30) | CAST('0.1', 'Decimal(38, 30)')
  CAST(0.1 AS Decimal(38, 30))
  toDate(a) + INTERVAL 1 DAY | plus(toDate(a), toIntervalDay(1))
  YEAR(toDate(a)) | EXTRACT(YEAR FROM toDate(a)) | toYear(toDate(a))
  [a, 2][1] | arrayElement(array(a, 2), 1)
  (a, b).2 | tupleElement(tuple(a, b), 2)
  trim(LEADING '1' FROM toString(a)) | ltrim(toString(a), '1')
  arrayMap(x -> x + a, [1]) | arrayMap(b -> b + a, [1])
  arrayMap(a -> a + a, [1])
  arrayMap((x, y) -> x - y, [1], [2])
  arrayMap((y, x) -> x - y, [1], [2])
  (a + 1 AS c) * c
  (a + 1) * b
`).map((line) => line.split(' | '));

it('gives one key to each meaning', () => {
  const keys = MEANINGS.map((spellings) => [...new Set(spellings.map((text) => expressionKey(expression(text))))]);
  expect(keys.filter((group) => group.length > 1)).toEqual([]);
  expect(new Set(keys.flat()).size).toBe(MEANINGS.length);
});

it.each(MEANINGS)('keeps the values and the type of %s', async (...spellings) => {
  const valuesOf = (text: string) =>
    clickhouse.send(`SELECT v, toTypeName(v) FROM (SELECT (${text}) AS v
      FROM values('a Int32, b Nullable(Int32)', (0, 1), (1, 1), (2, NULL), (3, 5)))`);
  const expected = await valuesOf(printExpression(normalize(expression(spellings[0]!))));
  for (const text of spellings) expect(await valuesOf(text), text).toBe(expected);
});

describe('rewriting columns', () => {
  it.each([
    ['a * 2', '(x + 1) * 2'],
    ['arrayMap(a -> a.b + 1, a)', 'arrayMap(a -> a.b + 1, x + 1)'],
    ['arrayMap(x -> x + a, xs)', 'arrayMap(x_ -> x_ + (x + 1), xs)'],
    ['arrayMap((x, x_) -> x + a + x_, xs, ys)', 'arrayMap((x__, x_) -> x__ + (x + 1) + x_, xs, ys)'],
    ['a IN (SELECT a)', 'x + 1 IN (SELECT a)'],
  ])('puts x + 1 for a in %s', (text, expected) => {
    const rewritten = mapColumns(expression(text), (column) =>
      column.parts[0] === 'a' ? expression('x + 1') : column,
    );
    expect(printExpression(rewritten)).toBe(expected);
  });

  it('lists the names that are not parameters', () => {
    expect(columnsOf(expression('f(x -> x + t.a, x) OVER (ORDER BY b)')).map(printExpression)).toEqual([
      't.a',
      'x',
      'b',
    ]);
  });
});
