import fc from 'fast-check';
import { expect, it } from 'vitest';
import { useClickHouse } from '@/testing/clickhouse';
import { expression } from '@/testing/sql-corpus';
import { display, identifier, joinSql, literal, param, quoteIdentifier, quoteString, render, sql } from './template';

const clickhouse = useClickHouse();

const awkward = fc.constantFrom(...'\'"`\\\n\r\t\0{}$%_;#’é😀', '--', '/*', '\\x41', '\\N', 'select', 'NULL');
const TEXTS = fc.sample(fc.oneof(fc.string({ unit: awkward }), fc.string({ unit: 'binary' })), {
  seed: 7,
  numRuns: 300,
});
const NAMES = [...new Set([...TEXTS, 'from', 'null', 'inf', 'top', 'distinct', '1a', 'a.b'])].filter(Boolean);
const hexOf = (text: string) => Buffer.from(text).toString('hex').toUpperCase();

it('sends any string unchanged, as a literal or a parameter', async () => {
  const statement = sql`SELECT arrayMap(s -> hex(s), ${literal(TEXTS)}) AS written,
    arrayMap(s -> hex(s), ${param(TEXTS, 'Array(String)')}) AS listed,
    [${joinSql(TEXTS.map((text) => sql`hex(${param(text)})`))}] AS single`;
  const hexes = TEXTS.map(hexOf);
  const expected = [{ written: hexes, listed: hexes, single: hexes }];
  expect(await clickhouse.warehouse().rows(statement, { purpose: 'check' })).toEqual(expected);
  expect(await clickhouse.rows(display(statement))).toEqual(expected);
});

it('sends any name unchanged', async () => {
  const statement = sql`DESCRIBE (SELECT ${joinSql(NAMES.map((name) => sql`1 AS ${identifier(name)}`))})`;
  expect((await clickhouse.rows(display(statement))).map(({ name }) => name)).toEqual(NAMES);
});

it('reads back its own quoting', () => {
  for (const value of TEXTS) expect(expression(quoteString(value))).toMatchObject({ kind: 'string', value });
  for (const name of NAMES) expect(expression(quoteIdentifier(name))).toMatchObject({ parts: [name] });
});

it('keeps a negative number from starting a comment, and a large one exact', async () => {
  const statement = sql`SELECT toString(1-${literal(-2)}) AS a, toString(${literal(2n ** 64n - 1n)}) AS b`;
  expect(await clickhouse.rows(display(statement))).toEqual([{ a: '3', b: '18446744073709551615' }]);
});

it('sends a parameter once however often it is used', () => {
  const day = param('2024-01-31', 'Date');
  expect(render(sql`${day} < ${param(1, 'UInt8')} + ${day}`)).toEqual({
    text: '{p0:Date} < {p1:UInt8} + {p0:Date}',
    params: { p0: '2024-01-31', p1: 1 },
  });
});
