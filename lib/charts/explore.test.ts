import { beforeAll, describe, expect, it } from 'vitest';
import { querySchema } from '@/lib/datasets/query-schema';
import { apiAs } from '@/testing/api';
import { JOINED, SALES, useSales, type Ask } from '@/testing/sales';
import { compareAnswers } from './compare';

const { api, dataset, sales } = useSales();

let shop: Awaited<ReturnType<typeof sales>>;
/** One row an hour through 2023 and 2024, in a zone that changes its clocks. */
let hours: typeof shop;
beforeAll(async () => {
  shop = await sales({ measures: { ...SALES.measures, small: { formula: 'sales - big' } } });
  await shop.rollup({
    time: { field: 'at', grain: 'day' },
    dimensions: ['kind', 'city'],
    measures: ['sales', 'big', 'revenue', 'mean'],
  });
  hours = await dataset(
    [
      `CREATE TABLE $.t ENGINE = MergeTree ORDER BY at AS
       SELECT toDateTime('2023-01-01', 'Europe/Berlin') + number * 3600 AS at, number AS n, concat('Id-', toString(number)) AS id,
         [toString(number % 2), 'all'] AS tags, toUInt64(9007199254740993) AS huge, toDecimal128('0.100000000000000000001', 21) AS fine
       FROM numbers(731 * 24)`,
    ],
    {
      timezone: 'Europe/Berlin',
      source: { table: '$.t' },
      dimensions: { at: { sql: 'at' }, id: { sql: 'id' }, tags: { sql: 'tags' } },
      measures: {
        hours: { agg: 'count' },
        n: { agg: 'sum', sql: 'n' },
        huge: { agg: 'sum', sql: 'huge' },
        fine: { agg: 'sum', sql: 'fine' },
      },
    },
  );
});

const daily = { field: 'at', grain: 'day' } as const;
const of = (field: string, ...ops) => ops.map((op) => ({ field, op }));
const columnOf = async (on: typeof shop, query: Ask, name: string) =>
  (await on.ask(query)).rows.map((row) => row[name]);

describe('a running total', () => {
  const TOTALS = `SELECT toString(toDate(s.at)) AS day, city, sum(price) AS revenue,
    sum(revenue) OVER (PARTITION BY city ORDER BY day) AS total ${JOINED} GROUP BY day, city`;

  it.each([
    ['all rows', {}, 'ORDER BY day, city'],
    [
      'a page in another order',
      { orderBy: [{ field: 'revenue', direction: 'desc' }], limit: 4, offset: 2 },
      'ORDER BY revenue DESC, day, city LIMIT 4 OFFSET 2',
    ],
    [
      'the rows that a filter on a measure leaves',
      { filters: [{ field: 'revenue', op: 'lt', values: [430] }] },
      'WHERE revenue < 430 ORDER BY day, city',
    ],
  ])('runs through time for each group, from the rollup, for %s', async (_, rest, tail) => {
    await shop.expectAnswer(
      {
        time: daily,
        dimensions: ['city'],
        measures: ['revenue'],
        calculations: of('revenue', 'runningTotal'),
        ...rest,
      },
      'rollup',
      `SELECT day AS at, city, revenue, total AS "revenue.runningTotal" FROM (${TOTALS}) ${tail}`,
    );
  });

  it('runs down the order without a bucket, and takes a difference of counts', async () => {
    await shop.expectAnswer(
      {
        dimensions: ['kind'],
        measures: ['small'],
        calculations: of('small', 'runningTotal'),
        orderBy: [{ field: 'kind', direction: 'desc' }],
        offset: 1,
      },
      'rollup',
      `SELECT kind, count() - countIf(ifNull(units, 0) > 8) AS small, sum(small) OVER (ORDER BY kind DESC) AS "small.runningTotal"
       FROM $.sales GROUP BY kind ORDER BY kind DESC LIMIT 9 OFFSET 1`,
    );
  });

  it('keeps every digit of large integers and decimals', async () => {
    const { rows } = await hours.ask({
      time: { field: 'at', grain: 'hour', to: '2023-01-01 03:00:00' },
      measures: ['huge', 'fine'],
      calculations: [...of('huge', 'runningTotal'), ...of('fine', 'runningTotal')],
    });
    expect(rows.at(-1)).toMatchObject({
      'huge.runningTotal': '27021597764222979',
      'fine.runningTotal': '0.300000000000000000003',
    });
  });
});

describe('a share', () => {
  it.each([undefined, 2])('is of the whole total, or of its bucket, with the limit %s', async (limit) => {
    await shop.expectAnswer(
      {
        time: daily,
        dimensions: ['city'],
        measures: ['big'],
        calculations: of('big', 'share', 'shareOfBucket'),
        limit,
      },
      'rollup',
      `SELECT day AS at, city, big, big / sum(big) OVER () AS "big.share", big / sum(big) OVER (PARTITION BY day) AS "big.shareOfBucket"
       FROM (SELECT toString(toDate(s.at)) AS day, city, countIf(ifNull(units, 0) > 8) AS big ${JOINED} GROUP BY day, city)
       ORDER BY day, city LIMIT ${limit ?? 100}`,
    );
  });

  it('of a distinct count is of the distinct total, not of the sum of the groups', async () => {
    const query = { dimensions: ['kind'], measures: ['shops'], calculations: of('shops', 'share') };
    expect(await columnOf(shop, query, 'shops.share')).toEqual([1, 1, 1]);
  });
});

