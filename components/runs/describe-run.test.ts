import { expect, test } from 'vitest';
import { describeCounts, describeRun, outcomeOf } from './describe-run';

const NONE = { succeeded: 0, failed: 0, cancelled: 0, running: 0, inserts: 0, failedInserts: 0 };

test.each([
  [{ trigger: 'insert', inserts: 1, failedInserts: 0 }, '1 insert'],
  [{ trigger: 'insert', inserts: 1200, failedInserts: 3 }, '1,200 inserts, 3 failed'],
  [{ attempt: 1 }, 'Refresh'],
  [{ trigger: 'change', attempt: 3 }, 'Source change, attempt 3'],
  [{ count: 12 }, 'Refresh, last of 12'],
])('%o is "%s"', (run, text) => {
  expect(describeRun({ trigger: 'server', inserts: null, failedInserts: null, attempt: null, count: 1, ...run })).toBe(
    text,
  );
});

test('failed inserts are among the inserts, and failed refreshes among the refreshes', () => {
  expect(describeCounts({ ...NONE, succeeded: 2, failed: 1, inserts: 10, failedInserts: 4 })).toBe(
    '3 refreshes, 10 inserts, 5 failed',
  );
  expect(describeCounts(NONE)).toBe('No runs');
});

test('one failure marks its step, however much else succeeded', () => {
  expect(outcomeOf({ ...NONE, succeeded: 99, failed: 1 })).toBe('failed');
  expect(outcomeOf({ ...NONE, inserts: 99, failedInserts: 1 })).toBe('failed');
  expect(outcomeOf({ ...NONE, inserts: 99 })).toBe('inserts');
  expect(outcomeOf({ ...NONE, succeeded: 1 })).toBe('succeeded');
});
