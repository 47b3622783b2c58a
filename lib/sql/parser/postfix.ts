import type { Expression } from '../ast';
import { quoteIdentifier } from '../template';
import type { Cursor } from './cursor';
import { readType } from './data-type';
import { readAliased } from './expression';
import { readPrimary } from './primary';
import { isPlainLiteral } from '../expressions';
import { typeText } from '../printer/data-type';

/** An operand followed by any number of `[i]`, `.member` and `::Type`. */
export function readPostfix(cursor: Cursor): Expression {
  const { start } = cursor;
  let operand = readPrimary(cursor);
  while (['[', '.', '::'].includes(cursor.key())) {
    cursor.deepen();
    operand = readSuffix(cursor, start, operand);
  }
  return operand;
}

function readSuffix(cursor: Cursor, start: number, operand: Expression): Expression {
  if (atJsonStep(cursor))
    return { kind: 'jsonSubcolumn', operand, path: readJsonPath(cursor), span: cursor.spanFrom(start) };
  if (cursor.accept('::')) {
    // Parentheses around a literal stop `::` from reading it as text, which leaves an ordinary CAST.
    const syntax = isPlainLiteral(operand) && operand.span.start !== start ? 'CAST' : '::';
    return { kind: 'cast', operand, type: readType(cursor), syntax, span: cursor.spanFrom(start) };
  }
  if (cursor.accept('[')) {
    const index = readAliased(cursor);
    cursor.expect(']');
    return { kind: 'subscript', operand, index, span: cursor.spanFrom(start) };
  }
  cursor.expect('.');
  const member = cursor.atName() ? cursor.name() : readPosition(cursor);
  return { kind: 'member', operand, member, span: cursor.spanFrom(start) };
}

function readPosition(cursor: Cursor): number {
  if (!/^\d{1,9}$/.test(cursor.peek().text)) cursor.expected('a name or a position');
  return Number(cursor.number());
}

function atJsonStep(cursor: Cursor): boolean {
  return ['. :', '. ^', '. @', '[ ]'].some((phrase) => cursor.at(phrase));
}

function readJsonPath(cursor: Cursor): string {
  let path = '';
  while (atJsonStep(cursor) || (cursor.at('.') && cursor.atName(1))) {
    if (cursor.accept('[ ]')) path += '[]';
    else if (cursor.accept('. :'))
      path += `.:${quoteIdentifier(cursor.at('(', 1) ? typeText(readType(cursor)) : cursor.name())}`;
    else path += cursor.expectOneOf(['. ^', '. @', '.']).replace(' ', '') + quoteIdentifier(cursor.name());
  }
  return path;
}
