import type { DataType, TypeArgument } from '../ast';
import { printExpression } from '../print';
import { quoteIdentifier, quoteString } from '../template';
import type { Cursor } from './cursor';
import { readExpression } from './expression';
import { readNumber, readString } from './primary';

/** Words that continue an SQL-standard name, as in DOUBLE PRECISION or INT UNSIGNED. */
const NAME_SUFFIXES = ['PRECISION', 'VARYING', 'LARGE OBJECT', 'SIGNED', 'UNSIGNED'];

export function readType(cursor: Cursor): DataType {
  return cursor.nested(() => {
    const { start } = cursor;
    // The name is printed without quotes, so a quoted one must be a plain word too.
    if (!cursor.atName() || !/^[a-z_]\w*$/i.test(cursor.peek().value)) cursor.expected('a type');
    const name = [cursor.name(), cursor.acceptOneOf(NAME_SUFFIXES)].filter(Boolean).join(' ');
    const args = cursor.after('(', () => readArguments(cursor, name));
    return { kind: 'type', name, args, span: cursor.spanFrom(start) };
  });
}

function readArguments(cursor: Cursor, typeName: string): TypeArgument[] {
  let awaitsFunction = typeName.endsWith('AggregateFunction');
  return cursor.listUntil(')', (): TypeArgument => {
    const { start } = cursor;
    if (awaitsFunction && cursor.atName()) {
      awaitsFunction = false;
      return { kind: 'typeText', text: printExpression(readExpression(cursor)), span: cursor.spanFrom(start) };
    }
    if (typeName.toUpperCase() === 'JSON' && cursor.accept('SKIP')) {
      const skipped = cursor.accept('REGEXP')
        ? `REGEXP ${quoteString(cursor.string())}`
        : quoteIdentifier(readPath(cursor));
      return { kind: 'typeText', text: `SKIP ${skipped}`, span: cursor.spanFrom(start) };
    }
    return readArgument(cursor);
  });
}

function readArgument(cursor: Cursor): TypeArgument {
  const { start, end } = cursor.peek();
  if (cursor.at('=', 1)) {
    const key = cursor.atName()
      ? ({ kind: 'identifier', parts: [cursor.name()], span: { start, end } } as const)
      : readString(cursor);
    cursor.expect('=');
    return { kind: 'typeSetting', key, value: readNumber(cursor), span: cursor.spanFrom(start) };
  }
  if (!cursor.atName()) return cursor.peek().kind === 'string' ? readString(cursor) : readNumber(cursor);
  const named = cursor.at('.', 1) || (cursor.atName(1) && !NAME_SUFFIXES.some((suffix) => cursor.at(suffix, 1)));
  if (!named) return readType(cursor);
  return { kind: 'namedType', name: readPath(cursor), type: readType(cursor), span: cursor.spanFrom(start) };
}

/** A dotted name, as Nested columns and JSON paths have. */
export function readPath(cursor: Cursor): string {
  let path = cursor.name();
  while (cursor.accept('.')) path += `.${cursor.name()}`;
  return path;
}
