import { expect, test } from 'vitest';
import { answer, dimension, measure } from '@/testing/answers';
import { prepareSlices } from './slices';

const pie = (sizes, additive = ['n']) =>
  prepareSlices(
    answer(
      [dimension('g'), measure('n')],
      sizes.map((n, i) => [`g${i}`, n]),
    ),
    new Set(additive),
  );

test('slices come largest first, and what cannot be a slice is announced', () => {
  const { slices, notes } = pie([1, '3', 0, -2, null]);
  expect(slices.map(({ label, share }) => [label, share])).toEqual([
    ['g1', 0.75],
    ['g0', 0.25],
  ]);
  expect(notes).toEqual(['Not drawn: 3 groups with no value above zero.']);
});

test('the smallest groups of a sum are gathered into one slice', () => {
  const { slices } = pie([10, 10, 10, 10, 10, 10, 28, 5, 4, 3]);
  expect(slices).toHaveLength(8);
  expect(slices.at(-1)).toMatchObject({ label: '3 others', text: '12', share: 0.12 });
});

test('averages are neither added up nor given shares', () => {
  const { slices, notes } = pie([9, 8, 7, 6, 5, 4, 3, 2, 1], []);
  expect(slices.map(({ share }) => share)).toEqual(Array(7).fill(null));
  expect(notes).toEqual([
    'n does not add up to a whole, so no shares are given.',
    'Showing the 7 largest of 9 groups.',
  ]);
});
