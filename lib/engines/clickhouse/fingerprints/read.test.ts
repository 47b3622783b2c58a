import { beforeAll, describe, expect, test, vi } from 'vitest';
import { display } from '@/lib/sql/template';
import { useClickHouse } from '@/testing/clickhouse';
import type { LiveFingerprints, PartitionedTable } from '../../fingerprint';
import { sweepNode } from './sweep';
import { readFingerprints } from './read';

const READ = 'GRANT SELECT ON db.*';
const clickhouse = useClickHouse({
  users: {
    bare: { grants: [READ] },
    partial: { grants: [READ, 'GRANT SELECT ON system.parts'], settings: { readonly: 1 } },
    granted: {
      grants: [READ, ...['parts', 'mutations', 'row_policies'].map((table) => `GRANT SELECT ON system.${table}`)],
      settings: { readonly: 1 },
    },
  },
});

const ref = (name: string, database = 'db') => ({ database, name });
const ODD = "it's `ö`.x";

beforeAll(() =>
  clickhouse.run(
    'CREATE DATABASE db',
    'CREATE DATABASE other',
    "CREATE TABLE db.events (at DateTime('UTC')) ENGINE = MergeTree PARTITION BY toYYYYMM(at) ORDER BY at",
    "INSERT INTO db.events VALUES ('2024-01-05 10:00:00'), ('2024-01-20 00:00:00'), ('2024-02-01 00:00:00')",
    'CREATE TABLE db.days (day Date) ENGINE = ReplacingMergeTree PARTITION BY day ORDER BY day',
    "INSERT INTO db.days VALUES ('2024-03-01')",
    'CREATE TABLE other.events (k UInt8) ENGINE = MergeTree ORDER BY k',
    'INSERT INTO other.events VALUES (1)',
    "CREATE TABLE db.`it's \\`ö\\`.x` (k UInt8) ENGINE = MergeTree ORDER BY k",
    'CREATE VIEW db.plain AS SELECT * FROM db.events',
    'CREATE TABLE db.memory (k UInt8) ENGINE = Memory',
  ),
);

async function read(name: string, user = 'app') {
  const live = await readFingerprints(clickhouse.warehouse(user), [ref(name)]);
  return { ...live, table: live.tables.get(`db.${name}`) as PartitionedTable };
}

describe('reading', () => {
  test('gives the rows and the time range of each partition', async () => {
    expect((await read('events')).table.partitions.get('202401')).toMatchObject({
      value: '202401',
      minTime: Date.parse('2024-01-05T10:00:00Z'),
      maxTime: Date.parse('2024-01-20T00:00:00Z'),
      fingerprint: { rows: 2 },
    });
    expect((await read('days')).table.partitions.get('20240301')).toMatchObject({
      minTime: Date.parse('2024-03-01T00:00:00Z'),
      insertedAt: expect.any(Number),
    });
  });

  test('answers for exactly the tables asked for, in one statement', async () => {
    const warehouse = clickhouse.warehouse();
    const sent = vi.spyOn(warehouse, 'rows');
    const names = ['days', ODD, 'plain', 'memory', 'absent'];
    const { tables } = await readFingerprints(warehouse, [...names.map((name) => ref(name)), ref('events', 'other')]);
    const summary = [...tables].map(([id, t]) => [id, t.kind === 'partitioned' ? [...t.partitions.keys()] : t.reason]);
    expect(Object.fromEntries(summary)).toEqual({
      'db.days': ['20240301'],
      [`db.${ODD}`]: [],
      'db.plain': 'db.plain is a plain view, which has no parts of its own',
      'db.memory': 'db.memory has the Memory engine, which keeps no record of changes',
      'db.absent': 'db.absent does not exist, or this user may not see it',
      'other.events': ['all'],
    });
    expect(sent).toHaveBeenCalledOnce();
  });

  test('takes no tables, and thousands', async () => {
    const many = Array.from({ length: 5000 }, (_, i) => ref(`a_table_with_a_rather_long_name_${i}`));
    expect((await readFingerprints(clickhouse.warehouse(), [])).tables.size).toBe(0);
    expect((await readFingerprints(clickhouse.warehouse(), many)).tables.size).toBe(5000);
  });

  test('callers share a read, but never one that began before their write', async () => {
    await clickhouse.run('CREATE TABLE db.busy (k UInt8) ENGINE = MergeTree ORDER BY k');
    const warehouse = clickhouse.warehouse();
    const rowsSeen = async () => {
      const table = (await readFingerprints(warehouse, [ref('busy')])).tables.get('db.busy') as PartitionedTable;
      return table.partitions.get('all')?.fingerprint.rows ?? 0;
    };
    const { rows } = warehouse;
    let late: Promise<number>[] = [];
    const sent = vi.spyOn(warehouse, 'rows').mockImplementationOnce(async (...args) => {
      const answer = await rows(...args);
      await clickhouse.run('INSERT INTO db.busy VALUES (1)');
      late = [rowsSeen(), rowsSeen(), rowsSeen()];
      return answer;
    });
    expect(await Promise.all([rowsSeen(), rowsSeen()])).toEqual([0, 0]);
    expect(await Promise.all(late)).toEqual([1, 1, 1]);
    expect(sent).toHaveBeenCalledTimes(2);
  });
});

