import { createRequire } from 'node:module';
import path from 'node:path';
import { CodedError } from '@/lib/core/errors';
import { literal, sql, type Sql } from '@/lib/sql/template';

export function flightsDataDir(): string {
  try {
    return path.join(createRequire(import.meta.url).resolve('vega-datasets'), '..', '..', 'data');
  } catch {
    throw new CodedError(
      'UNAVAILABLE',
      'Its flights come from the optional package vega-datasets, which is not installed.',
    );
  }
}

export function loadFlights(dataDir: string): Sql[] {
  const flights = sql`file(${literal(path.join(dataDir, 'flights-3m.parquet'))}, Parquet)`;
  return [
    sql`CREATE DATABASE air`,
    sql`CREATE TABLE air.airports (
          iata String, name String, city String, state LowCardinality(String), country LowCardinality(String),
          latitude Float64, longitude Float64
        ) ENGINE = MergeTree ORDER BY iata`,
    sql`INSERT INTO air.airports SELECT * FROM file(${literal(path.join(dataDir, 'airports.csv'))}, CSVWithNames)`,
    sql`CREATE TABLE air.flights (
          date DateTime, delay Int16, distance UInt16, origin LowCardinality(String), destination LowCardinality(String)
        ) ENGINE = MergeTree PARTITION BY toDate(date) ORDER BY (origin, date)
        COMMENT 'Real US flights of January to June 2001 (Bureau of Transportation Statistics), moved onto the current calendar'`,
    // The last whole day becomes yesterday; the file ends with a few flights at the midnight after it.
    sql`INSERT INTO air.flights
        SELECT addDays(toDateTime(date, 'UTC'), today() - toDate('2001-07-01')), delay, distance, origin, destination
        FROM ${flights} SETTINGS max_partitions_per_insert_block = 200`,
  ];
}

export const FLIGHT_VIEWS: readonly Sql[] = [
  sql`CREATE MATERIALIZED VIEW air.route_delays REFRESH EVERY 1 HOUR
      ENGINE = MergeTree ORDER BY (origin, destination) AS
      WITH routes AS (
        SELECT origin, destination, count() AS flights, avg(delay) AS average_delay
        FROM air.flights GROUP BY origin, destination
      )
      SELECT origin, destination, a.city AS origin_city, flights, average_delay
      FROM routes LEFT JOIN air.airports AS a ON a.iata = routes.origin`,
  // Nobody reads this one.
  sql`CREATE MATERIALIZED VIEW air.distance_bands REFRESH EVERY 1 DAY
      ENGINE = MergeTree ORDER BY (month, band) AS
      SELECT toStartOfMonth(date) AS month, intDiv(distance, 250) * 250 AS band, count() AS flights
      FROM air.flights GROUP BY month, band`,
];
