import { expect, test } from 'vitest';
import { datasetSchema } from '@/lib/datasets/schema';
import { mergeDatasets } from './merge';

const join = (alias) => ({ alias, table: 'db.other', on: [['t.id', `${alias}.id`]] });
const dataset = (changes = {}) =>
  datasetSchema.parse({
    connection: 'default',
    source: { table: 'db.t' },
    dimensions: { a: { sql: 'a' }, b: { sql: 'b' }, c: { sql: 'c' } },
    measures: {},
    ...changes,
  });

test('two edits combine: additions and removals from both, and mine where they clash', () => {
  const mine = dataset({ joins: [join('m')], dimensions: { a: { sql: 'mine' }, b: { sql: 'b' } } });
  const theirs = dataset({
    title: 'Theirs',
    joins: [join('x')],
    dimensions: { a: { sql: 'theirs' }, c: { sql: 'c' } },
  });
  expect(mergeDatasets(dataset(), mine, theirs)).toEqual({
    dataset: dataset({ title: 'Theirs', joins: [join('m'), join('x')], dimensions: { a: { sql: 'mine' } } }),
    taken: ['the title', 'the join x', 'the dimension b'],
    overruled: ['the dimension a'],
  });
});

test('the same change on both sides is no clash, whatever the order of its keys', () => {
  const edited = (a) => ({ ...dataset(), dimensions: { a } });
  const merge = mergeDatasets(dataset(), edited({ sql: 'a', label: 'A' }), edited({ label: 'A', sql: 'a' }));
  expect([merge.taken, merge.overruled]).toEqual([[], []]);
});
