import { expect, test } from 'vitest';
import { assertSameRows } from './agree';
import { resultOf, resultRow } from './results';
import { percentile, sideBySide } from './timing';

test('the sides take turns at going first, and only rounds after the warm-up are timed', async () => {
  let order = '';
  const step = (letter: string) => async () => void (order += letter);
  const timing = { prepare: step(' '), ours: step('o'), baseline: step('b'), check: step('=') };
  const { oursMs, baselineMs } = await sideBySide({ ...timing, runs: 6, baselineRuns: 3, warmUps: 2 });
  expect(order).toBe(' ob= o ob= o bo= o ob= o');
  expect([oursMs.length, baselineMs.length]).toEqual([6, 3]);
});

test('answers that disagree fail the pair', async () => {
  const against = (baseline: Record<string, unknown>[]) =>
    sideBySide({
      runs: 1,
      ours: async () => [
        { a: 'x', n: '1' },
        { a: null, n: '2' },
      ],
      baseline: async () => baseline,
      check: assertSameRows,
    });
  const first = { n: 1, a: 'x' };
  await against([{ n: 2, a: null }, first]);
  await expect(against([first, { n: 3, a: null }])).rejects.toThrow('disagree');
  await expect(against([first, { n: 2, a: 'null' }])).rejects.toThrow('disagree');
  await expect(against([first])).rejects.toThrow('disagree');
  expect(() => assertSameRows([], [])).toThrow('no rows');
});

test.each([
  [{ faster: 35 }, [2, 10, 900], 350, '10 ms | by hand | 350 ms | 35× faster | 35× faster | met'],
  [{ faster: 35 }, [10], 349, '10 ms | by hand | 349 ms | 34.9× faster | 35× faster | **missed**'],
  [{ within: 1.5 }, [1000, 2000], 1000, '1,500 ms | by hand | 1,000 ms | 1.5× as long | within 1.5× | met'],
  [{ faster: 1 }, [11], 10, '11 ms | by hand | 10 ms | 1.1× as long | no slower | **missed**'],
])('the target %j is judged by medians', (target, oursMs, baseline, row) => {
  const result = resultOf({ work: 'a|b', data: 'd', against: 'by hand', target }, { oursMs, baselineMs: [baseline] });
  expect(resultRow(result)).toBe(`| a\\|b | d | ${row} |`);
});

test('a percentile lies between its neighbours', () => {
  expect(percentile([30, 10, 20, 100, 40], 0.875)).toBe(70);
});
