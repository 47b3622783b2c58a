import pLimit from 'p-limit';

// A warehouse of many small tables and views, for measuring what depends on their number and not on their rows.
// It is made of teams, each a database with two daily tables, a lookup table and ten views, so every size has the same mix.

/** Runs one statement on the warehouse. */
export type Send = (statement: string) => Promise<unknown>;

const VIEWS_PER_TEAM = 10;
const DAYS = 250;
export const PARTITIONS_PER_TEAM = 2 * DAYS;
/** One team in this many has a managed view in place of its tenth native one. */
const TEAMS_PER_MANAGED = 5;
const ROWS_PER_DAY = 8;
const SHOPS = 20;
const TEMPLATES = 'estate_templates';

export interface Estate {
  /** Databases, each with the tables `orders` and `clicks`, whose partitions are days up to yesterday. */
  teams: string[];
  /** Part of the number of views. The caller saves them: `PUT /connections/{c}/views/{id}` with `{ sql }`. */
  managed: { id: string; sql: string }[];
}

/** Names only. A smaller estate is the first databases of a larger one, so one warehouse serves every size. */
function estateOf(views: number): Estate {
  const teams = Array.from(
    { length: Math.ceil(views / VIEWS_PER_TEAM) },
    (_, i) => `team${String(i).padStart(3, '0')}`,
  );
  return {
    teams,
    managed: teams
      .filter((_, i) => hasManaged(i))
      .map((team) => ({
        id: `viewkeeper.${team}_monthly`,
        sql: `SELECT toStartOfMonth(day) AS month, shop, sum(amount) AS revenue FROM ${team}.orders GROUP BY month, shop`,
      })),
  };
}

const hasManaged = (team: number): boolean => team % TEAMS_PER_MANAGED === TEAMS_PER_MANAGED - 1;

/** 500 source partitions for every 10 views. Every view has what its sources hold. */
export async function buildEstate(send: Send, views: number): Promise<Estate> {
  const estate = estateOf(views);
  const run = async (statements: readonly string[]): Promise<void> => {
    for (const statement of statements) await send(statement);
  };
  await run(templates());
  const limit = pLimit(2);
  await Promise.all(
    estate.teams.map((team, i) => limit(() => run([...teamOf(team, hasManaged(i)), ...ailments(team, i)]))),
  );
  await send(`DROP DATABASE ${TEMPLATES} SYNC`);
  return estate;
}

/** A few rows for yesterday, which the incremental views take in and the others then lack. */
export function insertOrders(team: string): string {
  return `INSERT INTO ${team}.orders SELECT today() - 1, number, number % ${SHOPS}, number, 'late', 10 FROM numbers(5)`;
}

/** Each table twice: by day, to be cloned, and in one part, which is far quicker to fill a view from. */
function templates(): string[] {
  const day = `today() - 1 - number % ${DAYS}`;
  const table = (name: string, columns: string, key: string, values: string): string[] => [
    `CREATE TABLE ${TEMPLATES}.${name} (day Date, ${columns}) ENGINE = MergeTree ORDER BY (${key})`,
    `INSERT INTO ${TEMPLATES}.${name} SELECT ${day}, ${values} FROM numbers(${DAYS * ROWS_PER_DAY})`,
    `CREATE TABLE ${TEMPLATES}.${name}_by_day (day Date, ${columns}) ENGINE = MergeTree PARTITION BY day ORDER BY (${key})`,
    `INSERT INTO ${TEMPLATES}.${name}_by_day SELECT * FROM ${TEMPLATES}.${name} SETTINGS max_partitions_per_insert_block = 0`,
  ];
  return [
    `CREATE DATABASE ${TEMPLATES}`,
    ...table(
      'orders',
      'id UInt64, shop UInt16, user UInt32, status LowCardinality(String), amount Int64',
      'shop, id',
      `number, number % ${SHOPS}, number % 97, ['paid', 'open', 'void'][number % 3 + 1], number % 50`,
    ),
    ...table(
      'clicks',
      'user UInt32, page String, ms UInt32',
      'user',
      `number % 97, concat('/', toString(number % 7)), number % 900`,
    ),
  ];
}

