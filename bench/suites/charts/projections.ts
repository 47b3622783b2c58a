import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Bench } from '../../harness/bench';
import type { ClickHouse } from '../../harness/clickhouse';
import { EVENTS_DATASET, selectEvents } from '../../harness/events';
import type { Viewkeeper } from '../../harness/viewkeeper';
import { asking, buildRollup } from './ask';

/** A table with a projection, and a dataset of it alone. Both keep `sum(column)` and a count by `dimensions`. */
interface Projected {
  data: 'events' | 'flights';
  table: string;
  dimensions: [shown: string, ...others: string[]];
  column: string;
}

const BY_PLACE = { data: 'events', dimensions: ['country', 'device'], column: 'amount' } satisfies Partial<Projected>;
const PROJECTED: readonly Projected[] = [
  { ...BY_PLACE, table: 'events' },
  { ...BY_PLACE, table: 'long_events' },
  { data: 'flights', table: 'flights', dimensions: ['origin'], column: 'distance' },
];
const LONG_DAYS = 1000;

function addProjection(database: string, { table, dimensions, column }: Projected): string {
  const groups = dimensions.join(', ');
  return `ALTER TABLE ${database}.${table} ADD PROJECTION totals (SELECT ${groups}, count(), sum(${column}) GROUP BY ${groups})`;
}

/** `long_events` has as many rows as the events, over ten times the days. */
async function load(clickhouse: ClickHouse, database: string, rows: number): Promise<void> {
  await clickhouse.run(`CREATE TABLE ${database}.events CLONE AS shop.events`);
  await clickhouse.run(`CREATE TABLE ${database}.flights CLONE AS air.flights`);
  await clickhouse.run(`CREATE TABLE ${database}.long_events AS shop.events`);
  for (const projected of PROJECTED) {
    await clickhouse.run(addProjection(database, projected));
    await clickhouse.run(`ALTER TABLE ${database}.${projected.table} MATERIALIZE PROJECTION totals`, {
      mutations_sync: 1,
    });
  }
  const start = (day: number): number => Math.floor((rows * day) / LONG_DAYS);
  const loadDay = (day: number): Promise<string> =>
    clickhouse.run(`INSERT INTO ${database}.long_events ${selectEvents(day, start(day), start(day + 1) - start(day))}`);
  const limit = pLimit(availableParallelism());
  await Promise.all(Array.from({ length: LONG_DAYS }, (_, day) => limit(loadDay, day)));
}

export async function compareWithProjections(bench: Bench, viewkeeper: Viewkeeper): Promise<void> {
  const clickhouse = await bench.clickhouse();
  await bench.data('projected', `projected_${bench.rows}`, (into) => load(clickhouse, into, bench.rows));
  for (const { data, table, dimensions, column } of PROJECTED) {
    const [name, from, [shown]] = [`projected_${table}`, `projected.${table}`, dimensions];
    await viewkeeper.api.datasets.save({
      name,
      connection: EVENTS_DATASET.connection,
      source: { table: from },
      dimensions: Object.fromEntries(dimensions.map((sql) => [sql, { sql }])),
      measures: { rows: { agg: 'count' }, total: { agg: 'sum', sql: column } },
    });
    await buildRollup(viewkeeper, name, { dataset: name, dimensions, measures: ['rows', 'total'] });
    const partitions = await clickhouse.number(`SELECT uniqExact(partition_id) FROM system.parts
      WHERE active AND database = 'projected' AND table = '${table}'`);
    const select = `SELECT ${shown}, sum(${column}) AS total FROM ${from} GROUP BY ${shown} ORDER BY ${shown}`;
    await bench.compare({
      work: `A single-table chart, routed, at ${partitions.toLocaleString('en-US')} partitions`,
      data,
      against: 'a projection',
      target: data === 'events' ? { faster: 1 } : undefined,
      runs: 101,
      baselineRuns: partitions > 500 ? 21 : 101,
      warmUps: 10,
      ...asking(viewkeeper, { dataset: name, dimensions: [shown], measures: ['total'] }),
      // It fails if it does not use the projection.
      baseline: () => clickhouse.rows(select, { force_optimize_projection: 1 }),
    });
  }
}
