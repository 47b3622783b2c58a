import { expect, test } from 'vitest';
import { answer, bucket } from '@/testing/answers';
import { openBucketNote } from './buckets';

test("whether the last bucket is still filling goes by the answer's time zone", () => {
  const note = (timezone) =>
    openBucketNote(
      { ...answer([bucket('day')], [['2024-06-01'], ['2024-05-31']]), timezone },
      Date.parse('2024-06-01T19:00:00Z'),
    );
  expect(note('UTC')).toBe('The current day is not over yet.');
  expect(note('Asia/Kolkata')).toBeNull();
});
