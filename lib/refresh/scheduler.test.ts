import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { sql } from '@/lib/sql/template';
import { store } from '@/lib/store/store';
import { useClickHouse } from '@/testing/clickhouse';
import { salesWorld } from '@/testing/managed-view';
import { useStore } from '@/testing/store';
import { cancelRun } from './cancel';
import { runNextRefresh } from './queue';
import { requestRefresh } from './request';
import type { ManagedViewInput } from './save';
import { queueDueRefreshes } from './scheduler';

const clickhouse = useClickHouse();
useStore();

// Both clocks stand still unless a test moves them, so a slow machine changes no decision.
beforeEach(() => vi.useFakeTimers({ toFake: ['Date', 'performance'], now: Date.parse('2030-01-01T00:00:00Z') }));
afterEach(async () => {
  vi.useRealTimers();
  await store().connection.deleteMany();
});

/** Does what the worker does, `times` times, `seconds` apart. */
async function tick(times: number, seconds = 1, between?: () => Promise<unknown>) {
  for (let i = 0; i < times; i++) {
    await between?.();
    vi.advanceTimersByTime(seconds * 1000);
    await queueDueRefreshes();
    while (await runNextRefresh(new AbortController().signal));
  }
}

async function built(input: Partial<ManagedViewInput> = {}) {
  const world = await salesWorld(clickhouse);
  await world.save(input);
  await tick(1);
  return {
    ...world,
    write: () => world.run('INSERT INTO $db.sales VALUES (2, 0, 1)'),
    triggers: async () => (await world.runs()).map(({ trigger }) => trigger),
  };
}

describe('on change', () => {
  test('a write is built once the source has been quiet', async () => {
    const world = await built();
    await world.write();
    await tick(1);
    expect(await world.stale()).toEqual({ 2: 'changed' });
    await tick(2);
    expect(await world.stale()).toEqual({});
    expect((await world.runs()).at(-1)).toMatchObject({ trigger: 'change', partitions: ['2'] });
  });

  test('a partition that is written all the time is refreshed every half minute', async () => {
    const world = await built();
    await tick(35, 2, world.write);
    expect(await world.triggers()).toEqual(['build', 'change', 'change']);
  });

  test('an idle connection gets one statement in five seconds, however many views it has', async () => {
    const world = await built();
    await world.save({ name: 'second' });
    await tick(1);
    const sent = vi.spyOn(await world.warehouse(), 'rows');
    await tick(20);
    expect(sent).toHaveBeenCalledTimes(4);
    expect(await world.triggers()).toEqual(['build', 'build']);
  });

  test('a merge and then a mutation that touches nothing rebuild nothing', async () => {
    const world = await built();
    await world.run('OPTIMIZE TABLE $db.sales FINAL');
    await tick(1, 5);
    await world.run('ALTER TABLE $db.sales DELETE WHERE amount = 999');
    await tick(3, 5);
    expect(await world.triggers()).toEqual(['build']);
    expect(await world.stale()).toEqual({});
  });

  test('an unfinished mutation is waited out', async () => {
    const world = await built();
    await world.run(
      'SYSTEM STOP MERGES $db.sales',
      'ALTER TABLE $db.sales DELETE WHERE amount = 1 SETTINGS mutations_sync = 0',
    );
    await world.write();
    await tick(3, 30);
    expect(await world.triggers()).toEqual(['build']);
    expect(await world.stale()).toEqual({ 1: 'unknown', 2: 'changed', 3: 'unknown' });

    await world.run('SYSTEM START MERGES $db.sales');
    await expect
      .poll(() => world.rows("SELECT 1 FROM system.mutations WHERE database = '$db' AND NOT is_done"))
      .toEqual([]);
    await tick(2, 5);
    expect(await world.stale()).toEqual({});
    expect(await world.tableTotals()).toEqual(await world.sourceTotals());
  });

  test('a source that can never be fresh is not rebuilt again and again', async () => {
    const world = await salesWorld(clickhouse);
    await world.run('CREATE TABLE $db.memo (k UInt8) ENGINE = Memory');
    await world.save({ spec: world.spec({ otherSources: [world.table('memo')] }) });
    await tick(5, 30);
    expect(await world.runs()).toHaveLength(1);
  });

  test('a cancelled run is not started again for ten minutes', async () => {
    const world = await built();
    await world.write();
    const { runId } = await requestRefresh(await world.view(), { wait: false });
    await cancelRun(world.id, runId ?? '');
    await tick(9, 60);
    expect(await world.stale()).toEqual({ 2: 'changed' });
    await tick(2, 60);
    expect(await world.stale()).toEqual({});
  });
});

describe('on schedule', () => {
  test.each([{ everySeconds: 3600 }, { cron: '0 * * * *' }])(
    '%o runs at its turn, if there is a change',
    async (when) => {
      const world = await built({ refresh: { mode: 'schedule', ...when } });
      await world.write();
      await tick(5, 700);
      expect(await world.triggers()).toEqual(['build']);
      await tick(1, 100);
      expect(await world.triggers()).toEqual(['build', 'schedule']);
      await tick(2, 3600);
      expect(await world.triggers()).toEqual(['build', 'schedule']);
    },
  );
});

test('a manual view changes only on request after its first build', async () => {
  const world = await built({ refresh: { mode: 'manual' } });
  await world.write();
  await tick(5, 3600);
  expect(await world.stale()).toEqual({ 2: 'changed' });
  await requestRefresh(await world.view(), { wait: false });
  await tick(1);
  expect(await world.triggers()).toEqual(['build', 'manual']);
  expect(await world.stale()).toEqual({});
});

test('a paused connection gets nothing but what is requested', async () => {
  const world = await salesWorld(clickhouse);
  await world.configure({ paused: true });
  await world.save();
  const sent = vi.spyOn(await world.warehouse(), 'rows');
  await tick(3, 60);
  expect(sent).not.toHaveBeenCalled();
  await requestRefresh(await world.view(), { wait: false });
  await tick(1);
  expect(await world.stale()).toEqual({});
});

test('failures are retried ever less often, until the cause is gone', async () => {
  const world = await salesWorld(clickhouse);
  await world.save({ spec: world.spec({}, sql`sum(f.amount + throwIf(f.amount = 1))`) });
  await tick(16, 5);
  const runs = await world.runs();
  const seconds = runs.map(({ startedAt }) => (startedAt.getTime() - Date.parse('2030-01-01T00:00:00Z')) / 1000);
  expect(seconds).toEqual([5, 15, 35, 75]);
  expect(runs.at(-1)).toMatchObject({ status: 'failed', attempt: 4 });

  await world.run('DELETE FROM $db.sales WHERE amount = 1');
  await tick(1, 80);
  expect(await world.view()).toMatchObject({ failures: 0 });
  expect(await world.stale()).toEqual({});
});
