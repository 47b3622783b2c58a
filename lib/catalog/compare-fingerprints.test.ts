import { describe, expect, test } from 'vitest';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import type { PartitionedTable } from '@/lib/engines/fingerprint';
import { NO_LOGS, useClickHouse } from '@/testing/clickhouse';
import { compareTable } from './compare-fingerprints';
import { digestTables } from './digest-tables';

const clickhouse = useClickHouse(NO_LOGS);
const { run } = clickhouse;

const PATCHABLE = 'enable_block_number_column = 1, enable_block_offset_column = 1';
let tables = 0;

/** Partitions 1 and 2, each of two parts: k = 1, 2 and k = 3, 4. Nothing merges unless a test says so. */
async function source({ columns = '', engine = 'MergeTree', ttl = '', settings = '' } = {}) {
  const ref = { database: 'db', name: `t${++tables}` };
  const name = `db.${ref.name}`;
  await run(
    'CREATE DATABASE IF NOT EXISTS db',
    `CREATE TABLE ${name} (p UInt8, k UInt32, v Int64 ${columns}) ENGINE = ${engine} PARTITION BY p ORDER BY k ${ttl}
     SETTINGS max_bytes_to_merge_at_max_space_in_pool = 1 ${settings && `, ${settings}`}`,
    `INSERT INTO ${name} (p, k, v) VALUES (1, 1, 10), (1, 2, 20), (2, 1, 10), (2, 2, 20)`,
    `INSERT INTO ${name} (p, k, v) VALUES (1, 3, 30), (1, 4, 40), (2, 3, 30), (2, 4, 40)`,
  );
  const warehouse = clickhouse.warehouse();
  const live = () => readFingerprints(warehouse, [ref]);
  const read = async () => (await live()).tables.get(name) as PartitionedTable;
  const apply = (...statements: string[]) => run(...statements.map((text) => text.replaceAll('$t', name)));
  const count = async (from: string) =>
    Number((await clickhouse.send(`SELECT count() FROM ${from.replaceAll('$n', `'${ref.name}'`)}`)).trim());
  /** Remembers the table as it is; the answer tells, by partition, what happened since. */
  async function watch() {
    // After two reads that agree, the next trusts an outline, which every change has to alter.
    await read();
    const before = new Map([...(await read()).partitions].map(([id, { fingerprint }]) => [id, fingerprint]));
    return async () => {
      const verdicts = [...compareTable(before, await read())].map(([id, verdict]) => {
        if (verdict.result === 'same') return [id, 'same'];
        return [id, verdict.result === 'changed' ? verdict.changes.join('+') : `unknown: ${verdict.cause}`];
      });
      return Object.fromEntries(verdicts);
    };
  }
  async function after(...statements: string[]) {
    const since = await watch();
    await apply(...statements);
    return since();
  }
  return { name, read, apply, count, watch, after, digest: async () => digestTables(await live(), [ref]) };
}

const MERGE = 'OPTIMIZE TABLE $t FINAL';
const UNTOUCHING = 'ALTER TABLE $t DELETE WHERE k = 999';

