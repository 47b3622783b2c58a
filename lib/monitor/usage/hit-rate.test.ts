import { describe, expect, it } from 'vitest';
import { apiAs } from '@/testing/api';
import { useClickHouse } from '@/testing/clickhouse';
import { watchedDatabase } from '@/testing/harvest';
import { useStore } from '@/testing/store';

const clickhouse = useClickHouse();
useStore();
const api = apiAs();

const view = (name: string, select: string) =>
  `CREATE MATERIALIZED VIEW db.${name} ENGINE = MergeTree ORDER BY tuple() AS ${select}`;
const BY_KIND = 'SELECT kind, sum(amount) AS total FROM db.events GROUP BY kind';
const TARGET = 'CREATE TABLE db.totals (kind String, total Int64) ENGINE = MergeTree ORDER BY kind';
const writer = (name: string) => `CREATE MATERIALIZED VIEW db.${name} TO db.totals AS ${BY_KIND}`;

async function watch(...statements: string[]) {
  const db = await watchedDatabase(clickhouse, ...statements);
  await db.insert();
  /** Scans, and gives [hits, misses] by view name, and in total. */
  async function counts() {
    await db.scan();
    const usage = await api.usage.summary({ connection: db.connection });
    const views = usage.views.map(({ id, hits, misses }) => [id.slice(db.connection.length + 1), [hits, misses]]);
    return { ...Object.fromEntries(views), total: [usage.hits, usage.misses] };
  }
  const unused = async () => {
    await db.scan();
    return (await api.usage.unused({ connection: db.connection })).views?.map(({ id }) => id);
  };
  return { ...db, counts, unused };
}

describe('hits', () => {
  it('are reads of the view, of its target, and of a plain view over either', async () => {
    const db = await watch(TARGET, writer('by_kind'), 'CREATE VIEW db.plain AS SELECT * FROM db.totals');
    await db.run('SELECT * FROM db.by_kind', 'SELECT kind FROM db.totals', 'SELECT * FROM db.plain', BY_KIND);
    expect(await db.counts()).toEqual({ by_kind: [3, 1], total: [3, 1] });

    const usage = await api.usage.ofView({ connection: db.connection, id: db.id('by_kind') });
    expect(usage).toMatchObject({ hits: 3, misses: 1, hitRate: 0.75, missesUnknown: null });
    expect(usage.points.reduce((sum, { hits }) => sum + (hits ?? 0), 0)).toBe(3);
    const listed = async () => (await api.views.list({ connection: db.connection })).views.map(({ reads }) => reads);
    expect(await listed()).toEqual([3]);
    await db.run('SELECT * FROM db.by_kind');
    await db.scan();
    expect(await listed()).toEqual([4]);
  });

  it('count for every view that shares the target, and once in the total', async () => {
    const db = await watch(TARGET, writer('first'), writer('second'));
    await db.run('SELECT * FROM db.totals', 'SELECT * FROM db.first JOIN db.totals USING kind');
    expect(await db.counts()).toEqual({ first: [2, 0], second: [2, 0], total: [2, 0] });
  });

  it('are found under names that need quoting', async () => {
    const db = await watch(view('`é.v \\` x`', BY_KIND), view('`order`', BY_KIND));
    await db.run('SELECT * FROM db.`é.v \\` x`', 'SELECT * FROM db.`order`', 'SELECT * FROM db.`order`');
    expect(await db.counts()).toEqual({ 'é.v ` x': [1, 0], order: [2, 0], total: [3, 0] });
  });

  it('leave out housekeeping, inserts, refreshes, EXPLAIN and failed queries, but not charts', async () => {
    const db = await watch(
      TARGET,
      writer('by_kind'),
      view('chained', 'SELECT kind, total FROM db.totals'),
      'CREATE MATERIALIZED VIEW db.nightly REFRESH AFTER 1 YEAR ENGINE = Memory EMPTY AS SELECT sum(total) AS s FROM db.totals',
    );
    for (const purpose of ['scan', 'fingerprint', 'check', 'preview', 'refresh', 'action', 'chart']) {
      await db.send('SELECT * FROM db.by_kind', { query_id: `viewkeeper-${purpose}-1` });
      await db.send(BY_KIND, { query_id: `viewkeeper-${purpose}-2` });
    }
    await db.run('SYSTEM REFRESH VIEW db.nightly', 'SYSTEM WAIT VIEW db.nightly', 'EXPLAIN SELECT * FROM db.by_kind');
    await db.run(`INSERT INTO db.totals ${BY_KIND}`);
    await expect(db.run('SELECT throwIf(total > 0) FROM db.by_kind')).rejects.toThrow('throwIf');
    expect(await db.counts()).toEqual({ by_kind: [1, 1], chained: [0, 0], nightly: [0, 0], total: [1, 1] });
  });

  it('give no rate until there is a hit or a miss', async () => {
    const db = await watch(view('by_kind', BY_KIND));
    await db.scan();
    expect(await api.usage.summary({ connection: db.connection })).toMatchObject({ hits: 0, misses: 0, hitRate: null });
  });
});

