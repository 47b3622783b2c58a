import { beforeAll, describe, expect, test } from 'vitest';
import { saveConnection } from '@/lib/connections/connections';
import { apiAs } from '@/testing/api';
import { useSales } from '@/testing/sales';
import type { Import } from './schema';

const { clickhouse, api, sales } = useSales({ users: { reader: { grants: ['GRANT SELECT ON web.*'] } } });

beforeAll(() =>
  clickhouse.run(
    'CREATE DATABASE web',
    `CREATE TABLE web.hits (at DateTime('UTC'), local DateTime('Asia/Kolkata'), fine DateTime64(3, 'UTC'), day Date, ms Int64,
       site UInt8, path String, level Enum8('warn' = 1, 'error' = 2, 'debug' = 3), took Nullable(Int32), load Float32, visitor UInt64,
       tags Array(String)) ENGINE = MergeTree PARTITION BY toYYYYMM(at) ORDER BY at`,
    `INSERT INTO web.hits SELECT toDateTime('2024-01-25', 'UTC') + number * 600 AS t, t, toDateTime64(t, 3) + number % 2 / 4, toDate(t),
       toInt64(t) * 1000, number % 4, ['/a', '/a_b', '/cart', '/100%'][1 + number % 7 % 4], 1 + number % 3,
       if(number % 5 = 0, NULL, number % 11), number % 10 / 10, 9007199254740992 + number % 37, if(number % 2, ['new'], [])
     FROM numbers(11 * 144)`,
    `CREATE TABLE web.sites ENGINE = MergeTree ORDER BY site AS SELECT * FROM values('site UInt8, city String', (0, 'Oslo'), (1, 'Lima'), (2, 'Oslo'))`,
    `CREATE TABLE web.recent (at DateTime('UTC'), day Date) ENGINE = MergeTree ORDER BY at`,
    `INSERT INTO web.recent SELECT now() - 1800 - number * 3600 AS t, toDate(t) FROM numbers(300)`,
    `CREATE TABLE web.latest (id UInt8, n UInt8) ENGINE = ReplacingMergeTree ORDER BY id`,
    `CREATE TABLE web.summed (id UInt8, n UInt8) ENGINE = SummingMergeTree ORDER BY id`,
    'SYSTEM STOP MERGES web.summed',
    'INSERT INTO web.summed VALUES (1, 1)',
    'INSERT INTO web.summed VALUES (1, 2)',
  ),
);

const plan = (sql: string, as = api) => as.imports.plan({ connection: 'main', sql });

/** Saves what the SELECT needs, as the page does. */
async function imported(sql: string) {
  const result = await plan(sql);
  expect(result.problems).toEqual([]);
  const { action, name, version, dataset, chart } = result.plan!;
  if (action !== 'reuse') await api.datasets.save({ ...dataset, name, version });
  return { ...result, ...result.plan!, query: chart.query, columns: chart.columns! };
}

/** One spelling for a midnight, a number and a time with no fraction. */
function plain(value: unknown) {
  if (typeof value === 'string' && /^\d{4}-\d\d-\d\d /.test(value))
    return value.replace(/\.0+$/, '').replace(' 00:00:00', '');
  return typeof value === 'number' || (typeof value === 'string' && /^-?\d{1,15}(\.\d+)?$/.test(value))
    ? Number(Number(value).toPrecision(12))
    : value;
}

async function serverRows(sql: string) {
  const text = await clickhouse.send(sql, {
    default_format: 'JSONCompact',
    output_format_json_quote_64bit_integers: '1',
  });
  return (JSON.parse(text).data as unknown[][]).map((row) => row.map(plain));
}

/** Checks that the chart of `sql` has the rows that the server gives for `reference`. */
async function expectSameRows(sql: string, reference = sql, convert = (row: unknown[]) => row) {
  const result = await imported(sql);
  const { rows } = await api.charts.query(result.query);
  const actual = rows.map((row) => result.columns.map(({ field }) => plain(row[field])));
  const expected = (await serverRows(reference)).map(convert);
  const ordered = (list: unknown[][]) => (/ORDER BY/i.test(sql) ? list : list.map((row) => JSON.stringify(row)).sort());
  expect(expected.length).toBeGreaterThan(0);
  expect(ordered(actual)).toEqual(ordered(expected));
  return result;
}

const codes = (findings: Import['notes']) => findings.map(({ code }) => code);
const quoted = (sql: string, findings: Import['notes']) =>
  findings.map(({ code, place }) => [code, place && sql.slice(place.start, place.end)]);

