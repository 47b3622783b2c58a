import type { ArrayJoin, Expression, Join, Select, Setting, TableExpression, TableModifiers } from '../ast';
import type { ObjectName } from '../ddl-ast';
import { readArgument } from './call';
import type { Cursor } from './cursor';
import { readAliased, readAliasName, readColumn } from './expression';
import { readQuery } from './query';
import { readSettingsClause } from './select';

const STRICTNESS = ['ALL', 'ANY', 'ASOF', 'SEMI', 'ANTI', 'ONLY'] as const;

export function readFrom(cursor: Cursor): Pick<Select, 'from' | 'joins'> {
  const from = readTable(cursor);
  const joins: (Join | ArrayJoin)[] = [];
  for (;;) {
    const join = readArrayJoin(cursor) ?? readJoin(cursor);
    if (join === null) return { from, joins };
    joins.push(join);
  }
}

export function readObjectName(cursor: Cursor): ObjectName {
  const { start } = cursor;
  const first = cursor.name();
  const second = cursor.after('.', () => cursor.name());
  return { database: second === null ? null : first, name: second ?? first, span: cursor.spanFrom(start) };
}

export function readColumnNames(cursor: Cursor): string[] {
  return cursor.accept('(') ? cursor.listUntil(')', () => cursor.name()) : [];
}

function readTable(cursor: Cursor): TableExpression {
  const { start } = cursor;
  if (cursor.at('(')) {
    const query = cursor.parenthesized(readQuery);
    const alias = readAliasName(cursor);
    const columnNames = readColumnNames(cursor);
    return { kind: 'derivedTable', query, columnNames, ...readModifiers(cursor, alias), span: cursor.spanFrom(start) };
  }
  if (!cursor.atName()) cursor.expected('a table');
  if (cursor.at('(', 1) || (cursor.at('.', 1) && cursor.at('(', 3))) {
    // The server names a parameterised view as one function: `database.view`.
    const called = readObjectName(cursor);
    const name = called.database === null ? called.name : `${called.database}.${called.name}`;
    const call = readTableArguments(cursor);
    const modifiers = readModifiers(cursor, readAliasName(cursor));
    return { kind: 'tableFunction', name, ...call, ...modifiers, span: cursor.spanFrom(start) };
  }
  const { database, name, span: nameSpan } = readObjectName(cursor);
  const modifiers = readModifiers(cursor, readAliasName(cursor));
  return { kind: 'table', database, name, nameSpan, ...modifiers, span: cursor.spanFrom(start) };
}

function readTableArguments(cursor: Cursor): { args: Expression[]; settings: Setting[] } {
  cursor.expect('(');
  const args: Expression[] = [];
  while (!cursor.at(')') && !(cursor.at('SETTINGS') && cursor.atName(1))) {
    args.push(readArgument(cursor));
    if (!cursor.accept(',')) break;
  }
  const settings = readSettingsClause(cursor);
  cursor.expect(')');
  return { args, settings };
}

function readModifiers(cursor: Cursor, alias: string | null): TableModifiers {
  const final = cursor.accept('FINAL');
  const sample = cursor.after('SAMPLE', () => ({
    ratio: readRatio(cursor),
    offset: cursor.after('OFFSET', readRatio),
  }));
  return { alias, final, sample };
}

function readRatio(cursor: Cursor): string {
  const numerator = cursor.number();
  return cursor.accept('/') ? `${numerator}/${cursor.number()}` : numerator;
}

function readArrayJoin(cursor: Cursor): ArrayJoin | null {
  const { start } = cursor;
  const phrase = cursor.acceptOneOf(['ARRAY JOIN', 'LEFT ARRAY JOIN', 'INNER ARRAY JOIN']);
  if (phrase === null) return null;
  const items = cursor.list(readColumn);
  return { kind: 'arrayJoin', left: phrase === 'LEFT ARRAY JOIN', items, span: cursor.spanFrom(start) };
}

function readJoin(cursor: Cursor): Join | null {
  const { start } = cursor;
  const operator = readJoinOperator(cursor);
  if (operator === null) return null;
  const table = readTable(cursor);
  const on = cursor.after('ON', readAliased);
  const using = on ? null : cursor.after('USING', readUsing);
  return { kind: 'join', ...operator, table, on, using, span: cursor.spanFrom(start) };
}

function readUsing(cursor: Cursor): Expression[] {
  return cursor.accept('(') ? cursor.listUntil(')', readAliased) : cursor.list(readAliased);
}

function readJoinOperator(cursor: Cursor): Pick<Join, 'type' | 'strictness' | 'global' | 'natural'> | null {
  if (cursor.accept(',')) return { type: 'COMMA', strictness: null, global: false, natural: false };
  const { start } = cursor;
  const global = cursor.acceptOneOf(['GLOBAL', 'LOCAL']) === 'GLOBAL';
  const natural = cursor.accept('NATURAL');
  // Strictness may come before the type or after it.
  let written = cursor.acceptOneOf(STRICTNESS);
  const type = cursor.acceptOneOf(['INNER', 'LEFT', 'RIGHT', 'FULL', 'CROSS', 'PASTE']);
  cursor.accept('OUTER');
  written ??= cursor.acceptOneOf(STRICTNESS);
  cursor.accept('OUTER');
  if (cursor.start === start && !cursor.at('JOIN')) return null;
  cursor.expect('JOIN');
  const strictness = written === 'ONLY' ? 'ANTI' : written;
  return {
    type: type ?? (strictness === 'SEMI' || strictness === 'ANTI' ? 'LEFT' : 'INNER'),
    strictness,
    global,
    natural,
  };
}