describe('a query on the source', () => {
  const LONG_LIST = Array.from({ length: 4000 }, (_, i) => `'kind ${i}'`).join();
  it.each([
    [1, 'groups by what the view does', 'SELECT kind, sum(amount) FROM db.events GROUP BY kind'],
    [1, 'filters on its key', `SELECT sum(amount) FROM db.events WHERE kind = 'sale'`],
    [1, 'groups without an aggregate', 'SELECT kind FROM db.events GROUP BY kind'],
    [1, 'aggregates in a CTE', 'WITH t AS (SELECT sum(amount) AS s FROM db.events) SELECT * FROM t WHERE s > 0'],
    [1, 'goes through a plain view that aggregates', 'SELECT * FROM db.plain'],
    [1, 'names a virtual column', `SELECT sum(amount) FROM db.events WHERE _partition_id != ''`],
    [1, 'is too long to be fetched whole', `SELECT sum(amount) FROM db.events WHERE kind IN (${LONG_LIST})`],
    [0, 'does not aggregate', 'SELECT kind, amount FROM db.events'],
    [0, 'only has a window', 'SELECT sum(amount) OVER () FROM db.events'],
    [0, 'groups by a column that the view lacks', 'SELECT user, sum(amount) FROM db.events GROUP BY user'],
    [0, 'filters on a column that the view lacks', `SELECT sum(amount) FROM db.events WHERE note = ''`],
    [0, 'groups by what the view only sums', 'SELECT amount, count() FROM db.events GROUP BY amount'],
    [0, 'is a bare count', 'SELECT count() FROM db.events'],
    [
      0,
      'reads another table too',
      'SELECT sum(amount) FROM db.events WHERE kind IN (SELECT name FROM system.settings)',
    ],
  ])('is %i misses if it %s', async (misses, _, query) => {
    const db = await watch(view('by_kind', BY_KIND), `CREATE VIEW db.plain AS ${BY_KIND}`);
    await db.run(query);
    expect((await db.counts()).by_kind).toEqual([0, misses]);
  });
});

describe('misses', () => {
  it('count for each view that has the columns, and once in the total', async () => {
    const db = await watch(
      view('by_kind', BY_KIND),
      view('by_user', 'SELECT kind, user, sum(amount) AS total FROM db.events GROUP BY kind, user'),
    );
    await db.run(BY_KIND, BY_KIND, 'SELECT user, sum(amount) FROM db.events GROUP BY user');
    expect(await db.counts()).toEqual({ by_kind: [0, 2], by_user: [0, 3], total: [0, 3] });
  });

  it('leave out a query that tops a view up from its source', async () => {
    const db = await watch(view('by_kind', BY_KIND), view('twin', BY_KIND));
    await db.run(`SELECT * FROM db.by_kind UNION ALL ${BY_KIND}`);
    expect(await db.counts()).toEqual({ by_kind: [1, 0], twin: [0, 0], total: [1, 0] });
  });

  it('follow a join, but not to the joined table alone', async () => {
    const joined =
      'SELECT u.city AS city, sum(e.amount) AS total FROM db.events AS e JOIN db.users AS u ON e.user = u.id';
    const db = await watch(
      'CREATE TABLE db.users (id UInt32, city String) ENGINE = MergeTree ORDER BY id',
      view('by_city', `${joined} GROUP BY city`),
    );
    await db.run(
      `${joined} GROUP BY city`,
      'SELECT city, count() FROM db.users GROUP BY city',
      'SELECT user, sum(amount) FROM db.events GROUP BY user',
    );
    expect((await db.counts()).by_city).toEqual([0, 1]);
  });

  it('are found for a view that reads its source through a plain view', async () => {
    const db = await watch(
      'CREATE VIEW db.renamed AS SELECT kind AS label, amount, user FROM db.events',
      `CREATE MATERIALIZED VIEW db.by_label REFRESH AFTER 1 YEAR ENGINE = Memory EMPTY
       AS SELECT label, sum(amount) AS total FROM db.renamed GROUP BY label`,
    );
    await db.run(BY_KIND, 'SELECT user, sum(amount) FROM db.events GROUP BY user');
    expect((await db.counts()).by_label).toEqual([0, 1]);

    // The view now groups by user, and the last minutes are counted anew.
    await db.run(
      'CREATE OR REPLACE VIEW db.renamed AS SELECT toString(user) AS label, amount FROM db.events',
      ...Array(2).fill('SELECT user, sum(amount) FROM db.events GROUP BY user'),
    );
    expect((await db.counts()).by_label).toEqual([0, 3]);
  });

  it('follow a changed query', async () => {
    const db = await watch(TARGET, writer('by_kind'));
    await db.run('SELECT note, sum(amount) FROM db.events GROUP BY note');
    expect((await db.counts()).by_kind).toEqual([0, 0]);
    await db.run(
      'ALTER TABLE db.by_kind MODIFY QUERY SELECT note AS kind, sum(amount) AS total FROM db.events GROUP BY note',
    );
    expect((await db.counts()).by_kind).toEqual([0, 1]);
  });

  it('start when the view does', async () => {
    const db = await watch();
    await db.run(BY_KIND, BY_KIND, 'SELECT sleep(1.1)', view('by_kind', BY_KIND), BY_KIND);
    expect(await db.counts()).toEqual({ by_kind: [0, 1], total: [0, 1] });
  });

  it('are listed by shape, with no literal or comment', async () => {
    const db = await watch(view('by_kind', BY_KIND));
    for (const name of ['ann@example.com', 'bob@example.com']) {
      await db.run(`SELECT sum(amount) + 42 FROM db.events /* for ${name} */ WHERE kind = '${name}'`);
    }
    await db.scan();
    const { queries } = await api.usage.missed({ connection: db.connection, id: db.id('by_kind') });
    expect(queries).toMatchObject([{ count: 2, sql: `SELECT sum(amount) + ? FROM ${db.id('events')} WHERE kind = ?` }]);
  });

  it('are undercounted with a notice when there are too many shapes, while hits stay exact', async () => {
    const db = await watch(TARGET, writer('by_kind'), view('chained', 'SELECT kind, total FROM db.totals'));
    await db.run(BY_KIND, BY_KIND, BY_KIND, 'SELECT max(amount) FROM db.events', 'SELECT * FROM db.totals');
    const { notices } = await db.harvest({ maxShapes: 1 });
    expect(notices).toMatchObject([{ code: 'query-log-too-varied', message: expect.stringContaining('rarest 2') }]);
    expect(await api.usage.summary({ connection: db.connection })).toMatchObject({ hits: 1, misses: 3 });
  });
});

