import { beforeAll, expect, it } from 'vitest';
import { useClickHouse } from '@/testing/clickhouse';
import { expression } from '@/testing/sql-corpus';
import { hasAggregate, hasWindow, parseAggregateName } from './aggregates';
import { call } from './build';
import { nondeterministicCalls } from './determinism';
import { canonicalName } from './function-names';

const clickhouse = useClickHouse();

let functions: {
  name: string;
  alias_to: string;
  is_aggregate: number;
  case_insensitive: number;
  deterministic: number | null;
}[];
beforeAll(async () => {
  functions = await clickhouse.rows(
    'SELECT name, alias_to, is_aggregate, case_insensitive, deterministic FROM system.functions',
  );
});

it('never takes one function for another', () => {
  const wrong = functions.filter(({ name, alias_to }) => ![name, alias_to].includes(canonicalName(name)));
  expect(wrong).toEqual([]);
});

it('ignores case only where the server does', () => {
  const anyCase = new Set(functions.filter((f) => f.case_insensitive).map(({ name }) => name.toLowerCase()));
  const oddly = (name: string) => name.slice(0, -1).toUpperCase() + name.slice(-1).toLowerCase();
  const folded = functions.map(({ name }) => oddly(name)).filter((name) => canonicalName(name) !== name);
  expect(folded).toContain('COUNt');
  expect(folded.filter((name) => !anyCase.has(name.toLowerCase()))).toEqual([]);
});

it('tells every aggregate function of the server from every other', () => {
  expect(functions.filter((f) => Boolean(f.is_aggregate) !== (parseAggregateName(f.name) !== null))).toEqual([]);
});

it('knows every combinator that can be written', async () => {
  const rows = await clickhouse.rows<{ name: string }>(
    'SELECT name FROM system.aggregate_function_combinators WHERE NOT is_internal',
  );
  expect(rows.map(({ name }) => parseAggregateName(`sum${name}`))).toEqual(
    rows.map(({ name }) => ({ base: 'sum', combinators: [name] })),
  );
});

it.each([
  ['sumIfState', 'sum', ['If', 'State']],
  ['COUNTIf', 'count', ['If']],
  ['groupArrayArrayMerge', 'groupArray', ['Array', 'Merge']],
  ['medianOrNull', 'quantile', ['OrNull']],
  ['array_concat_agg', 'groupArray', ['Array']],
])('takes %s apart', (name, base, combinators) => {
  expect(parseAggregateName(name)).toEqual({ base, combinators });
});

it.each([
  ['1 + sum(a)', true, false],
  ['sum(a) OVER ()', false, true],
  ['sum(count()) OVER ()', true, true],
  ['(SELECT sum(a), rank() OVER ())', false, false],
  ['multiIf(a, arraySum(b), 0)', false, false],
])('finds the aggregates and windows of %s', (text, ...expected) => {
  expect([hasAggregate(expression(text)), hasWindow(expression(text))]).toEqual(expected);
});

it('knows every function that the server calls non-deterministic', () => {
  const missed = functions
    .filter(({ name, deterministic }) => deterministic === 0 && nondeterministicCalls(call(name)).length === 0)
    .map(({ name }) => name);
  expect(missed.sort()).toEqual(['__applyFilter', 'arrayJoin', 'chdb', 'unnest']);
});

it('distrusts a function that the server calls deterministic only if it keeps state between rows', () => {
  const distrusted = functions
    .filter(({ name, deterministic }) => deterministic === 1 && nondeterministicCalls(call(name)).length > 0)
    .map(({ name }) => name);
  expect(distrusted.sort()).toEqual(['runningConcurrency', 'timeSeriesStoreTags']);
});

it('finds non-deterministic calls in any spelling and at any depth', () => {
  const calls = nondeterministicCalls(expression('f(NOW(), CURRENT_DATE, now, a IN (SELECT rand()))'));
  expect(calls.map(({ name }) => name)).toEqual(['NOW', 'CURRENT_DATE', 'rand']);
});
