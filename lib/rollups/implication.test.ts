import { expect, it } from 'vitest';
import type { Condition } from '@/lib/datasets/conditions';
import { implies } from './implication';

const VALUES = [null, 1, 1.5, 2, 5, 10, 11];

const CONDITIONS: [Condition, (value: number | null) => boolean][] = [
  [{ op: 'isNull' }, (v) => v === null],
  [{ op: 'in', values: [] }, () => false],
  [{ op: 'in', values: ['2'] }, (v) => v === 2],
  [{ op: 'in', values: ['10', '2'] }, (v) => v === 2 || v === 10],
  [{ op: 'notIn', values: [] }, (v) => v !== null],
  [{ op: 'notIn', values: ['2'] }, (v) => v !== null && v !== 2],
  [{ op: 'notIn', values: ['10', '2'] }, (v) => v !== null && v !== 2 && v !== 10],
  ...[2, 10].flatMap((n): typeof CONDITIONS => [
    [{ op: 'gt', value: String(n) }, (v) => v !== null && v > n],
    [{ op: 'gte', value: String(n) }, (v) => v !== null && v >= n],
    [{ op: 'lt', value: String(n) }, (v) => v !== null && v < n],
    [{ op: 'lte', value: String(n) }, (v) => v !== null && v <= n],
  ]),
];

it('holds exactly when no number passes the one condition and fails the other', () => {
  for (const [given, passesGiven] of CONDITIONS) {
    for (const [wanted, passesWanted] of CONDITIONS) {
      const expected = VALUES.every((value) => !passesGiven(value) || passesWanted(value));
      expect(implies(given, wanted, { kind: 'float', single: false }), JSON.stringify([given, wanted])).toBe(expected);
    }
  }
});

it('compares large integers by every digit, and text by its bytes', () => {
  const atLeast = (value: string): Condition => ({ op: 'gte', value });
  expect(implies(atLeast('9007199254740992'), atLeast('9007199254740993'), { kind: 'integer' })).toBe(false);
  // In UTF-16 the emoji would come first.
  expect(implies(atLeast('😀'), atLeast('\uFF5E'), { kind: 'string' })).toBe(true);
});
