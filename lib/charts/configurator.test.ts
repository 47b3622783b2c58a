import { beforeAll, describe, expect, it } from 'vitest';
import { applyFix, type RollupInput } from '@/lib/rollups/schema';
import { JOINED, SALES, useSales, type Ask } from '@/testing/sales';

const { api, clickhouse, dataset, sales } = useSales();

let shop: Awaited<ReturnType<typeof sales>>;
let saved = 0;
beforeAll(async () => {
  shop = await sales({ dimensions: { ...SALES.dimensions, age: { sql: "dateDiff('day', s.at, now())" } } });
});

async function charts(...queries: Partial<Ask>[]) {
  const names = queries.map(() => `chart${++saved}`);
  for (const [i, query] of queries.entries()) {
    await api.charts.save({
      name: names[i]!,
      title: 'A chart',
      type: 'table',
      query: { dataset: shop.name, measures: ['sales'], ...query },
    });
  }
  return names;
}

const at = (time: Omit<NonNullable<Ask['time']>, 'field'>) => ({ time: { field: 'at', ...time } });

describe('a suggestion', () => {
  it('has what the charts show, filter by and sort by, and names the chart that no rollup can serve', async () => {
    const names = await charts(
      { dimensions: ['city'], orderBy: [{ field: 'revenue' }] },
      { measures: ['bigShare'], filters: [{ field: 'kind', op: 'eq', values: ['toys'] }] },
      { dimensions: ['shop', 'age'], measures: ['shops'] },
    );
    const { rollup, charts: coverage } = await api.rollups.suggest({ charts: names });
    expect(rollup).toMatchObject({ dimensions: ['city', 'kind'], measures: ['sales', 'revenue', 'bigShare'] });
    expect(coverage.map(({ covered, reasons }) => covered || reasons[0]?.code)).toEqual([
      true,
      true,
      'not-deterministic',
    ]);
  });

  it.each([
    ['month', [at({ grain: 'month' }), at({ grain: 'year', from: '2024-01-01' })]],
    ['day', [at({ grain: 'month' }), at({ grain: 'week' })]],
    ['day', [at({ grain: 'month', last: '90d' })]],
    ['day', [at({})]],
    ['hour', [at({ last: '12h' })]],
    ['hour', [at({ grain: 'day' }), at({ grain: 'day', timezone: 'Asia/Tokyo' })]],
    ['minute', [at({ grain: 'day' }), at({ grain: 'day', timezone: 'Asia/Kolkata' })]],
  ])('is by %s for %j', async (grain, queries) => {
    const suggestion = await api.rollups.suggest({ charts: await charts(...queries) });
    expect(suggestion.rollup.time).toEqual({ field: 'at', grain });
    expect(suggestion.charts.filter(({ covered }) => !covered)).toEqual([]);
  });
});