describe('a change shows in its partition alone', () => {
  test.each([
    ['an insert', 'insert', ['INSERT INTO $t VALUES (1, 5, 50)']],
    ['an insert that was merged', 'insert', ['INSERT INTO $t VALUES (1, 5, 50)', MERGE]],
    ['ALTER UPDATE', 'mutation', ['ALTER TABLE $t UPDATE v = 0 WHERE p = 1 AND k = 1']],
    ['ALTER DELETE', 'mutation', ['ALTER TABLE $t DELETE WHERE p = 1 AND k = 1']],
    ['ALTER DELETE of a whole part', 'mutation', ['ALTER TABLE $t DELETE WHERE p = 1 AND k < 3']],
    ['ALTER DELETE of every row', 'removal', ['ALTER TABLE $t DELETE WHERE p = 1']],
    ['a lightweight delete', 'delete', ['DELETE FROM $t WHERE p = 1 AND k = 1']],
    ['a lightweight update', 'mutation', ['UPDATE $t SET v = 0 WHERE p = 1 AND k = 1']],
    [
      'a delete by patch',
      'mutation',
      ["DELETE FROM $t WHERE p = 1 AND k = 1 SETTINGS lightweight_delete_mode = 'lightweight_update_force'"],
    ],
    ['DROP PARTITION', 'removal', ['ALTER TABLE $t DROP PARTITION 1']],
    ['DETACH PARTITION', 'removal', ['ALTER TABLE $t DETACH PARTITION 1']],
    ['DETACH and ATTACH', 'replace', ['ALTER TABLE $t DETACH PARTITION 1', 'ALTER TABLE $t ATTACH PARTITION 1']],
    [
      'a reload of as many rows',
      'replace',
      ['ALTER TABLE $t DROP PARTITION 1', 'INSERT INTO $t SELECT 1, number, 0 FROM numbers(4)'],
    ],
    [
      'REPLACE PARTITION',
      'replace',
      ['CREATE TABLE $t_b AS $t', 'INSERT INTO $t_b VALUES (1, 1, 1)', 'ALTER TABLE $t REPLACE PARTITION 1 FROM $t_b'],
    ],
    [
      'ATTACH PARTITION FROM',
      'insert',
      ['CREATE TABLE $t_b AS $t', 'INSERT INTO $t_b VALUES (1, 1, 1)', 'ALTER TABLE $t ATTACH PARTITION 1 FROM $t_b'],
    ],
  ])('%s is "%s"', async (_, change, statements) => {
    const table = await source({ settings: PATCHABLE });
    const digest = await table.digest();
    expect(await table.after(...statements)).toEqual({ 1: change, 2: 'same' });
    expect(await table.digest()).not.toBe(digest);
  });

  test('a new partition is an insert', async () => {
    expect(await (await source()).after('INSERT INTO $t VALUES (3, 1, 1)')).toEqual({
      1: 'same',
      2: 'same',
      3: 'insert',
    });
  });

  test('an insert does not hide a delete', async () => {
    const table = await source();
    const seen = await table.after('DELETE FROM $t WHERE p = 1 AND k = 1', 'INSERT INTO $t VALUES (1, 5, 50)');
    expect(seen).toEqual({ 1: 'insert+delete', 2: 'same' });
  });

  test.each(['MergeTree', 'ReplacingMergeTree'])(
    'a part dropped from the middle of a %s is a removal',
    async (engine) => {
      const table = await source({ engine });
      await table.apply(...[1, 2, 3].map((k) => `INSERT INTO $t SETTINGS optimize_on_insert = 0 VALUES (3, ${k}, 1)`));
      expect(await table.after("ALTER TABLE $t DROP PART '3_6_6_0'")).toEqual({ 1: 'same', 2: 'same', 3: 'removal' });
    },
  );
});

describe('a change of the table shows in every partition', () => {
  test.each([
    ['TRUNCATE', 'removal', ['TRUNCATE TABLE $t']],
    [
      'EXCHANGE with a table of the same shape',
      'recreate',
      ['CREATE TABLE $t_b AS $t', 'INSERT INTO $t_b SELECT * FROM $t', 'EXCHANGE TABLES $t AND $t_b'],
    ],
    ['a new ALIAS', 'definition', ['ALTER TABLE $t MODIFY COLUMN twice Int64 ALIAS v * 3']],
    ['a new time zone', 'definition', ["ALTER TABLE $t MODIFY COLUMN at DateTime('Asia/Tokyo')"]],
    ['a wider Enum', 'definition', ["ALTER TABLE $t MODIFY COLUMN e Enum8('a' = 1, 'b' = 2)"]],
  ])('%s is "%s"', async (_, change, statements) => {
    const table = await source({ columns: ", twice Int64 ALIAS v * 2, at DateTime('UTC'), e Enum8('a' = 1)" });
    expect(await table.after(...statements)).toEqual({ 1: change, 2: change });
  });

  test('a new DEFAULT of a column that the parts lack changes what they read as', async () => {
    const table = await source();
    await table.apply('ALTER TABLE $t ADD COLUMN late UInt8 DEFAULT 1');
    expect(await table.after('ALTER TABLE $t MODIFY COLUMN late DEFAULT 2')).toEqual({
      1: 'definition',
      2: 'definition',
    });
    expect(await table.count(`${table.name} WHERE late = 2`)).toBe(8);
  });

  test('a dropped table is unknown, since a lost grant looks the same', async () => {
    expect(await (await source()).after('DROP TABLE $t')).toEqual({
      1: 'unknown: unreadable',
      2: 'unknown: unreadable',
    });
  });
});

describe('nothing shows', () => {
  test.each([
    ['a merge', [], [MERGE]],
    ['a second merge of one part', [MERGE], [MERGE]],
    ['a mutation that matches no row', [], [UNTOUCHING]],
    ['a merge after a mutation', ['ALTER TABLE $t UPDATE v = 0 WHERE k = 1'], [MERGE]],
    ['a merge over a part that a mutation emptied', ['ALTER TABLE $t DELETE WHERE k > 2'], [MERGE]],
    ['the merge that purges a lightweight delete', ['DELETE FROM $t WHERE k = 1'], [MERGE]],
    ['the merge that applies a patch', ['UPDATE $t SET v = 0 WHERE k = 1'], [MERGE]],
    ['an appended column', [], ['ALTER TABLE $t ADD COLUMN extra String']],
    ['a comment, a codec or a setting', [], ["ALTER TABLE $t COMMENT COLUMN v 'x', MODIFY COLUMN v CODEC(ZSTD)"]],
    ['re-attaching the table', [], ['DETACH TABLE $t SYNC', 'ATTACH TABLE $t']],
  ])('for %s', async (_, setUp, statements) => {
    const table = await source({ settings: PATCHABLE });
    await table.apply(...setUp);
    expect(await table.after(...statements)).toEqual({ 1: 'same', 2: 'same' });
  });

  test('the digest of an untouched table stays', async () => {
    const table = await source();
    const digest = await table.digest();
    await table.apply(UNTOUCHING);
    expect(digest).toEqual(expect.any(String));
    expect(await table.digest()).toBe(digest);
  });
});

