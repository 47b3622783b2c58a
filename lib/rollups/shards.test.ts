import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { noteHistory } from '@/lib/catalog/history';
import { fingerprintOf } from '@/lib/catalog/vouch';
import { saveConnection } from '@/lib/connections/connections';
import { closeWarehouses } from '@/lib/connections/pool';
import type { DatasetInput } from '@/lib/datasets/schema';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { heldTo } from '@/lib/engines/clickhouse/same-node';
import { sql, type Sql } from '@/lib/sql/template';
import { store } from '@/lib/store/store';
import { apiAs } from '@/testing/api';
import { startBalancer } from '@/testing/balancer';
import { REPLICAS, SHARDS, useCluster } from '@/testing/cluster';
import type { Ask } from '@/testing/sales';
import { workOffQueue } from '@/testing/sql-view-cases/world';
import { useStore } from '@/testing/store';
import type { RollupInput } from './schema';

const cluster = useCluster({
  logs: ['query_log'],
  users: { lax: { settings: { skip_unavailable_shards: 1, readonly: 1 } } },
});
const { one, two } = cluster;
useStore();
const api = apiAs();

const LOCAL = '(day UInt8, shop UInt8, user String, v Int32) ENGINE = MergeTree PARTITION BY day ORDER BY shop';
const spread = (db: string, over = SHARDS, local = LOCAL) => [
  `CREATE DATABASE ${db}`,
  `CREATE TABLE ${db}.local ${local}`,
  `CREATE TABLE ${db}.t AS ${db}.local ENGINE = Distributed(${over}, ${db}, local, shop)`,
];
const total = { measures: ['total'] };

/** A connection, a dataset and a rollup, all named as the database. */
async function rollupOver(db: string, url: string, dataset: Partial<DatasetInput>, rollup: Partial<RollupInput> = {}) {
  await saveConnection(db, { url, allowWrites: true, ownDatabase: `${db}_own`, databases: [db, `${db}_own`] });
  const measures = { total: { agg: 'sum', sql: 'f.v' }, users: { agg: 'countDistinct', sql: 'f.user' } } as const;
  const source = { alias: 'f', table: `${db}.t` };
  await api.datasets.save({ name: db, connection: db, source, dimensions: {}, measures, ...dataset });
  await api.rollups.save({ name: db, dataset: db, refresh: { mode: 'manual' }, ...total, ...rollup });
  const ask = (query: Ask = total) => api.charts.query({ dataset: db, ...query });
  return {
    ask,
    async answer(query?: Ask) {
      const { route, rows } = await ask(query);
      return [route.cached ? 'cache' : route.kind, ...rows.map((row) => Object.values(row).join(' '))];
    },
    /** The partitions that the run built, or its error. */
    async refresh() {
      await api.rollups.refresh({ name: db, wait: false });
      await workOffQueue();
      const run = await store().run.findFirstOrThrow({ where: { connectionId: db }, orderBy: { id: 'desc' } });
      return run.error ?? run.partitions;
    },
  };
}

async function unfresh(connection: string, id: string) {
  const { partitions } = await api.views.partitions({ connection, id });
  return partitions.filter(({ state }) => state !== 'fresh').map(({ partitionId, state }) => `${partitionId} ${state}`);
}

