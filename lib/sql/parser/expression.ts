import type { BinaryOperator, ComparisonOperator, Expression, Lambda, Span } from '../ast';
import { callAt } from '../build';
import { BINARY_PRECEDENCE, PRECEDENCE } from '../precedence';
import type { Cursor } from './cursor';
import { readPostfix } from './postfix';
import { readString } from './primary';
import { atSubquery, readSubquery } from './query';

const SYNONYMS: Record<string, BinaryOperator> = { '==': '=', '<>': '!=', MOD: '%', 'IS NOT DISTINCT FROM': '<=>' };
const BINARY_PHRASES = [...Object.keys(BINARY_PRECEDENCE), ...Object.keys(SYNONYMS)];
const IN_PHRASES = ['IN', 'NOT IN', 'GLOBAL IN', 'GLOBAL NOT IN'];
const TESTS = ['NULL', 'UNKNOWN', 'TRUE', 'FALSE'].flatMap((value) => [`IS ${value}`, `IS NOT ${value}`]);
const LIKE_FUNCTIONS: Record<string, string> = {
  LIKE: 'like',
  'NOT LIKE': 'notLike',
  ILIKE: 'ilike',
  'NOT ILIKE': 'notILike',
};
const COMPARISONS: readonly ComparisonOperator[] = ['=', '!=', '<', '<=', '>', '>='];

/** Words that end an expression or a table, so they are an alias only after AS. */
const NOT_AN_ALIAS = new Set(
  `ALL AND ANTI ANY ARRAY AS ASOF BETWEEN CROSS EXCEPT FETCH FINAL FORMAT FROM FULL GLOBAL GROUP HAVING ILIKE IN INNER
  INTERSECT INTO IS JOIN LEFT LIKE LIMIT NATURAL NOT OFFSET ON ONLY OR ORDER PASTE PREWHERE QUALIFY RIGHT SAMPLE SELECT
  SEMI SETTINGS UNION USING WHERE WINDOW WITH`.split(/\s+/),
);

export function readExpression(cursor: Cursor): Expression {
  return readAbove(cursor, PRECEDENCE.alias);
}

/** An expression and its `AS name`, if it has one. */
export function readAliased(cursor: Cursor): Expression {
  const { start } = cursor;
  const expression = readExpression(cursor);
  return cursor.accept('AS') ? withAlias(cursor, start, expression, cursor.name()) : expression;
}

/** An item of a SELECT list, where the AS may be left out. */
export function readColumn(cursor: Cursor): Expression {
  const { start } = cursor;
  const expression = readExpression(cursor);
  const name = readAliasName(cursor);
  return name === null ? expression : withAlias(cursor, start, expression, name);
}

export function readAliasName(cursor: Cursor): string | null {
  if (cursor.accept('AS')) return cursor.name();
  return cursor.atName() && !NOT_AN_ALIAS.has(cursor.key()) && !atViewTrailer(cursor) ? cursor.name() : null;
}

function atViewTrailer(cursor: Cursor): boolean {
  return (cursor.at('COMMENT') && cursor.peek(1).kind === 'string') || (cursor.at('PROPERTIES') && cursor.at('=', 2));
}

function withAlias(cursor: Cursor, start: number, aliased: Expression, name: string): Expression {
  // In `(x AS a) AS b` the server keeps only the outer name.
  const expression = aliased.kind === 'alias' ? aliased.expression : aliased;
  return { kind: 'alias', expression, name, span: cursor.spanFrom(start) };
}

/** Reads an expression whose operators all bind tighter than `floor`. */
export function readAbove(cursor: Cursor, floor: number): Expression {
  return cursor.nested(() => {
    const { start } = cursor;
    let left = readPrefix(cursor, floor);
    for (;;) {
      const operator = peekOperator(cursor);
      if (operator === null || operator.precedence <= floor) return left;
      cursor.deepen();
      cursor.expect(operator.phrase);
      left = readInfix(cursor, start, left, operator);
    }
  });
}

function readPrefix(cursor: Cursor, floor: number): Expression {
  const { start } = cursor;
  const lambda = floor < PRECEDENCE.ternary ? readLambda(cursor) : null;
  if (lambda) return lambda;
  if (cursor.accept('NOT')) {
    const operand = readAbove(cursor, PRECEDENCE.not);
    return { kind: 'unary', operator: 'NOT', operand, span: cursor.spanFrom(start) };
  }
  if (cursor.at('-') && !atNumber(cursor, 1)) {
    cursor.next();
    const operand = readAbove(cursor, PRECEDENCE.negation);
    return { kind: 'unary', operator: '-', operand, span: cursor.spanFrom(start) };
  }
  return cursor.accept('+') ? readAbove(cursor, PRECEDENCE.negation) : readPostfix(cursor);
}