describe('unused views', () => {
  it('are those that nobody read, even downstream', async () => {
    const db = await watch(
      TARGET,
      writer('feeder'),
      view('middle', 'SELECT kind, total FROM db.totals'),
      'CREATE MATERIALIZED VIEW db.last REFRESH AFTER 1 YEAR ENGINE = Memory AS SELECT kind FROM db.middle',
      view('lonely', BY_KIND),
      'SYSTEM WAIT VIEW db.last',
    );
    expect(await db.unused()).toEqual(['feeder', 'last', 'lonely', 'middle'].map(db.id));
    await db.run('SELECT * FROM db.last');
    expect(await db.unused()).toEqual([db.id('lonely')]);
  });

  it('say that there is less history than the period', async () => {
    const db = await watch(view('lonely', BY_KIND));
    await db.scan();
    const { days, views } = await api.usage.unused({ connection: db.connection });
    expect(days).toBe(35);
    expect(views).toMatchObject([{ lastReadAt: null, complete: false }]);
    expect(views?.[0]?.observedSeconds).toBeLessThan(3600);
  });

  it('leave out a view that an INSERT SELECT or an unwatched view reads', async () => {
    const db = await watch(view('exported', BY_KIND), view('borrowed', BY_KIND), view('lonely', BY_KIND));
    await db.run(
      'CREATE TABLE db.export (kind String) ENGINE = Memory',
      'INSERT INTO db.export SELECT kind FROM db.exported',
      'CREATE DATABASE elsewhere',
      'CREATE MATERIALIZED VIEW elsewhere.copy REFRESH AFTER 1 YEAR ENGINE = Memory AS SELECT kind FROM db.borrowed',
      'SYSTEM WAIT VIEW elsewhere.copy',
    );
    expect(await db.unused()).toEqual([db.id('lonely')]);
    expect((await db.counts()).total).toEqual([0, 0]);
  });
});

describe('a managed view', () => {
  it('is hit by the charts that it answers, and not by its own build', async () => {
    const db = await watch();
    const { connection } = db;
    await api.connections.save({ connection, url: clickhouse.address(), allowWrites: true });
    const fields = { dataset: 'sales', dimensions: ['kind'], measures: ['total'] };
    await api.datasets.save({
      name: 'sales',
      connection,
      source: { alias: 'e', table: db.id('events') },
      dimensions: { kind: { sql: 'e.kind' } },
      measures: { total: { agg: 'sum', sql: 'e.amount' } },
    });
    await api.rollups.save({ name: 'by_kind', ...fields });
    await api.rollups.refresh({ name: 'by_kind', wait: true });
    expect((await api.charts.query(fields)).route.kind).toBe('rollup');
    await api.charts.query({ ...fields, use: 'source' });
    await db.scan();
    expect(await api.usage.ofView({ connection, id: 'viewkeeper.by_kind' })).toMatchObject({ hits: 1, misses: 1 });
  });
});

it('answers NOT_FOUND for an unknown view or connection', async () => {
  const { connection } = await watch();
  await expect(api.usage.ofView({ connection, id: 'no.view' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await expect(api.usage.summary({ connection: 'nowhere' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
});
