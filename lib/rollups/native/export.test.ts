import { describe, expect, it } from 'vitest';
import type { RollupInput } from '@/lib/rollups/schema';
import { JOINED, SALES, useSales } from '@/testing/sales';
import type { Script } from './schema';

const { api, clickhouse, dataset, sales } = useSales();

const measures = {
  ...SALES.measures,
  kinds: { agg: 'countDistinct' as const, sql: 's.kind' },
  roughly: { agg: 'approxDistinct' as const, sql: 's.units' },
  median: { agg: 'quantile' as const, sql: 's.shop', level: 0.5 },
};
const MEASURES = `count() AS sales, sum(price) AS revenue, avg(units) AS mean, minOrNullIf(price, kind = 'toys') AS cheapestToy,
  countIf(units > 8) / count() AS bigShare, uniqExact(s.shop) AS shops, uniqExact(kind) AS kinds, uniqExact(units) AS roughly,
  quantileExactInclusive(0.5)(s.shop) AS median`;
const daily = {
  name: 'daily',
  time: { field: 'at', grain: 'day' as const },
  measures: ['sales', 'revenue', 'mean', 'cheapestToy', 'bigShare', 'shops', 'kinds', 'roughly', 'median'],
};

/** As somebody at a console would. `onWait` is called whenever the script says to repeat a statement. */
async function follow({ steps }: Script, onWait = () => {}) {
  for (const statement of steps.flatMap(({ statements }) => statements)) {
    for (;;) {
      const error = await clickhouse.run(statement).then(
        () => null,
        (thrown: Error) => thrown,
      );
      if (!error) break;
      if (!error.message.includes('FUNCTION_THROW_IF_VALUE_IS_NON_ZERO')) throw error;
      onWait();
      await clickhouse.run('SELECT sleep(0.2)');
    }
  }
}

describe('a draft exported as native DDL', () => {
  it('makes a refreshable view with the numbers of the source, and says why its join rules out an incremental one', async () => {
    const shop = await sales({ measures });
    const exported = await api.rollups.export({
      ...daily,
      dataset: shop.name,
      dimensions: ['city'],
      filters: [{ field: 'kind', op: 'ne', values: ["it's; books"] }],
      distinct: { shops: { bucketSize: 2 } },
    });
    expect(exported).toMatchObject({
      incremental: null,
      whyNotIncremental: [expect.stringContaining(`It joins ${shop.name}.shops`)],
    });
    await follow(exported.refreshable);
    expect(await shop.rows(exported.select)).toEqual(
      await shop.rows(`SELECT toDate(s.at) AS at, city, ${MEASURES} ${JOINED} GROUP BY 1, 2 ORDER BY 1, 2`),
    );
    await expect(api.rollups.export({ ...daily, dataset: shop.name })).rejects.toThrow('exists already');
  });

  it('backfills an incremental view without losing or doubling a row, whatever is inserted meanwhile', async () => {
    const shop = await sales({ measures });
    const columns = () => shop.rows('DESCRIBE $.sales');
    const original = await columns();
    const { incremental, select } = await api.rollups.export({ ...daily, dataset: shop.name });

    // Begins before the view exists, and goes on writing until the script has had to wait for it.
    const slow = shop
      .run(
        `INSERT INTO $.sales SELECT '2024-01-27 09:00:00', 2, 'slow', 3, 1 + sleepEachRow(0.1) FROM numbers(3000)
         SETTINGS max_block_size = 1, min_insert_block_size_rows = 1, max_threads = 1, log_comment = 'slow'`,
      )
      .catch(() => undefined);
    await expect
      .poll(() => shop.rows("SELECT 1 FROM $.sales WHERE kind = 'slow' LIMIT 1"), { timeout: 30_000 })
      .toHaveLength(1);
    let waits = 0;
    let isDone = false;
    let inserts = 0;
    // Late rows, all alike, so that neither their time nor their content tells them apart.
    const steady = (async () => {
      for (; !isDone; inserts++) {
        await shop.run("INSERT INTO $.sales VALUES ('2024-01-26 10:00:00', 1, 'toys', 9, 2)", 'SELECT sleep(0.05)');
      }
    })();
    const stopSlow = () => clickhouse.run("KILL QUERY WHERE Settings['log_comment'] = 'slow' ASYNC");
    try {
      await follow(incremental!, () => ++waits === 1 && void stopSlow());
    } finally {
      isDone = true;
      await Promise.all([steady, stopSlow(), slow]);
    }

    expect(waits).toBeGreaterThan(0);
    expect(
      await shop.rows("SELECT count() AS n FROM $.sales WHERE at = '2024-01-26 10:00:00' AND units = 9 AND price = 2"),
    ).toEqual([{ n: inserts }]);
    const expected = await shop.rows(`SELECT toDate(s.at) AS at, ${MEASURES} FROM $.sales AS s GROUP BY 1 ORDER BY 1`);
    expect(await shop.rows(select)).toEqual(expected);
    await shop.run('OPTIMIZE TABLE $.daily FINAL');
    expect(await shop.rows(select)).toEqual(expected);
    expect(await columns()).toEqual(original);
  });

  it('keeps only the buckets within retention, in either kind', async () => {
    const t = await dataset(
      [
        'CREATE TABLE $.t (day Nullable(Date)) ENGINE = MergeTree ORDER BY tuple()',
        'INSERT INTO $.t VALUES (today()), (today() - 3), (today() - 30), (NULL)',
      ],
      { source: { table: '$.t' }, dimensions: { day: { sql: 'day' } }, measures: { n: { agg: 'count' } } },
    );
    const draft: RollupInput = {
      dataset: t.name,
      time: { field: 'day', grain: 'day' },
      measures: ['n'],
      retentionDays: 7,
    };
    const expected = await t.rows('SELECT day, 1 AS n FROM $.t WHERE day > today() - 7 OR day IS NULL ORDER BY day');
    const first = await api.rollups.export({ ...draft, name: 'first' });
    await follow(first.refreshable);
    expect(await t.rows(first.select)).toEqual(expected);

    const { incremental, select } = await api.rollups.export({ ...draft, name: 'second' });
    // Nothing else is inserting.
    const statements = incremental!.steps.flatMap((step) => step.statements).filter((text) => !text.includes('sleep'));
    await clickhouse.run(...statements, `OPTIMIZE TABLE ${t.name}.second FINAL`);
    expect(await t.rows(select)).toEqual(expected);
  });

  it.each([
    ['would count every version', { table: '$.latest' }],
    ['run on each inserted block', { sql: 'SELECT DISTINCT v FROM $.latest' }],
    ['is not a MergeTree table', { table: '$.seen' }],
  ])('is only refreshable where the view %s', async (reason, source) => {
    const t = await dataset(
      [
        'CREATE TABLE $.latest (v UInt8) ENGINE = ReplacingMergeTree ORDER BY v',
        'INSERT INTO $.latest VALUES (1), (2)',
        'INSERT INTO $.latest VALUES (2)',
        'CREATE VIEW $.seen AS SELECT v FROM $.latest FINAL',
      ],
      { source, measures: { total: { agg: 'sum', sql: 'v' } } },
    );
    const exported = await api.rollups.export({ name: 'totals', dataset: t.name, measures: ['total'] });
    expect(exported).toMatchObject({ incremental: null, whyNotIncremental: [expect.stringContaining(reason)] });
    await follow(exported.refreshable);
    expect(await t.rows(exported.select)).toEqual([{ total: 3 }]);
  });
});