describe('tables that two reads found unchanged', () => {
  /** What a read says, apart from the clocks. */
  const timeless = ({ tables }: LiveFingerprints) =>
    JSON.stringify([...tables], (name, value) => {
      if (name === 'readAt' || name === 'serverStart') return undefined;
      return value instanceof Map || value instanceof Set ? [...value].sort() : value;
    });

  async function settle(tables: ReturnType<typeof ref>[], user = 'app') {
    const warehouse = clickhouse.warehouse(user);
    await readFingerprints(warehouse, tables);
    const before = await readFingerprints(warehouse, tables);
    const sent = vi.spyOn(warehouse, 'rows');
    const again = async () => {
      sent.mockClear();
      const live = await readFingerprints(warehouse, tables);
      const kinds = sent.mock.calls.map(([statement]) =>
        display(statement).includes('GROUP BY') ? 'full' : 'outline',
      );
      return { live, kinds };
    };
    return { before, again };
  }

  test.each(['app', 'partial', 'granted'])('cost %s an outline, and keep up with the clock', async (user) => {
    const { before, again } = await settle(
      ['events', 'days', ODD, 'plain', 'absent'].map((name) => ref(name)),
      user,
    );
    const { live, kinds } = await again();
    expect([kinds, live.state, timeless(live)]).toEqual([['outline'], before.state, timeless(before)]);
    expect(live.readAt).toBeGreaterThan(before.readAt);
    expect(live.tables.get('db.events')).toMatchObject({ readAt: live.readAt });
  });

  let made = 0;
  test.each([
    ['a mutation that has not begun', 'ALTER TABLE $t DELETE WHERE k = 1 SETTINGS mutations_sync = 0'],
    ['a new default', 'ALTER TABLE $t MODIFY COLUMN v DEFAULT 7'],
    ['a part that moves from one to the other', 'ALTER TABLE $t MOVE PARTITION 1 TO TABLE $t_twin'],
    ['a part that returns under another name', 'ALTER TABLE $t DETACH PARTITION 1; ALTER TABLE $t ATTACH PARTITION 1'],
    ['a dropped table', 'DROP TABLE $t_twin'],
  ])('are read in full after %s', async (_, change) => {
    const name = `settled${++made}`;
    const run = (text: string) => clickhouse.run(...text.replaceAll('$t', `db.${name}`).split('; '));
    await run(`CREATE TABLE $t (k UInt8, v UInt8) ENGINE = MergeTree PARTITION BY k ORDER BY k; SYSTEM STOP MERGES $t; \
      CREATE TABLE $t_twin AS $t; INSERT INTO $t VALUES (1, 1)`);
    const tables = [ref(name), ref(`${name}_twin`)];
    const { before, again } = await settle(tables);
    await run(change);
    const { live, kinds } = await again();
    expect(kinds).toEqual(['outline', 'full']);
    expect(live.state).not.toBe(before.state);
    expect(timeless(live)).not.toBe(timeless(before));
  });

  test('are asked once for each read while they keep changing', async () => {
    await clickhouse.run('CREATE TABLE db.fed (k UInt8) ENGINE = MergeTree PARTITION BY k ORDER BY k');
    const { again } = await settle([ref('fed')]);
    const sent = [];
    for (const k of [1, 2, null, null]) {
      if (k) await clickhouse.run(`INSERT INTO db.fed VALUES (${k})`);
      sent.push((await again()).kinds);
    }
    expect(sent).toEqual([['outline', 'full'], ['full'], ['full'], ['outline']]);
  });

  test('are read in full after a restart', async () => {
    await expect.poll(async () => Number(await clickhouse.send('SELECT uptime()'))).toBeGreaterThan(3);
    const { again } = await settle([ref(ODD)]);
    await clickhouse.restart();
    expect((await again()).kinds).toEqual(['outline', 'full']);
  });
});

