import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readYaml } from './read-yaml';
import { documentText, manifestText } from './write-yaml';

const valuesOf = (text: string) => readYaml(text).map(({ value }) => value);
const problemsOf = (text: string) => readYaml(text).flatMap(({ problems }) => problems);

test('any text survives as a key, a list item and a SQL block, also once the file has CRLF and a BOM', () => {
  const pieces = [
    ...' \t\n\r#:-"\'\\|,[{*&é\u0085\u00a0\u2028\ufeff\0',
    '---',
    '...',
    'no',
    'null',
    '1e3',
    '007',
    '<<',
  ];
  const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 6 });
  fc.assert(
    fc.property(text, text, (a, b) => {
      const document = { sql: a, source: { sql: b }, fields: Object.fromEntries([[a, b]]), values: [a, b], title: a };
      const written = manifestText([document, document]);
      expect(valuesOf(written)).toEqual([document, document]);
      expect(valuesOf(`\ufeff${written.replaceAll('\n', '\r\n')}`)).toEqual([document, document]);
    }),
    { numRuns: 300 },
  );
});

test('a YAML 1.1 parser reads an export as the same values', () => {
  const document = { on: ['no', 'on', 'y', '~', '1e3', '007', '1_000', '22:00', '2024-01-01', 0.25, null, true] };
  expect(parse(documentText(document), { version: '1.1' })).toEqual(document);
});

test('a filter value written without quotes is not rounded or stripped of zeros', () => {
  expect(
    valuesOf('level: 0.50\nvalues: [007, 1e3, 9007199254740993, 0.10000000000000000001, no, 2024-01-01, 7, 0.5, null]'),
  ).toEqual([
    {
      level: 0.5,
      values: ['007', '1e3', '9007199254740993', '0.10000000000000000001', 'no', '2024-01-01', 7, 0.5, null],
    },
  ]);
  expect(valuesOf('%YAML 1.1\n---\n007: no')).toEqual([{ '007': 'no' }]);
});

test('anchors are followed, and empty documents are passed over', () => {
  expect(valuesOf('---\n# nothing\n---\na: &both [x, y]\nb: *both\n---\n')).toEqual([{ a: ['x', 'y'], b: ['x', 'y'] }]);
});

const BOMB = Array.from({ length: 9 }, (_, i) => `k${i}: &k${i} [${Array(9).fill(i ? `*k${i - 1}` : 'x')}]`).join('\n');

test.each([
  ['a tab', 'a:\n\tb: 1', 2, 'indented with a tab'],
  ['a repeated key', 'a: 1\nb: 2\na: 3', 3, 'given twice'],
  ['a colon in plain text', 'a: 1\ntitle: Sales: all', 2, 'in quotes'],
  ['a cron pattern without quotes', 'a: 1\ncron: */5 * * * *', 2, 'in quotes'],
  ['a Markdown fence', '```yaml\na: 1\n```', 1, 'Markdown fence'],
  ['a no-break space', 'a: 1\nb:\u00a02\nc: 3', 2, 'no-break space'],
  ['an unknown alias', 'a: 1\nb: *c', 2, 'has no anchor'],
  ['an alias of itself', 'a: &a\n  b: *a', 2, 'inside its own anchor'],
  ['a tag', 'a: !!binary aGk=', 1, 'Unresolved tag'],
  ['an alias bomb', BOMB, 9, 'more than 1000 copies'],
])('%s is one problem, at its line', (_, text, line, cause) => {
  expect(problemsOf(text)).toEqual([{ line, message: expect.stringContaining(cause) }]);
});
