import { describe, expect, test } from 'vitest';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { identifier, sql } from '@/lib/sql/template';
import { useClickHouse } from '@/testing/clickhouse';
import { salesWorld } from '@/testing/managed-view';
import { useStore } from '@/testing/store';
import { dropManagedView } from './drop';
import { findManagedView } from './managed-views';
import { buildStatus } from './runs';
import { stillVouched } from './vouching';

const clickhouse = useClickHouse({
  users: {
    reader: { settings: { readonly: 1 } },
    builder: {
      grants: [
        'GRANT SELECT ON *.*',
        'GRANT TABLE ENGINE ON MergeTree',
        'GRANT CREATE DATABASE, CREATE TABLE, DROP TABLE, INSERT, ALTER DELETE ON least_own.*',
      ],
    },
  },
});
useStore();

async function built(options = {}) {
  const world = await salesWorld(clickhouse, options);
  await world.save();
  await world.refresh();
  return world;
}

describe('building', () => {
  test('the first build holds what the source does', async () => {
    const world = await salesWorld(clickhouse);
    expect(await buildStatus(await world.save())).toMatchObject({ state: 'queued' });
    expect(await world.stale()).toEqual({ 1: 'added', 2: 'added', 3: 'added' });

    expect(await world.refresh()).toEqual(['1', '2', '3']);
    expect(await world.tableTotals()).toEqual([
      { region: 'north', sum: '96' },
      { region: 'south', sum: '57' },
    ]);
    expect((await world.vouching()).heldRows).toBe(6);
    expect(await world.stale()).toEqual({});
    expect(await world.ownTables()).toEqual(['totals']);
    expect(await buildStatus(await world.view())).toMatchObject({ state: 'ready' });

    expect(await world.refresh()).toEqual([]);
    expect(await world.runs()).toMatchObject([
      { status: 'succeeded', trigger: 'build', partitions: ['1', '2', '3'], writtenRows: 6, error: null },
    ]);
  });

  test('partitions are packed by 32, and a change rewrites one pack', async () => {
    const world = await built({ days: 290 });
    const parts = () => world.rows("SELECT partition, name FROM system.parts WHERE database = '$own' AND active");
    const before = await parts();
    expect(new Set(before.map(({ partition }) => partition)).size).toBe(10);

    await world.run('INSERT INTO $db.sales VALUES (40, 0, 1000)');
    expect(await world.refresh()).toEqual(['40']);
    const rewritten = (await parts()).filter(({ name }) => !before.some((part) => part.name === name));
    expect(new Set(rewritten.map(({ partition }) => partition))).toEqual(new Set(['2']));
    expect(await world.tableTotals()).toEqual(await world.sourceTotals());
  });

  const EVERY = { 1: 'changed', 2: 'changed', 3: 'changed' };

  test.each([
    ['an insert', 'INSERT INTO $db.sales VALUES (2, 0, 100)', { 2: 'changed' }],
    ['a new partition', 'INSERT INTO $db.sales VALUES (9, 7, 100)', { 9: 'added' }],
    ['a lightweight delete', 'DELETE FROM $db.sales WHERE day = 1 AND shop = 2', { 1: 'changed' }],
    ['a dropped partition', 'ALTER TABLE $db.sales DROP PARTITION 3', { 3: 'dropped' }],
    ['an emptied source', 'TRUNCATE TABLE $db.sales', { 1: 'dropped', 2: 'dropped', 3: 'dropped' }],
    ['a change in a joined table', "ALTER TABLE $db.shops UPDATE region = 'east' WHERE shop = 1", EVERY],
    ['truncating its table', 'TRUNCATE TABLE $own.totals', EVERY],
    ['dropping its table', 'DROP TABLE $own.totals', EVERY],
    ['dropping its database', 'DROP DATABASE $own', EVERY],
    ['editing its rows', 'ALTER TABLE $own.totals UPDATE total = 0 WHERE 1', EVERY],
    ['a stray row in its table', "INSERT INTO $own.totals VALUES ('1', 'north', 5, 77)", {}],
    ['a merge', 'OPTIMIZE TABLE $db.sales FINAL', {}],
  ])('after %s, answers stay right and a refresh rebuilds just what is stale', async (_, statement, stale) => {
    const world = await built();
    await world.run(statement);
    expect(await world.stale()).toEqual(stale);
    expect(await world.hybridTotals()).toEqual(await world.sourceTotals());

    expect(await world.refresh()).toEqual(Object.keys(stale));
    expect(await world.stale()).toEqual({});
    expect(await world.tableTotals()).toEqual(await world.sourceTotals());
  });

  test('vouching tells the rows then and now, and which source changed', async () => {
    const world = await built();
    await world.run('INSERT INTO $db.sales VALUES (2, 0, 100)');
    expect((await world.vouching()).partitions[1]).toMatchObject({
      id: '2',
      rowsThen: 6,
      rowsNow: 7,
      heldRows: 2,
      changedSources: [`${world.id}.sales`],
      reason: `In ${world.id}.sales, rows were inserted`,
    });
  });

  test('a source column of a wider type gets a new table, not a cast', async () => {
    const world = await built();
    await world.run('ALTER TABLE $db.sales MODIFY COLUMN amount Float64', 'INSERT INTO $db.sales VALUES (1, 2, 0.5)');
    await world.refresh();
    expect(await world.tableTotals()).toContainEqual({ region: 'south', sum: '57.5' });
  });

  test('a partition that yields no rows is fresh, and holds none', async () => {
    const world = await salesWorld(clickhouse);
    const select = (ids = sql``) => sql`
      SELECT _partition_id AS _source_partition, count() AS n FROM ${identifier(world.id)}.sales
      WHERE _partition_id IN ${ids} AND amount < 0 GROUP BY ALL`;
    await world.save({ spec: world.spec({ select, orderBy: [] }) });
    await world.refresh();
    expect(await world.stale()).toEqual({});
    expect((await world.vouching()).heldRows).toBe(0);
  });

  test('callers at the same moment share one build', async () => {
    const world = await built();
    await world.run('INSERT INTO $db.sales VALUES (2, 0, 100)');
    expect(await Promise.all([world.refresh(), world.refresh(), world.refresh()])).toEqual([['2'], ['2'], ['2']]);
    expect((await world.runs()).flatMap(({ partitions }) => partitions)).toEqual(['1', '2', '3', '2']);
  });

  test('a user with grants on the own database alone can build, redefine and drop', async () => {
    const world = await salesWorld(clickhouse);
    await world.configure({ url: clickhouse.address('builder'), ownDatabase: 'least_own' });
    await world.save();
    await world.refresh();
    await world.run('INSERT INTO $db.sales VALUES (2, 0, 100)');
    expect(await world.refresh()).toEqual(['2']);
    await world.save({ spec: world.spec({}, sql`count()`) });
    await world.refresh();
    expect(await world.rows('SHOW TABLES FROM least_own')).toEqual([{ name: 'totals' }]);
    await dropManagedView(await world.view());
    expect(await world.rows('SHOW TABLES FROM least_own')).toEqual([]);
  });
});

