import { expect, test } from 'vitest';
import { readLagEntry, toLagEntry } from './target-lag';

test.each([
  [0, '0', 'seconds'],
  [90, '90', 'seconds'],
  [5400, '90', 'minutes'],
  [172_800, '2', 'days'],
] as const)('%i s is edited as %s %s, and saved unchanged', (seconds, amount, unit) => {
  expect(toLagEntry(seconds)).toEqual({ amount, unit });
  expect(readLagEntry({ amount, unit })).toEqual({ seconds });
});

test('a fraction becomes whole seconds', () => {
  expect(readLagEntry({ amount: ' 1.1 ', unit: 'hours' })).toEqual({ seconds: 3960 });
});

test.each(['', ' ', '-1', '1,5', '0x10', 'soon'])('"%s" is refused, not taken for a number', (amount) => {
  expect(readLagEntry({ amount, unit: 'minutes' })).toEqual({ error: expect.stringContaining('Enter a number') });
});

test('a target over the limit names the limit', () => {
  expect(readLagEntry({ amount: '367', unit: 'days' })).toEqual({ error: 'The longest target is 366 d.' });
});
