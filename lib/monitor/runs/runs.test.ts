import { describe, expect, it, vi } from 'vitest';
import { readCatalog } from '@/lib/catalog/read-catalog';
import { apiAs } from '@/testing/api';
import { useClickHouse } from '@/testing/clickhouse';
import { watchedDatabase } from '@/testing/harvest';
import { useStore } from '@/testing/store';
import { readLastPushes } from './last-push';

useStore();
const api = apiAs();

type ClickHouse = ReturnType<typeof useClickHouse>;

const refreshable = (name: string, select: string) =>
  `CREATE MATERIALIZED VIEW db.${name} REFRESH AFTER 1 YEAR SETTINGS refresh_retries = 0 ENGINE = Memory EMPTY AS ${select}`;
const incremental = (name: string, select: string) =>
  `CREATE MATERIALIZED VIEW db.${name} ENGINE = Memory AS ${select}`;
const REJECTS_13 = "SELECT amount + throwIf(amount = 13, 'unlucky') AS checked FROM db.events";
const ENDLESS = 'SELECT sleepEachRow(0.1) AS slept FROM numbers(100000) SETTINGS max_block_size = 1';

async function watch(clickhouse: ClickHouse, ...statements: string[]) {
  const db = await watchedDatabase(clickhouse, ...statements);
  return {
    ...db,
    async refresh(name: string) {
      await db.run(`SYSTEM REFRESH VIEW db.${name}`);
      // It throws when the refresh failed, which the tests then see in its run.
      await db.run(`SYSTEM WAIT VIEW db.${name}`).catch(() => undefined);
    },
    /** Scans first. */
    async runs(name: string) {
      await db.scan();
      return (await api.runs.ofView({ connection: db.connection, id: db.id(name) })).runs;
    },
  };
}

const statuses = (runs: { status: string }[]) => runs.map(({ status }) => status);