describe('unaligned sources', () => {
  async function over(name: string, ...setUp: string[]) {
    const world = await salesWorld(clickhouse);
    await world.run(...setUp);
    const select = () => sql`
      SELECT 'all' AS _source_partition, sum(amount) AS total FROM ${identifier(world.id)}.${identifier(name)}`;
    return { world, unaligned: { select, orderBy: [], alignedSource: null } };
  }

  test('a plain view counts as one partition, until it is redefined', async () => {
    const { world, unaligned } = await over('big', 'CREATE VIEW $db.big AS SELECT * FROM $db.sales WHERE amount > 15');
    const table = world.table('big');
    const live = await readFingerprints(await world.warehouse(), [table]);
    const plainViews = [{ table, definition: live.tables.get(`${world.id}.big`)?.definition ?? '' }];
    await world.save({ spec: world.spec({ ...unaligned, otherSources: [world.table('sales')], plainViews }) });
    await world.refresh();
    expect(await world.stale()).toEqual({});

    await world.run('INSERT INTO $db.sales VALUES (1, 0, 100)');
    expect(await world.stale()).toEqual({ all: 'changed' });
    expect(await world.refresh()).toEqual(['all']);
    expect(await world.rows('SELECT toString(total) AS total FROM $own.totals')).toEqual([{ total: '133' }]);

    await world.run('CREATE OR REPLACE VIEW $db.big AS SELECT shop AS amount FROM $db.shops');
    expect(await world.stale()).toEqual({ all: 'unknown' });
    await expect(world.refresh()).rejects.toThrow('was redefined');
  });

  test('a table without parts is built on every request, and is never fresh', async () => {
    const { world, unaligned } = await over('memo', 'CREATE TABLE $db.memo ENGINE = Memory AS SELECT 4 AS amount');
    await world.save({ spec: world.spec({ ...unaligned, otherSources: [world.table('memo')] }) });
    await world.refresh();
    expect((await world.vouching()).partitions).toMatchObject([{ state: 'unknown', builtAt: expect.any(Number) }]);
    expect(await world.refresh()).toEqual(['all']);
  });
});

