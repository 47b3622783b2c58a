import { keysOf, type Random } from './random';
import { BIG, DATES, KINDS, RATES, WORDS, type Tables } from './tables';
import type { Dataset, Dimension, Join, Kind, Measure, Value } from './vocabulary';

const SMALL = [-2, -1, 0, 1, 2, 3, 5, 20];

const dimension = (sql: string, kind: Kind, values: readonly Value[]): Dimension => ({
  definition: { sql },
  kind,
  values,
});

const DIMENSIONS: Record<string, Dimension> = {
  shop: dimension('f.shop', 'integer', [-1, 0, 1, 2, 3, 4, 5, 6, 300]),
  kind: dimension('f.kind', 'string', [...KINDS, '%', "'", 'FOOD']),
  note: dimension('f.note', 'string', [...WORDS, '%', '_', '\\', '京']),
  status: dimension('f.status', 'string', ['done', 'new', 'open', 'ne']),
  level: dimension('f.level', 'integer', [-2, -1, 0, 0.5, 1, 2]),
  paid: dimension('f.paid', 'boolean', [true, false]),
  tags: dimension('f.tags', 'array', [...KINDS, 'x']),
  due: dimension('f.due', 'date', DATES),
  account: dimension('f.account', 'integer', BIG),
  rate: dimension('f.rate', 'decimal', RATES),
  "it's `odd`": dimension("if(f.units > 3, 'many', 'few')", 'string', ['few', 'many']),
  'units mod 3': dimension('f.units % 3', 'integer', [-1, 0, 1]),
  city: dimension('s.city', 'string', WORDS.slice(3, 9)),
  region: dimension('r.name', 'string', WORDS.slice(7, 11)),
  category: dimension('p.category', 'string', KINDS),
  local: dimension("concat(f.kind, '/', s.city)", 'string', ['food', "/o'", "food/o'hara"]),
};

const CONDITIONS = [
  'f.paid',
  'f.units > 4',
  "f.kind = 'kid''s'",
  'f.note IS NULL',
  'f.level > 9',
  's.area >= 30',
  "p.category != 'food'",
];

type Plain = Extract<Measure['definition'], { agg: string }>;

function measure(agg: Plain['agg'], sql: string | undefined, kind: Kind, values?: readonly Value[]): Measure {
  return { definition: { agg, ...(sql && { sql }) }, kind, values };
}

const distinct = (sql: string) => measure('countDistinct', sql, 'integer', SMALL);
const quantile = (sql: string, level: number): Measure => ({
  definition: { agg: 'quantile', sql, level },
  kind: 'float',
});

/** Those that are rounded or approximate have no values: a tie or a threshold could fall either way. */
const MEASURES: Record<string, Measure> = {
  rows: measure('count', undefined, 'integer', SMALL),
  counted: measure('count', 'f.units', 'integer', SMALL),
  cities: measure('count', 's.city', 'integer', SMALL),
  units: measure('sum', 'f.units', 'integer', SMALL),
  levels: measure('sum', 'f.level', 'integer', SMALL),
  bytes: measure('sum', 'f.bytes', 'integer', ['18446744073709551616']),
  accounts: measure('sum', 'f.account', 'integer', BIG),
  revenue: measure('sum', 'f.price', 'decimal', [0, 99.99, '250.5']),
  rates: measure('sum', 'f.rate', 'decimal', RATES),
  balance: measure('sum', 'f.balance', 'decimal', ['2000000000000000000.5']),
  weight: measure('sum', 'f.weight', 'float', [0, 50.25]),
  score: measure('sum', 'f.score', 'float'),
  area: measure('sum', 's.area * f.level', 'integer', SMALL),
  fewest: measure('min', 'f.units', 'integer', SMALL),
  cheapest: measure('min', 'f.price', 'decimal', [0, -10.5]),
  firstNote: measure('min', 'f.note', 'string', WORDS),
  largest: measure('max', 'f.bytes', 'integer', ['9223372036854775808']),
  richest: measure('max', 'f.balance', 'decimal', ['2000000000000000000.5']),
  lastDue: measure('max', 'f.due', 'date', DATES),
  meanUnits: measure('avg', 'f.units', 'float', [0, 2, 2.5]),
  meanBytes: measure('avg', 'f.bytes', 'float'),
  meanPrice: measure('avg', 'f.price', 'float'),
  signedIds: distinct('f.signedId'),
  unsignedIds: distinct('f.unsignedId'),
  nullableIds: distinct('f.nullableId'),
  emails: distinct('f.email'),
  notes: distinct('f.note'),
  devices: distinct('f.device'),
  regions: distinct('r.name'),
  aboutEmails: measure('approxDistinct', 'f.email', 'integer'),
  aboutIds: measure('approxDistinct', 'f.nullableId', 'integer'),
  medianUnits: quantile('f.units', 0.5),
  highWeight: quantile('f.weight', 0.9),
};

