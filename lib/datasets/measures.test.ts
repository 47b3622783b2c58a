import { expect, test } from 'vitest';
import { printExpression } from '@/lib/sql/print';
import { decomposer } from './measures';
import type { Measure } from './schema';

/** The last of `length` formulas, each written from the one before it. */
function lastOfChain(length: number, write: (previous: string) => string, inOrder = false) {
  const formulas = Array.from({ length }, (_, i): [string, Measure] => [`m${i + 1}`, { formula: write(`m${i}`) }]);
  const measures = new Map<string, Measure>([['m0', { agg: 'count' }], ...formulas]);
  const decompose = decomposer({ nodes: [], measures, inputType: () => 'UInt8' });
  if (inOrder) for (const name of measures.keys()) decompose(name);
  return printExpression(decompose(`m${length}`).value);
}

test.each([
  ['a chain of over 50 formulas', 9000, (m: string) => m],
  ['over 1000 terms', 20, (m: string) => `${m} + ${m}`],
  ['more than 1000 levels deep', 40, (m: string) => m + ' + 1'.repeat(390)],
  ['over 50000 names, values and operators', 9, (m: string) => `greatest(${m}, ${m}${', 1'.repeat(3000)})`],
])('formulas are refused at %s, in whichever order they are read', (limit, length, write) => {
  expect(() => lastOfChain(length, write)).toThrow(limit);
  expect(() => lastOfChain(length, write, true)).toThrow(limit);
});

test('formulas just within the limits are written out', () => {
  expect(lastOfChain(50, (m) => m + ' + 1'.repeat(19)).split('+')).toHaveLength(951);
});
