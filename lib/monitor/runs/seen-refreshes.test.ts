import { expect, test } from 'vitest';
import { isTwin } from './seen-refreshes';

const succeeded = (startedAt: number, durationMs: number) => ({ status: 'succeeded', startedAt, durationMs }) as const;

test('a refresh that waited for a thread gives way to its log row, and not to that of the run before', () => {
  const seen = succeeded(19_000, 40);
  expect(isTwin(seen, succeeded(20_395, 12))).toBe(true);
  expect(isTwin(seen, succeeded(18_900, 12))).toBe(false);
});
