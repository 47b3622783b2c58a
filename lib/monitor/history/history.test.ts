import { afterEach, describe, expect, test, vi } from 'vitest';
import { saveConnection } from '@/lib/connections/connections';
import { store } from '@/lib/store/store';
import { useStore } from '@/testing/store';
import { seeViews } from '@/testing/seen-views';
import { pruneHistory, retentionDays } from '../retention';
import { lastRuns } from '../runs/last-runs';
import { lagSeries, shareSeries } from './load';

useStore();
afterEach(() => void vi.useRealTimers());

const NOW = Date.parse('2030-06-20T12:00:00Z');
const MINUTE = 60_000;
const DAY = 1440;
const ago = (minutes: number) => new Date(NOW - minutes * MINUTE);
let count = 0;

type Sample = [minutesAgo: number, health: string | null, lagSeconds: number];
type Span = [from: number, to: number, withinTarget?: number];

async function history(samples: Sample[], spans: Span[]) {
  vi.setSystemTime(NOW);
  const connection = await saveConnection(`c${++count}`, { url: 'http://127.0.0.1:1' });
  const where = { connectionId: connection.id };
  await store().healthSample.createMany({
    data: samples.map(([minutes, health, lagSeconds]) => {
      return {
        ...where,
        viewId: 'd.v',
        at: ago(minutes),
        health,
        reason: `${health}`,
        lagSeconds,
        growing: lagSeconds > 0,
      };
    }),
  });
  await store().scanSpan.createMany({
    data: spans.map(([from, to, withinTarget = 1]) => ({ ...where, from: ago(from), to: ago(to), withinTarget })),
  });
  return {
    connection,
    async pointAt(minutes: number, rangeMinutes: number) {
      const { points } = await lagSeries(connection, 'd.v', rangeMinutes * 60);
      const { health, lagSeconds } = points.findLast(({ at }) => new Date(at) <= ago(minutes))!;
      return [health, lagSeconds];
    },
    samples: async () =>
      (await store().healthSample.findMany({ where, orderBy: { at: 'asc' } })).map(({ health, lagSeconds }) => [
        health,
        lagSeconds,
      ]),
    spans: async () =>
      (await store().scanSpan.findMany({ where, orderBy: { from: 'asc' } })).map(({ from, to, withinTarget }) => [
        (NOW - from.getTime()) / MINUTE,
        (NOW - to.getTime()) / MINUTE,
        Number(withinTarget?.toFixed(3)),
      ]),
  };
}

describe('a series', () => {
  test('has lag rise with the clock, and a gap where nothing was scanned', async () => {
    const { pointAt } = await history(
      [
        [120, 'fresh', 0],
        [100, 'behind', 30],
        [80, 'fresh', 0],
      ],
      [
        [120, 60],
        [20, 0],
      ],
    );
    expect(await pointAt(110, 120)).toEqual(['fresh', 0]);
    expect(await pointAt(90, 120)).toEqual(['behind', 30 + 11 * 60]);
    expect(await pointAt(40, 120)).toEqual([null, null]);
    expect(await pointAt(10, 120)).toEqual(['fresh', 0]);
  });

  test('starts with the history that there is', async () => {
    const { connection } = await history(
      [],
      [
        [10, 5, 1],
        [5, 0, 0.5],
      ],
    );
    const { from, points } = await shareSeries(connection, 86_400);
    expect(from).toBe(ago(10).toISOString());
    expect([points[0].share, points.at(-1)?.share]).toEqual([1, 0.5]);
  });
});

describe('pruning', () => {
  test('thins old samples to the worst and the last, once', async () => {
    const old: Sample[] = [
      [DAY, 'fresh', 0],
      [DAY - 1, 'behind', 5],
      [DAY - 3, 'stale', 125],
      [DAY - 4, 'fresh', 0],
    ];
    const { samples } = await history([...old, [3, 'behind', 1], [2, 'fresh', 0], [1, 'behind', 2]], []);
    await pruneHistory();
    await pruneHistory();
    expect(await samples()).toEqual([
      ['stale', 185],
      ['fresh', 0],
      ['behind', 1],
      ['fresh', 0],
      ['behind', 2],
    ]);
  });

  test('joins old spans by their weight, but not across a gap', async () => {
    const { spans } = await history(
      [],
      [
        [DAY, DAY - 3, 1],
        [DAY - 3, DAY - 4, 0],
        [DAY - 6, DAY - 7, 1],
      ],
    );
    await pruneHistory();
    expect(await spans()).toEqual([
      [DAY, DAY - 4, 0.75],
      [DAY - 6, DAY - 7, 1],
    ]);
  });

  test('deletes what is past the retention, but for how a view still stands', async () => {
    const lasting = await history(
      [
        [200 * DAY, 'stale', 0],
        [100 * DAY, 'fresh', 0],
      ],
      [
        [200 * DAY, 150 * DAY],
        [120 * DAY, 0],
      ],
    );
    const dropped = await history(
      [
        [200 * DAY, 'fresh', 0],
        [100 * DAY, null, 0],
      ],
      [],
    );
    for (const { connection } of [lasting, dropped]) {
      await store().definitionVersion.create({
        data: { connectionId: connection.id, viewId: 'd.v', definition: '', seenAt: ago(200 * DAY) },
      });
    }
    await pruneHistory();
    expect([await lasting.samples(), await lasting.spans()]).toEqual([[['fresh', 0]], [[90 * DAY, 0, 1]]]);
    expect(await dropped.samples()).toEqual([]);
    expect(await store().definitionVersion.findMany()).toMatchObject([{ connectionId: lasting.connection.id }]);
  });

  test('takes its retention from the environment', () => {
    expect(retentionDays({ VIEWKEEPER_RETENTION_DAYS: '400' })).toBe(400);
    for (const text of ['0', '1.5', '30d']) {
      expect(() => retentionDays({ VIEWKEEPER_RETENTION_DAYS: text })).toThrow('whole number of days');
    }
  });
});

test("a view's last run is its own newest that is not queued", async () => {
  const [{ connection }, other] = [await history([], []), await history([], [])];
  await seeViews(connection.id, { 'd.v': {}, 'd.tied': {}, 'd.waiting': {} });
  const run = (id: string, viewId: string, status: string, minutes: number, connectionId = connection.id) => ({
    ...{ id, connectionId, viewId, status, trigger: 'manual' },
    ...{ startedAt: ago(minutes), durationMs: status === 'running' ? null : minutes },
  });
  await store().run.createMany({
    data: [
      run('a', 'd.v', 'failed', 5),
      run('b', 'd.v', 'succeeded', 9),
      run('c', 'd.v', 'queued', 1),
      run('d', 'd.v', 'succeeded', 2, other.connection.id),
      run('f', 'd.tied', 'running', 3),
      run('e', 'd.tied', 'failed', 3),
      run('g', 'd.waiting', 'queued', 3),
    ],
  });

  expect(Object.fromEntries(await lastRuns(connection.id))).toEqual({
    'd.v': { status: 'failed', startedAt: '2030-06-20T11:55:00.000Z', durationMs: 5 },
    'd.tied': { status: 'running', startedAt: '2030-06-20T11:57:00.000Z', durationMs: null },
  });
});
