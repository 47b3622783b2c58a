import { beforeAll, expect } from 'vitest';
import { saveConnection } from '@/lib/connections/connections';
import type { QueryInput } from '@/lib/datasets/query-schema';
import type { DatasetInput } from '@/lib/datasets/schema';
import type { Answer, RollupInput } from '@/lib/rollups/schema';
import { apiAs } from './api';
import { useClickHouse } from './clickhouse';
import type { ClickHouseOptions } from './clickhouse-server';
import { useStore } from './store';

export type Ask = Omit<QueryInput, 'dataset'>;

export const reasonCodes = ({ route }: Answer) =>
  route.candidates.flatMap(({ reasons }) => reasons.map(({ code }) => code));

/** A writable connection, `main`, and builders for what the tests of datasets and rollups put on it. */
export function useSales(options: ClickHouseOptions = {}) {
  const clickhouse = useClickHouse(options);
  const folder = useStore();
  beforeAll(() => saveConnection('main', { url: clickhouse.address(), allowWrites: true }));
  const api = apiAs();
  let made = 0;

  /** Rows of hand-written SQL, with numbers as numbers. */
  const rows = (statement: string) =>
    clickhouse.rows(statement, { join_use_nulls: '1', output_format_json_quote_64bit_integers: '0' });

  /** A database of its own, made by statements in which `$` stands for its name, and a dataset of that name over it. */
  async function dataset(statements: string[], definition: Omit<DatasetInput, 'connection'>) {
    const name = `db${++made}`;
    const named = (text: string) => text.replaceAll('$.', `${name}.`);
    const run = (...texts: string[]) => clickhouse.run(...texts.map(named));
    const save = (changes: Partial<DatasetInput> = {}) =>
      api.datasets.save({
        name,
        connection: 'main',
        ...JSON.parse(named(JSON.stringify({ ...definition, ...changes }))),
      });
    const ask = (query: Ask) => api.charts.query({ dataset: name, ...query });
    const refresh = (rollup = name) => api.rollups.refresh({ name: rollup, wait: true });
    await run(`CREATE DATABASE ${name}`, ...statements);
    return {
      name,
      saved: await save(),
      save,
      run,
      ask,
      refresh,
      rows: (statement: string) => rows(named(statement)),
      /** Saves and builds one, named as the dataset unless told. */
      async rollup(rollup: Omit<RollupInput, 'dataset'>, rollupName = name) {
        await api.rollups.save({ name: rollupName, dataset: name, refresh: { mode: 'manual' }, ...rollup });
        return refresh(rollupName);
      },
      /** Checks the route, and the rows against those of a hand-written statement. */
      async expectAnswer(query: Ask, kind: Answer['route']['kind'], statement: string) {
        const answer = await ask(query);
        expect(answer.route.kind, JSON.stringify(answer.route.candidates)).toBe(kind);
        expect(answer.rows).toEqual(await rows(named(statement)));
        return answer;
      },
    };
  }

  /** A sale every ten minutes from 25 January to 4 February 2024, in daily partitions. Shop 3 is in no city. */
  const sales = (changes: Partial<DatasetInput> = {}) =>
    dataset(
      [
        `CREATE TABLE $.sales (at DateTime('UTC'), shop UInt8, kind LowCardinality(String), units Nullable(Int32), price Decimal(10, 2))
         ENGINE = MergeTree PARTITION BY toDate(at) ORDER BY at`,
        `INSERT INTO $.sales SELECT toDateTime('2024-01-25', 'UTC') + number * 600, number % 4, ['food', 'toys', 'books'][1 + number % 3],
           if(number % 7 = 0, NULL, number % 11), (number % 97) / 4 FROM numbers(11 * 144)`,
        `CREATE TABLE $.shops ENGINE = MergeTree ORDER BY id AS
         SELECT * FROM values('id UInt8, city String', (0, 'Oslo'), (1, 'Lima'), (2, 'Oslo'))`,
      ],
      { ...SALES, ...changes },
    );

  return { clickhouse, folder, api, dataset, sales };
}

export const SALES = {
  source: { alias: 's', table: '$.sales' },
  joins: [{ alias: 'p', table: '$.shops', on: [['s.shop', 'p.id']] }],
  dimensions: { at: { sql: 's.at' }, shop: { sql: 's.shop' }, kind: { sql: 's.kind' }, city: { sql: 'p.city' } },
  measures: {
    sales: { agg: 'count' },
    counted: { agg: 'count', sql: 's.units' },
    big: { agg: 'count', where: 's.units > 8' },
    revenue: { agg: 'sum', sql: 's.price' },
    mean: { agg: 'avg', sql: 's.units' },
    cheapestToy: { agg: 'min', sql: 's.price', where: "s.kind = 'toys'" },
    most: { agg: 'max', sql: 's.units' },
    bigShare: { formula: 'big / sales' },
    shops: { agg: 'countDistinct', sql: 's.shop' },
  },
} satisfies Omit<DatasetInput, 'connection'>;

export const JOINED = 'FROM $.sales AS s LEFT JOIN $.shops AS p ON s.shop = p.id';
