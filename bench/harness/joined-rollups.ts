import type { Answer, RollupInput } from '@/lib/rollups/schema';
import { assertSameRows } from './agree';
import type { Bench } from './bench';
import type { ClickHouse } from './clickhouse';
import { changeEvents, EVENTS_DATASET } from './events';
import { changeFlights, FLIGHTS_DATASET } from './flights';
import type { Viewkeeper } from './viewkeeper';

/** A daily rollup over a join, beside the same as hand-written SQL. */
export interface JoinedRollup {
  data: 'events' | 'flights';
  rollup: RollupInput & Required<Pick<RollupInput, 'time' | 'dimensions'>>;
  select: string;
  /** Of a table for `select`. */
  engine: string;
  change: (clickhouse: ClickHouse) => Promise<void>;
}

/** A row without a partner gets NULLs, as in a dataset. Otherwise the two sides would compute different things. */
const AS_DATASETS_JOIN = 'SETTINGS join_use_nulls = 1';

// Manual, so that the worker does not do the work before it is timed.
const refresh = { mode: 'manual' } as const;

export const JOINED_ROLLUPS: readonly JoinedRollup[] = [
  {
    data: 'events',
    rollup: {
      dataset: 'events',
      dimensions: ['category', 'country'],
      time: { field: 'at', grain: 'day' },
      measures: ['events', 'revenue'],
      refresh,
    },
    select: `SELECT toDate(e.at) AS day, i.category AS category, e.country AS country, count() AS events, sum(e.amount) AS revenue
      FROM shop.events AS e LEFT JOIN shop.items AS i ON e.item_id = i.id GROUP BY day, category, country
      ${AS_DATASETS_JOIN}`,
    engine: 'MergeTree ORDER BY (day, category, country) SETTINGS allow_nullable_key = 1',
    change: changeEvents,
  },
  {
    data: 'flights',
    rollup: {
      dataset: 'flights',
      dimensions: ['state'],
      time: { field: 'departed', grain: 'day' },
      measures: ['flights', 'miles'],
      refresh,
    },
    select: `SELECT toDate(f.date) AS day, o.state AS state, count() AS flights, sum(f.distance) AS miles
      FROM air.flights AS f LEFT JOIN air.airports AS o ON f.origin = o.iata GROUP BY day, state
      ${AS_DATASETS_JOIN}`,
    engine: 'MergeTree ORDER BY (day, state) SETTINGS allow_nullable_key = 1',
    change: changeFlights,
  },
];

/** A Viewkeeper with the datasets `events` and `flights`. */
export async function startWithDatasets(bench: Bench): Promise<Viewkeeper> {
  await bench.events();
  await bench.flights();
  const viewkeeper = await bench.viewkeeper();
  await viewkeeper.api.datasets.save({ name: 'events', ...EVENTS_DATASET });
  await viewkeeper.api.datasets.save({ name: 'flights', ...FLIGHTS_DATASET });
  return viewkeeper;
}

/** Throws unless the rollup alone gives the same totals by its dimensions as a table that `select` filled. */
export async function assertRollupHolds(
  viewkeeper: Viewkeeper,
  clickhouse: ClickHouse,
  { rollup: { dataset, dimensions, measures } }: JoinedRollup,
  table: string,
): Promise<void> {
  const { rows, route } = await viewkeeper.call<Answer>('POST', '/query', { dataset, dimensions, measures });
  if (route.kind !== 'rollup') throw new Error(`The rollup is not fresh: the route is ${route.kind}`);
  const columns = [...dimensions, ...measures.map((measure) => `sum(${measure}) AS ${measure}`)];
  assertSameRows(rows, await clickhouse.rows(`SELECT ${columns.join(', ')} FROM ${table} GROUP BY ALL`));
}
