import { expect, test } from 'vitest';
import { steadyRows } from './use-steady-rows';

test('held rows take new content, but none comes, goes or moves', () => {
  expect(steadyRows(['a1', 'b1', 'c1'], ['d2', 'c2', 'a2'], (row) => row[0])).toEqual(['a2', 'b1', 'c2']);
});
