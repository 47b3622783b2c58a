import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { byConnection } from '@/lib/connections/by-connection';
import { saveConnection } from '@/lib/connections/connections';
import { MAX_DEPTH } from '@/lib/sql/parser/cursor';
import { useClickHouse } from '@/testing/clickhouse';
import { api, incremental, refresh, refreshable, SOURCE, watchedDatabase } from '@/testing/monitor';
import { useStore } from '@/testing/store';
import { watchInserts } from '@/testing/store-inserts';
import { scanConnection } from './scan';

useStore();

const SYSTEM_TABLES = [
  'parts',
  'mutations',
  'row_policies',
  'view_refreshes',
  'part_log',
  'query_log',
  'query_views_log',
];
const selectOn = (tables: string[]) => tables.map((table) => `GRANT SELECT ON system.${table}`);
const allBut = (table: string) => ({
  grants: [
    'GRANT SHOW TABLES, SYSTEM FLUSH LOGS ON *.*',
    ...selectOn(SYSTEM_TABLES.filter((other) => other !== table)),
  ],
});
const VIEWS = [SOURCE, incremental('i'), refreshable('r')];
const INSERT = 'INSERT INTO $.t VALUES (1, 100, 1)';
const DELETE = 'ALTER TABLE $.t DELETE WHERE k = 1';
const NEXT_SECOND = 'SELECT sleep(1)';
// The server takes this, and the parser's limit on nesting does not.
const UNREADABLE = `SELECT p${' + 1'.repeat(MAX_DEPTH + 1)} AS deep FROM $.t`;

