import { beforeAll, describe, expect, it } from 'vitest';
import { saveConnection } from '@/lib/connections/connections';
import { store } from '@/lib/store/store';
import { apiAs } from '@/testing/api';
import { useClickHouse } from '@/testing/clickhouse';
import { useStore } from '@/testing/store';
import { evidenceOf } from './evidence';

const clickhouse = useClickHouse({
  logs: ['query_views_log'],
  users: { reader: { settings: { readonly: 1 } } },
});
useStore();
const api = apiAs();

const priced = { connection: 'rw', id: 'fx.priced' };
const readOnly = { ...priced, connection: 'ro' };
const hours = (amount) => [{ join: 1, amount, unit: 'hour' }];
const ASOF = 'FROM fx.trades AS t ASOF LEFT JOIN fx.quotes AS q ON t.symbol = q.symbol AND t.at >= q.at';

const definition = async (name = 'priced') =>
  (await clickhouse.rows(`SELECT as_select, comment FROM system.tables WHERE database = 'fx' AND name = '${name}'`))[0];

async function confirmed(change, input) {
  const { basedOn } = await change(input);
  return change({ ...input, basedOn, confirm: true });
}

beforeAll(async () => {
  await clickhouse.run(
    'CREATE DATABASE fx',
    'CREATE TABLE fx.trades (id UInt32, symbol UInt32, at DateTime) ENGINE = MergeTree ORDER BY id',
    `CREATE TABLE fx.quotes (symbol UInt32, at DateTime, price UInt32) ENGINE = MergeTree ORDER BY (symbol, at)
     SETTINGS index_granularity = 64`,
    // The quote of symbol n is n hours older than the trades.
    `INSERT INTO fx.quotes SELECT number, toDateTime(1e9) - INTERVAL number HOUR, 100 + number FROM numbers(5000)`,
    `CREATE MATERIALIZED VIEW fx.priced ENGINE = MergeTree ORDER BY id
     AS SELECT t.id AS id, q.price AS price, now64(9) AS seen ${ASOF} COMMENT 'Trades with prices.'`,
    `CREATE MATERIALIZED VIEW fx.secret ENGINE = Memory
     AS SELECT encrypt('aes-128-ecb', toString(q.price), 'sixteen-byte-key') AS sealed FROM fx.trades AS t JOIN fx.quotes AS q USING (symbol)`,
    `CREATE MATERIALIZED VIEW fx.totals ENGINE = Memory
     AS SELECT t.symbol AS symbol, uniqState(q.price) AS prices FROM fx.trades AS t JOIN fx.quotes AS q ON t.symbol = q.symbol GROUP BY symbol`,
    'CREATE MATERIALIZED VIEW fx.plain ENGINE = Memory AS SELECT id FROM fx.trades',
    'INSERT INTO fx.trades SELECT number, [1, 2, 5, 30, 9999][number + 1], 1e9 FROM numbers(5)',
    'SYSTEM FLUSH LOGS',
  );
  await saveConnection('rw', { url: clickhouse.address(), allowWrites: true });
  await saveConnection('ro', { url: clickhouse.address('reader') });
  await Promise.all(['rw', 'ro'].map((connection) => api.views.scan({ connection })));
});

describe('with a read-only user', () => {
  it('finds the join, and shows what an insert read', async () => {
    const { findings } = await api.findings.list({ connection: 'ro', code: 'join-reads-whole-table' });
    expect(findings.map(({ view }) => view).sort()).toEqual(['fx.priced', 'fx.secret', 'fx.totals']);
    expect(findings[0]).toMatchObject({
      severity: 'info',
      fix: expect.stringContaining('IN (SELECT t.symbol FROM fx.trades AS t)'),
    });
    const state = await api.prefilter.get(readOnly);
    expect(state).toMatchObject({
      joins: [{ name: 'fx.quotes', status: 'unfiltered', time: { direction: 'earlier', numeric: false } }],
      evidence: { current: { inserts: 1, readRows: 5005 }, before: null },
      canUndo: false,
    });
  });

  it('measures the gaps, and counts the matches beyond each bound', async () => {
    const gaps = await api.prefilter.gaps({ ...readOnly, join: 1, bound: { amount: 2, unit: 'hour' } });
    expect(gaps).toMatchObject({ sampledRows: 5, matches: 4, max: 30 * 3600, proposed: { amount: 3, unit: 'day' } });
    expect(gaps.options.map(({ amount, unit, lost }) => `${amount} ${unit}: ${lost}`)).toEqual([
      '2 hour: 2',
      '3 hour: 2',
      '6 hour: 1',
      '12 hour: 1',
      '1 day: 1',
      '2 day: 0',
      '3 day: 0',
    ]);
  });

  it('compares both versions on a block, and notices what a bound loses', async () => {
    const same = await api.prefilter.compare(readOnly);
    expect(same).toMatchObject({ result: 'equal', blockRows: 5, skippedColumns: ['seen'], after: { rows: 5 } });
    expect(same.before.readRows).toBeGreaterThanOrEqual(5000);
    expect(same.after.readRows).toBeLessThan(500);
    expect(await api.prefilter.compare({ ...readOnly, bounds: hours(29) })).toMatchObject({ result: 'different' });
    expect(await api.prefilter.compare({ ...readOnly, bounds: hours(30) })).toMatchObject({ result: 'equal' });
    expect(await api.prefilter.compare({ ...readOnly, id: 'fx.totals' })).toMatchObject({
      result: 'equal',
      skippedColumns: [],
    });
  });

  it('plans, and refuses to apply', async () => {
    expect(await api.prefilter.apply(readOnly)).toMatchObject({ status: 'planned', error: null });
    await expect(confirmed(api.prefilter.apply, readOnly)).rejects.toMatchObject({ code: 'WRITES_NOT_ALLOWED' });
  });
});