describe('with the logs on', () => {
  const clickhouse = useClickHouse();

  it('records each refresh once, however often it scans, with what the log says of it', async () => {
    const db = await watch(clickhouse, refreshable('`daily total`', 'SELECT amount FROM db.events'));
    await db.insert();
    await db.refresh('`daily total`');
    await db.scan();
    await db.insert();
    await db.refresh('`daily total`');
    await db.refresh('`daily total`');
    const runs = await db.runs('daily total');
    expect(await db.runs('daily total')).toEqual(runs);

    const logged = await clickhouse.rows(
      `SELECT query_id AS queryId, toFloat64(query_duration_ms) AS durationMs, toFloat64(memory_usage) AS memoryBytes
       FROM system.query_log WHERE type = 'QueryFinish' AND log_comment LIKE 'refresh of ${db.connection}.%'
       ORDER BY event_time_microseconds DESC`,
    );
    expect(runs).toMatchObject(logged);
    expect(runs).toMatchObject([2, 2, 1].map((rows) => ({ status: 'succeeded', readRows: rows, writtenRows: rows })));
  });

  it('records each attempt of a failing refresh, without a stack trace', async () => {
    // Only a scheduled refresh is retried.
    const db = await watch(
      clickhouse,
      'INSERT INTO db.events (amount) VALUES (13)',
      `CREATE MATERIALIZED VIEW db.checked REFRESH AFTER 1 YEAR SETTINGS refresh_retries = 1 ENGINE = Memory AS ${REJECTS_13}`,
    );
    await expect.poll(async () => (await db.runs('checked')).map(({ attempt }) => attempt)).toEqual([2, 1]);
    for (const { status, error } of await db.runs('checked')) {
      expect(status).toBe('failed');
      expect(error).toMatch(/^unlucky.*\(FUNCTION_THROW_IF_VALUE_IS_NON_ZERO\)$/);
    }
  });

  it('stores no secret that an error quotes', async () => {
    const leaks = `SELECT throwIf(amount = 13, 'no login with password=hunter2') AS checked FROM db.events`;
    const db = await watch(clickhouse, 'INSERT INTO db.events (amount) VALUES (13)', refreshable('whole', leaks));
    await db.run(incremental('live', leaks));
    await db.refresh('whole');
    await expect(db.insert(13)).rejects.toThrow('hunter2');
    const runs = [...(await db.runs('whole')), ...(await db.runs('live'))];
    const masked = { error: expect.stringContaining('password=[HIDDEN]') };
    expect(runs).toMatchObject([masked, masked]);
    expect(JSON.stringify(runs)).not.toContain('hunter2');
  });

  it('ends with one run for each logged refresh, when scans race a view that refreshes every second', async () => {
    const db = await watch(
      clickhouse,
      `CREATE MATERIALIZED VIEW db.busy REFRESH EVERY 1 SECOND SETTINGS refresh_retries = 0 APPEND ENGINE = Memory
       AS SELECT sleep(0.2) + throwIf(toSecond(now()) % 2 = 0) AS slept`,
    );
    const list = async () => (await api.runs.list({ connection: db.connection })).runs;
    await expect.poll(() => db.harvest({ flush: false }).then(list)).toSatisfy((runs: unknown[]) => runs.length > 4);
    // STOP could cancel a refresh before its query began, which is a run that the log never has.
    await db.run('SYSTEM PAUSE VIEW db.busy');
    const logged = () =>
      clickhouse.rows(`SELECT query_id AS queryId FROM system.query_log WHERE type != 'QueryStart'
        AND log_comment = 'refresh of ${db.id('busy')}' ORDER BY event_time_microseconds DESC`);
    const ids = (runs: { queryId?: unknown }[]) => runs.map(({ queryId }) => queryId).join();
    await vi.waitFor(async () => expect(ids(await db.runs('busy'))).toBe(ids(await logged())), { timeout: 60_000 });
  });

  it('dates a refresh that failed before its query began', async () => {
    const db = await watch(
      clickhouse,
      'CREATE TABLE db.target (amount Int64) ENGINE = Memory',
      `CREATE MATERIALIZED VIEW db.orphan REFRESH AFTER 1 YEAR SETTINGS refresh_retries = 0 TO db.target EMPTY
       AS SELECT amount FROM db.events`,
      'DROP TABLE db.target',
    );
    const before = Date.now();
    await db.refresh('orphan');
    const runs = await db.runs('orphan');
    expect(runs).toMatchObject([{ status: 'failed', error: expect.stringContaining('target') }]);
    expect(Date.parse(runs[0]?.startedAt ?? '')).toBeGreaterThanOrEqual(before - 1000);
  });

  it('shows a refresh while it runs, and once when it has been cancelled', async () => {
    const db = await watch(clickhouse, refreshable('slow', ENDLESS), 'SYSTEM REFRESH VIEW db.slow');
    await expect.poll(async () => statuses(await db.runs('slow'))).toEqual(['running']);
    await db.run('SYSTEM STOP VIEW db.slow');
    await expect
      .poll(() => db.runs('slow'))
      .toMatchObject([{ status: 'cancelled', error: null, queryId: expect.any(String) }]);
  });

  it.each([
    ['succeeded', 1],
    ['failed', 13],
  ])('replaces a refresh that %s with its log row, when that comes late', async (status, amount) => {
    const db = await watch(clickhouse, refreshable('checked', REJECTS_13));
    await db.insert(amount);
    await db.refresh('checked');
    const own = `log_comment = 'refresh of ${db.id('checked')}'`;
    await db.run(
      'SYSTEM FLUSH LOGS',
      `CREATE TABLE db.held ENGINE = Memory AS SELECT * FROM system.query_log WHERE ${own}`,
      `ALTER TABLE system.query_log DELETE WHERE ${own}`,
    );
    expect(await db.runs('checked')).toMatchObject([{ status, queryId: null }]);
    await db.run('INSERT INTO system.query_log SELECT * FROM db.held');
    expect(await db.runs('checked')).toMatchObject([{ status, queryId: expect.any(String) }]);
  });

  it('adds up the inserts through an incremental view, and names the last that failed', async () => {
    const db = await watch(clickhouse, incremental('checked', REJECTS_13));
    await db.insert();
    await db.scan();
    await expect(db.insert(13, { query_id: 'bad-insert' })).rejects.toThrow('unlucky');
    await db.insert();
    const runs = await db.runs('checked');
    expect(runs.find(({ status }) => status === 'failed')).toMatchObject({
      trigger: 'insert',
      bucketSeconds: 60,
      failedInserts: 1,
      queryId: 'bad-insert',
      error: expect.stringMatching(/^unlucky/),
    });
    expect(runs.reduce((sum, { writtenRows }) => sum + (writtenRows ?? 0), 0)).toBe(2);
    const { totals } = await api.runs.timeline({ connection: db.connection });
    expect(totals).toEqual({ inserts: 3, failedInserts: 1, succeeded: 0, failed: 0, cancelled: 0, running: 0 });
  });

  it('gives the last pushes alike with a store and without, and names the view at fault', async () => {
    const db = await watch(
      clickhouse,
      incremental('checked', REJECTS_13),
      'CREATE TABLE db.quiet (n UInt8) ENGINE = Memory',
      incremental('idle', 'SELECT n FROM db.quiet'),
    );
    await db.insert();
    await expect(db.insert(13)).rejects.toThrow('unlucky');
    await expect(db.run(`INSERT INTO db.events (amount) VALUES ('no number')`)).rejects.toThrow('Cannot parse');
    const { pushes } = await db.harvest();
    expect([...pushes.keys()]).toEqual([db.id('checked')]);
    const push = pushes.get(db.id('checked'));
    expect(push).toMatchObject({ blamed: db.id('checked'), error: expect.stringMatching(/^unlucky/) });
    expect(push?.lastFailureAt).toBeGreaterThan(push?.lastSuccessAt ?? Infinity);

    const warehouse = clickhouse.warehouse();
    const { snapshot, views } = await readCatalog(warehouse, [db.connection], []);
    const direct = await readLastPushes(warehouse, snapshot, views);
    expect(direct.ok && direct.value.get(db.id('checked'))).toEqual(push);
  });

  it('pages newest first, with no repeat when a run arrives in between', async () => {
    const db = await watch(clickhouse, refreshable('a', REJECTS_13), refreshable('b', REJECTS_13));
    const { connection } = db;
    for (const name of ['a', 'b', 'a']) await db.refresh(name);
    await db.insert(13);
    await db.refresh('b');
    await db.scan();
    const first = await api.runs.list({ connection, limit: 3 });
    await db.refresh('a');
    await db.scan();
    const second = await api.runs.list({ connection, limit: 3, cursor: first.nextCursor ?? '' });
    expect([...first.runs, ...second.runs].map(({ view }) => view)).toEqual(['b', 'a', 'b', 'a'].map(db.id));
    expect(second.nextCursor).toBeNull();
    expect((await api.runs.list({ connection, status: 'failed' })).runs).toHaveLength(2);
    expect((await api.runs.list({ connection, to: first.runs[2]?.startedAt })).runs).toEqual(second.runs);

    const timeline = await api.runs.timeline({ connection });
    expect(timeline.views).toMatchObject([
      { view: db.id('a'), totals: { succeeded: 2, failed: 1 } },
      { view: db.id('b'), totals: { succeeded: 1, failed: 1 } },
    ]);
    await expect(api.runs.list({ connection, cursor: 'nonsense' })).rejects.toMatchObject({ code: 'BAD_REQUEST' });
    await expect(api.runs.ofView({ connection, id: 'no.view' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });

  it('keeps runs and reads over a restart that empties the logs, and goes on counting', async () => {
    const db = await watch(
      clickhouse,
      incremental('checked', REJECTS_13),
      refreshable('slow', ENDLESS),
      'SYSTEM REFRESH VIEW db.slow',
    );
    const use = () => Promise.all([db.insert(), db.run('SELECT * FROM db.checked')]);
    await Promise.all([use(), use()]);
    await expect.poll(async () => statuses(await db.runs('slow'))).toEqual(['running']);
    // Both the refresh's start and the server's are known only to the second.
    await db.run('SELECT sleep(2)');
    await clickhouse.restart();
    await db.scan();
    await use();
    await db.scan();

    const { connection } = db;
    expect((await db.runs('slow')).at(-1)).toMatchObject({
      status: 'failed',
      error: expect.stringContaining('restarted'),
    });
    expect((await api.runs.timeline({ connection })).totals.inserts).toBe(3);
    const { hits, coverage } = await api.usage.summary({ connection });
    expect(hits).toBe(3);
    expect(coverage.periods).toHaveLength(2);
  });
});

describe('with the logs off', () => {
  const clickhouse = useClickHouse({ logs: [] });

  it('records the refreshes that its scans see, once each', async () => {
    const db = await watch(clickhouse, refreshable('checked', REJECTS_13));
    await db.insert();
    await db.refresh('checked');
    expect(await db.runs('checked')).toMatchObject([{ status: 'succeeded', writtenRows: 1, queryId: null }]);
    await db.run('SELECT sleep(1)');
    await db.insert(13);
    await db.refresh('checked');
    await db.scan();
    await db.run('SYSTEM STOP VIEW db.checked');
    expect(await db.runs('checked')).toMatchObject([
      { status: 'failed', error: expect.stringMatching(/^unlucky.*NON_ZERO\)$/), durationMs: null },
      { status: 'succeeded' },
    ]);
  });

  it('says how to turn them on, and gives null for usage', async () => {
    const db = await watch(clickhouse, incremental('checked', REJECTS_13), refreshable('copy', REJECTS_13));
    const { connection } = db;
    await db.run('SELECT * FROM db.checked');
    const { notices } = await db.harvest();
    expect(notices).toMatchObject([
      { code: 'query-log-off', remedy: expect.stringContaining('<query_log>') },
      { code: 'query-views-log-off', remedy: expect.stringContaining('<query_views_log>') },
    ]);
    expect((await api.runs.timeline({ connection })).notices).toEqual(notices);
    const unknown = { hits: null, misses: null, hitRate: null };
    expect(await api.usage.summary({ connection })).toMatchObject({
      ...unknown,
      views: [unknown, unknown],
      coverage: { seconds: 0, notice: notices[0] },
    });
    expect((await api.usage.unused({ connection })).views).toBeNull();
  });
});