describe('sweeping', () => {
  const NAMES = ['a', 'b', 'c', 'd'];
  const tables = [...NAMES.map((name) => ref(name, 'swept')), ref('plain'), ref('nothing'), ref(ODD)];
  const insert = (name: string, p = 1) => `INSERT INTO swept.${name} VALUES (${p}, 1)`;
  const create = (name: string) =>
    `CREATE OR REPLACE TABLE swept.${name} (p UInt8, v UInt8) ENGINE = MergeTree PARTITION BY p ORDER BY tuple()
     SETTINGS max_bytes_to_merge_at_max_space_in_pool = 1`;
  const fill = (name: string) => `INSERT INTO swept.${name} SELECT number, 0 FROM numbers(3)`;

  beforeAll(() => clickhouse.run('CREATE DATABASE swept', ...NAMES.flatMap((name) => [create(name), fill(name)])));

  /** Notes whose partitions each answer lists, and runs `between` after each. */
  function watched(between: (answers: number) => string[] = () => []) {
    const plain = clickhouse.warehouse();
    const listed: string[] = [];
    const rows = async (...call: Parameters<typeof plain.rows>) => {
      const answer = await plain.rows<{ kind: string; tbl: string }>(...call);
      listed.push([...new Set(answer.filter(({ kind }) => kind === 'parts').map(({ tbl }) => tbl))].sort().join(''));
      await clickhouse.run(...between(listed.length));
      return answer;
    };
    const warehouse = { ...plain, rows } as typeof plain;
    return async (batchParts?: number) => {
      listed.length = 0;
      const { live } = await sweepNode(warehouse, tables, [], batchParts);
      const whole = await readFingerprints(clickhouse.warehouse(), tables);
      expect(timeless(live.tables)).toEqual(timeless(whole.tables));
      for (const table of live.tables.values())
        if (table.kind === 'partitioned') expect(table.readAt).toBe(live.readAt);
      return [...listed];
    };
  }

  const timeless = (value: unknown) =>
    JSON.parse(
      JSON.stringify(value, (key, each) =>
        ['readAt', 'serverStart'].includes(key)
          ? 0
          : each instanceof Map
            ? Object.fromEntries(each)
            : each instanceof Set
              ? [...each]
              : each,
      ),
    );

  test('gives what a full read does after each kind of change, and lists only the table that changed', async () => {
    const sweep = watched();
    expect(await sweep()).toEqual(['', 'abcd']);
    for (const change of [
      [insert('a')],
      ['OPTIMIZE TABLE swept.a PARTITION 1 FINAL'],
      ['ALTER TABLE swept.a UPDATE v = 7 WHERE p = 2'],
      ['ALTER TABLE swept.a REPLACE PARTITION 2 FROM swept.b'],
      ['ALTER TABLE swept.a ADD COLUMN w UInt8'],
      [create('a'), fill('a')],
      ['SYSTEM STOP MERGES swept.a', 'ALTER TABLE swept.a DELETE WHERE p = 0 SETTINGS mutations_sync = 0'],
    ]) {
      await clickhouse.run(...change);
      expect(await sweep(), change[0]).toEqual(['', 'a']);
      // It is expected to have changed again, once.
      expect([await sweep(), await sweep()], change[0]).toEqual([['a'], ['']]);
    }
    await clickhouse.run(create('a'));
    await sweep();
    await clickhouse.run(fill('a'));
  });

  test.each([
    ['a restart', 'serverStart', (rows) => (rows.find(({ kind }) => kind === 'server').numbers[1] += 60)],
    [
      'a policy on the database',
      'policies',
      (rows) => rows.push({ kind: 'policy', db: 'swept', tbl: '', texts: ['v = 1', ''], numbers: [1] }),
    ],
  ])('does not keep fingerprints across %s', async (_, field, tamper) => {
    const plain = clickhouse.warehouse();
    let hasHappened = false;
    const rows = async (...call: Parameters<typeof plain.rows>) => {
      const answer = await plain.rows(...call);
      if (hasHappened) tamper(answer);
      return answer;
    };
    const warehouse = { ...plain, rows } as typeof plain;
    const read = async () => {
      const { live } = await sweepNode(warehouse, tables, []);
      return (live.tables.get('swept.b') as PartitionedTable).partitions.get('1')!.fingerprint[field];
    };
    const before = await read();
    hasHappened = true;

    expect(await read()).not.toEqual(before);
  });

  test('reads many parts in batches, and sees a write to a table of an earlier batch', async () => {
    const sweep = watched((answers) => (answers === 2 ? [insert('a', 9)] : []));

    expect(await sweep(5)).toEqual(['', 'a', 'b', 'c', 'ad']);
  });

  test('ends by reading all when another table changes after every statement', async () => {
    let writes: string[] = [];
    const sweep = watched(() => writes.splice(0, 1));
    await sweep();
    await clickhouse.run(insert('a'));
    writes = [insert('b'), insert('c')];

    expect(await sweep()).toEqual(['', 'a', 'ab', 'abcd']);
  });
});

describe('missing grants', () => {
  test('without system.parts every table is opaque, and the notices have the grants', async () => {
    const { table, notices } = await read('events', 'bare');
    expect(table.kind).toBe('opaque');
    expect(notices.map(({ remedy }) => remedy)).toEqual([
      'As a ClickHouse admin, run: GRANT SELECT ON system.parts TO bare',
      'As a ClickHouse admin, run: GRANT SELECT ON system.mutations TO bare',
      'As a ClickHouse admin, run: GRANT SELECT ON system.row_policies TO bare',
    ]);
  });

  test('system.parts alone is enough to follow a table', async () => {
    const { table, notices } = await read('events', 'partial');
    expect([...table.partitions.keys()].sort()).toEqual(['202401', '202402']);
    expect(table.blindSpot).toBeNull();
    expect(notices.map(({ code }) => code)).toEqual(['mutations-denied', 'row-policies-denied']);
  });

  test('the grants in the notices are enough, also with readonly = 1', async () => {
    expect((await read('events', 'granted')).notices).toEqual([]);
  });
});
