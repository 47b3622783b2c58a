import { beforeAll, describe, expect, test } from 'vitest';
import { watchAlerts } from '@/lib/alerts/watch';
import { MINUTE } from '@/lib/core/time';
import { readCluster } from '@/lib/engines/clickhouse/cluster';
import { clusterNotices } from '@/lib/engines/clickhouse/cluster-notices';
import { gather } from '@/lib/engines/clickhouse/cluster-reads';
import { createKeyedTable } from '@/lib/engines/clickhouse/keyed-tables';
import { exchangeTables } from '@/lib/engines/clickhouse/managed-tables';
import { place } from '@/lib/engines/clickhouse/placement';
import { readRunningWrites } from '@/lib/engines/clickhouse/running-writes';
import { FAMILIES } from '@/lib/metrics/families';
import { display, param, sql as query, trustedSql } from '@/lib/sql/template';
import { store } from '@/lib/store/store';
import { REPLICAS, SHARDS, useCluster } from '@/testing/cluster';
import { api, incremental, refresh, refreshable, SOURCE, watchedDatabase } from '@/testing/monitor';
import { useStore } from '@/testing/store';
import { firstSurvey } from './first-survey';
import { scanConnection } from './scan';

const users = { local: { grants: ['GRANT SELECT ON system.*'] }, reader: { settings: { readonly: 1 } } };
const cluster = useCluster({ users }, { logs: ['query_log', 'query_views_log'] });
const { one, two } = cluster;
useStore();

const noticesOf = async (user: string, name = SHARDS) => clusterNotices(await readCluster(one.warehouse(user, name)));

test('an unknown cluster and a missing grant each name their remedy', async () => {
  expect(await noticesOf('app', "it's")).toMatchObject([
    { code: 'cluster-unknown', remedy: expect.stringContaining('replicas, shards') },
  ]);
  expect(await noticesOf('local')).toMatchObject([
    { code: 'cluster-denied', remedy: 'As a ClickHouse admin, run: GRANT READ ON REMOTE TO `local`' },
  ]);
});

test('a node without a log fails nothing, even for a user who may not leave it out', async () => {
  await one.run('CREATE TABLE written ENGINE = MergeTree ORDER BY x AS SELECT 1 AS x', 'SYSTEM FLUSH LOGS part_log');
  const warehouse = one.warehouse('reader', SHARDS);
  const nodes = gather(warehouse, await readCluster(warehouse));
  const statement = query`SELECT DISTINCT ${nodes.node} AS node FROM ${nodes.from('part_log', query`rows = 1`)}`;
  expect(await nodes.rows(statement, { purpose: 'scan' })).toEqual([{ node: one.name }]);
});

