import { beforeAll, describe, expect, test } from 'vitest';
import { useClickHouse } from '@/testing/clickhouse';
import { api, incremental, refresh, refreshable, SETTINGS, SOURCE, watchedDatabase } from '@/testing/monitor';
import { useStore } from '@/testing/store';
import { scanConnection } from '../scan';

const clickhouse = useClickHouse();
useStore();

const watch = (...statements: (string | string[])[]) => watchedDatabase(clickhouse, statements);
const STAGED = ['CREATE TABLE $.staged AS $.t', 'INSERT INTO $.staged VALUES (2, 100, 1)'];
const MERGE = 'OPTIMIZE TABLE $.t FINAL';

// What happens, and the partitions that then differ in a refreshable and in an incremental view.
const CHANGES: [string, string[], object, object][] = [
  ['an insert', ['INSERT INTO $.t VALUES (2, 100, 1)'], { 2: 'changed' }, {}],
  ['an insert that was merged', ['INSERT INTO $.t VALUES (2, 100, 1)', MERGE], { 2: 'changed' }, {}],
  ['a new partition', ['INSERT INTO $.t VALUES (4, 100, 1)'], { 4: 'added' }, {}],
  ['ALTER UPDATE', ['ALTER TABLE $.t UPDATE v = 0 WHERE k = 1'], { 2: 'changed' }, { 2: 'suspect' }],
  ['ALTER DELETE', ['ALTER TABLE $.t DELETE WHERE k = 1'], { 2: 'changed' }, { 2: 'suspect' }],
  ['ALTER DELETE of a whole partition', ['ALTER TABLE $.t DELETE WHERE p = 2'], { 2: 'dropped' }, { 2: 'suspect' }],
  ['a lightweight delete', ['DELETE FROM $.t WHERE k = 1'], { 2: 'changed' }, { 2: 'suspect' }],
  ['a lightweight update', ['UPDATE $.t SET v = 0 WHERE k = 1'], { 2: 'changed' }, { 2: 'suspect' }],
  ['DROP PARTITION', ['ALTER TABLE $.t DROP PARTITION 2'], { 2: 'dropped' }, { 2: 'suspect' }],
  [
    'a reload of as many rows',
    ['ALTER TABLE $.t DROP PARTITION 2', 'INSERT INTO $.t SELECT 2, number, 0 FROM numbers(4)'],
    { 2: 'changed' },
    { 2: 'suspect' },
  ],
  [
    'REPLACE PARTITION',
    [...STAGED, 'ALTER TABLE $.t REPLACE PARTITION 2 FROM $.staged'],
    { 2: 'changed' },
    { 2: 'suspect' },
  ],
  [
    'ATTACH PARTITION',
    [...STAGED, 'ALTER TABLE $.t ATTACH PARTITION 2 FROM $.staged'],
    { 2: 'changed' },
    { 2: 'suspect' },
  ],
  [
    'a delete in one partition beside an insert in another',
    ['INSERT INTO $.t VALUES (3, 100, 1)', 'ALTER TABLE $.t DELETE WHERE k = 1'],
    { 2: 'changed', 3: 'changed' },
    { 2: 'suspect' },
  ],
  ['a merge', [MERGE], {}, {}],
  ['a merge and a mutation that matches no row', [MERGE, 'ALTER TABLE $.t DELETE WHERE k = 999'], {}, {}],
  ['a new index', ['ALTER TABLE $.t ADD INDEX i v TYPE minmax', 'ALTER TABLE $.t MATERIALIZE INDEX i'], {}, {}],
];

