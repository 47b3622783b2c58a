import { expect, test } from 'vitest';
import { startOf } from './start';

const SECOND = 1_700_000_000_000;

function startAfter(known, { durationMs = 20, uuid = 'first' } = {}) {
  const refreshes = new Map([['d.v', { lastSuccessAt: SECOND, lastSuccessDurationMs: durationMs }]]);
  return startOf({ id: 'd.v', kind: 'refreshable', target: { table: { uuid } } }, { refreshes }, known);
}

const LOGGED = { ...startAfter(undefined), earliest: SECOND + 100, latest: SECOND + 100 };

test('a refresh keeps the exact time that the log gave it', () => {
  expect(startAfter(LOGGED)).toMatchObject({ earliest: SECOND + 100, latest: SECOND + 100 });
});

test.each([{ durationMs: 21 }, { uuid: 'second' }])(
  'another of that second, with %o, began in the rest of it',
  (run) => {
    expect(startAfter(LOGGED, run)).toMatchObject({ earliest: SECOND + 101, latest: SECOND + 999 });
  },
);