export function atNumber(cursor: Cursor, ahead = 0): boolean {
  return cursor.peek(ahead).kind === 'number' || ['INF', 'INFINITY', 'NAN'].includes(cursor.key(ahead));
}

function readLambda(cursor: Cursor): Lambda | null {
  const { start } = cursor;
  const grouped = cursor.at('(');
  if (!cursor.at('->', grouped ? cursor.pastGroup() : 1)) return null;
  const parameters = cursor.accept('(') ? cursor.listUntil(')', () => cursor.name()) : [cursor.name()];
  cursor.expect('->');
  return { kind: 'lambda', parameters, body: readExpression(cursor), span: cursor.spanFrom(start) };
}

interface Operator {
  readonly phrase: string;
  readonly precedence: number;
}

function binaryOperator(phrase: string): BinaryOperator {
  return SYNONYMS[phrase] ?? (phrase as BinaryOperator);
}

const OPERATORS: readonly Operator[] = [
  { phrase: '?', precedence: PRECEDENCE.ternary },
  { phrase: 'AT TIME ZONE', precedence: PRECEDENCE.timeZone },
  { phrase: 'OR', precedence: PRECEDENCE.or },
  { phrase: 'AND', precedence: PRECEDENCE.and },
  ...[...TESTS, 'IS NOT DISTINCT FROM'].map((phrase) => ({ phrase, precedence: PRECEDENCE.is })),
  ...['BETWEEN', 'NOT BETWEEN'].map((phrase) => ({ phrase, precedence: PRECEDENCE.between })),
  ...IN_PHRASES.map((phrase) => ({ phrase, precedence: PRECEDENCE.comparison })),
  ...BINARY_PHRASES.map((phrase) => ({ phrase, precedence: BINARY_PRECEDENCE[binaryOperator(phrase)] })),
];

function peekOperator(cursor: Cursor): Operator | null {
  return OPERATORS.find(({ phrase }) => cursor.at(phrase)) ?? null;
}

function readInfix(cursor: Cursor, start: number, left: Expression, { phrase, precedence }: Operator): Expression {
  const negated = phrase.includes('NOT');
  switch (phrase) {
    case '?': {
      const whenTrue = readExpression(cursor);
      cursor.expect(':');
      const whenFalse = readAbove(cursor, PRECEDENCE.lambda);
      return { kind: 'ternary', condition: left, whenTrue, whenFalse, span: cursor.spanFrom(start) };
    }
    case 'AND':
    case 'OR': {
      const operands = [left];
      do operands.push(readAbove(cursor, precedence));
      while (cursor.accept(phrase));
      return { kind: 'logical', operator: phrase, operands, span: cursor.spanFrom(start) };
    }
    case 'AT TIME ZONE': {
      const zone = readAbove(cursor, precedence);
      return callAt(cursor.spanFrom(start), 'toTimeZone', [left, zone]);
    }
    case 'BETWEEN':
    case 'NOT BETWEEN': {
      const low = readAbove(cursor, precedence);
      cursor.expect('AND');
      const high = readAbove(cursor, precedence);
      return { kind: 'between', operand: left, low, high, negated, span: cursor.spanFrom(start) };
    }
  }
  if (TESTS.includes(phrase)) return truthTest(left, phrase, cursor.spanFrom(start));
  if (IN_PHRASES.includes(phrase)) {
    const right = readAbove(cursor, precedence);
    return { kind: 'in', left, right, negated, global: phrase.startsWith('GLOBAL'), span: cursor.spanFrom(start) };
  }
  const comparison = COMPARISONS.find((operator) => operator === binaryOperator(phrase));
  const quantifier = comparison && atSubquery(cursor, 1) ? cursor.acceptOneOf(['ANY', 'SOME', 'ALL']) : null;
  if (comparison && quantifier) {
    const { query } = readSubquery(cursor);
    const span = cursor.spanFrom(start);
    return {
      kind: 'quantified',
      operator: comparison,
      quantifier: quantifier === 'ALL' ? 'ALL' : 'ANY',
      left,
      query,
      span,
    };
  }
  const right = readAbove(cursor, precedence);
  const like = LIKE_FUNCTIONS[phrase];
  if (like && cursor.peek(1).kind === 'string' && cursor.accept('ESCAPE')) {
    const escape = readString(cursor);
    return callAt(cursor.spanFrom(start), like, [left, right, escape]);
  }
  return { kind: 'binary', operator: binaryOperator(phrase), left, right, span: cursor.spanFrom(start) };
}

function truthTest(operand: Expression, phrase: string, span: Span): Expression {
  const negated = phrase.includes('NOT');
  if (/NULL|UNKNOWN/.test(phrase)) return { kind: 'isNull', operand, negated, span };
  const right = { kind: 'boolean', value: phrase.endsWith('TRUE'), span } as const;
  return { kind: 'binary', operator: negated ? 'IS DISTINCT FROM' : '<=>', left: operand, right, span };
}
