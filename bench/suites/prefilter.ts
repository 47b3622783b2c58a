import { carryOut, planPrefilter } from '@/lib/doctor/prefilter/change';
import { measureGaps } from '@/lib/doctor/prefilter/gaps';
import { readLiveView } from '@/lib/doctor/prefilter/live-view';
import { describeBound, type ChosenBounds } from '@/lib/doctor/prefilter/schema';
import { connectClickHouse } from '@/lib/engines/clickhouse/client';
import type { Warehouse } from '@/lib/engines/warehouse';
import { assertSameRows } from '../harness/agree';
import type { Bench, Suite } from '../harness/bench';
import type { ClickHouse } from '../harness/clickhouse';

// One 1,000-row insert through an ASOF JOIN: as written, with the key filter, and with the proposed time bound.

const EVENTS_PER_QUOTE = 5;
const QUOTES_PER_SYMBOL = Number(process.env.BENCH_QUOTES_PER_SYMBOL ?? 20);
/** A block of trades is about the symbols that are busy just then. */
const SYMBOLS_IN_BLOCK = Number(process.env.BENCH_BLOCK_SYMBOLS ?? 50);
const BLOCK_ROWS = 1000;
const START = 1_700_000_000;
const END = START + QUOTES_PER_SYMBOL * 3600;

async function loadQuotes(clickhouse: ClickHouse, database: string, symbols: number): Promise<void> {
  await clickhouse.run(`CREATE TABLE ${database}.quotes (symbol UInt32, at DateTime, price Float64)
    ENGINE = MergeTree ORDER BY (symbol, at) AS
    SELECT number % ${symbols}, ${START} + intDiv(number, ${symbols}) * 3600, 1 + cityHash64(number) % 100000 / 100
    FROM numbers(${symbols * QUOTES_PER_SYMBOL})`);
}

/** Each side has trades, a view and prices of its own, over the same quotes. */
async function createSide(clickhouse: ClickHouse, side: string): Promise<void> {
  await clickhouse.run(`CREATE DATABASE ${side}`);
  await clickhouse.run(
    `CREATE TABLE ${side}.trades (id UInt64, symbol UInt32, at DateTime) ENGINE = MergeTree ORDER BY at`,
  );
  await clickhouse.run(`CREATE TABLE ${side}.prices (id UInt64, price Float64) ENGINE = MergeTree ORDER BY id`);
  await clickhouse.run(`CREATE MATERIALIZED VIEW ${side}.priced TO ${side}.prices AS SELECT t.id AS id, q.price AS price
    FROM ${side}.trades AS t ASOF LEFT JOIN market.quotes AS q ON t.symbol = q.symbol AND t.at >= q.at`);
}

const VIEW = { database: 'filtered', name: 'priced' };

async function prefilter(warehouse: Warehouse, bounds: ChosenBounds): Promise<void> {
  const view = await readLiveView(warehouse, VIEW);
  const { plan, statement } = await planPrefilter(warehouse, view, bounds);
  const error = statement ? (await carryOut(warehouse, view, statement)).error : (plan.error ?? plan.message);
  if (error !== null) throw new Error(error);
}

async function compare(bench: Bench, work: string, symbols: number): Promise<void> {
  const clickhouse = await bench.clickhouse();
  let block = 0;
  const insert = (side: string): Promise<string> =>
    clickhouse.run(`INSERT INTO ${side}.trades
      SELECT number, cityHash64(${block}, number % ${SYMBOLS_IN_BLOCK}) % ${symbols}, ${END} - number % 600
      FROM numbers(${block * BLOCK_ROWS}, ${BLOCK_ROWS})`);
  const prices = (side: string): Promise<Record<string, unknown>[]> =>
    clickhouse.rows(`SELECT * FROM ${side}.prices WHERE price > 0`);
  await bench.compare({
    work,
    data: 'quotes',
    against: 'the view as written',
    target: { faster: 50 },
    runs: 9,
    baselineRuns: 3,
    warmUps: 0,
    prepare: async () => {
      block += 1;
      for (const side of ['filtered', 'written']) await clickhouse.run(`TRUNCATE TABLE ${side}.prices`);
    },
    ours: () => insert('filtered'),
    baseline: () => insert('written'),
    check: async () => assertSameRows(await prices('filtered'), await prices('written')),
  });
}

export const suite: Suite = {
  run: async (bench) => {
    const clickhouse = await bench.clickhouse();
    const symbols = Math.floor(bench.rows / EVENTS_PER_QUOTE / QUOTES_PER_SYMBOL);
    await bench.data('market', `quotes_${symbols}_${QUOTES_PER_SYMBOL}`, (into) =>
      loadQuotes(clickhouse, into, symbols),
    );
    for (const side of ['filtered', 'written']) await createSide(clickhouse, side);
    const { url, username, password } = clickhouse;
    const warehouse = connectClickHouse({ url, username, password });
    bench.defer(() => warehouse.close());

    await prefilter(warehouse, []);
    await compare(bench, 'An insert through a pre-filtered ASOF JOIN', symbols);
    const { proposed } = await measureGaps(warehouse, await readLiveView(warehouse, VIEW), 1);
    if (!proposed) throw new Error('No bound was proposed');
    await prefilter(warehouse, [{ join: 1, ...proposed }]);
    await compare(bench, `The same, with the proposed bound of ${describeBound(proposed)}`, symbols);
  },
};