describe('an imported chart has the rows of its SELECT', () => {
  test.each<[string, string, object?]>([
    [
      "Grafana's expanded macros",
      `SELECT toStartOfInterval(toDateTime(at), INTERVAL 3600 second) AS time, path, count() AS hits FROM "web"."hits"
       WHERE ( at >= toDateTime(1706227200) AND at <= toDateTime(1706313600) ) AND 1=1 GROUP BY time, path ORDER BY time ASC, path LIMIT 1000`,
      { time: { grain: 'hour', from: '2024-01-26', to: '2024-01-27 00:00:01' }, filters: [], limit: 1000 },
    ],
    [
      'bounds in milliseconds',
      `SELECT toStartOfMinute(fine) AS m, max(load) FROM web.hits
       WHERE fine > fromUnixTimestamp64Milli(1706227800250) AND fine <= toDateTime64(1706231400250/1000, 3) GROUP BY m`,
      { time: { grain: 'minute', from: '2024-01-26 00:10:00.251', to: '2024-01-26 01:10:00.251' } },
    ],
    [
      'an alias that hides the time column',
      `SELECT toStartOfHour(at) AS at, count() FROM web.hits WHERE at BETWEEN '2024-01-26 10:30:00' AND '2024-01-26 13:00:00' GROUP BY at`,
      { time: { from: '2024-01-26 11:00:00', to: '2024-01-26 14:00:00' } },
    ],
    [
      "Metabase's style",
      "-- Metabase:: userID: 1 queryType: MBQL\nSELECT date_trunc('week', `web`.`hits`.`at`) AS `at`, count(*) AS `count` FROM `web`.`hits` " +
        "WHERE (CAST(`web`.`hits`.`at` AS date) BETWEEN toDate('2024-01-26') AND toDate('2024-02-02')) AND ((`web`.`hits`.`path` = '/a') OR (`web`.`hits`.`path` = '/cart')) " +
        "GROUP BY date_trunc('week', `web`.`hits`.`at`) ORDER BY date_trunc('week', `web`.`hits`.`at`) ASC",
      {
        time: { grain: 'week', from: '2024-01-26', to: '2024-02-03' },
        filters: [{ op: 'in', values: ['/a', '/cart'] }],
      },
    ],
    [
      "days and literals in the column's zone",
      `SELECT CAST(local AS date) AS d, count() FROM web.hits WHERE local >= toDate('2024-01-27') AND local < '2024-01-30 06:00:00'
         AND local < parseDateTimeBestEffort('2024-01-29 23:00:00') GROUP BY 1`,
      { time: { grain: 'day', from: '2024-01-27', to: '2024-01-30 04:30:00' }, filters: [] },
    ],
    [
      'days of another zone',
      `SELECT toDate(at, 'America/Lima') AS d, count() FROM web.hits WHERE at >= '2024-01-27' GROUP BY ALL`,
      { time: { timezone: 'America/Lima' } },
    ],
    [
      'a Date',
      `SELECT day, avg(took) FROM web.hits WHERE day > '2024-01-27' AND day <= toDate(1706745600) GROUP BY day`,
      { time: { grain: 'day', from: '2024-01-28', to: '2024-02-02' } },
    ],
    [
      'two times',
      `SELECT toStartOfMonth(day), count() FROM web.hits WHERE toDate(local) = '2024-02-01' GROUP BY 1`,
      { time: { grain: 'month' } },
    ],
    [
      'a time kept as an integer',
      `SELECT toStartOfDay(fromUnixTimestamp64Milli(ms)) AS d, count() FROM web.hits WHERE ms > 1706227200000 GROUP BY d`,
      { time: { grain: 'day', from: '2024-01-26 00:00:00.001' }, filters: [] },
    ],
    [
      'conditional and distinct aggregates',
      `SELECT site, countIf(took > 3), count(took), sumIf(took, path = '/a') AS s, count(DISTINCT visitor), uniqExactIf(visitor, took = 1),
         uniq(path), min(took) FILTER (WHERE load > 0.5), count(1), quantile(0.9)(took), median(took) FROM web.hits GROUP BY site`,
    ],
    [
      'ratios, HAVING, and order by what is not shown',
      `WITH 100 AS scale SELECT path, round(scale * errors / count(), 2) AS share, countIf(level = 'error') AS errors FROM web.hits
       GROUP BY path HAVING share > 1 AND sum(took) > count() AND path != '/cart' ORDER BY sum(load) DESC, 1 LIMIT 2 OFFSET 1 SETTINGS max_threads = 1`,
    ],
    [
      'filters, with NULLs',
      `SELECT count() FROM web.hits PREWHERE site IN (1, 3) WHERE took NOT IN (1, 2) AND 9 > took AND path LIKE '%a%' AND has(tags, 'new') AND visitor != 9007199254740993`,
      {
        filters: [
          { op: 'in' },
          { op: 'notIn' },
          { op: 'lt', values: [9] },
          { op: 'contains' },
          { op: 'has' },
          { op: 'ne', values: ['9007199254740993'] },
        ],
      },
    ],
    [
      'conditions that a filter would compare otherwise',
      `SELECT site, count() FROM web.hits WHERE level > 'warn' AND load > 0.3 AND path LIKE '%a_%' AND (took IS NULL OR site = 2) GROUP BY site`,
    ],
    ['a key that is not shown, and a function of one', `SELECT upper(path), count() FROM web.hits GROUP BY path, site`],
    ['DISTINCT', `SELECT DISTINCT level, site % 2 AS odd FROM web.hits ORDER BY ALL`],
    ['a join with USING', `SELECT city, site, count() FROM web.hits JOIN web.sites USING (site) GROUP BY ALL`],
    [
      'a LEFT join that asks for NULLs',
      `SELECT s.city, count() FROM web.hits h LEFT JOIN web.sites s ON s.site = h.site GROUP BY s.city SETTINGS join_use_nulls = 1`,
    ],
    [
      'CTEs and subqueries',
      `WITH 3 AS least, slow AS (SELECT * FROM web.hits WHERE took > least), visits AS (SELECT visitor, site, count() AS n FROM slow GROUP BY ALL)
       SELECT c.city, avg(n) FROM visits INNER JOIN (SELECT site, lower(city) AS city FROM web.sites) AS c ON visits.site = c.site GROUP BY 1`,
    ],
    ['FINAL on a table that a dataset would read without it', `SELECT count(), max(n) FROM web.summed FINAL`],
    [
      'a range that ends now',
      `SELECT count() FROM web.recent WHERE at BETWEEN now() - INTERVAL 2 DAY AND now()`,
      { time: { last: '2d' }, filters: [] },
    ],
    [
      'recent dates',
      `SELECT day, count() FROM web.recent WHERE day >= today() - 3 GROUP BY day`,
      { time: { last: '4d' }, filters: [] },
    ],
    [
      'a relative range that ends in the past',
      `SELECT count() FROM web.recent WHERE at >= today() - 3 AND at < today()`,
    ],
  ])('%s', async (_, sql, query = {}) => {
    expect((await expectSameRows(sql)).query).toMatchObject(query);
  });

  test("Grafana's milliseconds become a grain", async () => {
    const sql = `SELECT (intDiv(toUInt32(at), 3600) * 3600) * 1000 AS t, sum(took) FROM web.hits WHERE at < toDateTime(1706160000) GROUP BY t ORDER BY t FORMAT JSONCompact`;
    const asTime = ([t, ...rest]: unknown[]) => [
      plain(new Date(Number(t)).toISOString().slice(0, 19).replace('T', ' ')),
      ...rest,
    ];
    expect((await expectSameRows(sql, sql, asTime)).query.time?.grain).toBe('hour');
  });

  test('unexpanded macros get stated defaults', async () => {
    const sql = `SELECT $__timeInterval(at) AS time, count() FROM web.recent WHERE $__timeFilter(at) GROUP BY time`;
    const { differences } = await expectSameRows(
      sql,
      'SELECT toStartOfHour(at), count() FROM web.recent WHERE at >= now() - 7 * 86400 GROUP BY 1',
    );
    expect(quoted(sql, differences)).toEqual([
      ['macro', '$__timeInterval(at)'],
      ['macro', '$__timeFilter(at)'],
    ]);
  });

  test.each(['toStartOfWeek(at)', 'toStartOfInterval(at, INTERVAL 20 minute)', 'intDiv(toUInt32(at), 7200) * 7200'])(
    'the grain of %s, which charts lack, is named and kept as a dimension',
    async (bucket) => {
      const sql = `SELECT ${bucket} AS t, count() FROM web.hits GROUP BY t`;
      const { query, notes } = await expectSameRows(sql);
      expect(query.time).toBeUndefined();
      expect(quoted(sql, notes)).toEqual([['grain', bucket]]);
    },
  );
});

