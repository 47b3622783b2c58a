import { boundAt, DAY, daysSince, grainsOf, ZONES, type Period } from './calendar';
import { generateFilter, lookalike, narrowed } from './filters';
import { keysOf, type Random } from './random';
import { GRAINS, OPERATORS, type Dataset, type Filter, type Grain, type Query, type Rollup } from './vocabulary';

const THRESHOLDS = ['gt', 'gte', 'lt', 'lte', 'ne'] as const;

function nestedIn(grain: Grain): readonly Grain[] {
  return grain === 'week'
    ? ['week']
    : GRAINS.slice(GRAINS.indexOf(grain)).filter((to) => to !== 'week' || grain !== 'month');
}

function generateRange(random: Random, period: Period, zone: string, grain: Grain) {
  const bound = (instant: number) => boundAt(instant, zone, random.chance(0.55) ? grain : undefined);
  const instant = () =>
    random.chance(0.7) ? random.pick(period.landmarks) : random.int(period.start - DAY, period.end + DAY);
  const [from, to] = [bound(instant()), bound(instant())].sort() as [string, string];
  // No row lies near the start of `last`, which moves with the clock.
  const days = daysSince(period.start - 200 * DAY);
  const shapes = [
    ...Array(3).fill({}),
    { from },
    { from },
    { to },
    { to },
    ...Array(4).fill(to.startsWith(from) ? { from } : { from, to }),
    random.pick([{ from: '2031-01-01' }, { from: '2001-01-01', to: '2003-01-01 00:00:01' }, { last: '90m' }]),
    random.pick([{ last: `${days}d` }, { last: `${days * 24}h` }, { from: '1960-01-01', to: '2200-01-01' }]),
  ];
  return random.pick<{ from?: string; to?: string; last?: string }>(shapes);
}

function generateTime(
  random: Random,
  dataset: Dataset,
  period: Period,
  rollup: Rollup,
  strays: boolean,
): Query['time'] {
  if (!strays && (!rollup.time || random.chance(0.15))) return undefined;
  const { field, grain: stored, timezone: home } = rollup.time ?? { field: 'at', grain: 'day' };
  const travels = random.chance(strays ? 0.5 : { minute: 0.5, hour: 0.25 }[stored as 'hour'] || 0);
  const timezone = travels ? random.pick(ZONES) : home;
  const grain = random.pick(strays ? grainsOf(dataset.times[field]!) : [stored, ...nestedIn(stored)]);
  return {
    field,
    ...(random.chance(0.75) && { grain }),
    ...(timezone && { timezone }),
    ...generateRange(random, period, timezone ?? dataset.timezone, stored),
  };
}

function generateFilters(random: Random, dataset: Dataset, rollup: Rollup, strays: boolean): Filter[] {
  const inherited = rollup.filters.flatMap((filter) => {
    const field = dataset.dimensions[filter.field]!;
    if (strays) return random.chance(0.7) ? [lookalike(random, filter, field)] : [];
    return [rollup.dimensions.includes(filter.field) && random.chance(0.5) ? narrowed(random, filter, field) : filter];
  });
  const own = random.some(strays ? keysOf(dataset.dimensions) : rollup.dimensions, 0, random.pick([1, 1, 2]));
  return [...inherited, ...own.map((name) => generateFilter(random, name, dataset.dimensions[name]!))];
}

/** Mostly one that the rollup covers. The others stray from it in one respect, which tempts a wrong match. */
export function generateQuery(random: Random, dataset: Dataset, period: Period, rollup: Rollup): Query {
  const stray = random.chance(0.12) && random.pick(['time', 'time', 'filters', 'filters', 'dimensions', 'measures']);
  const dimensions = random.some(stray === 'dimensions' ? keysOf(dataset.dimensions) : rollup.dimensions, 0, 2);
  const measures = random.some(stray === 'measures' ? keysOf(dataset.measures) : rollup.measures, 1, 5);
  const time = generateTime(random, dataset, period, rollup, stray === 'time');
  const exact = (names: string[]) => names.filter((name) => dataset.measures[name]!.values);
  const having = random.chance(0.15) ? random.some(exact(rollup.measures), 1, 1) : [];
  const sortable = [...(time?.grain ? [time.field] : []), ...dimensions, ...exact(measures)];
  return {
    dimensions,
    ...(time && { time }),
    measures,
    filters: [
      ...generateFilters(random, dataset, rollup, stray === 'filters'),
      ...having.map((name) =>
        generateFilter(random, name, dataset.measures[name]!, random.chance(0.8) ? THRESHOLDS : OPERATORS),
      ),
    ],
    orderBy: random.some(sortable, 0, 2).map((field) => ({ field, direction: random.pick(['asc', 'desc']) })),
    ...(random.chance(0.2) && { limit: random.int(1, 12) }),
    ...((dimensions.length > 0 || time?.grain) && random.chance(0.15) && { offset: random.int(0, 2) }),
  };
}

/** The query with one part left out, for each of its parts. */
export function simplerThan(query: Query): Query[] {
  const without = <T>(items: T[]) => items.map((_, i) => items.filter((_item, j) => i !== j));
  const { time, orderBy, limit, offset } = query;
  if (orderBy.length > 0 || limit || offset) {
    return [
      { ...query, orderBy: [], limit: undefined, offset: undefined },
      ...without(query.filters).map((filters) => ({ ...query, filters })),
    ];
  }
  const parts = time ? keysOf(time).filter((key) => key !== 'field' && time[key]) : [];
  return [
    ...without(query.measures).flatMap((measures) => (measures.length > 0 ? [{ ...query, measures }] : [])),
    ...without(query.dimensions).map((dimensions) => ({ ...query, dimensions })),
    ...without(query.filters).map((filters) => ({ ...query, filters })),
    ...parts.map((key) => ({ ...query, time: { ...time!, [key]: undefined } })),
  ];
}
