import { expect, it } from 'vitest';
import { answer, dimension, measure } from '@/testing/answers';
import { diffAnswers } from './diff-answers';

const FLOAT = { type: 'Nullable(Float64)' };
const DECIMAL = { type: 'Decimal(38, 20)' };
const ESTIMATE = { type: 'UInt64', approximate: true };

function diff(look, routed, source, orderBy = []) {
  const table = (values) => answer([dimension('k'), measure('v', look)], Object.entries(values));
  return diffAnswers(table(routed), table(source), { orderBy, filters: [] });
}

it.each([
  ['equal values', FLOAT, { a: 1, b: null }, { a: 1, b: null }, 'identical'],
  ['the last bit of a float', FLOAT, { a: 0.1 + 0.2 }, { a: 0.3 }, 'rounding'],
  ['a sum that cancels out', FLOAT, { a: 5e-17, b: 1 }, { a: 0, b: 1 }, 'rounding'],
  ['a millionth of a float', FLOAT, { a: 1.000001 }, { a: 1 }, 'different'],
  ['the last digit of a decimal', DECIMAL, { a: '1.00000000000000000001' }, { a: 1 }, 'different'],
  ['null against zero', FLOAT, { a: null }, { a: 0 }, 'different'],
  ['an estimate', ESTIMATE, { a: 1003 }, { a: 1000 }, 'approximate'],
  ['a missing row of estimates', ESTIMATE, { a: 1 }, { a: 1, b: 1 }, 'different'],
  ['the same rows in another order', DECIMAL, { b: 1, a: 1 }, { a: 1, b: 1 }, 'different'],
])('judges %s', (_, look, routed, source, agreement) => {
  const result = diff(look, routed, source);
  expect([result.agreement, result.differences.length > 0]).toEqual([agreement, agreement !== 'identical']);
});

it.each([
  ['floats that tie within rounding', FLOAT, { b: 0.1 + 0.2 }, { a: 0.3 }, 'rounding'],
  ['floats that do not tie', FLOAT, { b: 0.4 }, { a: 0.3 }, 'different'],
  ['exact numbers that tie', DECIMAL, { b: 3 }, { a: 3 }, 'different'],
  ['estimates', ESTIMATE, { b: 1003 }, { a: 1000 }, 'approximate'],
])('judges another top row, sorted by %s', (_, look, routed, source, agreement) => {
  expect(diff(look, routed, source, [{ field: 'v', direction: 'desc' }]).agreement).toBe(agreement);
});
