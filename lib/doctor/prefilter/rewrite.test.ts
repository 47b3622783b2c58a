import { beforeAll, describe, expect, it } from 'vitest';
import { parseCreateTable, parseSelect } from '@/lib/sql/parse';
import { NO_LOGS, useClickHouse } from '@/testing/clickhouse';
import { blockFiltersOf } from './block-filters';
import { parseTimeBound, withBoundNotes } from './bound-note';
import { knownTable } from './known-table';
import { applyEdits, prefilterJoins } from './rewrite';

const TABLES = {
  l: `(id UInt32, k UInt32, s String, n Nullable(UInt32), t DateTime, ks Array(UInt32), f FixedString(2),
       e Enum8('1' = 1), mk UInt32 MATERIALIZED k + 1) ENGINE = MergeTree ORDER BY id`,
  r: `(k UInt64, s String, n Nullable(UInt32), t DateTime, v UInt32, g UInt32, f FixedString(3), unused String,
       mv UInt32 MATERIALIZED v + 1, av UInt32 ALIAS v + 2) ENGINE = MergeTree ORDER BY (k, t)`,
  q: '(k UInt32, g UInt32, w UInt32, v UInt32, code String) ENGINE = ReplacingMergeTree ORDER BY k',
  moved: '(id UInt32, k UInt32) ENGINE = ReplacingMergeTree PARTITION BY k ORDER BY id',
  j: '(k UInt32, v UInt32) ENGINE = Join(ANY, LEFT, k)',
  d: '(k UInt32, v UInt32) ENGINE = Distributed(c, db, r)',
};

function valueOf(parsed) {
  if (!parsed.ok) throw new Error(parsed.error.message);
  return parsed.value;
}

function declared({ name }) {
  if (!TABLES[name]) return null;
  const { storage, columns } = valueOf(parseCreateTable(`CREATE TABLE ${name} ${TABLES[name]}`));
  return knownTable({ engine: storage.engine, storage, columns });
}

function rewrite(text, { tableOf = declared, bound = null } = {}) {
  const result = prefilterJoins(text, valueOf(parseSelect(text)), { defaultDatabase: 'default', tableOf }, () => bound);
  return { ...result, text: applyEdits(text, result.edits) };
}

const oneLine = (text) => text.replace(/\s+/g, ' ');
const UNKNOWN = { tableOf: () => null };
const HOUR = { bound: { amount: 1, unit: 'hour' } };
const PAIR = 'SELECT l.id AS id, r.v AS v FROM l';
const ASOF = `${PAIR} ASOF LEFT JOIN r ON l.k = r.k AND l.t >= r.t`;

