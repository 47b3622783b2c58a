import { expect, test } from 'vitest';
import { answer, dimension, measure } from '@/testing/answers';
import { prepareSeries } from './series';
import { valueTicks } from './ticks';

function ticks(values, additive = []) {
  const rows = values.map((value, i) => ['x', `s${i}`, value]);
  return valueTicks(prepareSeries(answer([dimension('x'), dimension('s'), measure('n')], rows), new Set(additive)), 0);
}

test.each([
  [[11_520], [0, 2500, 5000, 7500, 10_000, 12_500]],
  [
    [0.05, 0.38],
    [0, 0.1, 0.2, 0.3, 0.4],
  ],
  [
    [-12, 25],
    [-20, -10, 0, 10, 20, 30],
  ],
  [
    [0, null],
    [0, 1],
  ],
])('an axis for %j takes in zero and little else', (values, expected) => {
  expect(ticks(values)).toEqual(expected);
});

test('a stack reaches as far as its parts together, on each side of zero', () => {
  expect(ticks([10, 18, -7], ['n'])).toEqual([-10, 0, 10, 20, 30]);
});

test('stacked shares end at 100%, though their floats add up to a little more', () => {
  const positions = [0.33, 0.56, 0.11];
  const plot = { points: [{ positions }], series: positions.map(() => ({ axis: 0 })), isStacked: true };
  expect(valueTicks(plot, 0).at(-1)).toBe(1);
});
