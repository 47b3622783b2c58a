import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '@/lib/core/time';
import type { Memory } from '@/lib/monitor/scan-memory';
import { allowanceOf } from './budget';
import { planVerifications, type KnownVerdict, type PastRun } from './plan-schedule';

const NOW = Date.UTC(2030, 0, 20, 12);
const settings = { enabled: true, secondsPerDay: 400, bytesPerDay: 4000, everyHours: 7 * 24 };

interface World {
  /** By view id, which is also its target's. Each reads the partitions 1 and 2 of `t`. */
  views: Record<string, { suspect?: string; table?: string; target?: string; broken?: boolean }>;
  verdicts?: KnownVerdict[];
  runs?: PastRun[];
  exempt?: string[];
}

const verdict = (target: string, partitionId: string, age: number, rest: Partial<KnownVerdict> = {}): KnownVerdict => ({
  ...{ target, partitionId, result: 'match', triedAt: new Date(NOW - age) },
  ...{ misses: 0, replaced: false, acceptedAt: null, ...rest },
});
const run = (target: string, age: number, rest: Partial<PastRun> = {}): PastRun => ({
  ...{ target, trigger: 'schedule', startedAt: new Date(NOW - age), result: 'match', whole: true },
  ...{ matched: 2, drifted: 0, durationMs: 1000, readBytes: 10, ...rest },
});
const both = (target: string, age: number) => [verdict(target, '1', age), verdict(target, '2', age)];

function plan({ views, verdicts = [], runs = [], exempt = [] }: World) {
  const seen = Object.entries(views).map(([id, { suspect, table = 't', target = id, broken }]) => [
    id,
    {
      profile: { id, target, partitioned: ['t'], partitionRule: { kind: 'same', source: 't' } },
      findings: { fault: broken ? { health: 'broken' } : null },
      diffs: suspect ? [{ table, partitionId: suspect, state: 'suspect' }] : [],
    },
  ]);
  const partitions = new Map([['t', new Map(Object.entries({ 1: {}, 2: {} }))]]);
  const memory = { views: new Map(seen as never), partitions } as Memory;
  return planVerifications({ settings, memory, verdicts, runs, exempt, now: NOW }).map(
    ({ viewId, partitions: ids, thenRest }) => `${viewId}: ${[...ids, ...(thenRest ? ['rest'] : [])].join(' ')}`,
  );
}

describe('the schedule', () => {
  test('takes suspect partitions, then those never verified, then the oldest verdicts', () => {
    const jobs = plan({
      views: { recent: {}, old: {}, older: {}, grown: {}, unseen: {}, changed: { suspect: '2' } },
      verdicts: [
        ...both('recent', DAY),
        ...[verdict('old', '1', 8 * DAY), verdict('old', '2', 9 * DAY)],
        ...both('older', 10 * DAY),
        verdict('grown', '1', DAY),
        ...both('changed', DAY),
      ],
      runs: [run('recent', DAY), run('grown', DAY), run('changed', DAY), run('old', 8 * DAY), run('older', 10 * DAY)],
    });
    expect(jobs).toEqual(['changed: 2', 'grown: 2', 'unseen: 1 2 rest', 'older: 1 2 rest', 'old: 2 1 rest']);
  });

  test('verifies a shared target once, and not at all if one of its views is exempt or broken', () => {
    const views = {
      a: { target: 'x' },
      b: { target: 'x' },
      c: { target: 'y' },
      d: { target: 'y' },
      e: { broken: true },
    };
    expect(plan({ views, exempt: ['d'] })).toEqual(['a: 1 2 rest']);
  });

  test('verifies the whole target after a change in a joined table, but not at every such change', () => {
    const after = (age: number) =>
      plan({ views: { a: { suspect: 'all', table: 'joined' } }, verdicts: both('a', age), runs: [run('a', age)] });
    expect([after(5 * MINUTE), after(20 * MINUTE)]).toEqual([[], ['a: rest']]);
  });

  test('does not prove the same drift again and again', () => {
    const verdicts = [verdict('a', '1', DAY), verdict('a', '2', DAY, { result: 'drift' })];
    expect(plan({ views: { a: { suspect: '2' } }, verdicts, runs: [run('a', DAY)] })).toEqual([]);
  });

  test.each([
    [1, 59 * MINUTE, false],
    [1, HOUR, true],
    [3, 15 * HOUR, false],
    [3, 16 * HOUR, true],
    [9, 7 * DAY, true],
  ])('after %i tries that told nothing, %i ms ago, it tries again: %s', (misses, age, isDue) => {
    const failed = Array.from({ length: misses }, () => run('view', age, { result: 'failed', matched: 0 }));
    const jobs = plan({
      views: { view: {}, partition: {} },
      verdicts: [verdict('partition', '1', DAY), verdict('partition', '2', age, { result: 'unverifiable', misses })],
      runs: [...failed, run('partition', DAY)],
    });
    expect(jobs).toEqual(isDue ? ['view: 1 2 rest', 'partition: 2'] : []);
  });

  test('lets the others go first once a target has had its share of the day', () => {
    const order = (readBytes: number) =>
      plan({
        views: { busy: { suspect: '1' }, quiet: {} },
        verdicts: both('busy', HOUR),
        runs: [run('busy', HOUR, { readBytes })],
      }).map((job) => job.split(':')[0]);
    expect(order(999)).toEqual(['busy', 'quiet']);
    expect(order(1000)).toEqual(['quiet', 'busy']);
  });
});

test.each([
  [0, 0, { seconds: 100, bytes: 1000 }],
  [370, 3500, { seconds: 30, bytes: 500 }],
  [399, 0, null],
  [0, 3990, null],
])('after %i seconds and %i bytes, a verification may use %o', (seconds, bytes, allowance) => {
  expect(allowanceOf(settings, { seconds, bytes })).toEqual(allowance);
});