describe('the rewritten text', () => {
  it('selects the columns used, mirrors the keys and repeats the conditions on the left table', () => {
    const { text } = rewrite(
      `SELECT e.id, av -- kept\nFROM l e JOIN r ON toString(e.k) = r.s AND r.k = e.mk WHERE e.id > 1 AND e.id < r.g`,
    );
    expect(text).toBe(`SELECT e.id, av -- kept
FROM l e JOIN (
    SELECT s, k, g, av
    FROM r
    WHERE (r.s, r.k) IN (SELECT toString(e.k), e.mk FROM l e WHERE e.id > 1)
) AS r ON toString(e.k) = r.s AND r.k = e.mk WHERE e.id > 1 AND e.id < r.g`);
  });

  it('bounds the time only when asked, with one literal, and mirrors it for the other direction', () => {
    expect(rewrite(ASOF)).toMatchObject({ notes: [], text: expect.not.stringContaining('min(') });
    expect(oneLine(rewrite(ASOF, HOUR).text)).toContain(
      'AND r.t >= (SELECT least(min(l.t) - INTERVAL 1 HOUR, min(l.t)) FROM l) AND r.t <= (SELECT max(l.t) FROM l)',
    );
    const later = rewrite(ASOF.replace('>=', '<'), HOUR);
    expect(oneLine(later.text)).toContain(
      'AND r.t <= (SELECT greatest(max(l.t) + INTERVAL 1 HOUR, max(l.t)) FROM l) AND r.t >= (SELECT min(l.t) FROM l)',
    );
    expect(later.notes).toEqual(['Time bound on r: a match more than 1 hour after the inserted row may be lost.']);
  });

  it('adds a bound to its own key filter, and replaces one', () => {
    const bounded = rewrite(ASOF, HOUR).text;
    expect(rewrite(rewrite(ASOF).text, HOUR).text).toBe(bounded);
    expect(rewrite(rewrite(ASOF, { bound: { amount: 9, unit: 'day' } }).text, HOUR).text).toBe(bounded);
    expect(rewrite(bounded)).toMatchObject({ edits: [], joins: [{ status: 'filtered', time: HOUR }] });
  });

  it('keeps a condition on the time that is not about the block', () => {
    const own = `r.t < (SELECT max(k) FROM q)`;
    const text = ASOF.replace('JOIN r', `JOIN (SELECT * FROM r WHERE k IN (SELECT k FROM l) AND ${own}) AS r`);
    expect(oneLine(rewrite(text, HOUR).text)).toContain(`${own} AND r.t >= (SELECT least(`);
  });

  it('tells a time bound from the filters that lose nothing', () => {
    const lossy = (text) => blockFiltersOf(valueOf(parseSelect(text)), 'default').map(({ lossy }) => lossy);
    expect(lossy(rewrite(ASOF, HOUR).text)).toEqual([false, true, false]);
    const window = `${PAIR} JOIN r ON l.k = r.k AND r.t BETWEEN l.t - INTERVAL 1 HOUR AND l.t`;
    expect(lossy(rewrite(window).text)).toEqual([false, false, false]);
  });

  it('keeps the rest of a comment when it records a bound', () => {
    const [hour, days] = [HOUR.bound, parseTimeBound('7 days')].map((bound) => rewrite(ASOF, { bound }).notes);
    expect(withBoundNotes(withBoundNotes('Prices.', hour), days)).toBe(
      'Prices. Time bound on r: a match more than 7 days before the inserted row may be lost.',
    );
    expect(['0 day', '1 fortnight', ''].map(parseTimeBound)).toEqual([null, null, null]);
  });

  it.each([
    ['unsafe', 'RIGHT JOIN', `${PAIR} RIGHT JOIN r ON l.k = r.k`],
    ['unsafe', 'FULL JOIN', `${PAIR} FULL JOIN r USING (k)`],
    ['unsafe', 'no key', `${PAIR} CROSS JOIN r`],
    ['unsafe', 'before it', `${PAIR} FULL JOIN q ON l.k = q.k JOIN r ON l.k = r.k`],
    ['unsafe', 'comes from q', `${PAIR} LEFT JOIN q ON l.k = q.k LEFT JOIN r ON q.g = r.g`],
    ['unsafe', 'no key', `${PAIR} JOIN r ON l.k = r.k OR l.id > r.v`],
    ['unsafe', 'no key', `${PAIR} JOIN r ON l.k + rand() % 2 = r.k`],
    ['unsafe', 'no key', `${PAIR} JOIN r ON l.f = r.f`],
    ['unsafe', 'no key', `${PAIR} JOIN r ON l.e = r.s`],
    ['unsafe', 'no key', `${PAIR} JOIN r ON toDate32(l.t) = r.t`],
    ['unsafe', 'no key', `${PAIR} JOIN r ON l.t = toDate32(r.t)`],
    ['unsafe', 'no key', `${PAIR} JOIN q ON l.k = q.k JOIN r ON toUInt64(l.s) = r.k`],
    ['unsafe', 'no key', `${PAIR} JOIN r ON toUInt64(l.s) = r.k WHERE l.id IN (SELECT k FROM q)`],
    ['unsafe', 'no key', `SELECT l.id + 1 AS k, r.v FROM l JOIN r USING (k)`],
    ['unsafe', 'no key', `SELECT m.id FROM l JOIN moved AS m FINAL ON l.k = m.k`],
    ['unsafe', 'LIMIT', `${PAIR} JOIN (SELECT * FROM r ORDER BY t LIMIT 5) AS r ON l.k = r.k`],
    ['unsafe', 'window', `${PAIR} JOIN (SELECT k, rank() OVER (ORDER BY t) AS v FROM r) AS r ON l.k = r.k`],
    ['unsafe', 'computes the key', `${PAIR} JOIN (SELECT max(k) AS m, v FROM r GROUP BY v) AS r ON l.k = r.m`],
    ['unsafe', 'left side', `SELECT r.v FROM (SELECT * FROM l WHERE rand() % 2) AS l JOIN r ON l.k = r.k`],
    ['unsafe', 'left side', `SELECT r.v FROM (SELECT any(k) AS a FROM l) AS l JOIN r ON l.a = r.k`],
    ['unsafe', 'leaves out', `SELECT r.*, r.mv FROM l JOIN r ON l.k = r.k`],
    ['unsafe', 'its alias', `SELECT default.r.v FROM l JOIN default.r ON l.k = r.k`],
    ['unsafe', 'other servers', `${PAIR} JOIN d AS r ON l.k = r.k`],
    ['unsafe', 'other servers', `${PAIR} JOIN (SELECT k, max(v) AS v FROM d GROUP BY k) AS r ON l.k = r.k`],
    ['unsafe', 'other servers', `WITH r AS (SELECT * FROM d) ${PAIR} JOIN r ON l.k = r.k`],
    ['unsafe', 'remote()', `${PAIR} JOIN (SELECT * FROM remote('h', db.r)) AS r ON l.k = r.k`],
    ['unsafe', 'remote()', `${PAIR} JOIN remote('h', db.r) AS r ON l.k = r.k`],
    ['needless', 'by key', `${PAIR} ANY LEFT JOIN j AS r USING (k)`],
    ['needless', 'by key', `${PAIR} LEFT JOIN dictionary('prices') AS r USING (k)`],
    ['needless', 'left table', `${PAIR} JOIN (SELECT k, count() AS v FROM l GROUP BY k) AS r USING (k)`],
    ['filtered', 'already', `${PAIR} JOIN (SELECT * FROM r WHERE k IN (SELECT k FROM l)) AS r USING (k)`],
  ])('leaves a join alone as %s, for "%s": %s', (status, reason, text) => {
    const { joins, edits } = rewrite(text);
    expect(joins.at(-1)).toMatchObject({ status, reason: expect.stringContaining(reason) });
    expect(edits.map(({ span }) => span)).not.toContainEqual(joins.at(-1).span);
  });

  it('does not guess the table of a bare key when columns are unknown', () => {
    expect(rewrite(`${PAIR} JOIN r ON mk = r.k`, UNKNOWN).joins[0].reason).toContain('which table mk belongs to');
  });
});

