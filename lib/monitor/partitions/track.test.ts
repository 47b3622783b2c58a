import { expect, test } from 'vitest';
import { track } from './track';

const SECOND = 1_700_000_000_000;
const within = (earliest: number, latest = earliest) => ({
  earliest: SECOND + earliest,
  latest: SECOND + latest,
  reported: SECOND,
});

function baseAfter(first, start) {
  const known = { start: first, base: first, tables: [], lacking: [], accepted: [] };
  const nothing = { observations: new Map(), failedPushes: [], origins: new Map() };
  return track({ view: { sources: [] }, start, known, lastReadAt: SECOND + 200, ...nothing }).base;
}

test("the log's exact time replaces the second in which the first run began", () => {
  expect(baseAfter(within(0, 999), within(100))).toEqual(within(100));
});

test('a second run within that second is not taken for the first', () => {
  expect(baseAfter(within(100), within(700))).toEqual(within(100));
});
