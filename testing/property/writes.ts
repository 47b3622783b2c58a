import { DAY, type Period } from './calendar';
import { quote } from './expected-sql';
import type { Random } from './random';
import { WORDS, type Tables } from './tables';

export interface Scene {
  random: Random;
  tables: Tables;
  period: Period;
  /** An instant that has rows. */
  near: number;
  /** The alias of a table that the dataset joins, if it joins any. */
  joined: 's' | 'r' | 'p';
}

const around = ({ tables, near, random }: Scene) =>
  `at BETWEEN ${tables.timeAt(near - DAY)} AND ${tables.timeAt(near + DAY)} AND id % 4 != ${random.int(0, 3)}`;

const assignments = ({ random, tables }: Scene) =>
  random
    .some(
      [
        'units = if(units IS NULL, 7, NULL)',
        'price = price + 1, weight = -weight',
        `kind = 'food', note = NULL, level = 2`,
        'shop = id % 5, paid = NOT paid',
        `email = concat('new', toString(id % 9 + ${tables.nextVersion()})), signedId = -7, bytes = id`,
      ],
      3,
      5,
    )
    .join(', ');

/** An unpartitioned table would be left with nothing to ask about. */
const refill = ({ tables }: Scene) => (tables.layout.partition === 'none' ? [tables.insert(150)] : []);

/** The statements of each kind of write to the fact table. */
const FACT_WRITES = {
  insert: ({ tables, random, near }) => [tables.insert(random.int(1, 30), near)],
  'insert into a new partition': ({ tables, random, period }) => [
    tables.insert(12, period.end + random.int(2, 45) * DAY),
  ],
  'new versions of rows': (scene) => {
    const { facts, layout, nextVersion } = scene.tables;
    const change = layout.engine.startsWith('Collapsing')
      ? '-1 AS sign'
      : `${nextVersion()} AS version, 9 AS units, 1 AS level`;
    const final = layout.engine === 'MergeTree' ? '' : 'FINAL';
    return [`INSERT INTO ${facts} SELECT * REPLACE (${change}) FROM ${facts} ${final} WHERE ${around(scene)}`];
  },
  delete: (scene) => [`ALTER TABLE ${scene.tables.facts} DELETE WHERE ${around(scene)}`],
  'lightweight delete': (scene) => [`DELETE FROM ${scene.tables.facts} WHERE ${around(scene)}`],
  update: (scene) => [`ALTER TABLE ${scene.tables.facts} UPDATE ${assignments(scene)} WHERE ${around(scene)}`],
  'lightweight update': (scene) => [`UPDATE ${scene.tables.facts} SET ${assignments(scene)} WHERE ${around(scene)}`],
  'drop partition': (scene) => [
    `ALTER TABLE ${scene.tables.facts} DROP ${scene.tables.partitionAt(scene.near)}`,
    ...refill(scene),
  ],
  // As many rows as before, with other values.
  'replace partition': ({ tables: { facts, partitionAt }, near }) => [
    `ALTER TABLE ${facts} APPLY PATCHES IN ${partitionAt(near)}`,
    `CREATE OR REPLACE TABLE ${facts}_new AS ${facts}`,
    `ALTER TABLE ${facts}_new ATTACH ${partitionAt(near)} FROM ${facts}`,
    `ALTER TABLE ${facts}_new UPDATE units = id % 5, level = -level, price = -price, nullableId = id WHERE 1`,
    `ALTER TABLE ${facts} REPLACE ${partitionAt(near)} FROM ${facts}_new SETTINGS allow_replace_partition_from_empty_source = 1`,
  ],
  'exchange tables': ({ tables: { facts }, random }) => [
    `CREATE OR REPLACE TABLE ${facts}_new AS ${facts}`,
    `INSERT INTO ${facts}_new SELECT * REPLACE (-weight AS weight) FROM ${facts} WHERE id % 5 != ${random.int(0, 4)}`,
    `EXCHANGE TABLES ${facts} AND ${facts}_new`,
  ],
  'retype columns': ({ tables: { facts } }) => [
    `ALTER TABLE ${facts} APPLY PATCHES`,
    `ALTER TABLE ${facts} MODIFY COLUMN price Decimal(18, 1), MODIFY COLUMN level Int64, MODIFY COLUMN weight Float32`,
  ],
  merge: ({ tables, near }) => [`OPTIMIZE TABLE ${tables.facts} ${tables.partitionAt(near)} FINAL`],
} satisfies Record<string, (scene: Scene) => string[]>;

/** Of each kind of write to the joined tables. */
const JOIN_WRITES = {
  'dimension change': ({ tables: { db }, random, joined }) => {
    const [word, id] = [quote(random.pick(WORDS)), random.int(0, 2)];
    const shops = [
      `ALTER TABLE ${db}.shops UPDATE city = ${word}, area = area + 5, region = 1 WHERE id % 3 = ${id}`,
      `DELETE FROM ${db}.shops WHERE id % 3 = ${id}`,
    ];
    const regions = `ALTER TABLE ${db}.regions UPDATE name = ${word} WHERE id = ${id}`;
    const products = `ALTER TABLE ${db}.products UPDATE category = 'food' WHERE paid = ${id % 2}`;
    return [{ s: random.pick(shops), r: regions, p: products }[joined]];
  },
  'key turns non-unique': ({ tables: { db }, random, joined }) => {
    const id = random.pick([0, 2]);
    const shops = [`VALUES (${id}, 'a_b', 2, 35)`, `SELECT * FROM ${db}.shops WHERE id = ${id}`];
    const rows = {
      s: `shops ${random.pick(shops)}`,
      r: `regions VALUES (${id}, 'a_b')`,
      p: `products VALUES ('a', 1, 'x%y')`,
    };
    return [`INSERT INTO ${db}.${rows[joined]}`];
  },
} satisfies Record<string, (scene: Scene) => string[]>;

export const WRITES = { ...FACT_WRITES, ...JOIN_WRITES };

/** After these, no partition of a rollup need be fresh. */
export const SWEEPING = ['exchange tables', 'retype columns', ...Object.keys(JOIN_WRITES)];
