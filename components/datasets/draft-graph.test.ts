import { expect, test } from 'vitest';
import { readReferences } from '@/lib/datasets/references';
import { datasetSchema } from '@/lib/datasets/schema';
import { datasetOf, draftOf } from './draft';
import { freeAlias, mapRowSql, parentsOf, removalOf, rowSqlOf, withNode } from './draft-graph';
import { offersOf, withOffers } from './offers';

const draft = draftOf(
  datasetSchema.parse({
    connection: 'default',
    source: { alias: 'f', table: 'air.flights' },
    joins: [
      { alias: 'o', table: 'air.airports', on: [['f.origin', 'o.iata']] },
      { alias: 's', table: 'air.states', on: [['s.code', 'state']] },
      {
        alias: 'p',
        table: 'air.planes',
        on: [
          ['f.plane', 'p.id'],
          ['s.code', 'p.home'],
        ],
      },
      { alias: 'c', table: 'air.carriers', on: [['f.carrier', 'c.id']] },
    ],
    dimensions: { city: { sql: 'city' }, name: { sql: "concat(c.name, 'o.city')" }, region: { sql: 's.region' } },
    measures: {
      percent: { formula: 'share * 100' },
      share: { formula: 'western / flights' },
      western: { agg: 'count', where: "o.state = 'CA'" },
      flights: { agg: 'count' },
    },
  }),
);
const columns = (...names) => names.map((name) => ({ name, type: 'String', sql: `x.${name}` }));
const { expressions } = readReferences({ expressions: [...rowSqlOf(draft), 'share * 100', 'western / flights'] });
const reading = {
  names: new Map(expressions.map(({ sql, names }) => [sql, names])),
  nodes: [{ alias: 'o', columns: columns('iata', 'city', 'state') }],
};

test('a join hangs from each node that its keys read, with an alias or without', () => {
  expect(parentsOf(draft, reading)).toEqual([[0], [1], [0, 2], [0]]);
});

test('removing a join takes the joins, fields and formulas that need it, and nothing else', () => {
  const { joins, fields, rest } = removalOf(draft, 'o', reading);
  expect(joins).toEqual(['s', 'p']);
  expect(fields).toEqual(['city', 'region', 'western', 'share', 'percent']);
  expect([rest.joins[0].alias, ...[...rest.dimensions, ...rest.measures].map(({ name }) => name)]).toEqual([
    'c',
    'name',
    'flights',
  ]);
});

test('rewriting reaches keys, dimensions and filters, and leaves formulas alone', () => {
  const { joins, dimensions, measures } = datasetOf(mapRowSql(draft, (sql) => sql.toUpperCase()));
  expect([joins[0].on, dimensions.city, measures.western.where, measures.share.formula]).toEqual([
    [['F.ORIGIN', 'O.IATA']],
    { sql: 'CITY' },
    "O.STATE = 'CA'",
    'western / flights',
  ]);
});

test('a table that becomes a SELECT keeps its place and loses its table', () => {
  const { joins } = withNode(draft, 1, { alias: 'o', sql: 'SELECT 1', on: [['1', 'o.x']] });
  expect(joins.map(({ alias }) => alias)).toEqual(['o', 's', 'p', 'c']);
  expect(joins[0]).toEqual({ alias: 'o', sql: 'SELECT 1', type: 'left', on: [['1', 'o.x']] });
});

test('an alias is never one that is taken', () => {
  expect([freeAlias('air.Planes', ['p', 'p2']), freeAlias('db.销售', []), freeAlias(undefined, [])]).toEqual([
    'p3',
    'q',
    'q',
  ]);
});

test('a join offers its fields under free names, and advises neither its key nor its sums', () => {
  const offers = offersOf(
    draft,
    { alias: 'x', on: [['f.x', 'x.id']] },
    {
      columns: columns('id', 'city'),
      keys: [],
      dimensions: { id: { sql: 'x.id' }, city: { sql: 'x.city' }, had: { sql: 's.region' } },
      measures: { rows: { agg: 'count' }, total_size: { agg: 'sum', sql: 'x.size' } },
    },
  );
  expect(offers.map(({ name, isAdvised }) => [name, isAdvised])).toEqual([
    ['id', false],
    ['x_city', true],
    ['total_size', false],
  ]);
  expect(datasetOf(withOffers(draft, offers)).dimensions).toMatchObject({
    city: { sql: 'city' },
    x_city: { sql: 'x.city' },
  });
});
