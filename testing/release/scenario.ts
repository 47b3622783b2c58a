import type { testClickHouse } from '../clickhouse-server';
import { callApi } from './call-api';
import { ADA } from './snapshots';

const C = '/connections/main';

// Sixty orders, twenty on each of three days. Order n is worth n, and belongs to user n % 4, of whom user 0 is in Lima.
const WAREHOUSE = [
  'CREATE DATABASE shop',
  `CREATE TABLE shop.orders (at DateTime('UTC'), user UInt32, coupon String, total UInt32) ENGINE = MergeTree PARTITION BY toDate(at) ORDER BY at`,
  `INSERT INTO shop.orders SELECT toDateTime('2024-01-01', 'UTC') + intDiv(number, 20) * 86400 + number, number % 4, concat('c', toString(number % 7)), number FROM numbers(60)`,
  `CREATE TABLE shop.users ENGINE = MergeTree ORDER BY id AS SELECT toUInt32(number) AS id, if(number = 0, 'Lima', 'Oslo') AS city, 'private' AS phone FROM numbers(4)`,
  'CREATE TABLE shop.clicks (day Date, user UInt32) ENGINE = MergeTree PARTITION BY day ORDER BY user',
  ...[
    ['daily', 'day Date, n UInt64', 'SELECT day, count() AS n FROM shop.clicks GROUP BY day'],
    ['visitors', 'day Date, n UInt64', 'SELECT day, uniqExact(user) AS n FROM shop.clicks GROUP BY day'],
    [
      'cities',
      'day Date, city String, n UInt64',
      'SELECT c.day AS day, u.city AS city, count() AS n FROM shop.clicks AS c LEFT JOIN shop.users AS u ON u.id = c.user GROUP BY day, city',
    ],
  ].flatMap(([name, columns, select]) => [
    `CREATE TABLE shop.${name} (${columns}) ENGINE = SummingMergeTree PARTITION BY day ORDER BY (day${name === 'cities' ? ', city' : ''})`,
    `CREATE MATERIALIZED VIEW shop.${name}_mv TO shop.${name} AS ${select}`,
  ]),
  `INSERT INTO shop.clicks SELECT toDate('2024-01-01') + number % 2, number % 4 FROM numbers(40)`,
  'CREATE MATERIALIZED VIEW shop.top REFRESH EVERY 1 YEAR ENGINE = MergeTree ORDER BY user AS SELECT user, count() AS n FROM shop.clicks GROUP BY user',
  'SYSTEM WAIT VIEW shop.top',
];

/** What a team does in its first days, through the API, while the worker runs. Gives an API token of Ada's. */
export async function playScenario(
  clickhouse: ReturnType<typeof testClickHouse>,
  adminToken: string,
  webhookUrl: string,
): Promise<string> {
  const api = (line: string, body?: unknown) => callApi(line, { authorization: `Bearer ${adminToken}` }, body);
  await clickhouse.run(...WAREHOUSE);
  await api(`PUT ${C}`, { url: clickhouse.address(), allowWrites: true, scanIntervalSeconds: 5 });
  await api('PUT /audit/settings', { retentionDays: 400 });
  await api('POST /channels', {
    name: 'On call',
    destination: { kind: 'webhook', url: webhookUrl },
    topics: ['alerts', 'requests'],
    secret: 'the signing key of the webhook',
  });

  const { link } = await api('POST /invitations', { email: ADA.email, role: 'engineer' });
  await callApi(
    'POST /api/auth/invitation/accept',
    {},
    { ...ADA, email: undefined, secret: new URL(link).hash.slice(1) },
  );
  const { cookie } = await callApi('POST /api/auth/sign-in', {}, { email: ADA.email, password: ADA.password });
  const ada = (line: string, body?: unknown) => callApi(line, { cookie }, body);
  const adaId = (await api('GET /members')).members.find(({ name }: { name: string }) => name === ADA.name).id;
  await api(`POST /members/${adaId}/reset-link`);
  await api('POST /invitations', { email: 'bo@example.com', role: 'viewer' });
  await callApi('POST /api/auth/sign-in', {}, { email: 'bo@example.com', password: 'a guess' }).catch(() => undefined);

  await define(ada);
  await api('PUT /datasets/orders/restriction', { role: 'analyst' });
  await api(`POST ${C}/blocks`, { table: 'shop.users', column: 'phone', reason: 'Personal', confirm: true });
  await api('POST /charts/by-user/request', { note: 'It is slow' });
  await ada('POST /requests/1/comments', { text: 'Next week' });

  await clickhouse.run('SELECT * FROM shop.daily', 'SELECT day, count() FROM shop.clicks GROUP BY day');
  await ada(`PUT ${C}/owners`, { ids: ['shop.daily_mv'], owner: adaId });
  await mend(ada, clickhouse);
  await ada(`PUT ${C}/report/digest`, { subscribed: true });
  const { notifications } = await ada('GET /notifications');
  await ada('POST /notifications/read', { ids: [notifications[0].id] });
  await advise(ada, clickhouse);
  return (await ada('POST /tokens', { name: 'CI', role: 'viewer', expiresInDays: null })).secret;
}

