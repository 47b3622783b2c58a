import { expect, test } from 'vitest';
import { formatRelative, formatUpcoming } from './instants';

test('a next run is never in the past', () => {
  expect([50_000, 60_000, 90_000].map((instant) => formatUpcoming(instant, 60_000))).toEqual([
    'due now',
    'due now',
    'in 30 s',
  ]);
});

test.each([
  ['2026-03-01T11:59:59Z', 'just now'],
  ['2026-03-01T12:00:01Z', 'just now'],
  ['2026-03-01T11:56:40Z', '3 min ago'],
  ['2026-03-01T14:30:00Z', 'in 2 h'],
])('at noon, %s is "%s"', (instant, text) => {
  expect(formatRelative(instant, Date.parse('2026-03-01T12:00:00Z'))).toBe(text);
});