describe('with every log on', () => {
  const clickhouse = useClickHouse({
    users: {
      reader: { ...allBut(''), settings: { readonly: 1 } },
      narrow: { grants: ['GRANT SHOW TABLES ON *.*', 'REVOKE SHOW TABLES ON private.*', ...selectOn(SYSTEM_TABLES)] },
      nobody: { grants: ['GRANT SELECT ON system.one'] },
      counted: {},
      ...Object.fromEntries(SYSTEM_TABLES.map((table) => [`no_${table}`, allBut(table)])),
    },
  });
  // A log has no table until its first flush.
  beforeAll(() => clickhouse.run('SYSTEM FLUSH LOGS'));
  const healths = async (connection: string) =>
    (await api.views.list({ connection })).views.map(({ health }) => health);

  test('a readonly = 1 user who may read no data monitors everything', async () => {
    const db = await watchedDatabase(clickhouse, VIEWS, { user: 'reader' });
    expect((await db.scan()).notices).toEqual([]);
    await db.scan(DELETE);
    expect([await db.unfresh('i'), await db.unfresh('r')]).toEqual([{ 't/2': 'suspect' }, { 't/2': 'changed' }]);
  });

  test.each([
    ['parts', ['unknown', 'unknown']],
    ['view_refreshes', ['stale', 'unknown']],
    ['mutations', ['stale', 'behind']],
    ['part_log', ['stale', 'behind']],
    ['query_log', ['stale', 'behind']],
    ['query_views_log', ['stale', 'behind']],
  ])('without a grant on system.%s, a notice has the GRANT and the rest works', async (table, expected) => {
    const db = await watchedDatabase(clickhouse, VIEWS, { user: `no_${table}` });
    await db.scan();
    const { notices, status } = await db.scan('ALTER TABLE $.t DROP PARTITION 2');
    expect(status).toBe('ok');
    expect(notices.map(({ remedy }) => remedy)).toEqual([
      expect.stringContaining(`GRANT SELECT ON system.${table} TO no_${table}`),
    ]);
    expect(await healths(db.connection)).toEqual(expected);
  });

  test('a table that grants hide is not missing', async () => {
    const db = await watchedDatabase(
      clickhouse,
      [
        'CREATE DATABASE private',
        'CREATE TABLE private.t (p UInt8) ENGINE = MergeTree ORDER BY p',
        incremental('v', 'SELECT p FROM private.t'),
      ],
      { user: 'narrow' },
    );
    const grant = 'GRANT SHOW TABLES ON private.* TO narrow';
    expect((await db.scan()).notices).toMatchObject([{ code: 'tables-hidden', remedy: grant }]);
    expect(await db.view()).toMatchObject({ health: 'unknown', nextStep: grant });
  });

  test('an empty list comes with its cause', async () => {
    await saveConnection('blind', { url: clickhouse.address('nobody') });
    await saveConnection('typo', { url: clickhouse.address(), databases: ['shpo'] });
    expect((await api.views.scan({ connection: 'blind' })).notices).toContainEqual(
      expect.objectContaining({ remedy: 'GRANT SHOW TABLES ON *.* TO nobody' }),
    );
    expect((await api.views.scan({ connection: 'typo' })).notices).toMatchObject([
      { message: 'The database filter names shpo, which the server does not have.' },
    ]);
  });

  test('a definition that cannot be read costs only its own view', async () => {
    const db = await watchedDatabase(clickhouse, [...VIEWS, incremental('odd', UNREADABLE)]);
    // The server cannot load so deep a definition when it restarts.
    onTestFinished(() => db.run('DROP VIEW $.odd'));
    expect((await db.scan()).notices).toMatchObject([{ code: 'definitions-unreadable' }]);
    expect(await healths(db.connection)).toEqual(['fresh', 'unknown', 'fresh']);
    expect((await db.view('odd')).reason).toMatch(/could not be analysed: .*line 1, column \d+/);
  });

  test('a wrong password is stored as the cause', async () => {
    await saveConnection('wrong', { url: clickhouse.address().replace('test-password', 'guess') });
    await expect(api.views.scan({ connection: 'wrong' })).rejects.toThrow('refused the login');
    expect(await api.views.list({ connection: 'wrong' })).toMatchObject({
      views: [],
      scan: { status: 'failed', lastSuccessAt: null, error: { code: 'WAREHOUSE_LOGIN_FAILED' } },
    });
  });

  test('a scan sends as many queries for 21 views as for 2, and only reads system tables', async () => {
    const db = await watchedDatabase(clickhouse, VIEWS, { user: 'counted' });
    async function queriesOfFirstScan() {
      await db.forget();
      await db.run('SYSTEM FLUSH LOGS', 'TRUNCATE TABLE system.query_log', 'SELECT 1', 'SYSTEM FLUSH LOGS');
      await scanConnection(db.connection);
      await db.run('SYSTEM FLUSH LOGS');
      return clickhouse.rows<{ query_kind: string; databases: string[] }>(
        "SELECT query_kind, databases FROM system.query_log WHERE user = 'counted' AND type != 'QueryStart' AND query_id NOT LIKE 'viewkeeper-check-%'",
      );
    }
    const few = await queriesOfFirstScan();
    for (let i = 0; i < 19; i++) {
      await db.run(`CREATE TABLE $.t${i} CLONE AS $.t`, incremental(`v${i}`, `SELECT p FROM $.t${i}`));
    }
    const many = await queriesOfFirstScan();
    expect(await healths(db.connection)).toHaveLength(21);
    expect(many).toHaveLength(few.length);
    expect(new Set(many.map((query) => query.query_kind))).toEqual(new Set(['Select', 'Show']));
    expect(new Set(many.flatMap((query) => query.databases))).toEqual(new Set(['system']));
  });

  test('a scan writes only what changed, and another process carries on from the store', async () => {
    const db = await watchedDatabase(clickhouse, VIEWS);
    await db.scan();
    const written = await watchInserts(['SeenView', 'SeenTable', 'SeenPartition', 'HealthSample', 'DefinitionVersion']);
    byConnection('scan-memories').clear();
    await db.scan();
    expect(await written()).toEqual([]);
    await db.scan(INSERT);
    expect((await written()).filter((name) => name === 'SeenPartition' || name === 'HealthSample')).toEqual([
      'HealthSample',
      'SeenPartition',
    ]);
  });

  test('pages show what another process has stored since this one scanned', async () => {
    const db = await watchedDatabase(clickhouse, VIEWS);
    await db.scan();
    const copies = byConnection('scan-memories');
    const own = copies.get(db.connection);
    await db.scan(INSERT);
    const answer = await api.views.list({ connection: db.connection });
    copies.set(db.connection, own);

    expect(answer.views.map(({ health }) => health)).toEqual(['fresh', 'behind']);
    expect((await api.views.list({ connection: db.connection })).views).toMatchObject(
      answer.views.map(({ readsSparkline, ...view }) => view),
    );
  });

  test('a scan that is asked for during another still sees what came before the call', async () => {
    const db = await watchedDatabase(clickhouse, VIEWS);
    await db.scan();
    const earlier = [scanConnection(db.connection), scanConnection(db.connection)];
    await db.scan('ALTER TABLE $.t DROP PARTITION 2');
    expect(await db.unfresh('i')).toEqual({ 't/2': 'suspect' });
    await Promise.all(earlier);
  });

  test('nothing stays fresh when scans stop', async () => {
    const db = await watchedDatabase(clickhouse, VIEWS);
    await db.scan();
    vi.setSystemTime(Date.now() + 3_600_000);
    const view = await db.view('r').finally(vi.useRealTimers);
    expect(view).toMatchObject({ health: 'unknown', lastKnownHealth: 'fresh', scan: { status: 'overdue' } });
    expect(view.reason).toBe('Scans have stopped; 60 minutes ago it was fresh.');
  });

  test('a pause shows at once, and the last scan stands until it is old', async () => {
    const db = await watchedDatabase(clickhouse, VIEWS);
    await db.scan();
    await saveConnection(db.connection, { url: clickhouse.address(), paused: true });
    expect(await db.view('r')).toMatchObject({ health: 'fresh', scan: { status: 'paused', current: true } });
    vi.setSystemTime(Date.now() + 3_600_000);
    const view = await db.view('r').finally(vi.useRealTimers);
    expect(view).toMatchObject({ health: 'unknown', reason: 'Scans are paused; 60 minutes ago it was fresh.' });
  });

  test('an unreachable warehouse shows its last known state, and recovers', async () => {
    const db = await watchedDatabase(clickhouse, VIEWS);
    const { lastSuccessAt } = await db.scan(INSERT);
    await clickhouse.stop();
    await expect(api.views.scan({ connection: db.connection })).rejects.toThrow(
      /Nothing is listening|closed the connection/,
    );
    expect(await api.views.list({ connection: db.connection })).toMatchObject({
      scan: { status: 'failed', lastSuccessAt, error: { code: 'WAREHOUSE_UNREACHABLE' } },
      views: [
        { health: 'unknown', lastKnownHealth: 'fresh', lagSeconds: null, asOf: lastSuccessAt },
        { health: 'unknown', lastKnownHealth: 'behind' },
      ],
    });
    expect(await db.unfresh('i')).toEqual({ 't/1': 'unknown', 't/2': 'unknown', 't/3': 'unknown' });

    await clickhouse.restart();
    await db.scan(refresh('r'));
    expect(await healths(db.connection)).toEqual(['fresh', 'fresh']);
  });
});

