import fc from 'fast-check';
import { expect, test } from 'vitest';
import { colourSql } from './sql-colours';

test('colouring never changes the text', () => {
  const piece = fc.oneof(
    fc.constantFrom("'", '`', '"', '\\', '--', '/*', '*/', '\n', 'SELECT'),
    fc.string({ unit: 'binary' }),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const sql = pieces.join('');
      expect(
        colourSql(sql)
          .map(({ text }) => text)
          .join(''),
      ).toBe(sql);
    }),
  );
});

test('a keyword inside quotes or a comment is not one', () => {
  expect(colourSql("SELECT f(`FROM`, 'AS', 1) -- OR").filter(({ kind }) => kind !== 'plain')).toEqual([
    { kind: 'keyword', text: 'SELECT' },
    { kind: 'call', text: 'f' },
    { kind: 'string', text: "'AS'" },
    { kind: 'number', text: '1' },
    { kind: 'comment', text: '-- OR' },
  ]);
});