it('resolves a Distributed table however it names its local tables, or says why it cannot', async () => {
  await cluster.run(
    ...spread('r'),
    `CREATE TABLE default.bare ${LOCAL}`,
    `CREATE TABLE r.nested AS r.local ENGINE = Distributed(${REPLICAS}, r, t)`,
  );
  await one.run(
    "INSERT INTO r.local VALUES (1, 0, 'a', 1)",
    'CREATE TABLE r.unlike (v Int32) ENGINE = MergeTree ORDER BY v',
    `CREATE TABLE r.macro AS r.local ENGINE = Distributed('{cluster}', r, local)`,
    `CREATE TABLE r.empty AS r.local ENGINE = Distributed(${SHARDS}, '', bare)`,
    `CREATE TABLE r.current AS r.local ENGINE = Distributed(${SHARDS}, currentDatabase(), bare)`,
    `CREATE TABLE r.skipping AS r.local ENGINE = Distributed(${SHARDS}, r, local) SETTINGS skip_unavailable_shards = 1`,
    `CREATE TABLE r.mixed AS r.unlike ENGINE = Distributed(${SHARDS}, r, unlike)`,
    `CREATE TABLE r.partial AS r.local ENGINE = Distributed(${SHARDS}, r, macro)`,
  );
  await two.run(
    "INSERT INTO r.local VALUES (1, 1, 'a', 1), (2, 1, 'a', 1)",
    "INSERT INTO default.bare VALUES (7, 1, 'a', 1)",
    'CREATE TABLE r.unlike (v Int32) ENGINE = MergeTree PARTITION BY v ORDER BY v',
  );
  const names = ['t', 'macro', 'nested', 'empty', 'current', 'skipping', 'mixed', 'partial'];
  const live = await readFingerprints(
    one.warehouse(),
    names.map((name) => ({ database: 'r', name })),
  );
  const found = [...live.tables.values()].map((table) =>
    table.kind === 'partitioned'
      ? (table.blindSpot ?? Object.fromEntries([...table.partitions].map(([id, each]) => [id, each.fingerprint.rows])))
      : table.reason,
  );

  expect(found).toEqual([
    ...Array(3).fill({ 1: 2, 2: 1 }),
    ...Array(2).fill({ 7: 1 }),
    expect.stringContaining('skip_unavailable_shards'),
    expect.stringContaining('differ in their engines or keys'),
    expect.stringContaining('on shard 1'),
  ]);
});

