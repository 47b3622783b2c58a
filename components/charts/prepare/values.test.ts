import { expect, test } from 'vitest';
import { bucket, dimension, measure } from '@/testing/answers';
import { formatGroup, formatMeasure } from './values';

const usd = { format: 'currency', unit: 'USD' };

test.each([
  [1234567.891, {}, ['1.23M', '1,234,567.89', '1,234,567.891']],
  [0, {}, ['0', '0', '0']],
  [null, usd, ['–', '–', '–']],
  ['nan', {}, ['nan', 'nan', 'nan']],
  [0.001234, {}, ['0.00123', '0.00123', '0.001234']],
  [0.20135, { format: 'percent' }, ['20.1%', '20.14%', '20.135%']],
  [-12.5, { unit: 'min' }, ['-12.5', '-12.5 min', '-12.5 min']],
  ['1234.5', usd, ['$1.23K', '$1,234.50', '$1,234.50']],
  [5, { format: 'currency', unit: 'credits' }, ['5', '5 credits', '5 credits']],
  [-1536, { format: 'bytes' }, ['-1.5 KiB', '-1.5 KiB', '-1,536 B']],
  [0.25, { format: 'seconds' }, ['250 ms', '250 ms', '0.25 s']],
  ['2024-01-01 10:00:00', {}, Array(3).fill('2024-01-01 10:00:00')],
])('%s as %o reads short, rounded and exact', (value, unit, texts) => {
  expect(['short', 'rounded', 'exact'].map((precision) => formatMeasure(value, measure('m', unit), precision))).toEqual(
    texts,
  );
});

test.each([
  ['18446744073709551615', '18,446,744,073,709,551,615'],
  ['-9007199254740993.000000001', '-9,007,199,254,740,993.000000001'],
  ['0.12345678901234567890123456789', '0.12345678901234567890123456789'],
  [1e-30, '1e-30'],
])('the exact form of %s loses no digit', (value, text) => {
  expect(formatMeasure(value, measure('m'), 'exact')).toBe(text);
});

test('a group is named as it is, without separators or rounding', () => {
  expect(formatGroup(2001, dimension('year', 'number'))).toBe('2001');
  expect(formatGroup(false, dimension('paid', 'boolean'))).toBe('false');
  expect(formatGroup(['a,b', 'c'], dimension('tags', 'array'))).toBe('["a,b","c"]');
  expect(formatGroup('2024-12-30', bucket('week'))).toBe('Week of 30 Dec 2024');
});