describe('each kind of change', () => {
  const seen: Record<string, object[]> = {};

  // Each case has tables of its own, so that all can share their scans.
  beforeAll(async () => {
    const db = await watch();
    const inEveryCase = (statements: (change: string[]) => string[]) =>
      Promise.all(
        CHANGES.map(([, change], i) => db.run(statements(change).map((text) => text.replace(/\$\.\w+/g, `$&_${i}`)))),
      );
    async function look(stage: string) {
      await db.scan();
      const { views } = await api.views.list({ connection: db.connection });
      const outcome = async (name: string) => ({
        health: views.find((view) => view.name === name)?.health,
        partitions: Object.fromEntries(
          Object.entries(await db.unfresh(name)).map(([id, state]) => [id.split('/')[1], state]),
        ),
      });
      seen[stage] = await Promise.all(CHANGES.map(async (_, i) => [await outcome(`r_${i}`), await outcome(`i_${i}`)]));
    }
    await inEveryCase(() => [...SOURCE, incremental('i'), ...refreshable('r')]);
    await look('before');
    await inEveryCase((change) => change);
    await look('after');
    await db.forget();
    await look('firstSight');
    await inEveryCase(() => refresh('r'));
    await look('refreshed');
  });

  const outcome = (partitions: object, health: string) => ({
    health: Object.keys(partitions).length > 0 ? health : 'fresh',
    partitions,
  });
  const FRESH = outcome({}, 'fresh');

  describe.each(
    CHANGES.map(([title, , r, i], index) => [title, index, outcome(r, 'behind'), outcome(i, 'stale')] as const),
  )('%s', (_, index, inRefreshable, inIncremental) => {
    test('shows between two scans', () => {
      expect(seen.before[index]).toEqual([FRESH, FRESH]);
      expect(seen.after[index]).toEqual([inRefreshable, inIncremental]);
    });

    test('shows on first sight', () => expect(seen.firstSight[index]).toEqual([inRefreshable, inIncremental]));

    test('is cleared by a refresh only in the refreshable view', () =>
      expect(seen.refreshed[index]).toEqual([FRESH, inIncremental]));
  });
});

describe('a refreshable view', () => {
  test('lists every partition, with its rows then and now', async () => {
    const db = await watch(SOURCE, refreshable());
    await db.scan();
    await db.scan('INSERT INTO $.t VALUES (2, 100, 1), (10, 101, 1)', 'ALTER TABLE $.t DROP PARTITION 3');
    expect(await db.partitions()).toMatchObject([
      { table: '$.t', partitionId: '1', state: 'fresh', rowsThen: 4, rowsNow: 4, since: null },
      { partitionId: '2', state: 'changed', rowsThen: 4, rowsNow: 5, reason: 'In $.t, rows were inserted' },
      { partitionId: '3', state: 'dropped', rowsThen: 4, rowsNow: 0 },
      { partitionId: '10', state: 'added', rowsThen: 0, rowsNow: 1 },
    ]);
    expect(await db.view()).toMatchObject({ stalePartitions: 3, totalPartitions: 4 });
  });

  test('lags from the oldest change that it lacks', async () => {
    const db = await watch(SOURCE, refreshable());
    await db.scan();
    await db.scan('INSERT INTO $.t VALUES (2, 100, 1)', 'SELECT sleep(2)', 'INSERT INTO $.t VALUES (2, 101, 1)');
    const [logged] = await clickhouse.rows<{ second: number }>(
      `SELECT toUnixTimestamp(event_time) AS second FROM system.part_log
       WHERE database = '${db.connection}' AND table = 't' AND rows = 1 ORDER BY event_time LIMIT 1`,
    );
    expect(Math.floor(Date.parse((await db.partitions())[1].since!) / 1000)).toBe(logged.second);
    expect((await db.view()).lagSeconds).toBeGreaterThanOrEqual(2);
  });

  test('has a write from just before its refresh and lacks one from just after, with no flush of the logs', async () => {
    const db = await watchedDatabase(clickhouse, [SOURCE, refreshable()], { allowWrites: false });
    await db.run('SYSTEM FLUSH LOGS');
    await scanConnection(db.connection);
    await db.scan(
      'INSERT INTO $.t VALUES (1, 100, 1)',
      'ALTER TABLE $.t DROP PARTITION 3',
      refresh(),
      'INSERT INTO $.t VALUES (2, 100, 1)',
    );
    expect(await db.unfresh()).toEqual({ 't/2': 'changed' });
  });

  test('that has never run lacks everything', async () => {
    const db = await watch(SOURCE, refreshable()[0]);
    await db.scan();
    expect(await db.unfresh()).toEqual({ 't/1': 'added', 't/2': 'added', 't/3': 'added' });
    await db.scan(refresh());
    expect((await db.view()).health).toBe('fresh');
  });

  test('lacks a table that was exchanged for another', async () => {
    const db = await watch(SOURCE, STAGED, refreshable());
    await db.scan();
    await db.scan('EXCHANGE TABLES $.t AND $.staged');
    expect(await db.unfresh()).toEqual({ 't/1': 'dropped', 't/2': 'changed', 't/3': 'dropped' });
  });

  test('is unknown during a mutation, and then lacks what it did', async () => {
    const db = await watch(SOURCE, refreshable());
    await db.scan();
    await db.scan(
      'SYSTEM STOP MERGES $.t',
      'ALTER TABLE $.t UPDATE v = 0 WHERE k = 1 SETTINGS mutations_sync = 0',
      refresh(),
    );
    expect(await db.view()).toMatchObject({
      health: 'unknown',
      lagSeconds: null,
      reason: 'A mutation of $.t is unfinished.',
    });
    await db.scan('SYSTEM START MERGES $.t', 'ALTER TABLE $.t DELETE WHERE k = 999');
    expect(await db.unfresh()).toEqual({ 't/2': 'changed' });
  });

  // Named once, so that a midnight during the test opens no partition.
  const TODAY = new Date().toISOString().slice(0, 10);
  const DAYS = [
    'CREATE TABLE $.t (day Date, v Int64) ENGINE = MergeTree PARTITION BY day ORDER BY v',
    `INSERT INTO $.t VALUES ('${TODAY}', 1), ('2020-03-04', 1)`,
  ];
  const RECENT = 'SELECT day, sum(v) AS total FROM $.t WHERE day >= today() - 2 GROUP BY day';
  const LATE_ROWS = `INSERT INTO $.t VALUES ('${TODAY}', 2), ('2020-03-04', 2)`;

  test('that appends a recent window clears only that window', async () => {
    const db = await watch(DAYS, refreshable('v', RECENT, 'APPEND'));
    await db.scan();
    expect(await db.view()).toMatchObject({ health: 'fresh', append: true });
    await db.scan(LATE_ROWS, refresh());
    expect(await db.partitions()).toMatchObject([{ date: '2020-03-04', state: 'suspect' }, { state: 'fresh' }]);
    await api.views.accept(db.ref());
    await db.scan();
    expect((await db.view()).health).toBe('fresh');
  });

  test('that holds only a recent window lacks nothing from outside it', async () => {
    const db = await watch(DAYS, refreshable('v', RECENT));
    await db.scan();
    await db.scan(LATE_ROWS);
    expect(await db.partitions()).toMatchObject([{ date: '2020-03-04', state: 'fresh' }, { state: 'changed' }]);
  });
});

