import { expect, test } from 'vitest';
import { formatBytes, formatCompact, formatCount, formatMs, formatNumber, formatSeconds, formatShare } from './numbers';

test.each([formatNumber, formatCompact, formatBytes, formatShare, formatSeconds, formatMs])(
  '$name shows an unknown figure as a dash, and zero as zero',
  (format) => {
    expect([format(null), format(undefined)]).toEqual(['–', '–']);
    expect(format(0)).toMatch(/^0/);
  },
);

test('numbers are grouped, and small ones keep their digits', () => {
  expect([1234567.891, 0.000123].map(formatNumber)).toEqual(['1,234,567.89', '0.000123']);
  expect([999, 1234, 999_999].map(formatCompact)).toEqual(['999', '1.23K', '1M']);
});

test('only a count of one is singular', () => {
  expect([0, 1, 1204].map((count) => formatCount(count, 'query', 'queries'))).toEqual([
    '0 queries',
    '1 query',
    '1,204 queries',
  ]);
});

test('bytes take the next unit before they need a fourth digit', () => {
  expect([999, 1000, 1536, 5 * 1024 ** 3].map(formatBytes)).toEqual(['999 B', '0.977 KiB', '1.5 KiB', '5 GiB']);
});

test('a share is 0% or 100% only when it is exactly that', () => {
  const shares = [0, 1e-9, 0.123, 0.996, 0.99999, 1];
  expect(shares.map(formatShare)).toEqual(['0%', '<0.001%', '12%', '99.6%', '>99.9%', '100%']);
});

test('a duration has at most two neighbouring units', () => {
  const durations = [45, 59.6, 200, 3601, 90_000].map((seconds) => formatSeconds(seconds));
  expect(durations).toEqual(['45 s', '1 min', '3 min 20 s', '1 h', '1 d 1 h']);
  expect(formatSeconds(200, 1)).toBe('3 min');
  expect([12.4, 999.6, 1250, 59_960].map(formatMs)).toEqual(['12 ms', '1 s', '1.3 s', '1 min']);
});