/** The text between « and » is where the finding has to point. */
function marked(text: string) {
  return { sql: text.replace(/[«»]/g, ''), place: /«(.*)»/s.exec(text)?.[1] };
}

test.each([
  ['window', 'SELECT site, «sum(count()) OVER (ORDER BY site)» FROM web.hits GROUP BY site'],
  ['set-operation', 'SELECT count() FROM web.hits «UNION» ALL SELECT count() FROM web.sites'],
  ['subtotals', 'SELECT site, count() FROM web.hits GROUP BY site WITH «TOTALS»'],
  ['subtotals', 'SELECT site, count() FROM web.hits «GROUP BY ROLLUP(site)»'],
  ['limit-by', 'SELECT site, path, count() FROM web.hits GROUP BY ALL «LIMIT 1 BY site»'],
  ['join', 'SELECT count() FROM web.hits «FULL JOIN web.sites USING (site)»'],
  ['join', 'SELECT count() FROM web.hits «LEFT ANY JOIN web.sites USING (site)»'],
  ['join', 'SELECT count() FROM web.hits «ARRAY JOIN tags»'],
  ['join', `SELECT count() FROM web.hits h LEFT JOIN web.sites s ON h.site = s.site AND «s.city > 'M'»`],
  ['aggregate', 'SELECT «argMax(path, at)» FROM web.hits'],
  ['aggregate', 'SELECT 1 + «sum(DISTINCT took)» FROM web.hits'],
  ['aggregate', 'SELECT «quantileExact(0.5)(took)» FROM web.hits'],
  ['mixed-formula', 'SELECT count() * «site» FROM web.hits GROUP BY site'],
  ['subquery', 'SELECT count() FROM web.hits WHERE site IN («SELECT site FROM web.sites»)'],
  ['no-aggregate', 'SELECT «path» FROM web.hits'],
  ['ungrouped', 'SELECT «path», count() FROM web.hits GROUP BY site'],
  ['unknown-column', 'SELECT sum(«nope») FROM web.hits'],
  ['invalid', 'SELECT «noSuchFunction(path)», count() FROM web.hits GROUP BY 1'],
  ['invalid', 'SELECT «arrayJoin(tags)», count() FROM web.hits GROUP BY 1'],
  ['invalid', 'SELECT «arrayJoin([1, 2])» AS n, count() FROM web.hits GROUP BY n'],
  ['source', 'SELECT count() FROM «web.nope»'],
  ['system-table', 'SELECT count() FROM «system.one»'],
  ['setting', 'SELECT count() FROM web.hits SETTINGS «final = 1»'],
  ['order', 'SELECT took, count() FROM web.hits GROUP BY took ORDER BY «took NULLS FIRST»'],
  ['variable', 'SELECT count() FROM web.hits WHERE site = «$site»'],
  ['variable', 'SELECT count() FROM web.hits WHERE site IN («${site:csv}»)'],
  ['variable', 'SELECT count() FROM web.hits [[WHERE site = «{{site}}»]]'],
  ['not-a-select', '«DROP» TABLE web.hits'],
  ['syntax', 'SELECT count() FROM web.hits «GROUP» path'],
])('what cannot be expressed is named with its place: %s in %s', async (code, text) => {
  const { sql, place } = marked(text);
  const result = await plan(sql);
  expect(quoted(sql, result.problems)).toEqual([[code, place]]);
  expect(result.plan).toBeNull();
});

