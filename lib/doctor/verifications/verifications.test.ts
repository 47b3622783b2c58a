import { describe, expect, test } from 'vitest';
import { watchAlerts } from '@/lib/alerts/watch';
import { fingerprintOf, liveTableOf } from '@/lib/catalog/vouch';
import { saveConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { scanConnection } from '@/lib/monitor/scan';
import { loadLedger, restatePack } from '@/lib/refresh/ledger-store';
import { findManagedView } from '@/lib/refresh/managed-views';
import { store } from '@/lib/store/store';
import { apiAs } from '@/testing/api';
import { NO_LOGS, useClickHouse } from '@/testing/clickhouse';
import { watchedDatabase } from '@/testing/monitor';
import { useStore } from '@/testing/store';
import { recordVerification } from './record';
import { runScheduledVerifications } from './run-schedule';
import { loadSubject } from './verify-view';
import { verifyView as compareView } from '../verify/verify-view';

useStore();
const clickhouse = useClickHouse({ ...NO_LOGS, users: { reader: { settings: { readonly: 1 } } } });
const api = apiAs({ name: 'Ann' });

const table = (name: string) =>
  `CREATE TABLE $.${name} (p UInt8, k String, v Int64, note String) ENGINE = MergeTree PARTITION BY p ORDER BY k`;
const feeder = (name: string, source: string) =>
  `CREATE MATERIALIZED VIEW $.${name} TO $.totals AS SELECT p, k, sum(v) AS total FROM $.${source} GROUP BY p, k`;
const TOTALS = [
  table('t'),
  'CREATE TABLE $.totals (p UInt8, k String, total Int64) ENGINE = SummingMergeTree PARTITION BY p ORDER BY k',
  feeder('v', 't'),
  "INSERT INTO $.t VALUES (1, 'a', 10, ''), (2, 'private-key', 20, '')",
];
const spoil = (by: number) => `INSERT INTO $.totals VALUES (2, 'private-key', ${by})`;

async function world(statements: string[], options: Parameters<typeof watchedDatabase>[2] = {}) {
  const db = await watchedDatabase(clickhouse, statements, options);
  return {
    ...db,
    scan: (...texts: string[]) => db.run(...texts).then(() => scanConnection(db.connection)),
    verify: (name = 'v', partitions?: string[]) => api.verify.run({ ...db.ref(name), partitions }),
    health: async (name = 'v') => (await db.view(name)).health,
    verdicts: async (name = 'v') =>
      (await api.verify.get(db.ref(name))).partitions.map((each) => `${each.partitionId} ${each.result} ${each.since}`),
  };
}

describe('drift', () => {
  test('is found read-only in a view that no scan has stored, and makes every feeder stale until it matches', async () => {
    const db = await world([...TOTALS, table('u'), feeder('w', 'u'), spoil(5)], { user: 'reader', allowWrites: false });
    const { connection } = db;
    await expect(apiAs({ role: 'analyst' }).verify.run(db.ref())).rejects.toThrow('engineer');
    expect(await db.verify()).toMatchObject({
      result: 'drift',
      partitions: [
        { partitionId: '1', result: 'match' },
        { partitionId: '2', result: 'drift', groups: [{ expected: ['20'], actual: ['25'] }] },
      ],
    });
    const stale = {
      health: 'stale',
      reason: expect.stringContaining('drift: in 1 partition (2)'),
      driftedPartitions: 1,
    };
    expect([await db.view('v'), await db.view('w')]).toMatchObject([stale, stale]);
    expect(await db.partitions()).toMatchObject([
      { state: 'fresh', drifted: false },
      { state: 'suspect', drifted: true },
    ]);
    const kept = [store().verifyRun.findMany(), store().targetVerdict.findMany(), api.audit.list({})];
    expect(JSON.stringify(await Promise.all(kept))).not.toContain('private-key');
    await watchAlerts();
    expect((await api.alerts.list({ connection })).alerts).toMatchObject([{ kind: 'drifted' }, { kind: 'drifted' }]);

    await db.scan("INSERT INTO $.t VALUES (1, 'a', 1, ''), (2, 'b', 1, '')");
    expect([await db.health(), await db.verdicts()]).toEqual(['stale', ['1 match changed', '2 drift changed']]);

    await db.run(spoil(-5));
    expect((await db.verify('w', ['2'])).result).toBe('match');
    expect([await db.health(), await db.verdicts()]).toEqual(['fresh', ['1 match changed', '2 match unchanged']]);
    expect((await api.verify.get(db.ref())).history).toMatchObject([
      { result: 'match', whole: false, actor: 'Ann' },
      { result: 'drift', whole: true, matched: 1, drifted: 1 },
    ]);
    await watchAlerts();
    await db.scan();
    await watchAlerts(new Date(Date.now() + 60_000));
    expect((await api.alerts.list({ connection })).alerts).toEqual([]);
  });

  test('is accepted only with a reason, and only until the partition changes', async () => {
    const db = await world([...TOTALS, spoil(5)]);
    await db.verify();
    await expect(api.views.accept(db.ref())).rejects.toThrow('give a "reason"');
    expect(await api.views.accept({ ...db.ref(), targetPartitions: ['2'], reason: 'A refund' })).toEqual({
      accepted: 1,
    });
    const accepted = { by: 'Ann', reason: 'A refund' };
    expect((await db.partitions())[1]).toMatchObject({ state: 'fresh', accepted });
    expect((await api.audit.list({})).entries[0]).toMatchObject({ reason: 'A refund' });
    expect((await db.verify()).partitions[1]).toMatchObject({ result: 'drift', accepted });
    expect(await db.health()).toBe('fresh');

    await db.run(spoil(1));
    expect((await db.verify()).partitions[1]).toMatchObject({ result: 'drift', accepted: null });
    expect(await db.health()).toBe('stale');
  });

  test('ends when another table takes the place of the target, as in a full refresh', async () => {
    const db = await world([...TOTALS, spoil(5), 'CREATE TABLE $.next AS $.totals']);
    await db.verify();
    await db.scan('INSERT INTO $.next SELECT p, k, v FROM $.t', 'EXCHANGE TABLES $.next AND $.totals');
    expect([await db.health(), await db.verdicts()]).toEqual(['fresh', ['1 match replaced', '2 drift replaced']]);
  });

  test('in a rollup takes it out of service until it is rebuilt', async () => {
    const db = await world(TOTALS);
    const { connection } = db;
    await api.datasets.save({
      ...{ name: 'worth', connection, source: { alias: 't', table: `${connection}.t` } },
      ...{ dimensions: { k: { sql: 't.k' } }, measures: { total: { agg: 'sum', sql: 't.v' } } },
    });
    const rollup = { name: 'worth', dataset: 'worth', dimensions: ['k'], measures: ['total'] };
    const refresh = () => api.rollups.refresh({ name: 'worth', wait: true });
    await api.rollups.save(rollup).then(refresh);
    const view = { connection, id: 'viewkeeper.worth' };
    const answer = async () => {
      const { rows, route } = await api.charts.query({ dataset: 'worth', measures: ['total'] });
      return [route.kind, rows[0]?.total];
    };
    expect([(await api.verify.run(view)).result, await answer()]).toEqual(['match', ['rollup', 30]]);

    // As if a build had lost rows: the ledger vouches for the table as it is.
    await db.run("ALTER TABLE viewkeeper.worth DELETE WHERE _source_partition = '2'");
    const managed = (await findManagedView(connection, view.id))!;
    const [pack] = await loadLedger(managed);
    const live = await readFingerprints(await warehouseOf({ id: connection }), [managed.table]);
    await restatePack(managed.key, pack!, { ...pack!, own: fingerprintOf(liveTableOf(live, managed.table), '1') });
    expect(await answer()).toEqual(['rollup', 10]);

    expect([(await api.verify.run(view)).result, await answer()]).toEqual(['drift', ['source', 30]]);
    expect((await api.views.get(view)).health).toBe('stale');
    await expect(api.views.accept({ ...view, reason: 'Near enough' })).rejects.toThrow('Refresh it');

    await refresh();
    await db.scan();
    expect([(await api.views.get(view)).health, await answer()]).toEqual(['fresh', ['rollup', 30]]);
  });
});

test('a match clears the suspect partitions that it compared, and no change made after it', async () => {
  const db = await world(TOTALS);
  const annotate = (note: string, where: string) => `ALTER TABLE $.t UPDATE note = '${note}' WHERE ${where}`;
  await db.scan();
  await db.scan(annotate('x', '1'));
  expect(await db.unfresh()).toEqual({ 't/1': 'suspect', 't/2': 'suspect' });
  await db.verify('v', ['1']);
  expect(await db.unfresh()).toEqual({ 't/2': 'suspect' });

  const subject = await loadSubject(db.connection, db.ref().id);
  const verification = await compareView(await warehouseOf({ id: db.connection }), db.ref().id);
  await db.scan('ALTER TABLE $.t DROP PARTITION 1');
  await recordVerification(subject, verification, { whole: true, isUndone: false });
  expect([verification.answer.result, await db.unfresh()]).toEqual(['match', { 't/1': 'suspect' }]);
});

test('a partition that nothing has is refused, and neither that nor a cancelled verification is stored', async () => {
  const db = await world(TOTALS);
  await expect(db.verify('v', ['1', '99'])).rejects.toThrow('for a partition "99"');
  await expect(api.verify.run(db.ref(), { signal: AbortSignal.abort() })).rejects.toThrow('cancelled');
  expect(await api.verify.get(db.ref())).toMatchObject({ partitions: [], history: [] });
});

test('a view that reads a blocked column is not compared, and one that does not is', async () => {
  const db = await world(TOTALS);
  const block = (column: string) =>
    api.access.block({ connection: db.connection, table: `${db.connection}.t`, column, confirm: true });
  await block('note');
  expect((await db.verify()).result).toBe('match');
  await block('v');
  await expect(db.verify()).rejects.toThrow(`the column "v" of ${db.connection}.t is blocked`);
});

describe('the schedule', () => {
  const turn = () => runScheduledVerifications(new AbortController().signal);

  test('waits to be switched on, rests while paused or exempt, and verifies once with two workers', async () => {
    const db = await world([...TOTALS, spoil(5)]);
    const { connection } = db;
    const runs = async () => turn().then(async () => (await api.verify.get(db.ref())).history);
    const pause = (paused: boolean) => saveConnection(connection, { url: clickhouse.address(), paused });
    await db.scan();
    expect(await runs()).toEqual([]);
    await api.verify.saveSchedule({ connection, enabled: true });
    await pause(true);
    expect(await runs()).toEqual([]);
    await pause(false);
    await api.verify.exempt({ ...db.ref(), exempt: true });
    expect(await runs()).toEqual([]);
    await api.verify.exempt({ ...db.ref(), exempt: false });

    await Promise.all([turn(), turn()]);
    expect(await runs()).toMatchObject([{ trigger: 'schedule', result: 'drift' }]);
    expect(await db.health()).toBe('stale');
    const { spent } = await api.verify.saveSchedule({ connection, enabled: false });
    expect([spent.verifications, spent.bytes > 0]).toEqual([1, true]);
  });

  test('stops a statement that would overrun the budget, and starts none once that is spent', async () => {
    const db = await world([...TOTALS, "INSERT INTO $.t SELECT 1, 'a', rand(), '' FROM numbers(300000)"]);
    const { connection } = db;
    await db.scan();
    await api.verify.saveSchedule({ connection, enabled: true, bytesPerDay: 2_000_000 });
    await turn();
    const stopped = { result: 'unverifiable', reason: expect.stringContaining('max bytes: 488.28 KiB') };
    expect((await api.verify.get(db.ref())).partitions[0]).toMatchObject(stopped);
    expect((await api.verify.schedule({ connection })).spent.bytes).toBeGreaterThanOrEqual(500_000);

    expect(await api.verify.saveSchedule({ connection, bytesPerDay: 500_000 })).toMatchObject({ exhausted: true });
    await db.scan('CREATE MATERIALIZED VIEW $.later ENGINE = MergeTree ORDER BY k AS SELECT k FROM $.t WHERE p = 3');
    await turn();
    expect((await api.verify.schedule({ connection })).spent.verifications).toBe(1);
  });
});
