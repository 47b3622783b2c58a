import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '@/lib/core/time';
import type { Condition } from './condition';
import { connectionSighting } from './connection';
import { hitRateSighting } from './hit-rate';
import { silenceSighting, withWrite, type Rhythm } from './rhythm';
import { slowingSighting, type TimedRun } from './slowing';

const times = <T>(count: number, make: (i: number) => T) => Array.from({ length: count }, (_, i) => make(i));

describe('a silent source', () => {
  const MONDAY = Date.UTC(2024, 0, 1);
  const at = (day: number, hour: number) => MONDAY + day * DAY + hour * HOUR;
  const isWeekday = (day: number) => day % 7 < 5;
  /** Through day `last`, at the hours that `hoursOf` gives for each day. */
  const writes = (last: number, hoursOf: (day: number) => number[]) =>
    times(last + 1, (day) => hoursOf(day).map((hour) => at(day, hour))).flat();
  const nightly = (day: number) => [2 + (day % 3) / 3];
  const weekdayNights = (day: number) => (isWeekday(day) ? nightly(day) : []);
  const always = () => times(96, (i) => i / 4);
  const officeHours = (day: number) => (isWeekday(day) ? times(36, (i) => 9 + i / 4) : []);

  function sighting(written: number[], now: number, wasSilentAt: number | null = null) {
    const past = written.filter((time) => time <= now);
    const rhythm = past.reduce<Rhythm | undefined>(withWrite, undefined)!;
    return silenceSighting({ id: 'db.t', rhythm, lastWriteAt: past.at(-1)!, readers: 2 }, now, wasSilentAt);
  }

  test.each([
    ['a nightly load', nightly],
    ['a weekday load', weekdayNights],
    ['an office', officeHours],
    ['a weekly load', (day: number) => (day % 7 === 6 ? [23] : [])],
    ['a nightly load through a change of the clocks', (day: number) => [day < 20 ? 2 : 3]],
  ])('%s is never silent between its turns, from its first day on', (_, hoursOf) => {
    const written = writes(45, hoursOf);
    const looks = times(150, (i) => written[0] + i * 6.1 * HOUR);
    expect(looks.filter((now) => sighting(written, now) !== 'recovered')).toEqual([]);
  });

  test.each([
    ['a stream', writes(9, always), at(10, 0.75), at(10, 1.5)],
    ['a nightly load', writes(9, nightly), at(10, 7), at(10, 10)],
    ["a weekday load that misses Wednesday's", writes(22, weekdayNights), at(23, 7), at(23, 10)],
    ["a weekday load that misses Monday's", writes(25, weekdayNights), at(28, 12), at(28, 23)],
    [
      'an office that stops at 11',
      writes(22, officeHours).filter((time) => time <= at(22, 11)),
      at(22, 12),
      at(22, 12.5),
    ],
  ])('%s is silent once it is well past its turn', (_, written, early, late) => {
    expect([sighting(written, early), sighting(written, late)]).toMatchObject(['recovered', { kind: 'silent' }]);
  });

  test('says how long it has been, and what is usual', () => {
    const written = writes(9, () => [2]);
    expect(sighting(written, at(10, 12))).toMatchObject({
      reason: 'It has had no write for 34 hours. Over 9 days, its pauses at this time of the week lasted up to 1 day.',
    });
  });

  test('nothing is said on less than a week of writes, or on writes of only three days', () => {
    expect(sighting(writes(5, always), at(20, 0))).toBe('recovered');
    expect(sighting([at(0, 1), at(5, 1), at(10, 1)], at(30, 0))).toBe('recovered');
  });

  test('one outage does not excuse the next', () => {
    const written = writes(24, (day) => (day === 8 || day === 9 ? [] : always()));
    expect(sighting(written, at(25, 2))).toMatchObject({ kind: 'silent' });
  });

  test('only a write ends its alert, not the start of the weekend', () => {
    const written = writes(25, officeHours).filter((time) => time <= at(25, 11));
    expect(sighting(written, at(26, 20))).toBe('recovered');
    expect(sighting(written, at(26, 20), at(25, 12.5))).toMatchObject({ kind: 'silent' });
    expect(sighting([...written, at(26, 19.9)], at(26, 20), at(25, 12.5))).toBe('recovered');
  });

  test('five weeks are remembered', () => {
    expect(
      writes(99, nightly).reduce<Rhythm | undefined>(withWrite, undefined)!.slots.replaceAll('0', '').length,
    ).toBeLessThan(38);
  });
});

