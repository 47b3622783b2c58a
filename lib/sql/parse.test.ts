import { describe, expect, it } from 'vitest';
import { analyse } from '@/testing/sql-analyses';
import { expression, parsed } from '@/testing/sql-corpus';
import { parseExpression, parseKeyList, parseSelect, parseType } from './parse';
import { printExpression } from './print';
import { typeFamily } from './types';

const numbered = (count: number, item: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => item(i)).join(', ');

const NESTINGS: Record<string, (depth: number) => string> = {
  parentheses: (n) => `SELECT ${'('.repeat(n)}1${')'.repeat(n)}`,
  calls: (n) => `SELECT ${'f('.repeat(n)}a${')'.repeat(n)} FROM t`,
  subqueries: (n) => `${'SELECT * FROM ('.repeat(n)}SELECT 1${')'.repeat(n)}`,
  scalars: (n) => `${'SELECT ('.repeat(n)}SELECT 1${')'.repeat(n)}`,
  sums: (n) => `SELECT a${' + 1'.repeat(n)} FROM t`,
  ranges: (n) => `SELECT a${' BETWEEN 1 AND 2'.repeat(n)}`,
  negations: (n) => `SELECT ${'NOT '.repeat(n)}1`,
  subscripts: (n) => `SELECT a${'[1]'.repeat(n)}`,
  cases: (n) => `SELECT ${'CASE '.repeat(n)}1${' WHEN 1 THEN 1 END'.repeat(n)}`,
  lambdas: (n) => `SELECT ${'f(x -> '.repeat(n)}a${')'.repeat(n)}`,
  types: (n) => `SELECT a::${'Array('.repeat(n)}UInt8${')'.repeat(n)}`,
  CTEs: (n) => `WITH ${numbered(n, (i) => `c${i + 1} AS (SELECT 1 FROM c${i}, c${i})`)} SELECT * FROM c${n}`,
};

describe.each(Object.entries(NESTINGS))('nested %s', (_, nest) => {
  it('are refused when too deep, with no stack overflow', () => {
    expect(parseSelect(nest(10_000))).toMatchObject({
      error: { message: expect.stringContaining('nested more than') },
    });
  });

  it('can be analysed at the greatest depth that parses', () => {
    let depth = 400;
    while (!parseSelect(nest(depth)).ok) depth -= 5;
    expect(depth).toBeGreaterThan(50);
    expect(analyse(nest(depth)).ok).toBe(true);
  });
});

it('analyses aliases that double at each step', () => {
  expect(analyse(`WITH ${numbered(2000, (i) => `a${i} + a${i} AS a${i + 1}`)} SELECT a2000 FROM t`).ok).toBe(true);
});

it.each([
  ['SELECT a,\n  f(b', 'Expected ")", but found the end of the text', 2, 6],
  ["SELECT 'a", 'This string has no closing quote', 1, 8],
  ['SELECT 1 /* a', 'This comment is never closed', 1, 10],
  ['SELECT 1; SELECT 2', 'Expected nothing more, but found "SELECT"', 1, 11],
  ["SELECT 1 FROM 'hunter2'", 'Expected a table, but found a string', 1, 15],
])('says what is wrong with %j, and where', (text, message, line, column) => {
  expect(parseSelect(text)).toMatchObject({ ok: false, error: { message, line, column } });
});

it('refuses a text of more than a mebibyte', () => {
  expect(parseExpression('1'.padEnd(1_048_577))).toMatchObject({
    error: { message: expect.stringContaining('longer') },
  });
});

it('gives each node the span of its text', () => {
  const text = "é + (f('😀') * 2)";
  const tree = expression(text);
  expect(tree.kind === 'binary' && text.slice(tree.right.span.start, tree.right.span.end)).toBe("f('😀') * 2");
});

it.each([
  ['', []],
  ['tuple()', []],
  ['(toYYYYMM(d), site)', ['toYYYYMM(d)', 'site']],
  ['a, b DESC', ['a', 'b']],
])('reads the key %j as a list', (text, items) => {
  expect(parsed(parseKeyList(text)).map(printExpression)).toEqual(items);
});

it.each([
  ['LowCardinality(Nullable(String))', 'string'],
  ["Nullable(DateTime64(3, 'Asia/Tokyo'))", 'datetime'],
  ['DateTime64(3)', 'datetime'],
  ['SimpleAggregateFunction(sum, Decimal(38, 2))', 'decimal'],
  ['Array(Nullable(UInt8))', 'array'],
  ['IPv6', 'other'],
])('finds the family of %s', (text, family) => {
  expect(typeFamily(parsed(parseType(text)))).toBe(family);
});