const formula = (text: string, meaning: string, kind: Kind, values?: Value[]): Measure => ({
  definition: { formula: text },
  meaning,
  kind,
  values,
});

const FORMULAS: Record<string, Measure> = {
  share: formula('counted / rows', '{counted} / nullIf({rows}, 0)', 'float', [0, 0.5, 1]),
  unitPrice: formula('revenue / units', 'toFloat64({revenue}) / nullIf(toFloat64({units}), 0)', 'float'),
  missing: formula('rows - counted', '{rows} - {counted}', 'integer', SMALL),
  percent: formula('100 * (1 - share)', '100 * (1 - {share})', 'float'),
  net: formula('coalesce(units, 0) + accounts', 'coalesce({units}, 0) + {accounts}', 'integer', BIG),
  perEmail: formula('weight / emails', '{weight} / nullIf({emails}, 0)', 'float'),
};

function generateJoins(random: Random, { db, shopsFold }: Tables): Join[] {
  const join = (alias: string, table: string, on: Join['on'], folds = false): Join => ({
    alias,
    from:
      !folds && random.chance(0.2)
        ? { sql: `SELECT * FROM ${db}.${table} WHERE ${on[0]![1].slice(2)} != '1'` }
        : { table: `${db}.${table}` },
    folds,
    type: random.chance(0.25) ? 'inner' : 'left',
    on,
  });
  const shops = join('s', 'shops', [['f.shop', 's.id']], shopsFold);
  const regions = join('r', 'regions', [['s.region', 'r.id']]);
  const products = join('p', 'products', [
    ['f.product', 'p.code'],
    ['f.paid', 'p.paid'],
  ]);
  // The code alone is not unique, so this join repeats facts.
  const fanning = { ...products, on: products.on.slice(0, 1) };
  return random.pick([
    [],
    [shops],
    [shops, regions],
    [shops, products],
    [shops, fanning],
    [products, shops, regions],
    [shops, regions, products],
  ]);
}

const isJoined = (joins: Join[], sql = '') =>
  [...sql.matchAll(/\b([srp])\./g)].every(([, used]) => joins.some(({ alias }) => alias === used));

/** The measure with another `where`, or none. */
function refiltered(random: Random, joins: Join[], base: Measure, share: number): Measure {
  const { where: old, ...definition } = base.definition as Plain;
  const where = random.pick(CONDITIONS.filter((sql) => sql !== old && isJoined(joins, sql)));
  return { ...base, definition: { ...definition, ...(random.chance(share) && { where }) } };
}

export function generateDataset(random: Random, tables: Tables, timezone: string): Dataset {
  const { facts, layout, time } = tables;
  const joins = generateJoins(random, tables);
  const usable = <T extends Dimension | Measure>(fields: Record<string, T>) =>
    Object.entries(fields).filter(([, { definition }]) => isJoined(joins, (definition as Plain).sql));
  const measures = usable(MEASURES).map(([name, base]) => [name, refiltered(random, joins, base, 0.35)]);
  return {
    timezone,
    source: {
      alias: 'f',
      from: layout.isSql ? { sql: `SELECT * FROM ${facts} WHERE id % 7 != 0` } : { table: facts },
      folds: layout.engine !== 'MergeTree',
    },
    joins,
    times: {
      at: {
        definition: { sql: 'f.at', ...(time.isEpoch && { epoch: time.unit }) },
        isDate: !time.type('').includes('Time') && !time.isEpoch,
      },
      shipped: { definition: { sql: 'f.shipped' }, isDate: false },
    },
    dimensions: Object.fromEntries(usable(DIMENSIONS)),
    measures: { ...Object.fromEntries(measures), ...FORMULAS },
  };
}

/** The same names with another meaning: some measures' conditions, or a join's type. */
export function redefine(random: Random, dataset: Dataset): Dataset {
  const { joins, measures } = dataset;
  if (joins.length > 0 && random.chance(0.4)) {
    const flipped = random.pick(joins);
    const type = flipped.type === 'left' ? 'inner' : 'left';
    return { ...dataset, joins: joins.map((join) => (join === flipped ? { ...join, type } : join)) };
  }
  const names = random.some(
    keysOf(measures).filter((name) => name in MEASURES),
    8,
    12,
  );
  const changed = names.map((name) => [name, refiltered(random, joins, measures[name]!, 0.7)]);
  return { ...dataset, measures: { ...measures, ...Object.fromEntries(changed) } };
}

/** As the API takes it. */
export function definitionOf({ timezone, source, joins, times, dimensions, measures }: Dataset) {
  const definitions = <T>(fields: Record<string, { definition: T }>) =>
    Object.fromEntries(Object.entries(fields).map(([name, { definition }]) => [name, definition]));
  return {
    timezone,
    source: { alias: source.alias, ...source.from },
    joins: joins.map(({ alias, from, type, on }) => ({ alias, ...from, type, on })),
    dimensions: definitions({ ...times, ...dimensions }),
    measures: definitions(measures),
  };
}