describe('with every log off', () => {
  const clickhouse = useClickHouse({ logs: [], timezone: 'Asia/Tokyo' });

  test("a partition's date is the server's", async () => {
    const db = await watchedDatabase(clickhouse, [
      'CREATE TABLE $.t (at DateTime) ENGINE = MergeTree PARTITION BY toStartOfDay(at) ORDER BY at',
      incremental('v', 'SELECT at FROM $.t'),
    ]);
    await db.scan("INSERT INTO $.t VALUES ('2024-05-17 03:00:00')");
    const partitionId = String(Date.parse('2024-05-17T00:00:00+09:00') / 1000);
    expect(await db.partitions()).toMatchObject([{ partitionId, date: '2024-05-17' }]);
  });

  test('each log has a notice, and changes still show', async () => {
    const db = await watchedDatabase(clickhouse, VIEWS);
    const { notices } = await db.scan(NEXT_SECOND, refresh('r'));
    expect(notices.map(({ code }) => code).sort()).toEqual(['part-log-off', 'query-log-off', 'query-views-log-off']);
    expect(await db.view('i')).toMatchObject({
      health: 'fresh',
      caveats: [expect.any(String), expect.stringContaining('attached')],
    });
    expect((await db.view('r')).health).toBe('fresh');

    await db.scan(INSERT, DELETE);
    expect(await db.unfresh('r')).toEqual({ 't/1': 'changed', 't/2': 'changed' });
    await db.scan(refresh('r'));
    expect(await db.unfresh('r')).toEqual({});
  });

  test('on first sight, a mutation makes every partition that it passed over suspect', async () => {
    const db = await watchedDatabase(clickhouse, [SOURCE, incremental()]);
    await db.scan(DELETE, 'INSERT INTO $.t VALUES (4, 100, 1)');
    expect(await db.unfresh()).toEqual({ 't/1': 'suspect', 't/2': 'suspect', 't/3': 'suspect' });
  });

  test('a drop that may have come before or after a refresh is unknown, not fresh', async () => {
    const db = await watchedDatabase(clickhouse, [SOURCE, refreshable()]);
    await db.scan();
    await db.scan(refresh(), 'ALTER TABLE $.t DROP PARTITION 2');
    expect(await db.unfresh()).toEqual({ 't/2': 'unknown' });
    expect((await db.view()).reason).toContain('no log tells which came first');
  });
});
