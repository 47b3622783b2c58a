import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { analyse } from '@/testing/sql-analyses';
import { EXPRESSIONS, lines, QUERIES } from '@/testing/sql-corpus';
import { wholeNumber } from '@/testing/test-variable';
import { maskLiterals, maskSecrets } from './mask';
import { parseExpression, parseKeyList, parseMigration, parseSelect, parseStatement, parseType } from './parse';
import { Cursor } from './parser/cursor';
import { printExpression, printSelect, printType } from './print';
import { splitScript } from './script';
import { tokenize } from './tokenize';
import { validateExpression, validateSelect } from './validate';

const CASES = wholeNumber('PARSER_CASES', 2000);
const SEED = wholeNumber('PARSER_SEED', 20_240_131);
const TIMEOUT = { timeout: Math.max(120_000, 100 * CASES) };

const DEFINITIONS = lines(`
  CREATE TABLE IF NOT EXISTS d.t ON CLUSTER c (a UInt8 DEFAULT 1 COMMENT 'x' CODEC(Delta, ZSTD(3)), b Nullable(String) TTL a + 1, INDEX i lower(b) TYPE set(9) GRANULARITY 2, PROJECTION p (SELECT a ORDER BY b), CONSTRAINT c CHECK a > 0) ENGINE = SummingMergeTree((a)) PARTITION BY a ORDER BY (a, b DESC) TTL a + INTERVAL 1 DAY GROUP BY a SET b = max(b) SETTINGS index_granularity = 8
  CREATE MATERIALIZED VIEW v REFRESH EVERY 1 DAY OFFSET 2 HOUR RANDOMIZE FOR 1 MINUTE DEPENDS ON d.u SETTINGS refresh_retries = 1 APPEND TO d.t (a UInt8) DEFINER = me SQL SECURITY DEFINER AS SELECT a FROM t COMMENT 'x'
  CREATE MATERIALIZED VIEW v ENGINE = Log POPULATE AS SELECT a FROM t
  CREATE MATERIALIZED VIEW v TO t REFRESH ASYNC START('2024-01-01 00:00:00') EVERY(INTERVAL 1 HOUR) AS SELECT a FROM t PROPERTIES a = 'b'
  ALTER TABLE t ADD COLUMN c Int8 AFTER a, RENAME COLUMN a TO z, MODIFY COLUMN b String, DROP COLUMN IF EXISTS y
  ALTER TABLE v MODIFY QUERY SELECT a FROM t
  RENAME TABLE a TO b, c TO d
  DROP VIEW IF EXISTS d.v SYNC
`);
const TYPES = lines(`
  Map(LowCardinality(String), Array(Tuple("x y" Nullable(Int8), z DateTime64(3, 'UTC'))))
  AggregateFunction(quantiles(0.5, 0.9), Enum8('a' = -1, 'b,)' = 2))
`);
const SELECTS = [...QUERIES, ...EXPRESSIONS.map((text) => `SELECT ${text}`)];
const CORPUS = [...SELECTS, ...EXPRESSIONS, ...DEFINITIONS, ...TYPES];

const tokensOf = (text: string) => tokenize(text).map((token) => token.text);
const token = fc.constantFrom(...new Set(CORPUS.flatMap(tokensOf)));
const statement = fc
  .oneof({ arbitrary: fc.constantFrom(...CORPUS), weight: 5 }, fc.constantFrom(...DEFINITIONS, ...TYPES))
  .map(tokensOf);

const edit = fc.record({ at: fc.nat(), drop: fc.nat(2), insert: fc.array(token, { maxLength: 2 }) });
const mutated = fc.tuple(statement, fc.array(edit, { minLength: 1, maxLength: 2 })).map(([original, edits]) => {
  const tokens = [...original];
  for (const { at, drop, insert } of edits) tokens.splice(at % tokens.length || 0, drop, ...insert);
  return tokens.join(' ');
});

/** Two runs of a statement's tokens, each repeated: this nests and chains whatever can be, closed or not. */
const pumped = fc
  .tuple(statement, fc.array(fc.nat(), { minLength: 4, maxLength: 4 }), fc.constantFrom(2, 25))
  .map(([tokens, places, times]) => {
    const cuts = [0, ...places.map((place) => place % tokens.length).sort((a, b) => a - b)];
    return cuts.map((from, i) => `${tokens.slice(from, cuts[i + 1]).join(' ')} `.repeat(i % 2 ? times : 1)).join('');
  });

const soup = fc
  .tuple(fc.constantFrom('', 'SELECT '), fc.array(token, { maxLength: 12 }), fc.constantFrom(' ', ''))
  .map(([start, tokens, gap]) => start + tokens.join(gap));

const marks = fc.string({ unit: fc.constantFrom(...'\'"`\\$/*-#()[]{}.,:;x0e_ \n\0‘’é😀\ud800') });
const anyText = fc.oneof(mutated, pumped, soup, marks, fc.string({ unit: 'binary' }));

// Every step of the parser looks at a token, so counting those bounds its work without a clock.
const STEPS_PER_TOKEN = 1000;
const { peek } = Cursor.prototype;
let stepsLeft = Infinity;
beforeAll(() => {
  Cursor.prototype.peek = function (ahead) {
    if (--stepsLeft < 0) throw new Error(`The parser took over ${STEPS_PER_TOKEN} steps for each token`);
    return peek.call(this, ahead);
  };
});
afterAll(() => void (Cursor.prototype.peek = peek));

it('any text gives a tree, or an error placed inside it, in steps that grow with its length', TIMEOUT, () => {
  fc.assert(
    fc.property(anyText, (text) => {
      const allowance = STEPS_PER_TOKEN * (tokenize(text).length + 400);
      for (const parse of [parseStatement, parseMigration, parseExpression, parseKeyList, parseType]) {
        stepsLeft = allowance;
        const result = parse(text);
        if (!result.ok && result.error.offset > text.length) return false;
      }
      stepsLeft = Infinity;
      for (const read of [analyse, validateSelect, validateExpression, splitScript, maskSecrets, maskLiterals])
        read(text);
      return true;
    }),
    { seed: SEED, numRuns: CASES, examples: [[`d${' + INTERVAL'.repeat(150)} + f(${'1, '.repeat(500)}1)`]] },
  );
});

const shapeOf = (tree: unknown) =>
  JSON.stringify(tree, (key, value) => (key === 'span' || key === 'nameSpan' ? undefined : value));

it.each([
  ['a SELECT', parseSelect, printSelect],
  ['a SELECT laid out in lines', parseSelect, (tree) => printSelect(tree, { pretty: true })],
  ['an expression', parseExpression, printExpression],
  ['a type', parseType, printType],
])('%s gives the same tree after printing', TIMEOUT, (_, parse, print) => {
  stepsLeft = Infinity;
  let trees = 0;
  fc.assert(
    fc.property(fc.oneof({ arbitrary: mutated, weight: 4 }, pumped, soup), (text) => {
      const first = parse(text);
      if (!first.ok) return;
      trees++;
      const printed = print(first.value);
      const second = parse(printed);
      if (shapeOf(second) !== shapeOf(first))
        expect(JSON.parse(shapeOf(second)), printed).toEqual(JSON.parse(shapeOf(first)));
    }),
    { seed: SEED, numRuns: CASES + CORPUS.length, examples: CORPUS.map((text): [string] => [text]) },
  );
  expect(trees).toBeGreaterThan(CASES / 300);
});