describe('a rollup over two shards', () => {
  const byCity = { dimensions: ['city'], measures: ['total', 'users'] };
  let shop: Awaited<ReturnType<typeof rollupOver>>;
  beforeAll(async () => {
    await cluster.run(
      ...spread('s'),
      "CREATE TABLE s.shops ENGINE = MergeTree ORDER BY id AS SELECT * FROM values('id UInt8, city String', (0, 'Lima'), (1, 'Oslo'))",
      'SYSTEM STOP MERGES s.local',
    );
    await one.run("INSERT INTO s.local VALUES (1, 0, 'a', 1), (2, 0, 'b', 2)");
    await two.run(
      "INSERT INTO s.local VALUES (1, 1, 'a', 10), (2, 1, 'c', 20), (3, 1, 'c', 40)",
      "INSERT INTO s.local VALUES (2, 1, 'd', 80)",
    );
    const joins: DatasetInput['joins'] = [{ alias: 'p', table: 's.shops', on: [['f.shop', 'p.id']] }];
    const distinct = { users: { method: 'encoded' } } as const;
    shop = await rollupOver(
      's',
      one.address(),
      { joins, dimensions: { city: { sql: 'p.city' } } },
      { ...byCity, distinct },
    );
  });

  it('is previewed, built and read, with an encoding table that only one node has', async () => {
    const preview = await api.rollups.preview({ dataset: 's', ...byCity });
    expect(preview).toMatchObject({ rows: 5, sourceRows: 6, exact: true });
    expect(await shop.refresh()).toEqual(['1', '2', '3']);
    expect(await shop.answer(byCity)).toEqual(['rollup', 'Lima 3 2', 'Oslo 150 3']);
    expect(await shop.answer(byCity)).toEqual(['cache', 'Lima 3 2', 'Oslo 150 3']);
  });

  it('sees a row come to one shard and go from another, and has the shards read that partition alone', async () => {
    await one.run("INSERT INTO s.local VALUES (2, 0, 'e', 4)");
    const [part] = await two.rows(
      "SELECT max(name) AS name FROM system.parts WHERE database = 's' AND partition = '2'",
    );
    await two.run(`ALTER TABLE s.local DROP PART '${part!.name}'`);
    expect(await shop.answer(byCity)).toEqual(['hybrid', 'Lima 7 3', 'Oslo 70 2']);
    expect(await shop.refresh()).toEqual(['2']);

    await two.run('SYSTEM FLUSH LOGS query_log');
    const scans = await two.rows(`SELECT arrayFilter(p -> p LIKE 's.local.%', partitions) AS read FROM system.query_log
      WHERE type = 'QueryFinish' AND initial_query_id LIKE 'viewkeeper-refresh-%' AND query ILIKE '%groupBitmap%'
      ORDER BY event_time_microseconds`);
    expect(scans).toEqual([{ read: ['s.local.1', 's.local.2', 's.local.3'] }, { read: ['s.local.2'] }]);
    expect(await shop.answer(byCity)).toEqual(['rollup', 'Lima 7 3', 'Oslo 70 2']);
  });

  it("goes stale with another shard's copy of a joined table", async () => {
    await two.run("ALTER TABLE s.shops UPDATE city = 'Rome' WHERE id = 1 SETTINGS mutations_sync = 1");
    expect(await shop.answer(byCity)).toEqual(['source', 'Lima 7 3', 'Rome 70 2']);
    expect(await shop.refresh()).toEqual(['1', '2', '3']);
  });

  it('vouches for nothing and builds nothing while a shard is down, and recovers', async () => {
    await one.run("INSERT INTO s.local VALUES (1, 0, 'a', 100), (4, 0, 'a', 0)");
    const held = await one.send('SELECT count() FROM s_own.s');
    await api.rollups.refresh({ name: 's', wait: false });
    await two.stop();
    await workOffQueue();
    expect(await one.send('SELECT count() FROM s_own.s')).toBe(held);
    await expect(shop.ask(byCity)).rejects.toThrow('a shard of cluster "shards" does not answer');
    expect(await shop.refresh()).toContain('a shard of cluster "shards" does not answer');
    await api.views.scan({ connection: 's' });
    expect(await unfresh('s', 's_own.s')).toEqual(['1 unknown', '2 unknown', '3 unknown']);
    const lax = await readFingerprints(one.warehouse('lax'), [{ database: 's', name: 't' }]);
    expect(lax.tables.get('s.t')).toMatchObject({ kind: 'opaque', isCutOff: true });

    await two.restart();
    expect(await shop.answer(byCity)).toEqual(['hybrid', 'Lima 107 3', 'Rome 70 2']);
    expect(await shop.refresh()).toEqual(['1', '4']);
  });
});

it('follows a Distributed table for a view in SQL and for a refreshable one', async () => {
  const select = 'SELECT intDiv(day, 10) AS decade, sum(v) AS total FROM q.t GROUP BY decade';
  const id = 'q_own.decades';
  await cluster.run(...spread('q'), "INSERT INTO q.local VALUES (1, 0, '', 1), (2, 0, '', 2), (11, 0, '', 4)");
  await one.run(
    `CREATE MATERIALIZED VIEW q.native REFRESH AFTER 1 DAY ENGINE = MergeTree ORDER BY decade AS ${select}`,
    'SYSTEM WAIT VIEW q.native',
  );
  await saveConnection('q', { url: one.address(), allowWrites: true, ownDatabase: 'q_own', databases: ['q', 'q_own'] });
  await api.sqlViews.save({ connection: 'q', id, sql: select, partitionBy: 'decade', refresh: { mode: 'manual' } });
  await workOffQueue();
  await api.views.scan({ connection: 'q' });

  await two.run('ALTER TABLE q.local DROP PARTITION 2', "INSERT INTO q.local VALUES (21, 0, '', 8)");
  await api.views.scan({ connection: 'q' });
  expect(await unfresh('q', 'q.native')).toEqual(expect.arrayContaining(['2 changed', '21 added']));
  expect((await unfresh('q', id)).sort()).toEqual(['2 changed', '21 added']);
  const { partitions } = await api.refresh.view({ connection: 'q', id, confirm: true });
  await workOffQueue();
  expect(partitions).toEqual(['2', '21']);
  expect(await one.send(`SELECT * FROM ${id} ORDER BY decade`)).toBe('0\t4\n1\t8\n2\t8\n');
  const verified = [
    await api.verify.run({ connection: 'q', id }),
    await api.verify.run({ connection: 'q', id: 'q.native' }),
  ];
  expect(verified.map(({ result }) => result)).toEqual(['match', 'unverifiable']);
});