test('with a Keeper, a rollup and its export are planned on every replica, in SQL that the server parses', async () => {
  const fact = 'CREATE TABLE $.t (p UInt8, k String) ENGINE = MergeTree PARTITION BY p ORDER BY k';
  const options = { cluster: REPLICAS, ownDatabase: 'own' };
  const { connection } = await watchedDatabase(one, [fact, "INSERT INTO $.t VALUES (1, 'a')"], options);
  // It stands in for a Keeper, without which none of these statements can run.
  await one.run('CREATE TABLE system.zookeeper (name String) ENGINE = Null');
  const fields = { dimensions: { k: { sql: 't.k' } }, measures: { rows: { agg: 'count' } } };
  await api.datasets.save({ name: 'facts', connection, source: { alias: 't', table: `${connection}.t` }, ...fields });
  const rollup = { dataset: 'facts', dimensions: ['k'], measures: ['rows'] };
  await api.rollups.save({ ...rollup, name: 'by_k', refresh: { mode: 'manual' } });
  const { sql } = await api.refresh.view({ connection, id: 'own.by_k', confirm: false });
  const { refreshable, incremental } = await api.rollups.export({ ...rollup, name: 'native' });
  const exported = [refreshable, incremental].flatMap((script) => script.steps.flatMap(({ statements }) => statements));

  expect(sql.map((text) => text.replaceAll(/_staging_\w+/g, 'staging').split('\n')[0])).toEqual([
    'CREATE DATABASE IF NOT EXISTS own ON CLUSTER replicas',
    'CREATE TABLE own.staging ON CLUSTER replicas',
    'RENAME TABLE own.staging TO own.by_k ON CLUSTER replicas',
    'CREATE TABLE own.staging ON CLUSTER replicas AS own.by_k',
    'INSERT INTO own.staging',
    expect.stringMatching(/^ALTER TABLE own.by_k REPLACE PARTITION ID '\d+' FROM own.staging$/),
    'DROP TABLE IF EXISTS own.staging ON CLUSTER replicas SYNC',
  ]);
  expect(sql[1]).toContain("ENGINE = ReplicatedMergeTree('/clickhouse/tables/{uuid}/viewkeeper', '{replica}')");
  const onOneNode = exported.filter((text) => /^(CREATE|ALTER)/.test(text) && !text.includes(' ON CLUSTER replicas'));
  expect(onOneNode).toEqual([`ALTER TABLE ${connection}.native DROP PARTITION 1`]);
  const others = [
    exchangeTables({ database: 'own', name: 'a' }, { database: 'own', name: 'b' }),
    createKeyedTable({ database: 'own', name: 'a' }, trustedSql('SELECT 1 AS x'), { partitionBy: [], orderBy: [] }, ''),
  ].flatMap((statement) => [
    display(place(statement, { family: 'Replicated', path: '/p/{uuid}', cluster: 'a-b' })),
    display(place(statement, { family: 'Shared', path: null, cluster: null })),
  ]);
  const texts = param([...sql, ...exported, ...others], 'Array(String)');
  const unparsed = query`SELECT arrayJoin(${texts}) AS text WHERE formatQueryOrNull(text) IS NULL`;
  expect(await one.warehouse().rows(unparsed, { purpose: 'check' })).toEqual([]);
  await api.connections.remove({ connection });
});

