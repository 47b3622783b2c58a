import { expect, test } from 'vitest';
import type { StoredVerdict } from '@/lib/doctor/verifications/schema';
import { describeUnjudged } from './standing';

const verdict = (result: StoredVerdict['result'], reason: string) => ({ result, reason }) as StoredVerdict;

test('why a partition was not judged is never given as the cause of drift in another', () => {
  const [drift, unjudged] = [verdict('drift', 'Values differ.'), verdict('unverifiable', 'Rows were inserted.')];
  expect(describeUnjudged([drift, unjudged])).toBe('1 other partition could not be judged. Rows were inserted.');
  expect(describeUnjudged([unjudged])).toBe('Rows were inserted.');
  expect(describeUnjudged([drift])).toBeNull();
});