const CASES = {
  'several joins': `SELECT l.id, r.v, w FROM l JOIN r ON l.k = r.k LEFT JOIN q ON l.id = q.k WHERE l.id != 2`,
  'names that another table decides': `SELECT l.id, q.v FROM l JOIN r ON l.k = r.k JOIN q ON l.k = q.k`,
  'a key from an earlier inner join': `${PAIR} JOIN q ON l.k = q.k LEFT JOIN r ON r.k = q.k AND r.g = q.g`,
  'USING, with two types': `SELECT id, k, v FROM l LEFT JOIN r USING (k) WHERE bitNot(k) > 5000000000`,
  'tuples that hold NULL': `${PAIR} JOIN r ON (l.n, l.s) = (r.n, r.s)`,
  'Nullable keys': `${PAIR} LEFT JOIN r ON l.n = r.n`,
  'null-safe equality': `${PAIR} JOIN r ON l.n IS NOT DISTINCT FROM r.n`,
  'casts, and aliases': `WITH 2 AS two SELECT l.id AS id, l.k * two AS k2, r.v AS v FROM l JOIN r ON CAST(k2 AS String) = r.s WHERE k2 > 2`,
  'an alias that hides its column': `SELECT k + 1 AS k, id, r.v AS v FROM l JOIN r ON l.k = r.k WHERE k != 3`,
  'a conversion that WHERE guards': `SELECT l.id AS id, w FROM l JOIN q ON l.k = toUInt32(q.code) WHERE q.g = 1`,
  'the ends of a period': `${PAIR} LEFT JOIN r ON (l.k, l.s) = (r.k, r.s) AND l.t >= r.t AND l.t < r.t + INTERVAL 1 DAY`,
  'one table twice': `SELECT id, a.v, b.v FROM l LEFT JOIN r a USING k LEFT JOIN r b USING k`,
  OR: `${PAIR} JOIN r ON l.k = r.k OR (l.s = r.s AND l.id = r.g)`,
  'ANY, and FINAL': `SELECT l.id AS id, w FROM l ANY LEFT JOIN q FINAL ON l.k = q.k`,
  SEMI: `SELECT l.id AS id FROM l SEMI LEFT JOIN r ON l.k = r.k AND l.id > 1`,
  'RIGHT SEMI': `SELECT r.v AS v FROM l SEMI RIGHT JOIN r ON l.k = r.k`,
  ANTI: `SELECT l.id AS id FROM l ANTI LEFT JOIN r ON l.k = r.k`,
  'a later RIGHT JOIN': `SELECT l.id AS id, q.k AS qk FROM l JOIN r ON l.k = r.k RIGHT JOIN q ON l.k = q.k WHERE l.id != 2`,
  'a comma': `${PAIR}, r WHERE l.k = r.k AND r.v > 3`,
  ASOF,
  'ASOF USING': [`SELECT id, v FROM l ASOF JOIN r USING (k, t)`, { bound: { amount: 1, unit: 'day' } }],
  'a strict ASOF forwards': [`${PAIR} ASOF JOIN r ON l.k = r.k AND r.t > l.t WHERE l.id != 1`, HOUR],
  'a window of time': `${PAIR} JOIN r ON l.k = r.k AND r.t BETWEEN l.t - INTERVAL 1 HOUR AND l.t`,
  'an aggregating subquery': `${PAIR} JOIN (SELECT k, sum(v) AS v FROM r GROUP BY k) AS r USING (k)`,
  'CTEs on both sides': `WITH a AS (SELECT id, k + 1 AS x FROM l), b AS (SELECT * FROM r) SELECT id, v FROM a JOIN b ON a.x = b.k`,
  'a join inside a subquery': `SELECT id, sum(v) AS total FROM (${PAIR} JOIN r ON l.k = r.k) GROUP BY id`,
  'ARRAY JOIN': `${PAIR} ARRAY JOIN ks AS x JOIN r ON x = r.k WHERE x != 4`,
  'a later ARRAY JOIN': `${PAIR} JOIN r ON l.k = r.k ARRAY JOIN ks WHERE ks > 3`,
  'an asterisk': `SELECT l.id, r.* FROM l JOIN r ON l.k = r.k`,
  'computed columns': `SELECT id, mv, av FROM l JOIN r ON mk = r.k`,
  'conditions that cannot be repeated': `${PAIR} LEFT JOIN r ON l.k = r.k WHERE (l.id = 1 OR r.v > 4) AND l.id + rand() % 1 < 9 AND l.k IN (SELECT k FROM q)`,
  join_use_nulls: `${PAIR} LEFT JOIN r ON l.k = r.k WHERE r.v IS NULL OR l.id = 1 SETTINGS join_use_nulls = 1`,
  'unknown columns': [`SELECT l.id, g, mv FROM l JOIN r ON l.k = r.k WHERE id > 1`, UNKNOWN],
};

