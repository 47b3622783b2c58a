import path from 'node:path';
import type { z } from 'zod';
import type { datasetSchema } from '@/lib/datasets/schema';
import { flightsDataDir } from '@/lib/demo/flights';
import { display, literal } from '@/lib/sql/template';
import type { ClickHouse } from './clickhouse';

/** The demo's flights, but on their real dates, so that every run reads the same rows. */
export async function loadFlights(clickhouse: ClickHouse, database: string): Promise<void> {
  const file = (name: string): string => display(literal(path.join(flightsDataDir(), name)));
  await clickhouse.run(`CREATE TABLE ${database}.airports (
      iata String, name String, city String, state LowCardinality(String), country LowCardinality(String),
      latitude Float64, longitude Float64
    ) ENGINE = MergeTree ORDER BY iata AS SELECT * FROM file(${file('airports.csv')}, CSVWithNames)`);
  await clickhouse.run(`CREATE TABLE ${database}.flights (
      date DateTime('UTC'), delay Int16, distance UInt16, origin LowCardinality(String), destination LowCardinality(String)
    ) ENGINE = MergeTree PARTITION BY toDate(date) ORDER BY (origin, date)`);
  await clickhouse.run(
    `INSERT INTO ${database}.flights
     SELECT toDateTime(date, 'UTC'), delay, distance, origin, destination FROM file(${file('flights-3m.parquet')}, Parquet)`,
    { max_partitions_per_insert_block: 200 },
  );
}

/** Repeats some flights of one day, which changes one of the 182 daily partitions. */
export async function changeFlights(clickhouse: ClickHouse): Promise<void> {
  await clickhouse.run(`INSERT INTO air.flights SELECT * FROM air.flights WHERE toDate(date) = '2001-03-30' LIMIT 100`);
}

export const FLIGHTS_DATASET = {
  connection: 'default',
  timezone: 'UTC',
  source: { alias: 'f', table: 'air.flights' },
  joins: [{ alias: 'o', table: 'air.airports', type: 'left', on: [['f.origin', 'o.iata']] }],
  dimensions: {
    departed: { sql: 'f.date' },
    origin: { sql: 'f.origin' },
    destination: { sql: 'f.destination' },
    band: { sql: 'intDiv(f.distance, 250)' },
    state: { sql: 'o.state' },
    city: { sql: 'o.city' },
  },
  measures: {
    flights: { agg: 'count' },
    miles: { agg: 'sum', sql: 'f.distance' },
    delay: { agg: 'sum', sql: 'f.delay' },
    destinations: { agg: 'countDistinct', sql: 'f.destination' },
  },
} satisfies z.input<typeof datasetSchema>;