describe('two shards, in one story', () => {
  let db: Awaited<ReturnType<typeof watchedDatabase>>;
  const on = (node: typeof one, ...texts: (string | string[])[]) =>
    node.run(...texts.flat().map((text) => text.replaceAll('$', db.connection)));
  const insert = (v: number) => `INSERT INTO $.t VALUES (1, 0, ${v})`;
  const READ = 'SELECT sum(total) FROM $.v';
  async function scan(nodes = [one, two]) {
    await Promise.all(nodes.map((node) => node.run('SYSTEM FLUSH LOGS')));
    await scanConnection(db.connection);
    return api.views.scanState({ connection: db.connection });
  }
  async function counted() {
    const where = { connectionId: db.connection, viewId: db.ref().id };
    const { _sum } = await store().run.aggregate({ where, _sum: { inserts: true, failedInserts: true } });
    return { ..._sum, hits: (await api.usage.ofView(db.ref())).hits };
  }
  const unused = async () =>
    (await api.usage.unused({ connection: db.connection })).views?.map(({ id }) => db.shorten(id));

  beforeAll(async () => {
    const failsOn = (v: number) => `SELECT p, sum(v + throwIf(v = ${v}, 'unlucky')) AS total FROM $.t GROUP BY p`;
    const statements = [SOURCE[0], incremental('v', failsOn(13)), refreshable('r', failsOn(7))];
    db = await watchedDatabase({ ...one, run: cluster.run }, statements, { cluster: SHARDS });
    await on(one, `CREATE TABLE $.everywhere AS $.v ENGINE = Distributed(${SHARDS}, $, v)`);
  });

  test('counts the inserts, refreshes and reads of both, and a distributed query once', async () => {
    await on(one, insert(1), refresh('r'), 'SELECT sum(total) FROM $.everywhere');
    await on(two, insert(1), insert(2), READ, READ);
    const { notices } = await scan();

    expect(await counted()).toEqual({ inserts: 3, failedInserts: 0, hits: 3 });
    expect((await api.runs.ofView(db.ref('r'))).runs).toHaveLength(3);
    expect(await unused()).toEqual(['$.r']);
    expect(notices).toMatchObject([{ code: 'cluster-lacks-part-log', message: expect.stringContaining(two.name) }]);
    for (const name of ['v', 'r']) {
      expect(await db.view(name)).toMatchObject({
        health: 'fresh',
        reason: expect.stringContaining(`the partitions of node ${one.name} alone`),
      });
    }
  });

  test('an action, and a verification, say that they reach one node', async () => {
    const oneNode = expect.stringContaining('one node of the cluster "shards"');
    expect((await api.refresh.view({ ...db.ref('r'), confirm: false })).warnings).toEqual([oneNode]);
    expect(await api.verify.run(db.ref())).toMatchObject({ result: 'match', reason: oneNode });
  });

  test('sees an insert that runs on the other node', async () => {
    const slow = `INSERT INTO FUNCTION null('x UInt8') SELECT sleepEachRow(0.1) FROM numbers(600) SETTINGS max_block_size = 1`;
    const running = two.send(slow, { query_id: 'slow' }).catch(() => undefined);
    const warehouse = one.warehouse('app', SHARDS);
    await expect.poll(() => readRunningWrites(warehouse)).toHaveLength(1);
    await two.run(`KILL QUERY WHERE query_id = 'slow'`);
    await running;
  });

  test('a node that is down is named, and leaves nothing fresh or unused, nor takes back what was counted', async () => {
    await two.run('SYSTEM STOP LISTEN TCP');
    await on(two, insert(7), READ);
    await expect(on(two, insert(13))).rejects.toThrow('unlucky');
    await expect(on(two, refresh('r'))).rejects.toThrow('unlucky');
    await on(one, insert(1), refresh('r'), READ);
    const state = await scan([one]);

    expect(state.notices).toMatchObject([{ code: 'cluster-node-down', message: expect.stringContaining(two.name) }]);
    for (const name of ['v', 'r']) {
      expect(await db.view(name)).toMatchObject({ health: 'unknown', reason: expect.stringContaining(two.name) });
    }
    expect(await unused()).toBeUndefined();
    expect(await counted()).toEqual({ inserts: 4, failedInserts: 0, hits: 4 });
    const metric = FAMILIES.find(({ name }) => name === 'cluster_node_up')?.samples({ scan: state }, 0);
    expect(metric?.map(([{ node }, value]) => [node, value])).toEqual([
      [one.name, true],
      [two.name, false],
    ]);
  });

  test('it raises an alert, and the check names it even for a user who may not skip it', async () => {
    await watchAlerts();
    await scan([]);
    await watchAlerts(new Date(Date.now() + 2 * MINUTE));
    expect((await api.alerts.list({ connection: db.connection })).alerts).toMatchObject([
      { kind: 'nodeDown', title: `The node ${two.name} is down` },
    ]);
    const check = await api.capabilities.test({ connection: 'draft', url: one.address('reader'), cluster: SHARDS });
    expect(check.cluster).toMatchObject({
      nodes: [
        { state: 'up', answering: true },
        { name: two.name, state: 'down' },
      ],
      notices: [{ code: 'cluster-node-down' }, { remedy: expect.stringContaining('readonly = 2') }],
    });
  });

  test("once it is back its rows are counted once, and its failures outlast the other's successes", async () => {
    await two.run('SYSTEM START LISTEN TCP');
    await scan();

    expect(await counted()).toEqual({ inserts: 6, failedInserts: 1, hits: 5 });
    expect(await db.view('v')).toMatchObject({
      health: 'failing',
      reason: expect.stringContaining(`It is rejecting inserts into its source on node ${two.name}: unlucky`),
    });
    expect(await db.view('r')).toMatchObject({
      health: 'failing',
      reason: expect.stringContaining(`Its last refresh failed on node ${two.name}: unlucky`),
    });
  });

  test('what was counted of a node stands when it comes back without its logs', async () => {
    await two.stop();
    await scan([]);
    await two.restart();
    await on(two, insert(1), READ);
    await scan();

    expect(await counted()).toEqual({ inserts: 7, failedInserts: 1, hits: 6 });
    expect((await db.view('v')).health).not.toBe('failing');
  });

  test("reads the other node's log when the answering one has none", async () => {
    await one.run('DROP TABLE system.query_views_log SYNC');
    await expect(on(two, insert(13))).rejects.toThrow('unlucky');
    await two.run('SYSTEM FLUSH LOGS');
    const { evidence, notices } = await firstSurvey(one.warehouse('app', SHARDS));

    expect(evidence.pushes?.get(db.ref().id)?.failingOn).toEqual([two.name]);
    expect(notices.map(({ code }) => code)).toEqual(['cluster-lacks-query-views-log', 'cluster-lacks-part-log']);
  });
});
