import { describe, expect, it } from 'vitest';
import { planHarvest, type Cursor } from './cursor';

const at = (time: string) => Date.parse(`2026-03-10T${time}Z`);

function plan(cursor: Partial<Cursor>, first: string, last: string, now = '12:01:00') {
  const until = at('12:00:00');
  const stored = {
    until,
    floor: 0,
    backfillBefore: null,
    quietSince: null,
    periods: [{ from: 0, to: until }],
    ...cursor,
  };
  const rows = { first: at(first), last: at(last) };
  return planHarvest(stored, { now: at(now), rows, forwardLimit: null, backwardLimit: null }, 3_600_000);
}

describe('the next window', () => {
  it('overlaps the last by whole minutes, and ends at the newest row', () => {
    expect(plan({}, '08:00:00', '12:00:30')?.windows).toEqual([{ from: at('11:58:00'), to: at('12:00:30.001') }]);
  });

  it('leaves a gap in coverage where the log lost rows that were never read', () => {
    expect(plan({}, '12:00:20', '12:00:30')?.next.periods).toEqual([
      { from: 0, to: at('12:00:00') },
      { from: at('12:00:20'), to: at('12:00:30.001') },
    ]);
  });

  it('leaves a counted minute alone once the log has lost part of it', () => {
    expect(plan({}, '11:58:40', '12:00:30')?.windows).toEqual([{ from: at('11:59:00'), to: at('12:00:30.001') }]);
  });

  it('does not follow a row from the future', () => {
    expect(plan({}, '08:00:00', '20:00:00')?.next.until).toBe(at('12:01:00.001'));
  });

  it('notes since when the log has stood still, until it moves', () => {
    const quietSince = plan({}, '08:00:00', '11:59:59.999')?.next.quietSince;
    expect(quietSince).toBe(at('12:01:00'));
    expect(plan({ quietSince }, '08:00:00', '11:59:59.999', '13:00:00')?.next.quietSince).toBe(quietSince);
    expect(plan({ quietSince }, '08:00:00', '12:30:00', '13:00:00')?.next.quietSince).toBeNull();
  });
});