describe('a preview', () => {
  const hourly = { time: { field: 'at', grain: 'hour' as const }, dimensions: ['city'], measures: ['sales', 'mean'] };

  it('counts the rows that the build then has, shows some, and writes nothing', async () => {
    const preview = await api.rollups.preview({ dataset: shop.name, ...hourly, exact: true });
    const [{ n }] = (await shop.rows(`SELECT uniqExact((toStartOfHour(at), city)) AS n ${JOINED}`)) as [{ n: number }];
    expect(preview).toMatchObject({
      rows: n,
      exact: true,
      sourceRows: 1584,
      share: n / 1584,
      basis: { unit: 'partition', read: 11, total: 11 },
      dimensionCosts: [
        { field: 'at', rowsAdded: n - 11 * 3 },
        { field: 'city', rowsAdded: n - 11 * 24 },
      ],
    });
    expect(preview.sample.rows).toEqual(
      await shop.rows(
        `SELECT toStartOfHour(s.at) AS at, city, count() AS sales, avg(units) AS mean ${JOINED} WHERE s.at >= '2024-02-04' GROUP BY 1, 2 ORDER BY 1, 2 LIMIT 20`,
      ),
    );
    expect(await shop.rows(preview.sql)).toHaveLength(n);
    expect(await clickhouse.rows("SHOW DATABASES LIKE 'viewkeeper'")).toEqual([]);

    await shop.rollup(hourly);
    expect(await shop.rows(`SELECT count() AS n FROM viewkeeper.${shop.name}`)).toEqual([{ n }]);
    const warnings = async (name?: string) =>
      (await api.rollups.preview({ dataset: shop.name, ...hourly, name })).warnings.map(({ code }) => code);
    expect(await warnings()).toContain('duplicate');
    expect(await warnings(shop.name)).not.toContain('duplicate');
  });

  it('estimates from a few partitions, unmoved by nearly empty ones', async () => {
    const uneven = await dataset(
      [
        'CREATE TABLE $.t (p UInt8, k UInt16) ENGINE = MergeTree PARTITION BY p ORDER BY k',
        'INSERT INTO $.t SELECT 10 + number % 40, intDiv(number, 40) % 100 FROM numbers(40 * 3000)',
        'INSERT INTO $.t SELECT number, 1 FROM numbers(10)',
      ],
      { source: { table: '$.t' }, dimensions: { k: { sql: 'k' } }, measures: { n: { agg: 'count' } } },
    );
    const preview = await api.rollups.preview({ dataset: uneven.name, dimensions: ['k'], measures: ['n'] });
    expect(preview).toMatchObject({
      rows: 4010,
      bytes: 4010 * (2 + 8),
      exact: false,
      sourceRows: 120_010,
      basis: { unit: 'partition', read: 7, total: 50 },
      hitRate: null,
      warnings: [],
    });
  });

  it('replays the logged queries, and says why a chart is missed', async () => {
    const fresh = await sales();
    for (const dimension of ['city', 'city', 'city', 'kind'])
      await fresh.ask({ dimensions: [dimension], measures: ['sales'] });
    await api.charts.save({
      name: 'kinds',
      title: 'Kinds',
      type: 'pie',
      query: { dataset: fresh.name, dimensions: ['kind'], measures: ['sales'] },
    });
    expect(await api.rollups.preview({ dataset: fresh.name, dimensions: ['city'], measures: ['sales'] })).toMatchObject(
      {
        hitRate: 0.75,
        replayedQueries: 4,
        charts: [{ chart: 'kinds', covered: false, reasons: [{ code: 'dimension-missing', field: 'kind' }] }],
      },
    );
    expect(await api.rollups.preview({ charts: ['kinds'] })).toMatchObject({
      rollup: { dimensions: ['kind'] },
      rows: 33,
      hitRate: 0.25,
    });
  });

  it('groups the missed queries by their reasons, with the addition that wins each group', async () => {
    const fresh = await sales();
    const asked: Ask[] = [
      ...Array<Ask>(3).fill({ dimensions: ['kind'], measures: ['revenue'] }),
      ...Array<Ask>(2).fill({ measures: ['sales'], ...at({ grain: 'hour' }) }),
      { measures: ['sales'], filters: [{ field: 'at', op: 'isNull' }] },
      { measures: ['sales'] },
    ];
    for (const query of asked) await fresh.ask(query);
    const draft = { dataset: fresh.name, time: { field: 'at', grain: 'month' as const }, measures: ['sales'] };
    const { hitRate, misses, rollup } = await api.rollups.preview(draft);
    expect(hitRate).toBe(1 / 7);
    expect(misses.map(({ queries, reasons, fix }) => [queries, reasons.map(({ code }) => code), fix])).toEqual([
      [3, ['dimension-missing', 'measure-missing'], { dimensions: ['kind'], measures: ['revenue'] }],
      [2, ['grain-too-coarse'], { dimensions: [], measures: [], time: { field: 'at', grain: 'hour' } }],
      [1, ['filter-not-stored'], null],
    ]);
    expect(await api.rollups.preview(applyFix(rollup, misses[0]!.fix!))).toMatchObject({ hitRate: 4 / 7 });
  });

  it('leaves out the partitions, and the logged queries, that are past its retention', async () => {
    const t = await dataset(
      [
        'CREATE TABLE $.t (d Date) ENGINE = MergeTree PARTITION BY d ORDER BY d',
        "INSERT INTO $.t SELECT toDate(now('UTC')) - 10 * (number % 4) FROM numbers(40)",
      ],
      { source: { table: '$.t' }, dimensions: { d: { sql: 'd' } }, measures: { n: { agg: 'count' } } },
    );
    for (const range of [{ last: '5d' }, { to: '2001-01-01' }])
      await t.ask({ time: { field: 'd', ...range }, measures: ['n'] });
    const draft = { dataset: t.name, time: { field: 'd', grain: 'day' as const }, measures: ['n'] };
    expect(await api.rollups.preview({ ...draft, retentionDays: 15 })).toMatchObject({
      rows: 2,
      sourceRows: 20,
      expiredPartitions: 2,
      hitRate: 0.5,
      misses: [{ reasons: [{ code: 'beyond-retention' }], fix: null }],
    });
  });

  describe('of a large source that counts as one partition', () => {
    let t: Awaited<ReturnType<typeof dataset>>;
    beforeAll(async () => {
      t = await dataset(
        [
          `CREATE TABLE $.t ENGINE = MergeTree ORDER BY at AS
           SELECT toDateTime('2024-01-01', 'UTC') + number * 20 AS at, number % 5 AS few, intDiv(number, 10) AS sorted,
             cityHash64(number) % 40000 AS scattered FROM numbers(302400)`,
        ],
        {
          source: { table: '$.t' },
          timezone: 'Asia/Tokyo',
          dimensions: Object.fromEntries(['at', 'few', 'sorted', 'scattered'].map((name) => [name, { sql: name }])),
          measures: { n: { agg: 'count' }, kinds: { agg: 'countDistinct', sql: 'toString(few)' } },
        },
      );
    });

    it.each([
      ['slice', '(toStartOfHour(at), few)', { time: { field: 'at', grain: 'hour' as const }, dimensions: ['few'] }],
      ['row', 'few', { dimensions: ['few'] }],
      ['row', 'sorted', { dimensions: ['sorted'] }],
      ['row', 'scattered', { dimensions: ['scattered'] }],
    ])('estimates by %s the groups of %s, and counts them on request', async (unit, groups, shape) => {
      const [{ n }] = (await t.rows(`SELECT uniqExact(${groups}) AS n FROM $.t`)) as [{ n: number }];
      const draft = { dataset: t.name, measures: ['n', 'kinds'], ...shape };
      const estimate = await api.rollups.preview(draft);
      expect(estimate).toMatchObject({ exact: false, sourceRows: 302_400, basis: { unit } });
      expect(estimate.basis.read / estimate.basis.total).toBeLessThan(0.2);
      expect(Math.abs(estimate.rows / n - 1)).toBeLessThan(0.1);
      expect(estimate.sample.rows).not.toEqual([]);
      expect(await api.rollups.preview({ ...draft, exact: true })).toMatchObject({ rows: n, exact: true });
    });

    it('estimates by slice for a source given as SQL, with NULL times', async () => {
      await t.save({ source: { sql: 'SELECT if(few = 0, NULL, t.at) AS at, few, sorted, scattered FROM $.t AS t' } });
      const time = { field: 'at', grain: 'day' as const };
      const { rows, basis } = await api.rollups.preview({
        dataset: t.name,
        time,
        dimensions: ['few'],
        measures: ['n'],
      });
      // Four groups on each of 71 days in Tokyo, and one without a time.
      expect(basis).toMatchObject({ unit: 'slice', total: 72 });
      expect(Math.abs(rows / (71 * 4 + 1) - 1)).toBeLessThan(0.05);
    });
  });

  it('counts the buckets of integer ids, and says that it cannot count those of encoded ids', async () => {
    const preview = (method: 'bitmap' | 'encoded') =>
      api.rollups.preview({
        dataset: shop.name,
        measures: ['shops'],
        distinct: { shops: { method, bucketSize: 2 } },
        exact: true,
      });
    expect(await preview('bitmap')).toMatchObject({ rows: 11 * 2, exact: true, warnings: [] });
    expect(await preview('encoded')).toMatchObject({
      rows: 11,
      exact: false,
      warnings: [{ code: 'buckets-not-counted' }],
    });
  });

  it('warns of a source that counts as one partition, and of a rollup as large as it', async () => {
    const t = await dataset(['CREATE TABLE $.t ENGINE = MergeTree ORDER BY v AS SELECT number AS v FROM numbers(9)'], {
      source: { sql: 'SELECT v FROM $.t WHERE v < 5' },
      dimensions: { v: { sql: 'v' } },
      measures: { n: { agg: 'count' } },
    });
    const preview = () => api.rollups.preview({ dataset: t.name, dimensions: ['v'], measures: ['n'] });
    expect(await preview()).toMatchObject({
      rows: 5,
      sourceRows: 5,
      exact: true,
      warnings: [{ code: 'nearly-source-size' }, { code: 'unaligned-source' }],
    });
    await t.run('TRUNCATE TABLE $.t');
    expect(await preview()).toMatchObject({ rows: 0, share: null, sample: { rows: [] } });
  });
});

