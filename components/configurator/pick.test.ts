import { expect, test } from 'vitest';
import { pick } from './pick';

const [a1, a2, b1] = ['a1', 'a2', 'b1'].map((name) => ({ name, query: { dataset: name[0] } }));
const charts = [a1, a2, b1];

test('charts of one dataset gather, and one of another starts over', () => {
  expect(pick(charts, ['a1'], [a2], true)).toEqual(['a1', 'a2']);
  expect(pick(charts, ['a1', 'a2'], [b1], true)).toEqual(['b1']);
  expect(pick(charts, ['a1', 'a2'], [a1], false)).toEqual(['a2']);
});

test('a dashboard of two datasets gives the charts of its first', () => {
  expect(pick(charts, [], [a1, b1, a2], true)).toEqual(['a1', 'a2']);
});