const ON_OLD_ANALYZER = ['several joins', 'ASOF', 'ASOF USING', 'CTEs on both sides', 'an alias that hides its column'];

describe('on the engine', () => {
  const clickhouse = useClickHouse(NO_LOGS);
  const cases = Object.entries(CASES).map(([title, each], i) => {
    const [text, options] = [each].flat();
    return { title, text, options, name: `v${i}` };
  });
  const rowsOf = async (table) =>
    (await clickhouse.rows(`SELECT * FROM ${table}`)).map((row) => JSON.stringify(row)).sort();
  const view = (name, select) => `CREATE MATERIALIZED VIEW ${name} ENGINE = Memory AS ${select}`;

  // Blocks of two rows, one of which is dated 1970.
  const insert = (into, settings = {}) =>
    clickhouse.send(
      `INSERT INTO ${into} SELECT number, [3, 1, 2, 77, 3, 5, 6][number + 1], toString(number % 3), nullIf(number % 3, 1),
         if(number = 1, 0, 90000 + number * 1000), [number, 4], '1', '1' FROM numbers(7)`,
      { max_block_size: '2', min_insert_block_size_rows: '1', min_insert_block_size_bytes: '1', ...settings },
    );

  beforeAll(async () => {
    await clickhouse.run(
      ...['l', 'r', 'q'].map((name) => `CREATE TABLE ${name} ${TABLES[name]}`),
      `INSERT INTO r SELECT number % 8, toString(number % 7), nullIf(number % 3, 1), 88000 + number * 250, number, number % 2, '1', ''
       FROM numbers(48)`,
      `INSERT INTO q SELECT number, number % 2, number * 10, number + 100, if(number % 2, toString(number), 'x') FROM numbers(6)`,
      `INSERT INTO l (id, k) VALUES (100, 7)`,
    );
  });

  it('gives the same rows for the same inserted blocks, and is not rewritten twice', async () => {
    for (const { title, text, options, name } of cases) {
      const once = rewrite(text, options);
      expect(once.edits, title).not.toEqual([]);
      expect(rewrite(once.text, options).edits, title).toEqual([]);
      await clickhouse.run(view(`${name}_a`, text), view(`${name}_b`, once.text));
    }
    await insert('l');
    for (const { title, name } of cases) {
      const before = await rowsOf(`${name}_a`);
      expect(before, title).not.toEqual([]);
      expect.soft(await rowsOf(`${name}_b`), title).toEqual(before);
    }
  });

  it('does so with the old analyzer', async () => {
    const settings = { enable_analyzer: '0' };
    await clickhouse.run('CREATE TABLE old AS l');
    const some = cases.filter(({ title }) => ON_OLD_ANALYZER.includes(title));
    for (const { text, options, name } of some) {
      const renamed = (select) => select.replaceAll(/FROM l\b/g, 'FROM old AS l');
      await clickhouse.send(view(`${name}_c`, renamed(text)), settings);
      await clickhouse.send(view(`${name}_d`, renamed(rewrite(text, options).text)), settings);
    }
    await insert('old', settings);
    for (const { title, name } of some) {
      const before = await rowsOf(`${name}_c`);
      expect(before, title).not.toEqual([]);
      expect.soft(await rowsOf(`${name}_d`), title).toEqual(before);
    }
  });
});
