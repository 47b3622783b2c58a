import { expect, test } from 'vitest';
import { querySchema } from '@/lib/datasets/query-schema';
import { dimension, measure } from '@/testing/answers';
import { applyScope } from './scope';

const fields = [dimension('at', 'time'), dimension('city'), measure('n')];
const is = (field, ...values) => ({ field, op: 'eq', values });
const saved = querySchema.parse({
  dataset: 'd',
  time: { field: 'at', last: '7d' },
  measures: ['n'],
  calculations: [{ field: 'n', op: 'previous' }],
  filters: [is('city', 'Oslo')],
});

test("a shared filter adds to the chart's own, if it has a value and the dataset has the dimension", () => {
  const filters = [is('city', 'Lima'), is('city'), is('plan', 'free'), is('n', 1)];
  const { query, notes } = applyScope(saved, fields, { range: null, filters });
  expect(query.filters).toEqual([is('city', 'Oslo'), is('city', 'Lima')]);
  expect(notes).toEqual([expect.stringContaining('"plan"'), expect.stringContaining('"n"')]);
});

test.each([
  [{ range: { last: '1d' }, filters: [] }, false],
  [{ range: {}, filters: [] }, true],
  [{ range: { from: '2024-01-01' }, filters: [] }, true],
  [{ range: null, filters: [is('at', '2024-01-01')] }, true],
])('under %j, a comparison is left out: %s', (scope, isDropped) => {
  const { query, notes } = applyScope(saved, fields, scope);
  expect([notes.length, query.calculations.length]).toEqual(isDropped ? [1, 0] : [0, 1]);
});