test.each([
  ['outer-join', 'SELECT city, count() FROM web.hits «LEFT JOIN web.sites USING (site)» GROUP BY city'],
  ['final', 'SELECT count() FROM «web.latest»'],
  ['empty-aggregate', 'SELECT «sum(site)» FROM web.hits'],
  ['division', 'SELECT «countIf(took > 1) / count()» FROM web.hits'],
  ['decimal-division', 'SELECT site, «sum(toDecimal64(site, 1)) / 3» FROM web.hits GROUP BY site'],
  ['approximate', 'SELECT «uniqCombined(path)» FROM web.hits'],
  ['range-start', 'SELECT count() FROM web.recent WHERE «at >= today() - 7» AND at <= now()'],
  ['range-end', 'SELECT count() FROM web.recent WHERE «at > now() - 3600»'],
  ['repeated-hour', `SELECT «toStartOfHour(at, 'Europe/Oslo')», count() FROM web.hits GROUP BY 1`],
  ['variable', `SELECT count() FROM web.hits WHERE path = «'$path'»`],
  ['limit', 'SELECT path, count() FROM web.hits GROUP BY path LIMIT «1048575»'],
])('a difference that remains is named with its place: %s', async (code, text) => {
  const { sql, place } = marked(text);
  expect(quoted(sql, (await plan(sql)).differences)).toEqual([[code, place]]);
});

