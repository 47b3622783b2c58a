import { expect, test } from 'vitest';
import { lagScale } from './lag-scale';

test('the axis holds both the worst lag and the target', () => {
  expect(lagScale([0, null, 20], 60)).toEqual({ ticks: [0, 30, 60, 90], line: 60, isOffScale: false });
  expect(lagScale([200], 60)).toEqual({ ticks: [0, 60, 120, 180, 240], line: 60, isOffScale: false });
});

test('a distant target does not flatten the lag, but is drawn when there is no lag to show', () => {
  expect(lagScale([12], 3600)).toEqual({ ticks: [0, 5, 10, 15], line: 15, isOffScale: true });
  expect(lagScale([0, null], 3600)).toMatchObject({ line: 3600, isOffScale: false });
});