describe('an incremental view', () => {
  test('is not troubled by what happened just before it was created', async () => {
    const db = await watch(SOURCE, 'DELETE FROM $.t WHERE k = 1', 'ALTER TABLE $.t DROP PARTITION 3', incremental());
    await db.scan();
    expect(await db.view()).toMatchObject({ health: 'fresh', lagSeconds: 0 });
  });

  test('takes rows lost to TTL or folded by a merge as intended', async () => {
    const db = await watch(
      `CREATE TABLE $.t (p UInt8, k UInt32, v Int64, at DateTime DEFAULT now()) ENGINE = ReplacingMergeTree
       PARTITION BY p ORDER BY k TTL at + INTERVAL 1 DAY ${SETTINGS}`,
      'SYSTEM STOP MERGES $.t',
      incremental(),
      "INSERT INTO $.t VALUES (1, 1, 1, now()), (2, 1, 1, '2020-01-01')",
      "INSERT INTO $.t VALUES (1, 1, 2, now()), (3, 1, 1, now()), (3, 2, 1, '2020-01-01')",
    );
    await db.scan();
    await db.scan('SYSTEM START MERGES $.t', MERGE);
    expect(await db.partitions()).toMatchObject([
      { partitionId: '1', state: 'fresh', rowsNow: 1 },
      { partitionId: '3', state: 'fresh', rowsNow: 1 },
    ]);
  });

  test('takes a partition that a new TTL empties as intended', async () => {
    const db = await watch(
      'CREATE TABLE $.t (p UInt8, v Int64, at DateTime) ENGINE = MergeTree PARTITION BY p ORDER BY v',
      incremental(),
      "INSERT INTO $.t VALUES (1, 1, '2020-01-01')",
    );
    await db.scan();
    await db.scan('ALTER TABLE $.t MODIFY TTL at + INTERVAL 1 DAY');
    expect([await db.partitions(), (await db.view()).health]).toEqual([[], 'fresh']);
  });

  test('holds the rows of a partition that was moved away before the first scan', async () => {
    const db = await watch(SOURCE[0], incremental(), SOURCE[1], 'CREATE TABLE $.archive AS $.t');
    await db.scan('ALTER TABLE $.t MOVE PARTITION 2 TO TABLE $.archive');
    expect(await db.unfresh()).toEqual({ 't/2': 'suspect' });
  });

  test.each([
    ['a join', 'SELECT p, name FROM $.t JOIN $.names USING p'],
    ['a subquery', 'SELECT p FROM $.t WHERE p IN (SELECT p FROM $.names)'],
  ])('misses an insert into the table of %s', async (_, select) => {
    const db = await watch(
      SOURCE,
      'CREATE TABLE $.names (p UInt8, name String) ENGINE = MergeTree ORDER BY p',
      "INSERT INTO $.names VALUES (1, 'one')",
      incremental('v', select),
    );
    await db.scan();
    expect((await db.view()).health).toBe('fresh');
    await db.scan("INSERT INTO $.names VALUES (2, 'two')");
    expect((await db.view()).reason).toBe('1 partition is suspect: in the joined table $.names, rows were inserted.');
  });

  test('is fresh once its partitions are accepted, until they change again', async () => {
    const db = await watch(SOURCE, incremental());
    await db.scan();
    await db.scan('DELETE FROM $.t WHERE k < 2');
    const partitions = [{ table: `${db.connection}.t`, partitionId: '1' }];
    expect(await api.views.accept({ ...db.ref(), partitions })).toEqual({ accepted: 1 });
    expect(await db.unfresh()).toEqual({ 't/2': 'suspect' });
    expect(await api.views.accept(db.ref())).toEqual({ accepted: 1 });
    expect((await db.view()).health).toBe('fresh');

    await db.scan('INSERT INTO $.t VALUES (1, 100, 1)', incremental('newcomer'));
    expect(await db.unfresh()).toEqual({});
    await db.scan('ALTER TABLE $.t UPDATE v = 0 WHERE k = 3');
    expect(await db.unfresh()).toEqual({ 't/1': 'suspect' });
  });

  test('starts afresh when it is dropped and created again', async () => {
    const db = await watch(SOURCE, incremental());
    await db.scan('ALTER TABLE $.t DROP PARTITION 2');
    expect((await db.view()).health).toBe('stale');
    await db.scan('DROP VIEW $.v', incremental());
    expect((await db.view()).health).toBe('fresh');
  });
});