describe('redefining and dropping', () => {
  test('a new policy keeps the rows, and a new spec replaces them once it is built', async () => {
    const world = await built();
    await world.save({ refresh: { mode: 'manual' } });
    expect(await world.stale()).toEqual({});

    const [view, vouching] = [await world.view(), await world.vouching()];
    await world.save({ spec: world.spec({}, sql`count()`) });
    expect(await stillVouched(view, vouching)).toBe(true);
    await world.refresh();
    expect(await stillVouched(view, vouching)).toBe(false);
    expect(await world.stale()).toEqual({});
    expect(await world.tableTotals()).toEqual([
      { region: 'north', sum: '12' },
      { region: 'south', sum: '6' },
    ]);
  });

  test('a new spec takes over in a database that cannot exchange tables', async () => {
    const world = await salesWorld(clickhouse);
    const warehouse = await world.warehouse();
    await warehouse.command(sql`CREATE DATABASE ${identifier(world.own)} ENGINE = Ordinary`, {
      purpose: 'action',
      requiredSettings: { allow_deprecated_database_ordinary: 1 },
    });
    for (const total of [sql`count()`, sql`sum(f.amount)`]) {
      await world.save({ spec: world.spec({}, total) });
      await world.refresh();
    }
    expect(await world.tableTotals()).toEqual(await world.sourceTotals());
    expect(await world.ownTables()).toEqual(['totals']);
  });

  test('a swap after vouching is noticed, and a swap of a pack that was not vouched for is not', async () => {
    const world = await built({ days: 32 });
    const [view, vouching] = [await world.view(), await world.vouching()];
    await world.run('INSERT INTO $db.sales VALUES (33, 0, 1)');
    await world.refresh();
    expect(await stillVouched(view, vouching)).toBe(true);
    await world.run('INSERT INTO $db.sales VALUES (1, 0, 1)');
    await world.refresh();
    expect(await stillVouched(view, vouching)).toBe(false);
  });

  test('dropping removes the table and the record', async () => {
    const world = await built();
    await dropManagedView(await world.view());
    expect(await world.ownTables()).toEqual([]);
    expect(await findManagedView(world.id, `${world.own}.totals`)).toBeNull();
  });
});

describe('doing no harm', () => {
  const PRECIOUS = 'CREATE TABLE $own.totals ENGINE = MergeTree ORDER BY k AS SELECT 7 AS k';

  test("somebody else's table is not taken, nor is a copy of a managed one", async () => {
    const world = await salesWorld(clickhouse);
    await world.run('CREATE DATABASE $own', PRECIOUS);
    await expect(world.save()).rejects.toThrow('Viewkeeper did not create it');

    await world.save({ name: 'mine' });
    await world.refresh();
    await world.run('CREATE TABLE $own.backup AS $own.mine');
    await expect(world.save({ name: 'backup' })).rejects.toThrow('Viewkeeper did not create it');
  });

  test("a table that took the view's name is neither refreshed nor dropped", async () => {
    const world = await built();
    await world.run('DROP TABLE $own.totals', PRECIOUS);
    await expect(world.refresh()).rejects.toThrow('Viewkeeper did not create it');
    await dropManagedView(await world.view());
    expect(await world.rows('SELECT k FROM $own.totals')).toEqual([{ k: 7 }]);
  });

  test('a table left by an earlier installation is taken over, and that one then keeps off it', async () => {
    const earlier = await built();
    const later = await salesWorld(clickhouse, { days: 1 });
    await later.configure({ ownDatabase: earlier.own });
    await later.save();
    expect(await later.refresh()).toEqual(['1']);
    expect(await earlier.hybridTotals()).toEqual(await earlier.sourceTotals());
    await expect(earlier.refresh()).rejects.toThrow('Another Viewkeeper has taken over');
  });

  test('nothing is written once writes are off, or outside the own database', async () => {
    const world = await built();
    await world.configure({ allowWrites: false });
    const refusal = { code: 'WRITES_NOT_ALLOWED' };
    await expect(world.save()).rejects.toMatchObject(refusal);
    await expect(world.refresh()).rejects.toMatchObject(refusal);
    await expect(dropManagedView(await world.view())).rejects.toMatchObject(refusal);

    await world.configure({ ownDatabase: 'elsewhere' });
    await expect(world.refresh()).rejects.toMatchObject(refusal);
    await dropManagedView(await world.view());
    expect(await world.ownTables()).toEqual(['totals']);
  });

  test('what cannot be built is refused before anything is stored', async () => {
    const world = await salesWorld(clickhouse);
    await expect(world.save({ spec: world.spec({}, sql`sum(nope)`) })).rejects.toThrow('nope');
    await expect(world.save({ refresh: { mode: 'schedule' } })).rejects.toThrow('"everySeconds" or "cron"');
    await expect(world.save({ refresh: { mode: 'schedule', cron: 'daily' } })).rejects.toThrow('is not valid');
    await expect(world.save({ refresh: { mode: 'schedule', cron: '0 0 31 2 *' } })).rejects.toThrow('never comes');
    await world.configure({ url: clickhouse.address('reader') });
    await expect(world.save()).rejects.toMatchObject({ code: 'WAREHOUSE_READONLY' });
    expect(await findManagedView(world.id, `${world.own}.totals`)).toBeNull();
  });
});
