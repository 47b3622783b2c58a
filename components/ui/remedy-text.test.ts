import { expect, test } from 'vitest';
import { splitRemedy } from './remedy-text';

test('a statement after a colon is set apart whole, with any colon in it', () => {
  expect(splitRemedy('As a ClickHouse admin, run: GRANT SELECT ON system.parts TO `a: b`')).toEqual([
    { text: 'As a ClickHouse admin, run:', isStatement: false },
    { text: 'GRANT SELECT ON system.parts TO `a: b`', isStatement: true },
  ]);
});

test('statements on neighbouring lines are copied as one script', () => {
  expect(splitRemedy('Run:\nGRANT SHOW TABLES ON *.* TO bob\nGRANT SELECT ON a.* TO bob\nThen scan.')).toEqual([
    { text: 'Run:', isStatement: false },
    { text: 'GRANT SHOW TABLES ON *.* TO bob;\nGRANT SELECT ON a.* TO bob', isStatement: true },
    { text: 'Then scan.', isStatement: false },
  ]);
});

test('a keyword within a sentence is prose', () => {
  const text = 'An ALTER DELETE does not reach the view.';
  expect(splitRemedy(text)).toEqual([{ text, isStatement: false }]);
});