describe('slowing runs', () => {
  const runs = (count: number, changes: Partial<TimedRun> = {}) =>
    times(count, () => ({
      trigger: 'change',
      forced: false,
      durationMs: 2000,
      readRows: 1000,
      partitions: 1,
      inserts: null,
      ...changes,
    }));
  const SLOW = { durationMs: 6000 };
  const after = (recent: TimedRun[], earlier = runs(20)) => slowingSighting('db.v', [...recent, ...earlier], null);

  test('fire with their figures', () => {
    expect(after(runs(5, SLOW))).toMatchObject({
      reason: 'Its last 5 runs typically took 6.0 s for 1,000 rows, against 2.0 s for 1,000 rows before.',
    });
  });

  test.each([
    ['three slow runs of five', runs(3, SLOW)],
    ['just under twice as long', runs(5, { durationMs: 3900 })],
    ['a backfill', runs(5, { ...SLOW, trigger: 'backfill' })],
    ['a forced rebuild', runs(5, { ...SLOW, forced: true })],
    ['more rows', runs(5, { ...SLOW, readRows: 2000 })],
    ['more partitions', runs(5, { ...SLOW, partitions: 3 })],
    ['fewer rows in the same time', runs(5, { readRows: 10 })],
    ['runs of unknown size', runs(5, { ...SLOW, readRows: null })],
  ])('do not fire for %s', (_, recent) => {
    expect(after(recent)).toBe('recovered');
  });

  test('do not fire for milliseconds, or on too few runs', () => {
    expect(after(runs(5, { durationMs: 900 }), runs(20, { durationMs: 50 }))).toBe('recovered');
    expect(after(runs(5, SLOW), runs(9))).toBeNull();
  });

  test('are judged insert by insert for an incremental view', () => {
    const buckets = (count: number, inserts: number, durationMs: number) =>
      runs(count, { trigger: 'insert', inserts, durationMs, readRows: inserts * 100, partitions: 0 });
    expect(after(buckets(5, 100, 10_000), buckets(20, 10, 1000))).toBe('recovered');
    expect(after(buckets(5, 10, 5000), buckets(20, 10, 1000))).toMatchObject({
      reason: expect.stringContaining('500 ms'),
    });
  });

  test('do not recover by becoming their own baseline, or by dipping just under the threshold', () => {
    const { baseline } = after(runs(5, SLOW)) as Condition;
    const later = (durationMs: number) => slowingSighting('db.v', runs(100, { durationMs }), baseline!);
    expect([later(6000), later(3500), later(2500)]).toMatchObject([{ kind: 'slow' }, { kind: 'slow' }, 'recovered']);
  });
});

describe('a falling hit rate', () => {
  const sighting = ([hits, misses]: number[], earlier = { hits: 900, misses: 100 }, isOpen = false) =>
    hitRateSighting({
      kind: 'chartHitRate',
      subject: 'sales',
      spanMs: HOUR,
      recent: { hits, misses },
      earlier,
      isOpen,
    });

  test('fires at twenty points, with its figures', () => {
    expect(sighting([71, 29])).toBe('recovered');
    expect(sighting([70, 30])).toMatchObject({
      dataset: 'sales',
      reason:
        'Rollups answered 70% of its chart queries in the last hour (70 of 100), against 90% (900 of 1,000) in the week before the fall.',
    });
  });

  test('needs enough queries, both now and before', () => {
    expect([sighting([0, 49]), sighting([0, 100], { hits: 199, misses: 0 })]).toEqual([null, null]);
  });

  test('is no fall where it was always low', () => {
    expect(sighting([5, 95], { hits: 100, misses: 900 })).toBe('recovered');
  });

  test('recovers only within ten points', () => {
    const open = (hits: number) => sighting([hits, 100 - hits], undefined, true);
    expect([open(80), open(81)]).toMatchObject([{ kind: 'chartHitRate' }, 'recovered']);
  });
});

test('a connection is unreachable when its scan failed, not when it is paused or Viewkeeper was down', () => {
  const error = { code: 'WAREHOUSE_LOGIN_FAILED', message: 'The password is wrong.' };
  const failed = { error, current: false, lastSuccessAt: '2024-01-01T10:30:00.000Z' };
  expect(connectionSighting({ id: 'c', paused: false }, failed)).toMatchObject({
    reason:
      'No scan has succeeded since 2024-01-01 10:30 UTC, so the health of its views is unknown. The password is wrong.',
    holdMs: MINUTE,
  });
  expect(connectionSighting({ id: 'c', paused: true }, failed)).toBe('paused');
  expect(connectionSighting({ id: 'c', paused: false }, { ...failed, error: null })).toBeNull();
});