describe('saving a rollup', () => {
  it('queues its build, and deleting it drops its table', async () => {
    const name = 'life-cycle';
    const table = () => clickhouse.rows(`SHOW TABLES FROM viewkeeper LIKE '${name}'`);
    const rollup = { name, dataset: shop.name, measures: ['sales'] };
    expect(await api.rollups.save(rollup)).toMatchObject({
      id: 'viewkeeper.life-cycle',
      version: 1,
      build: { state: 'queued' },
      refresh: { mode: 'onChange' },
    });
    await expect(api.rollups.save({ ...rollup, version: 0 })).rejects.toMatchObject({ code: 'CONFLICT' });
    await shop.refresh(name);
    expect([(await api.rollups.get({ name })).build.state, await table()]).toEqual(['ready', [{ name }]]);
    await api.rollups.remove({ name });
    expect(await table()).toEqual([]);
  });

  it.each<[string, Partial<RollupInput>]>([
    ['no dimension "nope"', { dimensions: ['nope'] }],
    ['"age" calls now()', { dimensions: ['age'] }],
    ['cannot filter on the measure', { filters: [{ field: 'sales', op: 'gt', values: [1] }] }],
  ])('is refused: %s', async (message, changes) => {
    await expect(
      api.rollups.save({ name: 'bad', dataset: shop.name, measures: ['sales'], ...changes }),
    ).rejects.toMatchObject({
      code: 'BAD_REQUEST',
      message: expect.stringContaining(message),
    });
  });

  it.each([
    ['today() in the ALIAS column "lived"', '$.t', 'age'],
    ['now()', '$.recent', 'v'],
    ['the user-defined function shifted()', '$.t', 'shifted(v)'],
  ])('is refused when it hides %s', async (message, table, sql) => {
    const t = await dataset(
      [
        'CREATE TABLE $.t (v UInt8, d Date DEFAULT today(), lived Int32 ALIAS today() - d, age Int32 ALIAS lived + 1) ENGINE = MergeTree ORDER BY v',
        'CREATE VIEW $.recent AS SELECT v FROM $.t WHERE d > now()',
        'CREATE FUNCTION IF NOT EXISTS shifted AS x -> x + 1',
      ],
      { source: { table }, measures: { total: { agg: 'sum', sql } } },
    );
    await expect(t.rollup({ measures: ['total'] })).rejects.toMatchObject({
      code: 'BAD_REQUEST',
      message: expect.stringContaining(message),
    });
  });

  it('stores a column that defaults to now() only once every part holds it', async () => {
    const t = await dataset(
      [
        'CREATE TABLE $.t ENGINE = MergeTree ORDER BY v AS SELECT 1 AS v',
        'ALTER TABLE $.t ADD COLUMN seen DateTime DEFAULT now()',
      ],
      { source: { table: '$.t' }, measures: { latest: { agg: 'max', sql: 'seen' } } },
    );
    await expect(t.rollup({ measures: ['latest'] })).rejects.toThrow('MATERIALIZE COLUMN');
    await t.run('ALTER TABLE $.t MATERIALIZE COLUMN seen');
    await t.rollup({ measures: ['latest'] });
    await t.expectAnswer({ measures: ['latest'] }, 'rollup', 'SELECT seen AS latest FROM $.t');
  });
});
