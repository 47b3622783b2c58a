import { expect, test } from 'vitest';
import { toCsv } from '@/lib/datasets/csv';
import { answer, dimension, measure } from '@/testing/answers';
import { csvFileName } from './csv';

const cellOf = (column, value) => toCsv(answer([column], [[value]])).slice('\uFEFF"x"\r\n'.length, -2);

test('a file has a byte order mark, labels that stay text, and a line for each row', () => {
  const columns = [dimension('city'), measure('n', { label: '=Total' })];
  expect(
    toCsv(
      answer(columns, [
        ['Zürich', 2],
        [null, null],
      ]),
    ),
  ).toBe('\uFEFF"city","\'=Total"\r\n"Zürich",2\r\n,\r\n');
});

test.each([
  ['a "b", c;\nd', '"a ""b"", c;\nd"'],
  ['', '""'],
  ['=1+1', `"'=1+1"`],
  ['  @SUM(A1)', `"'  @SUM(A1)"`],
  ['-2+3', `"'-2+3"`],
  ['+1', `"'+1"`],
  ['\tx', `"'\tx"`],
  ['＝1', `"'＝1"`],
  ['a-b', '"a-b"'],
  [['a', null], '"[""a"",null]"'],
])('the text %j stays one cell of text', (value, written) => {
  expect(cellOf(dimension('x'), value)).toBe(written);
});

test.each([-5, -0.25, '-9007199254740993', '0.100000000000000000001'])('the number %s keeps its digits', (value) => {
  expect(cellOf(measure('x'), value)).toBe(String(value));
});

test('a file name holds no path, and says when the rows were cut', () => {
  expect(csvFileName('../Sales: "EU"\n', null)).toBe('sales-eu.csv');
  expect(csvFileName('/', 100000)).toBe('untitled-first-100000-rows.csv');
});