type Api = (line: string, body?: unknown) => ReturnType<typeof callApi>;

async function define(api: Api): Promise<void> {
  await api('PUT /datasets/orders', {
    connection: 'main',
    source: { alias: 'o', table: 'shop.orders' },
    joins: [{ alias: 'u', table: 'shop.users', on: [['o.user', 'u.id']] }],
    dimensions: { at: { sql: 'o.at' }, user: { sql: 'o.user' }, city: { sql: 'u.city' } },
    measures: {
      orders: { agg: 'count' },
      revenue: { agg: 'sum', sql: 'o.total' },
      coupons: { agg: 'countDistinct', sql: 'o.coupon' },
    },
  });
  const byCity = { dataset: 'orders', dimensions: ['city'], measures: ['orders', 'revenue', 'coupons'] };
  const byUser = { dataset: 'orders', dimensions: ['user'], measures: ['revenue'] };
  await api('PUT /charts/by-city', { title: 'Orders by city', type: 'bar', query: byCity });
  await api('PUT /charts/by-user', { title: 'Revenue by user', type: 'table', query: byUser });
  await api('PUT /charts/retired', { title: 'Retired', type: 'table', query: byUser });
  await api('DELETE /charts/retired');
  await api('PUT /dashboards/sales', { title: 'Sales', charts: [{ chart: 'by-city' }, { chart: 'by-user' }] });
  await api('POST /query', { ...byCity, chart: 'by-city', dashboard: 'sales' });
  const time = { field: 'at', grain: 'day' };
  await api('PUT /rollups/daily', { ...byCity, time, refresh: { mode: 'manual' }, targetLagSeconds: 600 });
  await api('POST /rollups/daily/refresh', { wait: true });
  await api('POST /query', { ...byCity, chart: 'by-city', dashboard: 'sales' });

  const monthly = `${C}/views/viewkeeper.monthly`;
  const sql = 'SELECT toStartOfMonth(at) AS month, sum(total) AS revenue FROM shop.orders GROUP BY month';
  await api(`PUT ${monthly}`, { sql, partitionBy: 'month', refresh: { mode: 'manual' } });
  await api(`POST ${monthly}/refresh`, { confirm: true, wait: true });
  await api(`POST ${monthly}/backfill`, { from: '2024-01-01', to: '2024-01-03', confirm: true });
}

/** A delete that the views miss, and what an engineer does about it and about lint's findings. */
async function mend(api: Api, clickhouse: ReturnType<typeof testClickHouse>): Promise<void> {
  const view = (name: string) => `${C}/views/shop.${name}`;
  await api(`POST ${C}/scan`);
  await api(`PUT ${view('top')}/target-lag`, { targetLagSeconds: 4321 });
  const { findings } = await api(`GET ${C}/findings?view=shop.visitors_mv`);
  await api(`PUT ${C}/findings/${findings[0].id}/dismissal`, { reason: 'An estimate will do' });
  const plan = await api(`POST ${view('cities_mv')}/prefilter`, {});
  await api(`POST ${view('cities_mv')}/prefilter`, { confirm: true, basedOn: plan.basedOn });

  await clickhouse.run('ALTER TABLE shop.clicks DELETE WHERE user = 0 SETTINGS mutations_sync = 1');
  await api(`POST ${C}/scan`);
  await api(`POST ${view('visitors_mv')}/accept`, { reason: 'Test traffic' });
  await api(`POST ${view('daily_mv')}/verify`, {});
  await api(`POST ${view('daily_mv')}/repair`, { confirm: true, waitSeconds: 120 });
  await api(`POST ${view('cities_mv')}/verify`, {});
  await api(`PUT ${C}/verify-schedule`, { enabled: false, everyHours: 12 });
  await api(`PUT ${view('top')}/verify-schedule`, { exempt: true });
  await api(`PUT ${C}/alerts/settings`, { kindsOff: ['slow'] });
  await api(`POST ${C}/silences`, { view: 'shop.top', seconds: 3600, reason: 'Maintenance' });
}

/** On a table that is large enough to be worth a proposal, and so too large to keep. */
async function advise(api: Api, clickhouse: ReturnType<typeof testClickHouse>): Promise<void> {
  await clickhouse.run('CREATE TABLE shop.logs ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(5e6)');
  await api('PUT /datasets/logs', {
    connection: 'main',
    source: { alias: 'l', table: 'shop.logs' },
    dimensions: { kind: { sql: 'toString(l.n % 3)' } },
    measures: { lines: { agg: 'count' } },
  });
  const query = { dataset: 'logs', dimensions: ['kind'], measures: ['lines'], cache: false };
  for (let i = 0; i < 5; i++) await api('POST /query', query);
  const { advice } = await api(`POST ${C}/advice`, { wait: true });
  await api(`PUT ${C}/advice/proposals/${advice.proposals[0].id}/dismissal`);
  await api('DELETE /datasets/logs');
  await clickhouse.run('DROP TABLE shop.logs SYNC');
}