test('the problems of all clauses are named at once', async () => {
  const { problems } = await plan(
    'SELECT site, any(path), rank() OVER ()\nFROM web.hits, web.sites GROUP BY site LIMIT 1 BY site',
  );
  expect(problems.map(({ code, place }) => [code, place?.line])).toEqual([
    ['aggregate', 1],
    ['window', 1],
    ['join', 2],
    ['limit-by', 2],
  ]);
});

describe('the dataset', () => {
  test('is found by meaning, whatever the aliases and spelling, and without its other joins', async () => {
    const { name } = await sales();
    const sql = `SELECT x.kind AS k, COUNT(*) FILTER (WHERE greater(units, 8)) / count(1) AS r, SUM(price) FROM ${name}.sales x GROUP BY k`;
    const result = await expectSameRows(sql);
    expect(result).toMatchObject({
      action: 'reuse',
      name,
      query: { dimensions: ['kind'], measures: ['bigShare', 'revenue'] },
    });
    expect(await plan(sql, apiAs({ role: 'analyst' }))).toMatchObject({
      plan: { action: 'reuse', chart: result.chart },
    });
  });

  test('is extended only by an engineer, with its own aliases and free names', async () => {
    const { name } = await sales();
    const sql = `SELECT upper(b.city) AS city, max(a.price) AS most FROM ${name}.sales a LEFT JOIN ${name}.shops b ON b.id = a.shop GROUP BY 1`;
    const { plan: planned } = await plan(sql);
    expect(planned).toMatchObject({ action: 'extend', name, version: 1, added: ['most_2', 'city_2'] });
    expect(planned?.dataset).toMatchObject({
      dimensions: { city_2: { sql: 'upper(p.city)' } },
      measures: { most_2: { agg: 'max', sql: 's.price' } },
    });
    expect((await api.datasets.get({ name })).version).toBe(1);

    const analyst = apiAs({ role: 'analyst' });
    expect(quoted(sql, (await plan(sql, analyst)).problems)).toEqual([
      ['needs-engineer', 'upper(b.city)'],
      ['needs-engineer', 'max(a.price)'],
    ]);
    expect(codes((await plan(`SELECT count() FROM ${name}.nope`, analyst)).problems)).toEqual(['needs-engineer']);
  });

  test('is passed over when one of its other joins repeats rows', async () => {
    const { name, run } = await sales();
    await run(`INSERT INTO $.shops VALUES (1, 'Rome')`);
    expect(await expectSameRows(`SELECT count() FROM ${name}.sales`)).toMatchObject({
      action: 'create',
      name: 'sales',
    });
  });

  test('is out of reach of viewers, and of guests outside the demo', async () => {
    await expect(plan('SELECT 1', apiAs({ role: 'viewer' }))).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await expect(plan('SELECT 1', apiAs({ kind: 'guest' }))).rejects.toMatchObject({ code: 'UNAUTHORIZED' });
  });
});

