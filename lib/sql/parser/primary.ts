import type { Case, CaseBranch, Expression, Interval, NumberLiteral, StringLiteral, Transformer } from '../ast';
import { callAt } from '../build';
import { intervalUnit } from '../intervals';
import { readCall } from './call';
import type { Cursor } from './cursor';
import { readType } from './data-type';
import { atNumber, readAliased, readExpression } from './expression';
import { atQuery, atSubquery, readSubquery } from './query';

export function readPrimary(cursor: Cursor): Expression {
  const { start } = cursor;
  if (cursor.peek().kind === 'string') return readString(cursor);
  if (cursor.at('-') || (atNumber(cursor) && !(cursor.atName() && cursor.at('.', 1)))) return readNumber(cursor);
  if (cursor.at('(')) return atSubquery(cursor) ? readSubquery(cursor) : readGroup(cursor);
  if (cursor.accept('['))
    return { kind: 'array', items: cursor.listUntil(']', readAliased), span: cursor.spanFrom(start) };
  if (cursor.accept('{')) {
    const name = cursor.name();
    cursor.expect(':');
    const type = readType(cursor);
    cursor.expect('}');
    return { kind: 'parameter', name, type, span: cursor.spanFrom(start) };
  }
  if (cursor.at('*') || atColumnsMatcher(cursor)) return readMatcher(cursor, start, []);
  if (!cursor.atName() || atClauseKeyword(cursor)) cursor.expected('an expression');
  return readKeywordForm(cursor) ?? (cursor.at('(', 1) ? readCall(cursor) : readIdentifier(cursor));
}

export function readString(cursor: Cursor): StringLiteral {
  const { start } = cursor;
  return { kind: 'string', value: cursor.string(), span: cursor.spanFrom(start) };
}

export function readNumber(cursor: Cursor): NumberLiteral {
  const { start } = cursor;
  const sign = cursor.accept('-') ? '-' : '';
  if (!atNumber(cursor)) cursor.expected('a number');
  return { kind: 'number', text: sign + cursor.next().text, span: cursor.spanFrom(start) };
}

/** ClickHouse reserves no words: `from` is a column where a table could not follow it. */
export function atClauseKeyword(cursor: Cursor): boolean {
  if (!cursor.at('FROM') && !cursor.at('SELECT')) return false;
  if (['AS', 'FROM', 'IN', 'IS', 'AND', 'OR', 'LIKE', 'BETWEEN'].includes(cursor.key(1))) return false;
  return cursor.peek(1).kind !== 'symbol' || cursor.at('(', 1) || cursor.at('{', 1);
}

function readGroup(cursor: Cursor): Expression {
  const { start } = cursor;
  const endsWithComma = cursor.at(',', cursor.pastGroup() - 2);
  cursor.expect('(');
  const items = cursor.listUntil(')', readAliased);
  const only = items.length === 1 && !endsWithComma ? items[0] : undefined;
  return only ?? { kind: 'tuple', items, span: cursor.spanFrom(start) };
}

function readKeywordForm(cursor: Cursor): Expression | null {
  const { start } = cursor;
  const keyword = cursor.key();
  switch (keyword) {
    case 'NULL':
    case 'TRUE':
    case 'FALSE': {
      if (cursor.at('(', 1)) return null;
      cursor.next();
      const span = cursor.spanFrom(start);
      return keyword === 'NULL' ? { kind: 'null', span } : { kind: 'boolean', value: keyword === 'TRUE', span };
    }
    case 'CASE':
      return cursor.at('WHEN', 1) ? readCase(cursor) : cursor.attempt(readCase);
    case 'INTERVAL':
      return ['number', 'string'].includes(cursor.peek(1).kind) ? readInterval(cursor) : cursor.attempt(readInterval);
    case 'EXISTS':
      if (!atSubquery(cursor, 1)) return null;
      cursor.next();
      return { kind: 'exists', query: readSubquery(cursor).query, span: cursor.spanFrom(start) };
    case 'DATE':
    case 'TIMESTAMP': {
      if (cursor.peek(1).kind !== 'string') return null;
      cursor.next();
      const text = readString(cursor);
      return callAt(cursor.spanFrom(start), keyword === 'DATE' ? 'toDate' : 'toDateTime', [text]);
    }
    case 'CURRENT_DATE':
    case 'CURRENT_TIMESTAMP':
      if (cursor.at('(', 1)) return null;
      return callAt({ start, end: cursor.peek().end }, cursor.name(), []);
    default:
      return null;
  }
}

