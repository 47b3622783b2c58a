import { expect, test } from 'vitest';
import { CONNECTION_DEFAULTS, type Connection } from '@/lib/connections/schema';
import { isScanDue } from './scan-schedule';

const connection: Connection = {
  ...CONNECTION_DEFAULTS,
  id: 'c',
  origin: 'settings',
  url: '',
  username: '',
  version: 1,
};
const quick = { version: 1, endedAt: 0, durationMs: 100, failuresInARow: 0 };

test.each([
  ['a quick scan', 30, {}, {}],
  ['one failure', 60, {}, { failuresInARow: 1 }],
  ['many failures', 120, {}, { failuresInARow: 5000 }],
  ['a scan of 20 seconds', 80, {}, { durationMs: 20_000 }],
  ['failures, with an hourly interval', 3600, { scanIntervalSeconds: 3600 }, { failuresInARow: 3 }],
])('after %s the next is due in %i seconds', (_, seconds, options, last) => {
  const dueAt = (now: number) => isScanDue({ ...connection, ...options }, { ...quick, ...last }, now);

  expect([dueAt(seconds * 1000 - 1), dueAt(seconds * 1000)]).toEqual([false, true]);
});

test('a new or edited connection is scanned at once, and a paused one never', () => {
  expect(isScanDue(connection, undefined, 0)).toBe(true);
  expect(isScanDue({ ...connection, version: 2 }, quick, 0)).toBe(true);
  expect(isScanDue({ ...connection, paused: true }, undefined, 1e9)).toBe(false);
});
