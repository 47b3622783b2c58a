import { describe, expect, it } from 'vitest';
import { readCatalog } from '@/lib/catalog/read-catalog';
import { store } from '@/lib/store/store';
import { apiAs } from '@/testing/api';
import { useClickHouse } from '@/testing/clickhouse';
import { watchedDatabase } from '@/testing/harvest';
import { useStore } from '@/testing/store';
import { harvestLogs } from './harvest';
import { pruneHarvest } from './prune';

const clickhouse = useClickHouse({ users: { unlogged: { settings: { log_queries: 0 } } } });
useStore();
const api = apiAs();

const [HOUR, DAY] = [3600, 86_400];
const YEAR = { rangeSeconds: 366 * DAY };
const BY_KIND = 'SELECT kind, sum(amount) AS total FROM db.events GROUP BY kind';
const inDays = (days: number) => new Date(Date.now() + days * DAY * 1000);

/** One hit, miss, insert and refresh, which `repeat` logs again at earlier times. */
async function watch() {
  const db = await watchedDatabase(
    clickhouse,
    `CREATE MATERIALIZED VIEW db.live ENGINE = Memory AS ${BY_KIND}`,
    `CREATE MATERIALIZED VIEW db.nightly REFRESH AFTER 1 YEAR ENGINE = Memory EMPTY AS SELECT note FROM db.events`,
  );
  const { connection } = db;
  await db.insert(1, { query_id: connection });
  await db.send('SELECT * FROM db.live', { query_id: `${connection}-hit` });
  await db.send(BY_KIND, { query_id: `${connection}-miss` });
  await db.run('SYSTEM REFRESH VIEW db.nightly', 'SYSTEM WAIT VIEW db.nightly');
  return {
    ...db,
    async repeat(secondsAgo: number[]) {
      await db.backdate('query_views_log', `initial_query_id = '${connection}'`, secondsAgo);
      const refresh = `log_comment = 'refresh of ${db.id('nightly')}' AND length(query_id) = 36`;
      await db.backdate(
        'query_log',
        `query_id IN ('${connection}-hit', '${connection}-miss') OR (${refresh})`,
        secondsAgo,
      );
    },
    async counts() {
      const { hits, misses } = await api.usage.summary({ connection, ...YEAR });
      const { inserts, succeeded } = (await api.runs.timeline({ connection, ...YEAR })).totals;
      return { hits, misses, inserts, refreshes: succeeded };
    },
  };
}

const ofEach = (count: number) => ({ hits: count, misses: count, inserts: count, refreshes: count });