it('reads replacing local tables with FINAL, each shard on its own', async () => {
  await cluster.run(
    ...spread('f', SHARDS, LOCAL.replace('MergeTree', 'ReplacingMergeTree').replace('BY shop', 'BY (day, shop)')),
    'SYSTEM STOP MERGES f.local',
    "INSERT INTO f.local VALUES (1, 0, '', 1), (2, 0, '', 2)",
  );
  const replacing = await rollupOver('f', one.address(), {});
  await workOffQueue();
  await two.run("INSERT INTO f.local VALUES (2, 0, '', 20)");
  expect(await replacing.answer()).toEqual(['hybrid', '24']);
});

it('encodes the values of a Distributed table that is read without a join', async () => {
  await cluster.run(...spread('e'), "INSERT INTO e.local VALUES (1, 0, 'a', 1)");
  await two.run("INSERT INTO e.local VALUES (1, 1, 'b', 1)");
  const users = { measures: ['users'] };
  const encoded = await rollupOver('e', one.address(), {}, { ...users, distinct: { users: { method: 'encoded' } } });
  await workOffQueue();
  await two.run("INSERT INTO e.local VALUES (2, 1, 'b', 1), (2, 1, 'c', 1)");
  expect(await encoded.refresh()).toEqual(['2']);
  expect(await encoded.answer(users)).toEqual(['rollup', '3']);
});

it('keeps as history an expiry on one shard that an insert hides, while the other has yet to expire', async () => {
  const table = { database: 'h', name: 't' };
  const read = async () => (await readFingerprints(one.warehouse(), [table])).tables.get('h.t')!;
  await cluster.run(
    ...spread('h', SHARDS, '(shop UInt8, ends DateTime) ENGINE = MergeTree ORDER BY shop TTL ends'),
    'SYSTEM STOP MERGES h.local',
    "INSERT INTO h.local VALUES (0, '2001-01-01'), (0, '2100-01-01')",
  );
  const fingerprint = fingerprintOf(await read(), 'all');
  await two.run(
    "INSERT INTO h.local VALUES (0, '2100-01-01')",
    'SYSTEM START MERGES h.local',
    'OPTIMIZE TABLE h.local FINAL',
  );

  const { history } = noteHistory({ fingerprint, raced: false, heldRows: 1, builtAt: 0 }, await read(), 'all');
  expect(history).toEqual({ rows: 4, wasGone: false });
});

it('joins one Distributed table to another, and refuses a default that a shard has not written', async () => {
  await cluster.run(...spread('j'), 'CREATE TABLE j.same AS j.t');
  await one.run("INSERT INTO j.local VALUES (1, 0, '', 1)");
  await two.run("INSERT INTO j.local VALUES (1, 0, '', 2)");
  const joins: DatasetInput['joins'] = [{ alias: 'g', table: 'j.same', type: 'inner', on: [['f.shop', 'g.shop']] }];
  const joined = await rollupOver('j', one.address(), { joins });
  await workOffQueue();
  expect(await joined.answer()).toEqual(['rollup', '6']);

  await cluster.run(...['local', 't'].map((name) => `ALTER TABLE j.${name} ADD COLUMN luck UInt32 DEFAULT rand()`));
  const lucky = rollupOver('j', one.address(), { dimensions: { luck: { sql: 'f.luck' } } }, { dimensions: ['luck'] });
  await expect(lucky).rejects.toThrow('in the default of "luck"');
});

