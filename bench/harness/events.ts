import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { z } from 'zod';
import type { datasetSchema } from '@/lib/datasets/schema';
import type { ClickHouse } from './clickhouse';

const DAYS = 100;
const FIRST_DAY = '2025-01-01';
const USERS = 5_000_000;
const ITEMS = 100_000;

/** Every value is a hash of the row's number, so the same size always gives the same rows. */
export function selectEvents(day: number, firstRow: number, count: number): string {
  return `SELECT toDateTime('${FIRST_DAY}', 'UTC') + ${day} * 86400 + intDiv((number - ${firstRow}) * 86400, ${count}) AS at,
    cityHash64(number, 1) % ${USERS} AS user_id,
    cityHash64(number, 2) % ${ITEMS} AS item_id,
    concat('country ', toString(cityHash64(number, 3) % 20)) AS country,
    ['phone', 'desktop', 'tablet'][1 + cityHash64(number, 4) % 3] AS device,
    cityHash64(number, 5) % 10000 AS amount
  FROM numbers(${firstRow}, ${count})`;
}

export async function loadEvents(clickhouse: ClickHouse, database: string, rows: number): Promise<void> {
  await clickhouse.run(`CREATE TABLE ${database}.items (id UInt32, category LowCardinality(String), brand String)
    ENGINE = MergeTree ORDER BY id AS
    SELECT number, concat('category ', toString(cityHash64(number, 6) % 50)),
      concat('brand ', toString(cityHash64(number, 7) % 1000)) FROM numbers(${ITEMS})`);
  await clickhouse.run(`CREATE TABLE ${database}.events (
      at DateTime('UTC'), user_id UInt32, item_id UInt32, country LowCardinality(String), device LowCardinality(String),
      amount UInt32
    ) ENGINE = MergeTree PARTITION BY toDate(at) ORDER BY at`);
  const start = (day: number): number => Math.floor((rows * day) / DAYS);
  const loadDay = (day: number): Promise<string> =>
    clickhouse.run(`INSERT INTO ${database}.events ${selectEvents(day, start(day), start(day + 1) - start(day))}`);
  const limit = pLimit(availableParallelism());
  await Promise.all(Array.from({ length: DAYS }, (_, day) => limit(loadDay, day)));
}

/** Late rows, which change one of the daily partitions. The last would flatter a refresh, as its pack is not full. */
export async function changeEvents(clickhouse: ClickHouse, day = DAYS / 2): Promise<void> {
  const firstRow = await clickhouse.number('SELECT count() FROM shop.events');
  await clickhouse.run(`INSERT INTO shop.events ${selectEvents(day, firstRow, 1000)}`);
}

export const EVENTS_DATASET = {
  connection: 'default',
  timezone: 'UTC',
  source: { alias: 'e', table: 'shop.events' },
  joins: [{ alias: 'i', table: 'shop.items', type: 'left', on: [['e.item_id', 'i.id']] }],
  dimensions: {
    at: { sql: 'e.at' },
    country: { sql: 'e.country' },
    device: { sql: 'e.device' },
    category: { sql: 'i.category' },
    brand: { sql: 'i.brand' },
  },
  measures: {
    events: { agg: 'count' },
    revenue: { agg: 'sum', sql: 'e.amount' },
    users: { agg: 'countDistinct', sql: 'e.user_id' },
  },
} satisfies z.input<typeof datasetSchema>;