describe('the previous period', () => {
  const between = async (from: string, to: string) =>
    (
      await hours.rows(
        `SELECT sum(n) AS total FROM $.t WHERE at >= toDateTime('${from}', 'Europe/Berlin') AND at < toDateTime('${to}', 'Europe/Berlin')`,
      )
    )[0].total;

  it.each([
    ['a whole month', { from: '2024-03-01', to: '2024-04-01' }, undefined, '2024-02-01', '2024-03-01'],
    ['a quarter', { from: '2024-04-01', to: '2024-07-01' }, undefined, '2024-01-01', '2024-04-01'],
    ['the day after a short one', { from: '2024-04-01', to: '2024-04-02' }, undefined, '2024-03-31', '2024-04-01'],
    ['a week with a long day', { from: '2024-10-21', to: '2024-10-28' }, undefined, '2024-10-14', '2024-10-21'],
    ['a month to its 30th', { from: '2024-03-01', to: '2024-03-31' }, 'month', '2024-02-01', '2024-03-01'],
    ['a leap February', { from: '2024-02-01', to: '2024-03-01' }, 'year', '2023-02-01', '2023-03-01'],
  ])('follows the calendar for %s', async (_, range, period, from, to) => {
    const query = {
      time: { field: 'at', ...range },
      measures: ['n'],
      calculations: [{ field: 'n', op: 'previous', period }],
    };
    expect(await columnOf(hours, query, 'n.previous')).toEqual([await between(from, to)]);
  });

  it.each([
    ['days with the same day of the month before', 'day', '2024-03-01', '2024-04-01', undefined, [24, null, null]],
    ['days across a change of the clocks', 'day', '2024-04-02', '2024-04-05', undefined, [24, 23, 24]],
    ['months with the bucket before, without a range', 'month', undefined, undefined, undefined, [720, 745, 720]],
    ['weeks with those 52 weeks before', 'week', '2024-03-11', '2024-04-01', 'year', [168, 167, 168]],
  ])('pairs %s', async (_, grain, from, to, period, lastThree) => {
    const query = {
      time: { field: 'at', grain, from, to },
      measures: ['hours'],
      calculations: [{ field: 'hours', op: 'previous', period }],
    };
    expect((await columnOf(hours, query, 'hours.previous')).slice(-3)).toEqual(lastThree);
  });

  it('of a range that ends now is the equally long one before it', async () => {
    const recent = await dataset(
      [`CREATE TABLE $.t ENGINE = Memory AS SELECT now() - 3600 * arrayJoin([1, 30, 40, 50]) AS at`],
      { source: { table: '$.t' }, dimensions: { at: { sql: 'at' } }, measures: { n: { agg: 'count' } } },
    );
    const { rows, columns } = await recent.ask({
      time: { field: 'at', last: '24h' },
      measures: ['n'],
      calculations: of('n', 'previous', 'change'),
    });
    expect(rows).toEqual([{ n: 1, 'n.previous': 2, 'n.change': -0.5 }]);
    expect(columns[1].label).toBe('n, 1 day earlier');
  });

  it('gives the average of each group shown, wherever it ranked then, from the rollup', async () => {
    await shop.expectAnswer(
      {
        time: { field: 'at', from: '2024-02-01', to: '2024-02-04' },
        dimensions: ['kind'],
        measures: ['mean'],
        calculations: of('mean', 'previous'),
        orderBy: [{ field: 'mean', direction: 'desc' }],
        limit: 1,
      },
      'rollup',
      `SELECT kind, avgIf(units, at >= '2024-02-01') AS mean, avgIf(units, at < '2024-02-01') AS "mean.previous"
       FROM $.sales WHERE at >= '2024-01-29' AND at < '2024-02-04' GROUP BY kind ORDER BY mean DESC, kind LIMIT 1`,
    );
  });
});

