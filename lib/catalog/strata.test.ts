import { expect, test } from 'vitest';
import { stratify } from './strata';

test.each([
  [10_000, ['108', '125', '141', '158', '175', '191']],
  [750_000, ['112', '137', '162', '187']],
  [1_000_000_000, ['116', '150', '183']],
])('of 100 partitions of %d rows, the sample is spread over all and bounded by its rows', (rows, ids) => {
  const partitions = Array.from({ length: 100 }, (_, index) => ({ id: String(100 + index), rows }));
  expect(stratify(partitions)).toEqual([{ rows: 100 * rows, sample: ids.map((id) => ({ id, rows })) }]);
});
