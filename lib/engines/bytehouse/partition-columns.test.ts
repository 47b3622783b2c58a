import { describe, expect, test } from 'vitest';
import { CodedError } from '@/lib/core/errors';
import { readIsolating } from './isolate-failures';
import { partitionReader } from './partition-columns';
import { partitionIdOf, timeOfVersion } from './partition-literal';
import { splitName } from './table-names';

const read = (partition_diffs: unknown, latest: string[] = [], previous: string[] = []) =>
  partitionReader()({ partition_diffs, latest_visible_partitions: latest, previous_partitions: previous });

const entry = (table: string, partition: string, version: string) => ({ table, partition, version });

describe("ByConity's text", () => {
  const FRESH = ['add partitions: ', 'drop partitions: '];

  test('has two items even when nothing differs', () => {
    const list = [
      "shop.orders:  shop.orders, '2023-05-01', 1731569090, shop.orders, '2023-05-02', 1731569091,",
      'shop.empty: ',
    ];
    const latest = [
      entry('shop.orders', "'2023-05-01'", '1731569090'),
      entry('shop.orders', "'2023-05-02'", '1731569091'),
    ];
    expect(read(FRESH, list)).toEqual({
      diffs: { added: [], dropped: [], differs: false, latest, previous: [] },
      unexpected: [],
    });
  });

  test('names what was added and dropped', () => {
    const { diffs } = read([
      "add partitions:  (shop.orders, '2023-05-01', 1731569090),  (shop.users, 202301, 1731569091), ",
      "drop partitions:  (shop.orders, '2023-04-30', 1731500000), ",
    ]);
    expect(diffs).toMatchObject({
      added: [entry('shop.orders', "'2023-05-01'", '1731569090'), entry('shop.users', '202301', '1731569091')],
      dropped: [entry('shop.orders', "'2023-04-30'", '1731500000')],
      differs: true,
    });
  });

  test.each(["('2023-05-01',7)", 'tuple()', '-5', String.raw`'a, 1),  (b.c, \'x\\'`, "'-- /* #'", "(['a','b'],NULL)"])(
    'keeps the literal %s whole',
    (literal) => {
      const text = `\`t.my db\`.\`a:b\`, ${literal}, 1731569090`;
      const { diffs } = read([`add partitions:  (${text}), `, FRESH[1]], [`\`t.my db\`.\`a:b\`:  ${text}, ${text},`]);
      const expected = entry('t.my db.a:b', literal, '1731569090');
      expect(diffs).toMatchObject({ added: [expected], latest: [expected, expected] });
    },
  );

  test('counts a blank entry as a difference, and skips one in a list', () => {
    expect(read([FRESH[0], 'drop partitions:  (), '], [], ['shop.old:  , ,'])).toEqual({
      diffs: { added: [], dropped: [], differs: true, latest: [], previous: [] },
      unexpected: [],
    });
  });
});

describe("ByteHouse's JSON", () => {
  const list = (...items: string[]) => [JSON.stringify({ version_partitions: { 'shop.orders': items } })];

  test('keeps a version exact, under either spelling', () => {
    const latest = list(
      "partition-'2023-05-01', versoin-453920447620186137",
      "partition-'a, versoin-1', version-453920447620186139",
    );
    expect(read(['{"add_partitions": {},"drop_partitions": {}}'], latest).diffs).toMatchObject({
      differs: false,
      latest: [
        entry('shop.orders', "'2023-05-01'", '453920447620186137'),
        entry('shop.orders', "'a, versoin-1'", '453920447620186139'),
      ],
    });
  });

  test('takes any key as a difference, and falls back on the lists for its details', () => {
    const latest = list('partition-1, versoin-453920447620186137', 'partition-2, versoin-453920447620186139');
    const previous = list('partition-1, versoin-453920447620186137', 'partition-2, versoin-453920447620186138');
    expect(
      read(['{"add_partitions": {"shop.orders": [{"p": 2}]},"drop_partitions": {}}'], latest, previous),
    ).toMatchObject({
      diffs: { differs: true, added: [entry('shop.orders', '2', '453920447620186139')], dropped: [] },
      unexpected: ['partition_diffs'],
    });
  });
});

test.each([
  [[]],
  [['add partitions: ']],
  [['drop partitions: ', 'add partitions: ']],
  [['add partitions: none', 'drop partitions: ']],
  [["add partitions:  (shop.orders, '2023, 1), ", 'drop partitions: ']],
  [['add partitions:  (shop.orders, 1, soon), ', 'drop partitions: ']],
  [['{"add_partitions": {}}']],
  [['{"add_partitions": [],"drop_partitions": []}']],
  [['{"add_partitions": {},"drop_partitions": {},"modify_partitions": {"shop.orders": ["partition-1, versoin-2"]}}']],
  [['{"add_partitions": {']],
  ['add partitions: '],
])('the diff %j is not taken for an empty one', (diffs) => {
  expect(read(diffs)).toEqual({ diffs: null, unexpected: ['partition_diffs'] });
});

test.each([
  ['202305', '202305'],
  ['-5', '-5'],
  ["'2023-05-01'", '20230501'],
  ["('2023-05-01',7)", '20230501-7'],
  ['tuple()', 'all'],
  ["'eu'", 'eu'],
  ["''", "''"],
  ["('eu',7)", "('eu',7)"],
])('the partition %s has the id %s', (literal, id) => {
  expect(partitionIdOf(literal)).toBe(id);
});

test('a version gives a time only if it holds a plausible one', () => {
  expect(['453920447620186137', '1731569090', '42'].map(timeOfVersion)).toEqual([
    Date.parse('2024-11-14T07:24:50.348Z'),
    Date.parse('2024-11-14T07:24:50Z'),
    null,
  ]);
});

test.each([
  ['shop..inner_id.1f', 'shop', '.inner_id.1f'],
  ['2100.shop.orders', '2100.shop', 'orders'],
  ['`my shop`.`a.b`', 'my shop', 'a.b'],
])('the name %s is split', (text, database, name) => {
  expect(splitName(text)).toEqual({ database, name });
});

test('among 1,000 views, 30 that fail cost a bounded number of queries, and in the end only themselves', async () => {
  const keys = Array.from({ length: 1000 }, (_, i) => String(i));
  const isBad = (key: string) => Number(key) % 34 === 0;
  const failures = new Map<string, string>();
  let rows: string[] = [];
  for (let scan = 0; scan < 12; scan++) {
    let queries = 0;
    rows = await readIsolating(keys, failures, (group) => {
      queries++;
      return group.some(isBad) ? Promise.reject(new CodedError('WAREHOUSE_ERROR', 'no')) : Promise.resolve([...group]);
    });
    expect(queries).toBeLessThanOrEqual(42);
  }
  expect(rows).toEqual(keys.filter((key) => !isBad(key)));
  expect(new Set(failures.keys())).toEqual(new Set(keys.filter(isBad)));
});