describe('losses that the table intends', () => {
  test('rows folded by a merge', async () => {
    const table = await source({ engine: 'ReplacingMergeTree' });
    await table.apply('INSERT INTO $t VALUES (1, 1, 11)');
    expect(await table.after(MERGE)).toEqual({ 1: 'merge-loss', 2: 'same' });
  });

  test.each(['', 'WHERE v >= 0'])('rows expired by TTL %s are told from a dropped partition', async (where) => {
    const table = await source({ columns: ', at DateTime DEFAULT now()', ttl: `TTL at + INTERVAL 1 DAY ${where}` });
    await table.apply(
      'SYSTEM STOP MERGES $t',
      "INSERT INTO $t VALUES (1, 5, 0, '2020-01-01'), (3, 1, 0, '2020-01-01')",
    );
    expect(await table.after('ALTER TABLE $t DROP PARTITION 2', 'SYSTEM START MERGES $t', MERGE)).toEqual({
      1: 'expiry',
      2: 'removal',
      3: 'expiry',
    });
  });
});

describe('traps', () => {
  test('a mutation that finishes after a later insert', async () => {
    const table = await source();
    const sinceStart = await table.watch();
    await table.apply(
      'SYSTEM STOP MERGES $t',
      'ALTER TABLE $t UPDATE v = 0 WHERE p = 1 SETTINGS mutations_sync = 0',
      'INSERT INTO $t VALUES (1, 5, 50)',
    );
    expect(await sinceStart()).toEqual({ 1: 'insert', 2: 'unknown: mutating' });
    expect(await table.digest()).toBeNull();

    const sincePending = await table.watch();
    await table.apply('SYSTEM START MERGES $t');
    await expect.poll(() => table.count('system.mutations WHERE table = $n AND NOT is_done')).toBe(0);
    expect(await sincePending()).toEqual({ 1: 'mutation', 2: 'unknown: mutating' });
    expect(await sinceStart()).toEqual({ 1: 'insert+mutation', 2: 'same' });
  });

  test('a column TTL makes the table unknown, though an insert still shows', async () => {
    const table = await source({ columns: ', at DateTime, note String TTL at + INTERVAL 1 DAY' });
    expect(await table.after('INSERT INTO $t (p) VALUES (1)')).toEqual({ 1: 'insert', 2: 'unknown: blind' });
    expect((await table.read()).blindSpot).toContain('column "note" has a TTL');
    expect(await table.digest()).toBeNull();
  });

  const FORGETFUL = 'old_parts_lifetime = 0, cleanup_delay_period = 0, merge_tree_clear_old_parts_interval_seconds = 0';

  /** Loads partition 3, drops it, and after `forget` loads other rows under the same block numbers. */
  async function reuseBlocks(forget: (table: Awaited<ReturnType<typeof source>>) => Promise<void>) {
    const table = await source({ settings: FORGETFUL });
    const load = (v: number) => table.apply(...[1, 2].map((k) => `INSERT INTO $t VALUES (3, ${k}, ${v})`));
    await load(1);
    const since = await table.watch();
    await table.apply('ALTER TABLE $t DROP PARTITION 3');
    await expect.poll(() => table.count("system.parts WHERE table = $n AND partition = '3' AND _state != ''")).toBe(0);
    await forget(table);
    await load(2);
    expect(await table.count("system.parts WHERE table = $n AND name IN ('3_5_5_0', '3_6_6_0')")).toBe(2);
    return { table, since };
  }

  test('block numbers reused after a re-attach', async () => {
    const { since } = await reuseBlocks((table) => table.apply('DETACH TABLE $t SYNC', 'ATTACH TABLE $t'));
    expect(await since()).toEqual({ 1: 'same', 2: 'same', 3: 'replace' });
  });

  test('block numbers reused after a restart, even when a merge follows', async () => {
    await expect.poll(async () => Number(await clickhouse.send('SELECT uptime()'))).toBeGreaterThan(4);
    const { table, since } = await reuseBlocks(clickhouse.restart);
    expect(await since()).toEqual({ 1: 'same', 2: 'same', 3: 'replace' });
    await table.apply('OPTIMIZE TABLE $t PARTITION 3 FINAL');
    expect(await since()).toEqual({ 1: 'same', 2: 'same', 3: 'unknown: restart' });
  });
});