/** Six incremental views, one of them fed by another and one with a join, and four that refresh. */
function teamOf(team: string, isManaged: boolean): string[] {
  const summing = (key: string): string => `ENGINE = SummingMergeTree ORDER BY (${key})`;
  const refreshing = (name: string, schedule: string, select: string): string[] => [
    `CREATE MATERIALIZED VIEW $.${name} REFRESH ${schedule} ENGINE = MergeTree ORDER BY tuple() EMPTY AS ${select}`,
    `SYSTEM REFRESH VIEW $.${name}`,
    `SYSTEM WAIT VIEW $.${name}`,
  ];
  const incremental = (name: string, storage: string, select: string): string[] => [
    `CREATE MATERIALIZED VIEW $.${name} ${storage} AS ${select}`,
    `INSERT INTO $.${name} ${select.replace(/\$\.(orders|clicks)/, `${TEMPLATES}.$1`)}`,
  ];
  const statements = [
    'CREATE DATABASE $',
    // Cloning links the parts' files, in a fraction of the time and space that writing them takes.
    `CREATE TABLE $.orders CLONE AS ${TEMPLATES}.orders_by_day`,
    `CREATE TABLE $.clicks CLONE AS ${TEMPLATES}.clicks_by_day`,
    'CREATE TABLE $.shops (shop UInt16, region String) ENGINE = MergeTree ORDER BY shop',
    `INSERT INTO $.shops SELECT number, concat('region ', toString(number % 4)) FROM numbers(${SHOPS})`,
    `CREATE TABLE $.daily (day Date, shop UInt16, revenue Int64, orders UInt64) ${summing('day, shop')}`,
    ...incremental('by_shop', summing('shop'), 'SELECT shop, sum(revenue) AS revenue FROM $.daily GROUP BY shop'),
    ...incremental(
      'daily_mv',
      'TO $.daily',
      'SELECT day, shop, sum(amount) AS revenue, count() AS orders FROM $.orders GROUP BY day, shop',
    ),
    ...incremental(
      'by_region',
      summing('day, region'),
      `SELECT o.day AS day, s.region AS region, sum(o.amount) AS revenue
       FROM $.orders AS o INNER JOIN $.shops AS s ON s.shop = o.shop GROUP BY day, region`,
    ),
    ...incremental(
      'open_orders',
      'ENGINE = MergeTree ORDER BY id',
      "SELECT id, day, user, amount FROM $.orders WHERE status = 'open'",
    ),
    ...incremental(
      'visitors',
      'ENGINE = AggregatingMergeTree ORDER BY (day, page)',
      'SELECT day, page, uniqState(user) AS users FROM $.clicks GROUP BY day, page',
    ),
    ...incremental(
      'slow_pages',
      summing('page'),
      'SELECT page, countIf(ms > 500) AS slow, count() AS clicks FROM $.clicks GROUP BY page',
    ),
    ...refreshing(
      'top_users',
      'AFTER 1 DAY',
      'SELECT user, sum(amount) AS spent FROM $.orders GROUP BY user ORDER BY spent DESC LIMIT 10',
    ),
    ...refreshing(
      'last_week',
      'AFTER 6 HOUR',
      'SELECT day, page, avg(ms) AS ms FROM $.clicks WHERE day >= today() - 7 GROUP BY day, page',
    ),
    ...refreshing(
      'conversion',
      'AFTER 1 DAY',
      `SELECT c.user AS user, c.clicks AS clicks, o.orders AS orders
       FROM (SELECT user, count() AS clicks FROM $.clicks GROUP BY user) AS c
       LEFT JOIN (SELECT user, count() AS orders FROM $.orders GROUP BY user) AS o ON o.user = c.user`,
    ),
    ...(isManaged ? [] : refreshing('top_spend', 'AFTER 1 DAY', 'SELECT sum(spent) AS spent FROM $.top_users')),
  ];
  return statements.map((statement) => statement.replaceAll('$', team));
}

/** Every tenth team, from the first, has a view that is paused. */
function ailments(team: string, index: number): string[] {
  return index % 10 === 0 ? [`SYSTEM STOP VIEW ${team}.last_week`] : [];
}