it('fails a read of another replica than the one that was fingerprinted', async () => {
  await cluster.run(...spread('p', REPLICAS));
  await one.run("INSERT INTO p.local VALUES (1, 0, '', 1)");
  const [warehouse, table] = [one.warehouse(), { database: 'p', name: 't' }];
  const held = heldTo(warehouse, await readFingerprints(warehouse, [table]), [table]);
  const read = (settings: Sql) => held.rows(sql`SELECT v FROM p.t SETTINGS ${settings}`, { purpose: 'check' });

  expect(await read(sql`prefer_localhost_replica = 0`)).toEqual([{ v: 1 }]);
  const second = sql`prefer_localhost_replica = 0, load_balancing = 'first_or_random', load_balancing_first_offset = 1`;
  await expect(read(second)).rejects.toThrow('another replica');
});

describe('behind a load balancer', () => {
  let balancer: Awaited<ReturnType<typeof startBalancer>>;
  let lagging: Awaited<ReturnType<typeof rollupOver>>;
  const isFingerprint = (request: string) => request.includes('viewkeeper-fingerprint-');
  beforeAll(async () => {
    await cluster.run('CREATE DATABASE b', `CREATE TABLE b.t ${LOCAL}`, "INSERT INTO b.t VALUES (1, 0, '', 1)");
    await one.run("INSERT INTO b.t VALUES (2, 0, '', 2)");
    balancer = await startBalancer([one.address(), two.address()]);
    balancer.choose = () => 0;
    lagging = await rollupOver('b', balancer.address, {});
    await workOffQueue();
  });
  afterAll(() => balancer.close());

  it('sends one server nothing but a chart and its fingerprint reads, in no session', async () => {
    await lagging.ask({ ...total, use: 'source' });
    const before = balancer.requests.length;
    expect(await lagging.answer()).toEqual(['rollup', '3']);
    const sent = balancer.requests.slice(before).filter((request) => !request.includes('system.settings'));
    expect(sent.filter((request) => !isFingerprint(request))).toHaveLength(1);
    expect(balancer.requests.filter((request) => request.includes('session_id'))).toEqual([]);
  });

  it("neither answers from, nor keeps, the rows of a node that lacks some of the rollup's", async () => {
    const copy = (await one.send('SHOW CREATE b_own.b FORMAT RawBLOB')).trim();
    await two.run('CREATE DATABASE b_own', copy);
    await closeWarehouses();
    balancer.choose = (request) => (request.includes('viewkeeper-chart-') ? 1 : 0);
    const { route, rows } = await lagging.ask();
    expect([route.kind, rows]).toEqual(['source', [{ total: 1 }]]);
    balancer.choose = () => 0;
    expect((await lagging.ask({ ...total, use: 'auto' })).rows).toEqual([{ total: 3 }]);
  });

  it('records no build that read a node which lacks source rows', async () => {
    await one.run("INSERT INTO b.t VALUES (2, 0, '', 4)");
    balancer.choose = (request) => (request.includes('viewkeeper-refresh-') ? 1 : 0);
    expect(await lagging.refresh()).toContain('another node');
    balancer.choose = () => 0;
    expect(await lagging.answer()).toEqual(['hybrid', '7']);
  });

  it('keeps to one node of a round robin, and builds and answers there', async () => {
    await two.run('DROP DATABASE b_own');
    await closeWarehouses();
    balancer.choose = balancer.inTurn;
    for (let i = 0; i < 3; i++) expect([1, 7]).toContain((await lagging.ask()).rows[0]!.total);
    expect(await lagging.refresh()).toBeInstanceOf(Array);
    const [source] = (await lagging.ask({ ...total, use: 'source' })).rows;
    const answers = await Promise.all([1, 2, 3].map((limit) => lagging.answer({ ...total, limit })));
    expect(answers).toEqual(Array(3).fill(['rollup', String(source!.total)]));
  });
});
