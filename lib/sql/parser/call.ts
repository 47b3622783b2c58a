import type { Call, Expression, IntervalUnit } from '../ast';
import { callAt } from '../build';
import { intervalUnit } from '../intervals';
import { PRECEDENCE } from '../precedence';
import type { Cursor } from './cursor';
import { readType } from './data-type';
import { readAbove, readAliased, readExpression } from './expression';
import { atQuery, readQuery } from './query';
import { readWindow } from './window';

const EXTRACTORS: Record<string, string> = {
  NANOSECOND: 'toNanosecond',
  MICROSECOND: 'toMicrosecond',
  MILLISECOND: 'toMillisecond',
  SECOND: 'toSecond',
  MINUTE: 'toMinute',
  HOUR: 'toHour',
  DAY: 'toDayOfMonth',
  WEEK: 'toISOWeek',
  MONTH: 'toMonth',
  QUARTER: 'toQuarter',
  YEAR: 'toYear',
  EPOCH: 'toUnixTimestamp',
  DOY: 'toDayOfYear',
  ISODOW: 'toDayOfWeek',
  ISOYEAR: 'toISOYear',
};

export function readCall(cursor: Cursor): Expression {
  const { start } = cursor;
  const name = cursor.name();
  cursor.expect('(');
  return readSpecialForm(cursor, start, name) ?? asLambda(readPlainCall(cursor, start, name));
}

/** The server keeps `lambda(tuple(x), body)` as written, and makes it of `a > ALL([...])`. */
function asLambda(call: Call): Expression {
  const [head, body, ...rest] = call.args;
  if (call.name !== 'lambda' || head?.kind !== 'call' || head.name !== 'tuple' || !body || rest.length > 0) return call;
  const parameters = head.args.flatMap((arg) => (arg.kind === 'identifier' && arg.parts.length === 1 ? arg.parts : []));
  return parameters.length === head.args.length ? { kind: 'lambda', parameters, body, span: call.span } : call;
}

/** An argument may be a query without parentheses of its own, as in `view(SELECT 1)`. */
export function readArgument(cursor: Cursor): Expression {
  const { start } = cursor;
  if (!atQuery(cursor)) return readAliased(cursor);
  return { kind: 'subquery', query: readQuery(cursor), span: cursor.spanFrom(start) };
}

function readArguments(cursor: Cursor): Pick<Call, 'args' | 'distinct'> {
  const isColumn = cursor.peek(1).kind === 'symbol' && !['(', '[', '{', '-', '*'].includes(cursor.key(1));
  const distinct = !isColumn && cursor.acceptOneOf(['DISTINCT', 'ALL']) === 'DISTINCT';
  return { distinct, args: cursor.listUntil(')', readArgument) };
}

function readPlainCall(cursor: Cursor, start: number, name: string): Call {
  const first = readArguments(cursor);
  const second = cursor.after('(', readArguments);
  let nulls = readNullsAction(cursor);
  const filter = cursor.after('FILTER ( WHERE', readAliased);
  if (filter) cursor.expect(')');
  nulls ??= readNullsAction(cursor);
  const over = cursor.after('OVER', () => (cursor.at('(') ? readWindow(cursor) : cursor.name()));
  const parameters = second ? first.args : null;
  return { kind: 'call', name, parameters, ...(second ?? first), filter, nulls, over, span: cursor.spanFrom(start) };
}

function readNullsAction(cursor: Cursor): Call['nulls'] {
  if (cursor.accept('RESPECT NULLS')) return 'RESPECT';
  return cursor.accept('IGNORE NULLS') ? 'IGNORE' : null;
}

/** Functions with a grammar of their own. Null, with nothing consumed, when this call is an ordinary one. */
function readSpecialForm(cursor: Cursor, start: number, name: string): Expression | null {
  const finish = (callee: string, args: readonly Expression[]): Call => {
    cursor.expect(')');
    return callAt(cursor.spanFrom(start), callee, args);
  };
  const form = name.toUpperCase().replace(/^(DATE|TIMESTAMP)_?(ADD|SUB|DIFF)$/, 'DATE_$2');
  switch (form) {
    case 'CAST':
      return readCast(cursor, start);
    case 'TRIM':
      return readTrim(cursor, start);
    case 'EXTRACT': {
      const extractor = EXTRACTORS[intervalUnit(cursor.key()) ?? cursor.key()];
      if (extractor === undefined || !cursor.at('FROM', 1)) return null;
      cursor.next();
      cursor.next();
      return finish(extractor, [readAliased(cursor)]);
    }
    case 'SUBSTRING':
    case 'OVERLAY': {
      const args = [readAliased(cursor)];
      while (cursor.acceptOneOf([',', 'PLACING', 'FROM', 'FOR'])) args.push(readAliased(cursor));
      return finish(name, args);
    }
    case 'POSITION': {
      const needle = cursor.attempt(readNeedle);
      return needle && finish(name, [readAliased(cursor), needle]);
    }
    case 'DATE_ADD':
    case 'DATE_SUB': {
      const unit = readLeadingUnit(cursor);
      if (unit === null) return null;
      const value = readAliased(cursor);
      cursor.expect(',');
      const interval: Expression = { kind: 'interval', value, unit, span: value.span };
      return finish(form === 'DATE_ADD' ? 'plus' : 'minus', [readAliased(cursor), interval]);
    }
    case 'DATE_DIFF': {
      const span = { start: cursor.start, end: cursor.peek().end };
      const unit = readLeadingUnit(cursor);
      return (
        unit && finish('dateDiff', [{ kind: 'string', value: unit.toLowerCase(), span }, ...cursor.list(readAliased)])
      );
    }
    default:
      return null;
  }
}

function readLeadingUnit(cursor: Cursor): IntervalUnit | null {
  const unit = cursor.at(',', 1) ? intervalUnit(cursor.key()) : null;
  if (unit === null) return null;
  cursor.next();
  cursor.next();
  return unit;
}

function readNeedle(cursor: Cursor): Expression {
  const needle = readAbove(cursor, PRECEDENCE.comparison);
  cursor.expect('IN');
  return needle;
}

function readCast(cursor: Cursor, start: number): Expression {
  const operandStart = cursor.start;
  let operand = readExpression(cursor);
  if (cursor.at('AS') && (cursor.at(',', 2) || cursor.at('AS', 2))) {
    cursor.next();
    operand = { kind: 'alias', expression: operand, name: cursor.name(), span: cursor.spanFrom(operandStart) };
  }
  if (cursor.expectOneOf(['AS', ',']) === ',') {
    const args = [operand, ...cursor.list(readAliased)];
    cursor.expect(')');
    return callAt(cursor.spanFrom(start), 'CAST', args);
  }
  const type = readType(cursor);
  cursor.expect(')');
  return { kind: 'cast', operand, type, syntax: 'CAST', span: cursor.spanFrom(start) };
}

function readTrim(cursor: Cursor, start: number): Expression | null {
  const side = cursor.at(')', 1) || cursor.at(',', 1) ? null : cursor.acceptOneOf(['BOTH', 'LEADING', 'TRAILING']);
  if (side === null) return null;
  const characters = readAliased(cursor);
  cursor.expect('FROM');
  const operand = readAliased(cursor);
  cursor.expect(')');
  return { kind: 'trim', side, characters, operand, span: cursor.spanFrom(start) };
}