describe('a scan right after a change, which may not flush the logs', () => {
  const readOnly = (...statements: (string | string[])[]) =>
    watchedDatabase(clickhouse, statements, { allowWrites: false });

  test('sees a drop from just before it first looked', async () => {
    const db = await readOnly(SOURCE, incremental('i'), refreshable('r'), 'SELECT sleep(1)', 'SYSTEM FLUSH LOGS');
    await db.scan('ALTER TABLE $.t DROP PARTITION 2');
    expect([await db.unfresh('i'), await db.unfresh('r')]).toEqual([{ 't/2': 'suspect' }, { 't/2': 'dropped' }]);
  });

  test('tells an attached partition from an insert, and sees an insert fail', async () => {
    const db = await readOnly(SOURCE, STAGED, incremental('v', 'SELECT p, throwIf(v < 0) AS bad FROM $.t'));
    await db.scan();
    await db.scan('ALTER TABLE $.t ATTACH PARTITION 2 FROM $.staged');
    expect(await db.unfresh()).toEqual({ 't/2': 'suspect' });
    await expect(db.run('INSERT INTO $.t VALUES (3, 100, -1)')).rejects.toThrow('throwIf');
    await db.scan();
    expect((await db.view()).health).toBe('failing');
    await db.scan('INSERT INTO $.t VALUES (1, 100, 1)');
    expect((await db.view()).health).toBe('stale');
  });
});
