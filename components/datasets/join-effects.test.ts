import { expect, test } from 'vitest';
import { effectsOf } from './join-effects';

const warnings = (type, key, matches) =>
  effectsOf({
    alias: 'j',
    type,
    key,
    matches: { state: 'sampled', rows: 200, unmatched: 0, multiplied: 0, ...matches },
  })
    .filter(({ isWarning }) => isWarning)
    .map(({ text }) => text);

test('rows without a match are a warning only where the join drops them', () => {
  expect(warnings('left', { state: 'unique' }, { unmatched: 50 })).toEqual([]);
  expect(warnings('inner', { state: 'unique' }, { unmatched: 50 })).toEqual([
    'No match for 50 of 200 sampled rows (25%). They are left out of every chart.',
  ]);
});

test('a repeated key is a warning even when the sample escapes it', () => {
  const repeated = { state: 'repeated', examples: [] };
  expect(warnings('left', repeated, {})).toEqual([expect.stringContaining('counted once for each match')]);
  expect(warnings('left', repeated, { multiplied: 2, joinedRows: 206 })[1]).toBe(
    'More than one match for 2 of 200 sampled rows (1%). The join makes 206 rows of the sample.',
  );
});

test('a key that could not be checked is never called unique', () => {
  expect(warnings('left', { state: 'unknown', reason: 'Too slow.' }, {})).toEqual([
    'Whether the key is unique is not known. Too slow.',
  ]);
});