describe('applying', () => {
  it('changes the SELECT, records the bound, and is undone step by step', async () => {
    const original = await definition();
    expect(await confirmed(api.prefilter.apply, priced)).toMatchObject({ status: 'succeeded' });
    expect(await api.prefilter.apply(priced)).toMatchObject({ status: 'unchanged', sql: [] });
    const { lastChange, evidence } = await api.prefilter.get(priced);
    expect(lastChange).toMatchObject({ by: 'Test', undone: false });
    expect(evidence.current, 'the insert before the change').toBeNull();
    const keysOnly = await definition();
    expect(await confirmed(api.prefilter.apply, { ...priced, bounds: hours(6) })).toMatchObject({
      status: 'succeeded',
    });
    expect((await definition()).comment).toBe(
      'Trades with prices. Time bound on fx.quotes: a match more than 6 hours before the inserted row may be lost.',
    );
    expect(await api.prefilter.apply({ ...priced, bounds: hours(6) })).toMatchObject({ status: 'unchanged' });
    expect(await api.prefilter.gaps({ ...priced, join: 1 })).toMatchObject({ matches: 4, max: 30 * 3600 });
    const { findings } = await api.findings.list({ connection: 'rw', view: priced.id });
    expect(findings.map(({ code }) => code)).not.toContain('join-reads-whole-table');

    await clickhouse.run('INSERT INTO fx.trades VALUES (10, 5, 1e9), (11, 30, 1e9)');
    expect(await clickhouse.send('SELECT id, price FROM fx.priced WHERE id >= 10 ORDER BY id')).toBe(
      '10\t105\n11\t0\n',
    );

    expect(JSON.stringify(await store().prefilterChange.findMany())).not.toContain('quotes');
    await confirmed(api.prefilter.undo, priced);
    expect(await definition()).toEqual(keysOnly);
    await confirmed(api.prefilter.undo, priced);
    expect(await definition()).toEqual(original);
    expect(await api.prefilter.undo(priced)).toMatchObject({ status: 'unchanged' });
  });

  it('refuses a plan, and an undo, that somebody else has overtaken', async () => {
    const totals = { ...priced, id: 'fx.totals' };
    const { basedOn } = await api.prefilter.apply(totals);
    await clickhouse.run(`ALTER TABLE fx.totals MODIFY COMMENT 'edited'`);
    await expect(api.prefilter.apply({ ...totals, basedOn, confirm: true })).rejects.toMatchObject({
      code: 'CONFLICT',
    });
    await expect(api.prefilter.apply({ ...totals, confirm: true })).rejects.toThrow('basedOn');
    await confirmed(api.prefilter.apply, totals);
    await clickhouse.run(
      'ALTER TABLE fx.totals MODIFY QUERY SELECT symbol, uniqState(id) AS prices FROM fx.trades GROUP BY symbol',
    );
    await expect(api.prefilter.undo(totals)).rejects.toThrow('was changed after');
  });

  it('neither shows a secret nor sends its mask back', async () => {
    const answer = await confirmed(api.prefilter.apply, { ...priced, id: 'fx.secret' });
    expect(answer).toMatchObject({ status: 'failed', error: expect.stringContaining('hides a secret') });
    expect(JSON.stringify(answer)).not.toContain('sixteen');
    expect((await definition('secret')).as_select).not.toContain(' IN ');
  });

  it('sees a table function under the views that a join reads, and leaves the join alone', async () => {
    await clickhouse.run(
      `CREATE VIEW fx.merged AS SELECT symbol, price FROM merge('fx', '^quotes$')`,
      'CREATE VIEW fx.far AS SELECT symbol, price FROM fx.merged',
      'CREATE VIEW fx.near AS SELECT symbol, price FROM fx.quotes',
      `ALTER TABLE fx.totals MODIFY QUERY SELECT t.symbol AS symbol, uniqState(f.price) AS prices FROM fx.trades AS t
       JOIN fx.far AS f ON t.symbol = f.symbol JOIN fx.near AS n ON t.symbol = n.symbol GROUP BY symbol`,
    );
    expect((await api.prefilter.get({ ...priced, id: 'fx.totals' })).joins).toMatchObject([
      { status: 'unsafe', reason: expect.stringContaining('merge()') },
      { status: 'unfiltered' },
    ]);
  });

  it('names a bound that does not fit', async () => {
    await expect(api.prefilter.apply({ ...priced, id: 'fx.plain', bounds: hours(1) })).rejects.toThrow('no join 1');
    const bounds = [{ join: 1, amount: 5, unit: null }];
    await expect(api.prefilter.apply({ ...priced, bounds })).rejects.toThrow('give its bound a unit');
  });
});

it('sets the inserts before a change against those after it, without the minute of the change', () => {
  const minute = (n, inserts, readRows) => ({
    from: n * 60_000,
    to: (n + 1) * 60_000,
    inserts,
    readRows,
    durationMs: readRows / 10,
    memoryBytes: readRows,
  });
  const buckets = [minute(0, 2, 2000), minute(1, 1, 777), minute(2, 1, 10), minute(4, 1, 20), minute(5, 1, 30)];
  const evidence = evidenceOf(buckets, { now: 330_000, rangeSeconds: 3600, changedAt: 90_000 });
  expect(evidence).toMatchObject({
    before: { inserts: 2, readRows: 1000, durationMs: 100, memoryBytes: 2000 },
    current: { inserts: 3, readRows: 20, durationMs: 2, memoryBytes: 30 },
    growth: 3,
  });
  expect(evidence.points.map(({ cost }) => cost?.readRows ?? null)).toEqual([1000, 777, 10, null, 20, 30]);
});
