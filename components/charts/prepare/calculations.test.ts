import { expect, test } from 'vitest';
import { answer, bucket, dimension, measure } from '@/testing/answers';
import { deltaOf } from './delta';
import { prepareSeries } from './series';

const calculated = (op) => measure(`n.${op}`, { calculation: { field: 'n', op, earlier: '1 week' } });

test.each([
  [150, 100, null, 1, '+50% from 100, 1 week earlier'],
  [-150, -100, null, -1, '-50% from -100, 1 week earlier'],
  [5, 0, null, 1, 'Up from 0, 1 week earlier'],
  [5, 5, null, 0, 'Level with 5, 1 week earlier'],
  [5, null, null, null, 'No data 1 week earlier'],
  [0.25, 0.2, 'percent', 1, '+5 points from 20%, 1 week earlier'],
])('a figure of %s after %s says how it moved', (now, then, format, sign, text) => {
  const { columns, rows } = answer([measure('n', { format }), calculated('previous')], [[now, then]]);
  expect(deltaOf(rows[0], columns[0], columns)).toEqual({ sign, text });
});

test('the previous period of each series has its colour, and is never stacked', () => {
  const plot = prepareSeries(
    answer(
      [bucket('day'), dimension('k'), measure('n'), calculated('previous')],
      [
        ['2024-01-08', 'a', 1, 2],
        ['2024-01-08', 'b', 3, null],
      ],
    ),
    new Set(['n']),
  );
  expect(plot.series.map(({ label, colour }) => [label, colour])).toEqual([
    ['a', 'var(--series-1)'],
    ['b', 'var(--series-2)'],
    ['a, 1 week earlier', 'var(--series-1)'],
    ['b, 1 week earlier', 'var(--series-2)'],
  ]);
  expect([plot.points[0].values, plot.isStacked]).toEqual([[1, 3, 2, null], false]);
});

test('a running total is drawn instead of its measure', () => {
  const columns = [bucket('day'), measure('n'), calculated('runningTotal')];
  expect(prepareSeries(answer(columns, [['2024-01-08', 1, 7]]), new Set(['n'])).points[0].values).toEqual([7]);
});
