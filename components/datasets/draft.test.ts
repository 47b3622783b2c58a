import { expect, test } from 'vitest';
import { datasetSchema } from '@/lib/datasets/schema';
import { datasetOf, draftOf, nextFieldId, unfinishedFields, withAggregate } from './draft';

const dataset = datasetSchema.parse({
  connection: 'default',
  title: 'Flights',
  description: 'With airports',
  timezone: 'Asia/Kolkata',
  maxStalenessSeconds: 60,
  source: { alias: 'f', table: 'air.flights' },
  joins: [{ alias: 'o', sql: 'SELECT * FROM air.airports', type: 'inner', on: [['f.origin', 'o.iata']] }],
  dimensions: { at: { sql: 'f.ts', epoch: 'ms', label: 'At' } },
  measures: { p90: { agg: 'quantile', sql: 'f.delay', level: 0.9, where: 'f.delay > 0', unit: 'min' } },
});

test('a saved dataset comes out of the form as it went in, joins included', () => {
  expect(datasetOf(draftOf({ ...dataset, name: 'flights', version: 2, fields: [] }))).toEqual(dataset);
});

test('a field that takes the name of another is marked, so that neither is lost', () => {
  const draft = draftOf(dataset);
  const id = nextFieldId(draft);
  draft.dimensions.push(
    { id, name: 'p90', sql: '1' },
    { id: id + 1, name: '', sql: '1' },
    { id: id + 2, name: 'x', sql: '' },
  );
  expect(Object.fromEntries(unfinishedFields(draft))).toEqual({
    2: 'Another field is named p90.',
    3: 'Give it a name.',
    4: 'Write its SQL: a column, or an expression.',
  });
});

test('another aggregate keeps only the parts that it uses', () => {
  const [p90] = draftOf(dataset).measures;
  expect(withAggregate(p90, 'max')).toEqual({
    id: 1,
    name: 'p90',
    agg: 'max',
    sql: 'f.delay',
    where: 'f.delay > 0',
    unit: 'min',
  });
  expect(withAggregate(p90, undefined)).toEqual({ id: 1, name: 'p90', unit: 'min' });
});