describe('SQL that reads the rollup', () => {
  async function build(
    name: string,
    { query }: Awaited<ReturnType<typeof imported>>,
    grain: 'hour' | 'day',
    dimensions: string[] = [],
  ) {
    const time = query.time && { field: query.time.field, grain };
    await api.rollups.save({
      name,
      dataset: query.dataset,
      time,
      dimensions,
      measures: query.measures,
      refresh: { mode: 'manual' },
    });
    await api.rollups.refresh({ name, wait: true });
  }

  test("gives the source's rows under the SELECT's names, also after a refresh", async () => {
    const sql = `SELECT count() AS by_path, toMonday(at) AS "the week", path, avg(took) AS mean, count(DISTINCT visitor) AS people,
        uniqExact(toString(visitor)) AS names, uniq(site) AS sites, quantile(0.5)(load) AS middle
      FROM web.hits WHERE at >= '2024-01-27' AND site != 2 GROUP BY 2, 3 HAVING mean > 1 ORDER BY 2 DESC, path LIMIT 7`;
    const chart = await imported(sql);
    const { query, columns } = chart;
    await expect(api.imports.rollupSql({ query, columns })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await build('weekly', chart, 'hour', ['path', 'site']);
    const written = await api.imports.rollupSql({ query, columns });
    expect(written.sql).not.toContain('web.hits');
    expect(written.notes).toHaveLength(1);
    expect(Object.keys((await clickhouse.rows(written.sql))[0]!)).toEqual(
      Object.keys((await clickhouse.rows(sql))[0]!),
    );
    const before = await serverRows(sql);
    expect(await serverRows(written.sql)).toEqual(before);

    await clickhouse.run(`INSERT INTO web.hits (at, path, took, visitor) VALUES ('2024-03-04 10:00:00', '/new', 5, 1)`);
    expect(await serverRows(written.sql)).toEqual(before);
    await api.rollups.refresh({ name: 'weekly', wait: true });
    const after = await serverRows(sql);
    expect(after).not.toEqual(before);
    expect(await serverRows(written.sql)).toEqual(after);
  });

  test("makes another zone's days of hours, and widens a range that cuts through one", async () => {
    const select = (end: string) =>
      `SELECT toDate(at, 'America/Lima') AS d, max(load) AS top, sum(took) AS s FROM web.hits WHERE at >= '2024-01-27' AND at < '${end}' GROUP BY d ORDER BY d`;
    const chart = await imported(select('2024-01-29 10:20:00'));
    await build('hourly', chart, 'hour');
    const { sql, notes } = await api.imports.rollupSql({
      query: chart.query,
      columns: chart.columns,
      rollup: 'hourly',
    });
    expect(notes[1]).toContain('whole hours');
    expect(await serverRows(sql)).toEqual(await serverRows(select('2024-01-29 11:00:00')));
  });

  test('keeps a relative range relative, in whole buckets', async () => {
    const chart = await imported(
      'SELECT toDate(at) AS d, count() AS n FROM web.recent WHERE at > now() - INTERVAL 3 DAY GROUP BY d',
    );
    const { query, columns } = chart;
    await build('daily', chart, 'day');
    const { sql, notes } = await api.imports.rollupSql({ query, columns });
    expect(sql).toContain('now()');
    expect(notes[1]).toContain('whole days');
    expect(await serverRows(sql)).toEqual(
      await serverRows('SELECT day, count() FROM web.recent WHERE day >= today() - 3 GROUP BY day ORDER BY day'),
    );
    expect((await api.imports.rollupSql({ query, columns, range: 'grafana' })).sql).toContain(
      'WHERE $__dateFilter(by_at)',
    );
    await expect(apiAs({ kind: 'guest' }).imports.rollupSql({ query })).rejects.toMatchObject({ code: 'UNAUTHORIZED' });
  });
});

describe('the costliest queries', () => {
  test("are grouped by shape and masked, without Viewkeeper's own or those that aggregate nothing", async () => {
    await clickhouse.run(
      'CREATE DATABASE audit',
      `CREATE TABLE audit.mail ENGINE = MergeTree ORDER BY box AS SELECT 'a' AS box`,
    );
    const select = (box: string) => `SELECT count() FROM mail WHERE box != '${box}' AND sleep(0.05) = 0`;
    for (const box of ['ann@example.org', 'bob@example.org']) await clickhouse.send(select(box), { database: 'audit' });
    await clickhouse.run('SELECT box FROM audit.mail');
    await api.charts.query((await imported('SELECT max(box) FROM audit.mail')).query);
    await clickhouse.run('SYSTEM FLUSH LOGS');

    const analyst = apiAs({ role: 'analyst' });
    const { shapes, notice } = await analyst.imports.costly({ connection: 'main' });
    const own = shapes.filter(({ tables }) => tables.includes('audit.mail'));
    expect(notice).toBeNull();
    expect(own).toMatchObject([
      { text: 'SELECT count() FROM mail WHERE box != ? AND sleep(?) = ?', count: 2, users: ['app'], userCount: 1 },
    ]);
    const totals = shapes.map(({ totalMs }) => totalMs);
    expect(totals).toEqual(totals.toSorted((a, b) => b - a));

    const shape = { connection: 'main', hash: own[0]!.hash };
    await expect(analyst.imports.logged(shape)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    expect(await api.imports.logged(shape)).toEqual({ sql: select('bob@example.org'), database: 'audit' });
  });

  test('come with the GRANT for a user who may not read the log', async () => {
    await saveConnection('narrow', { url: clickhouse.address('reader') });
    const { shapes, notice } = await api.imports.costly({ connection: 'narrow' });
    expect(shapes).toEqual([]);
    expect(notice?.remedy).toContain('GRANT SELECT ON system.query_log TO reader');
  });
});