describe('a harvest', () => {
  it('counts a row that was flushed late, and nothing twice', async () => {
    const db = await watch();
    await db.repeat([HOUR]);
    await db.harvest({ ageless: true });
    await db.harvest();
    expect(await db.counts()).toEqual(ofEach(2));
    await db.repeat([20]);
    await db.harvest();
    await db.harvest();
    expect(await db.counts()).toEqual(ofEach(3));
  });

  it.each(['maxRows', 'maxEntries'])(
    'works back through a large log in steps of %s, as far as 35 days',
    async (limit) => {
      const db = await watch();
      await db.repeat([...Array.from({ length: 400 }, (_, i) => (i + 1) * 2 * HOUR), 36 * DAY]);
      await db.harvest({ ageless: true, [limit]: 300 });
      const first = await db.counts();
      for (const count of Object.values(first)) expect(count).toBeLessThan(310);
      await expect.poll(() => db.harvest({ [limit]: 1000 }).then(db.counts)).toEqual(ofEach(401));
      await db.harvest();
      expect(await db.counts()).toEqual(ofEach(401));
      const { views } = await api.usage.unused({ connection: db.connection });
      expect(views).toMatchObject([{ id: db.id('nightly'), complete: true }]);
    },
  );

  it('catches up in steps when the log has grown a lot', async () => {
    const db = await watch();
    await db.harvest();
    for (let i = 0; i < 30; i++) await db.run('SELECT * FROM db.live');
    await db.harvest({ maxRows: 40 });
    expect((await db.counts()).hits).toBeLessThan(31);
    await expect.poll(() => db.harvest({ maxRows: 80 }).then(db.counts)).toMatchObject({ hits: 31 });
  });

  it('sends as many queries for many views as for few', async () => {
    const db = await watch();
    async function queriesOfAHarvest() {
      const count = async () => {
        await clickhouse.run('SYSTEM FLUSH LOGS');
        return Number(
          await clickhouse.send(`SELECT count() FROM system.query_log WHERE type = 'QueryStart'
            AND query_id LIKE 'viewkeeper-%' AND hasAny(tables, ['system.query_log', 'system.query_views_log'])`),
        );
      };
      const before = await count();
      await db.harvest();
      return (await count()) - before;
    }
    expect(await queriesOfAHarvest()).toBe(6);
    for (let i = 0; i < 10; i++) await db.run(`CREATE MATERIALIZED VIEW db.v${i} ENGINE = Memory AS ${BY_KIND}`);
    expect(await queriesOfAHarvest()).toBe(6);
  });

  it('gives notice of a log that has stopped growing', async () => {
    const { connection } = await watch();
    const warehouse = clickhouse.warehouse('unlogged');
    const { snapshot, views } = await readCatalog(warehouse, [connection], []);
    const noticesAt = async (now: number) =>
      (await harvestLogs({ connectionId: connection, warehouse, snapshot: { ...snapshot, now }, views })).notices;
    await clickhouse.send('SYSTEM FLUSH LOGS', { log_queries: '0' });
    expect(await noticesAt(snapshot.now)).toEqual([]);
    await expect.poll(() => noticesAt(snapshot.now + HOUR * 1000)).toMatchObject([{ code: 'query-log-quiet' }]);
  });

  it('calls a view unused when its last read is older than the period', async () => {
    const db = await watch();
    await db.send('SELECT * FROM db.nightly', { query_id: 'old-read' });
    await db.backdate('query_log', `query_id = 'old-read'`, [10 * DAY]);
    await db.run(`ALTER TABLE system.query_log DELETE WHERE query_id = 'old-read'`);
    await db.harvest({ ageless: true });
    const unused = async (days: number) => (await api.usage.unused({ connection: db.connection, days })).views;
    expect(await unused(11)).toEqual([]);
    expect(await unused(9)).toMatchObject([{ id: db.id('nightly'), lastReadAt: expect.any(String) }]);
  });
});

describe('pruning', () => {
  it('thins old rows and keeps their totals', async () => {
    const db = await watch();
    const { connection } = db;
    const intoToday = Math.floor(Date.now() / 1000) % DAY;
    // Five times within one hour of two days ago.
    await db.repeat([10, 15, 20, 25, 30].map((minutes) => intoToday + 2 * DAY - minutes * 60));
    await db.repeat([4 * HOUR, 4 * HOUR + 120, 4 * HOUR + 240]);
    await db.harvest({ ageless: true });
    expect(await db.counts()).toEqual(ofEach(9));
    const stored = async () =>
      (await store().run.count({ where: { connectionId: connection } })) +
      (await store().usageBucket.count({ where: { connectionId: connection } }));
    const before = await stored();

    await pruneHarvest(inDays(-90), inDays(40));
    expect(await stored()).toBeLessThan(before);
    expect(await db.counts()).toEqual(ofEach(9));
    const { runs } = await api.runs.list({ connection, view: db.id('nightly') });
    expect(runs.at(-1)).toMatchObject({ status: 'succeeded', count: 5 });
    await db.scan();
    expect(await db.counts()).toEqual(ofEach(9));
    const { queries } = await api.usage.missed({ connection, id: db.id('live'), ...YEAR });
    expect(queries).toMatchObject([{ count: 9 }]);
  });

  it('deletes what is past retention, and no longer claims to cover it', async () => {
    const db = await watch();
    await db.repeat([2 * DAY, 10 * DAY]);
    await db.harvest({ ageless: true });
    expect(await db.counts()).toEqual(ofEach(3));
    await pruneHarvest(inDays(-5));
    expect(await db.counts()).toEqual(ofEach(2));
    const { coverage } = await api.usage.summary({ connection: db.connection, ...YEAR });
    expect(coverage.seconds).toBeLessThanOrEqual(6 * DAY);
  });
});

it('keeps what it counted when the log is truncated', async () => {
  const db = await watch();
  await db.harvest();
  await db.run('SYSTEM FLUSH LOGS', 'TRUNCATE TABLE system.query_log', 'TRUNCATE TABLE system.query_views_log');
  await db.harvest();
  await db.run('SELECT * FROM db.live');
  await db.insert();
  await db.harvest();
  await db.harvest();
  expect(await db.counts()).toEqual({ hits: 2, misses: 1, inserts: 2, refreshes: 1 });
});