it.each([
  ['a running total of an average', { calculations: of('mean', 'runningTotal') }, '"runningTotal" of "mean"'],
  ['a running total of a distinct count', { calculations: of('shops', 'runningTotal') }, 'do not add up'],
  ['a share of a ratio', { calculations: of('bigShare', 'share') }, 'not parts of a whole'],
  ['a measure that is not shown', { calculations: of('most', 'share') }, "among the query's measures"],
  ['a calculation given twice', { calculations: of('sales', 'share', 'share') }, '"sales.share" is named twice'],
  ['the period before all time', { time: { field: 'at' }, calculations: of('sales', 'previous') }, 'all time'],
  [
    'a month of weeks',
    { time: { field: 'at', grain: 'week' }, calculations: [{ field: 'sales', op: 'change', period: 'month' }] },
    'whole weeks',
  ],
  [
    'a period that a filter pins',
    { time: daily, filters: [{ field: 'at', op: 'gte', values: ['2024-02-01'] }], calculations: of('sales', 'change') },
    'cannot move a filter',
  ],
])('refuses %s, in a query and in a chart', async (_, rest, message) => {
  const query = { dataset: shop.name, measures: ['sales', 'mean', 'shops', 'bigShare'], ...rest };
  const refusal = { code: 'BAD_REQUEST', message: expect.stringContaining(message) };
  await expect(api.charts.query(query)).rejects.toMatchObject(refusal);
  await expect(api.charts.save({ name: 'bad', title: 'Bad', type: 'table', query })).rejects.toMatchObject(refusal);
});

describe('suggested values', () => {
  it('come from a rollup, without NULL, in any case, and those that start with the search first', async () => {
    expect(await api.charts.values({ dataset: shop.name, field: 'city' })).toEqual({
      values: ['Lima', 'Oslo'],
      truncated: false,
      route: 'rollup',
    });
    expect((await api.charts.values({ dataset: shop.name, field: 'city', search: 'l' })).values).toEqual([
      'Lima',
      'Oslo',
    ]);
  });

  it('are bounded, and a search reaches past the first thousand', async () => {
    const ask = (rest) => api.charts.values({ dataset: hours.name, field: 'id', ...rest });
    expect(await ask({ limit: 2 })).toMatchObject({ values: ['Id-0', 'Id-1'], truncated: true });
    expect(await ask({ search: '9999' })).toMatchObject({ values: ['Id-9999'], truncated: false });
    expect((await ask({ time: { field: 'at', to: '2023-01-01 02:00:00' } })).values).toEqual(['Id-0', 'Id-1']);
    expect((await ask({ field: 'tags' })).values).toEqual(['0', 'all', '1']);
  });
});

describe('compare with source', () => {
  it('finds a rollup identical, calculations included, with the cost of each side', async () => {
    const { result, routed, source, differences } = await api.charts.compare({
      dataset: shop.name,
      time: daily,
      measures: ['revenue', 'mean'],
      calculations: of('revenue', 'change'),
    });
    expect([result, differences, routed.route.kind, source.route.kind]).toEqual(['identical', [], 'rollup', 'source']);
    expect([routed.rows, source.rows]).toEqual([11, 11]);
    expect(routed.readBytes).toBeLessThan(source.readBytes);
  });

  const counted = () =>
    dataset([`CREATE TABLE $.t ENGINE = MergeTree ORDER BY k AS SELECT 'a' AS k`], {
      source: { table: '$.t' },
      dimensions: { k: { sql: 'k' } },
      measures: { n: { agg: 'count' } },
    });

  it('blames the source when it is written to on both sides of the routed query', async () => {
    const busy = await counted();
    const query = querySchema.parse({ dataset: busy.name, measures: ['n'] });
    const comparison = await compareAnswers(query, async (use) => {
      await busy.run(`INSERT INTO $.t VALUES ('a')`);
      return busy.ask({ ...query, use });
    });
    expect(comparison).toMatchObject({
      result: 'sourceChanged',
      differences: [{ routed: { n: 3 }, source: { n: 4 } }],
    });
  });

  it('blames the routed answer when the source stood still, and gives the rows', async () => {
    const [still, wrong] = [await counted(), await counted()];
    await wrong.run(`INSERT INTO $.t VALUES ('a'), ('b')`);
    const ask = { dimensions: ['k'], measures: ['n'] };
    const query = querySchema.parse({ dataset: still.name, ...ask });
    expect(await compareAnswers(query, (use) => (use === 'source' ? still : wrong).ask(ask))).toMatchObject({
      result: 'different',
      differences: [
        { routed: { k: 'a', n: 2 }, source: { k: 'a', n: 1 } },
        { routed: { k: 'b', n: 1 }, source: null },
      ],
    });
  });
});

it('keeps a guest from the values and comparisons of a connection that is not theirs', async () => {
  const guest = apiAs({ kind: 'guest', role: 'analyst' });
  const calls = [
    () => guest.charts.values({ dataset: shop.name, field: 'city' }),
    () => guest.charts.compare({ dataset: shop.name, measures: ['sales'] }),
  ];
  for (const call of calls) await expect(call()).rejects.toMatchObject({ code: 'UNAUTHORIZED' });
});

it("keeps the size of a dashboard's tiles", async () => {
  await api.charts.save({ name: 'c', title: 'C', type: 'number', query: { dataset: shop.name, measures: ['sales'] } });
  const charts = [
    { chart: 'c', width: 3, height: 'tall' as const },
    { chart: 'c', width: 9 },
  ];
  await api.dashboards.save({ name: 'd', title: 'D', charts });
  expect((await api.dashboards.get({ name: 'd' })).charts).toEqual(charts);
});
