import { describe, expect, test } from 'vitest';
import { scanConnection } from '@/lib/monitor/scan';
import { apiAs } from '@/testing/api';
import { useClickHouse } from '@/testing/clickhouse';
import { salesWorld } from '@/testing/managed-view';
import { useStore } from '@/testing/store';

const clickhouse = useClickHouse();
useStore();
const api = apiAs();
const NOW = { confirm: true, wait: true };

describe('a refreshable view', () => {
  async function refreshable() {
    const world = await salesWorld(clickhouse);
    await world.run(
      `CREATE MATERIALIZED VIEW $db.counted REFRESH EVERY 1 YEAR ENGINE = MergeTree ORDER BY n
       AS SELECT toUInt32(countIf(NOT throwIf(amount < 0, 'negative sale'))) AS n FROM $db.sales`,
      'CREATE MATERIALIZED VIEW $db.copied ENGINE = MergeTree ORDER BY day AS SELECT day FROM $db.sales',
    );
    const counted = () => world.rows('SELECT n FROM $db.counted');
    await expect.poll(counted).toEqual([{ n: 18 }]);
    await world.run('SYSTEM WAIT VIEW $db.counted', 'INSERT INTO $db.sales VALUES (1, 0, 1)');
    await scanConnection(world.id);
    return { world, counted, view: { connection: world.id, id: `${world.id}.counted` } };
  }

  test('is planned without confirm, and refreshed with it', async () => {
    const { world, counted, view } = await refreshable();
    expect(await api.refresh.view(view)).toMatchObject({ status: 'planned', sql: [`SYSTEM REFRESH VIEW ${view.id}`] });
    expect(await counted()).toEqual([{ n: 18 }]);

    expect(await api.refresh.view({ ...view, ...NOW })).toMatchObject({ status: 'succeeded', error: null });
    expect(await counted()).toEqual([{ n: 19 }]);

    await world.run('INSERT INTO $db.sales VALUES (1, 0, 1)');
    expect(await api.refresh.view({ ...view, confirm: true })).toMatchObject({ status: 'started' });
    await expect.poll(counted).toEqual([{ n: 20 }]);
  });

  test('reports the error of a refresh that fails, and its stored health follows', async () => {
    const { world, view } = await refreshable();
    await world.run('INSERT INTO $db.sales VALUES (1, 0, -1)');
    const answer = await api.refresh.view({ ...view, ...NOW });
    expect(answer).toMatchObject({ status: 'failed', error: expect.stringContaining('negative sale') });
    expect(answer.error).not.toContain('Stack trace');
    const { views } = await api.views.list({ connection: world.id });
    expect(views.find(({ id }) => id === view.id)).toMatchObject({ health: 'failing' });
  });

  test('that is stopped is not reported as refreshed', async () => {
    const { world, counted, view } = await refreshable();
    await world.run('SYSTEM STOP VIEW $db.counted');
    await expect.poll(async () => (await api.refresh.view(view)).message).toContain('is stopped');
    expect(await api.refresh.view({ ...view, ...NOW })).toMatchObject({
      status: 'failed',
      error: expect.stringContaining(`SYSTEM START VIEW ${view.id}`),
    });
    expect(await counted()).toEqual([{ n: 18 }]);
  });

  test('is refused for an incremental view, an unknown view, an analyst and a read-only connection', async () => {
    const { world, view } = await refreshable();
    await expect(api.refresh.view({ ...view, id: `${world.id}.copied` })).rejects.toThrow('is an incremental view');
    await expect(api.refresh.view({ ...view, id: 'no.such' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(apiAs({ role: 'analyst' }).refresh.view(view)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await world.configure({ allowWrites: false });
    await expect(api.refresh.view({ ...view, ...NOW })).rejects.toMatchObject({ code: 'WRITES_NOT_ALLOWED' });
  });
});

describe('a managed view', () => {
  async function behind() {
    const world = await salesWorld(clickhouse);
    const { id } = await world.save();
    await world.refresh();
    await world.run('INSERT INTO $db.sales VALUES (2, 0, 100)');
    return { world, view: { connection: world.id, id } };
  }

  test('shows SQL that does the refresh, and changes nothing without confirm', async () => {
    const { world, view } = await behind();
    const plan = await api.refresh.view(view);
    expect(plan).toMatchObject({ status: 'planned', partitions: ['2'] });
    expect(await world.tableTotals()).not.toEqual(await world.sourceTotals());
    await world.run(...plan.sql);
    expect(await world.tableTotals()).toEqual(await world.sourceTotals());
  });

  test('is refreshed with confirm, and is then fresh in the store and up to date', async () => {
    const { world, view } = await behind();
    expect(await api.refresh.view({ ...view, ...NOW })).toMatchObject({ status: 'succeeded', partitions: ['2'] });
    expect(await world.tableTotals()).toEqual(await world.sourceTotals());
    expect((await api.views.list({ connection: world.id })).views).toMatchObject([{ id: view.id, health: 'fresh' }]);
    expect(await api.refresh.view({ ...view, ...NOW })).toMatchObject({ status: 'upToDate', sql: [] });
  });

  test('has a run that can be cancelled once, and only through its own connection', async () => {
    const { world, view } = await behind();
    const { status, runId } = await api.refresh.view({ ...view, confirm: true });
    const run = { connection: world.id, runId: runId ?? '' };
    expect(status).toBe('started');
    await expect(api.refresh.cancel({ ...run, connection: 'other' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await api.refresh.cancel(run);
    expect((await world.runs()).at(-1)).toMatchObject({ id: runId, status: 'cancelled' });
    await expect(api.refresh.cancel(run)).rejects.toMatchObject({ code: 'CONFLICT' });
  });
});