function readCase(cursor: Cursor): Case {
  const { start } = cursor.next();
  const operand = cursor.at('WHEN') ? null : readAliased(cursor);
  const branches: CaseBranch[] = [];
  do {
    const branchStart = cursor.start;
    cursor.expect('WHEN');
    const when = readAliased(cursor);
    cursor.expect('THEN');
    branches.push({ kind: 'caseBranch', when, result: readAliased(cursor), span: cursor.spanFrom(branchStart) });
  } while (cursor.at('WHEN'));
  const otherwise = cursor.after('ELSE', readAliased);
  cursor.expect('END');
  return { kind: 'case', operand, branches, otherwise, span: cursor.spanFrom(start) };
}

function readInterval(cursor: Cursor): Expression {
  const { start } = cursor.next();
  const value = readExpression(cursor);
  if (value.kind === 'string' && /[a-z]/i.test(value.value)) return intervalFromText(cursor, start, value);
  const unit = intervalUnit(cursor.key()) ?? cursor.expected('a unit such as DAY');
  cursor.next();
  return { kind: 'interval', value, unit, span: cursor.spanFrom(start) };
}

/** `INTERVAL '1 day 2 hours'` is a tuple of intervals. */
function intervalFromText(cursor: Cursor, start: number, text: StringLiteral): Expression {
  const span = cursor.spanFrom(start);
  const words = text.value.trim().split(/\s+/);
  const items: Interval[] = [];
  for (let i = 0; i < words.length; i += 2) {
    const amount = words[i] ?? '';
    const unit = intervalUnit(words[i + 1] ?? '');
    if (!unit || !/^-?\d+$/.test(amount)) cursor.fail("Expected an interval such as '2 day'", text.span.start);
    items.push({ kind: 'interval', value: { kind: 'number', text: amount, span: text.span }, unit, span });
  }
  return (items.length === 1 ? items[0] : undefined) ?? { kind: 'tuple', items, span };
}

function readIdentifier(cursor: Cursor): Expression {
  const { start } = cursor;
  const parts = [cursor.name()];
  while (cursor.at('.') && (cursor.atName(1) || cursor.at('*', 1))) {
    cursor.next();
    if (cursor.at('*') || atColumnsMatcher(cursor)) return readMatcher(cursor, start, parts);
    parts.push(cursor.name());
  }
  return { kind: 'identifier', parts, span: cursor.spanFrom(start) };
}

function atColumnsMatcher(cursor: Cursor): boolean {
  return cursor.at('COLUMNS (');
}

function readMatcher(cursor: Cursor, start: number, qualifier: readonly string[]): Expression {
  const selectors = cursor.after('COLUMNS (', () => cursor.listUntil(')', readExpression));
  if (selectors === null) cursor.expect('*');
  const transformers: Transformer[] = [];
  for (let next = readTransformer(cursor); next; next = readTransformer(cursor)) transformers.push(next);
  const span = cursor.spanFrom(start);
  if (selectors === null) return { kind: 'asterisk', qualifier, transformers, span };
  return { kind: 'columns', qualifier, selectors, transformers, span };
}

function readTransformer(cursor: Cursor): Transformer | null {
  const { start } = cursor;
  if (cursor.at('EXCEPT') && (atQuery(cursor, 1) || atSubquery(cursor, 1))) return null;
  const operator = cursor.acceptOneOf(['APPLY', 'EXCEPT', 'REPLACE']);
  if (operator === null) return null;
  const strict = cursor.accept('STRICT');
  const readOne = { APPLY: readApplied, EXCEPT: readExcepted, REPLACE: readAliased }[operator];
  const items = cursor.accept('(') ? cursor.listUntil(')', readAliased) : [readOne(cursor)];
  return { kind: 'transformer', operator, strict, items, span: cursor.spanFrom(start) };
}

function readApplied(cursor: Cursor): Expression {
  return cursor.at('->', 1) || cursor.at('(', 1) ? readExpression(cursor) : readExcepted(cursor);
}

function readExcepted(cursor: Cursor): Expression {
  return cursor.atName() ? cursor.nested(() => readIdentifier(cursor)) : readString(cursor);
}
