import { expect, test } from 'vitest';
import { querySchema } from '@/lib/datasets/query-schema';
import { operandOf, withOperator } from './filters';
import { changeQuery, fitToType, unfinished } from './query-draft';

const query = (rest) => querySchema.parse({ dataset: 'd', measures: ['n'], ...rest });

test('dropping a field drops the order by it, and keeps the rest', () => {
  const before = query({ dimensions: ['state'], orderBy: [{ field: 'state' }, { field: 'n' }], offset: 5 });
  expect(changeQuery(before, { dimensions: [] })).toEqual(query({ orderBy: [{ field: 'n' }], offset: 5 }));
});

test('a number keeps its time range but loses its groups, and a line gets an axis back', () => {
  const number = fitToType(
    query({ time: { field: 'at', grain: 'week', last: '7d' }, dimensions: ['state'] }),
    'number',
  );
  expect(number).toEqual(query({ time: { field: 'at', last: '7d' } }));
  expect(fitToType(number, 'line').time.grain).toBe('day');
});

test('a filter without its value holds up the save', () => {
  expect(unfinished(query({ filters: [{ field: 'a', op: 'isNull' }] }))).toBeNull();
  expect(
    unfinished(
      query({
        filters: [
          { field: 'a', op: 'isNull' },
          { field: 'a', op: 'in' },
        ],
      }),
    ),
  ).toBe('Give filter 2 a value, or remove it.');
});

test('another operator keeps as many values as it takes', () => {
  const filter = { field: 'a', op: 'in', values: ['x', 'y'] };
  expect(['notIn', 'eq', 'isNull'].map((op) => withOperator(filter, op).values)).toEqual([['x', 'y'], ['x'], []]);
});

test('a typed value becomes a number only when that changes no digit', () => {
  expect(['15', '-0.5', '1.', '9007199254740993', 'NaN'].map((text) => operandOf(text, 'number'))).toEqual([
    15,
    -0.5,
    '1.',
    '9007199254740993',
    'NaN',
  ]);
  expect(operandOf('15', 'string')).toBe('15');
});
