import type { Cte, Expression, GroupBy, Interpolation, LimitBy, NamedWindow, OrderItem, Select, Setting } from '../ast';
import { callAt } from '../build';
import type { Cursor } from './cursor';
import { readPath } from './data-type';
import { readAliased, readColumn, readExpression } from './expression';
import { readColumnNames, readFrom } from './from';
import { atClauseKeyword, readNumber, readString } from './primary';
import { atSubquery, readQuery } from './query';
import { readOrderItem, readWindow } from './window';

type Limits = Pick<Select, 'limitBy' | 'limit' | 'offset' | 'withTies'>;

export function readSelect(cursor: Cursor): Select {
  const { start } = cursor;
  const hasWith = cursor.accept('WITH');
  const recursive = hasWith && !cursor.at('AS', 1) && cursor.accept('RECURSIVE');
  const withItems = hasWith ? cursor.list(readWithItem) : [];
  const leadingFrom = cursor.after('FROM', readFrom);
  cursor.expect('SELECT');
  const distinctOn = cursor.after('DISTINCT ON (', () => cursor.listUntil(')', readAliased)) ?? [];
  const distinct = !atColumnNamedLikeKeyword(cursor) && cursor.acceptOneOf(['DISTINCT', 'ALL']) === 'DISTINCT';
  const top = readTop(cursor);
  const columns = readColumns(cursor);
  const source = leadingFrom ?? cursor.after('FROM', readFrom) ?? { from: null, joins: [] };
  const prewhere = cursor.after('PREWHERE', readAliased);
  const where = cursor.after('WHERE', readAliased);
  const groupBy = readGroupBy(cursor);
  const withTotals = cursor.accept('WITH TOTALS');
  const having = cursor.after('HAVING', readAliased);
  const windows = cursor.accept('WINDOW') ? cursor.list(readNamedWindow) : [];
  const qualify = cursor.after('QUALIFY', readAliased);
  const orderBy = cursor.accept('ORDER BY') ? readOrderBy(cursor) : [];
  const interpolate = cursor.after('INTERPOLATE', readInterpolations);
  const limitsStart = cursor.start;
  const limits = readLimits(cursor);
  if (top && limits.limit) cursor.fail('A SELECT cannot have both TOP and LIMIT', limitsStart);
  const settings = readSettingsClause(cursor);
  return {
    kind: 'select',
    with: withItems,
    recursive,
    distinct,
    distinctOn,
    columns,
    ...source,
    prewhere,
    where,
    groupBy,
    withTotals,
    having,
    windows,
    qualify,
    orderBy,
    interpolate,
    ...limits,
    ...top,
    settings,
    span: cursor.spanFrom(start),
  };
}

function atColumnNamedLikeKeyword(cursor: Cursor): boolean {
  return [',', ')', 'FROM', 'AS'].includes(cursor.key(1)) || cursor.peek(1).kind === 'end';
}

function readWithItem(cursor: Cursor): Cte | Expression {
  const { start } = cursor;
  const as = cursor.at('(', 1) ? cursor.pastGroup(1) : 1;
  const body = as + (cursor.at('MATERIALIZED', as + 1) ? 2 : 1);
  if (!cursor.atName() || !cursor.at('AS', as) || !atSubquery(cursor, body)) return readAliased(cursor);
  const name = cursor.name();
  const columnNames = readColumnNames(cursor);
  cursor.expect('AS');
  const materialized = cursor.accept('MATERIALIZED');
  const query = cursor.parenthesized(readQuery);
  // Each CTE may read the one before, which nests them as far as any analysis is concerned.
  cursor.deepen();
  return { kind: 'cte', name, columnNames, materialized, query, span: cursor.spanFrom(start) };
}

function readTop(cursor: Cursor): Pick<Limits, 'limit' | 'withTies'> | null {
  const grouped = cursor.at('(', 1);
  if (cursor.peek(grouped ? 2 : 1).kind !== 'number' || !cursor.accept('TOP')) return null;
  return {
    limit: grouped ? cursor.parenthesized(readNumber) : readNumber(cursor),
    withTies: cursor.accept('WITH TIES'),
  };
}

function readColumns(cursor: Cursor): Expression[] {
  const columns = [readColumn(cursor)];
  while (cursor.accept(',') && !atClauseKeyword(cursor) && cursor.peek().kind !== 'end')
    columns.push(readColumn(cursor));
  return columns;
}

function readOrderBy(cursor: Cursor): OrderItem[] {
  const atAll = cursor.at('ALL');
  const items = cursor.list(readOrderItem);
  return items.map((item) => ({
    ...item,
    expression: atAll && items.length === 1 ? asAll(item.expression) : item.expression,
  }));
}

function readLimitKeys(cursor: Cursor): Expression[] {
  const atAll = cursor.at('ALL');
  const keys = cursor.list(readAliased);
  return atAll && keys.length === 1 ? keys.map(asAll) : keys;
}

function asAll(key: Expression): Expression {
  return key.kind === 'identifier' && key.parts.length === 1 ? { kind: 'all', span: key.span } : key;
}

function readGroupBy(cursor: Cursor): GroupBy | null {
  const { start } = cursor;
  if (!cursor.accept('GROUP BY')) return null;
  const group = (mode: GroupBy['mode'], keys: Expression[]): GroupBy => ({
    kind: 'groupBy',
    mode,
    keys,
    span: cursor.spanFrom(start),
  });
  if (cursor.accept('ROLLUP (')) return group('rollup', cursor.listUntil(')', readAliased));
  if (cursor.accept('CUBE (')) return group('cube', cursor.listUntil(')', readAliased));
  if (cursor.accept('GROUPING SETS (')) return group('sets', cursor.listUntil(')', readGroupingSet));
  const keys = !cursor.at(',', 1) && cursor.accept('ALL') ? [] : cursor.list(readAliased);
  if (cursor.accept('WITH ROLLUP')) return group('rollup', keys);
  if (cursor.accept('WITH CUBE')) return group('cube', keys);
  return group(keys.length === 0 ? 'all' : 'plain', keys);
}

function readGroupingSet(cursor: Cursor): Expression {
  const { start } = cursor;
  const items = cursor.accept('(') ? cursor.listUntil(')', readAliased) : [readAliased(cursor)];
  return { kind: 'tuple', items, span: cursor.spanFrom(start) };
}

function readNamedWindow(cursor: Cursor): NamedWindow {
  const { start } = cursor;
  const name = cursor.name();
  cursor.expect('AS');
  return { kind: 'namedWindow', name, window: readWindow(cursor), span: cursor.spanFrom(start) };
}

function readInterpolations(cursor: Cursor): Interpolation[] {
  if (!cursor.accept('(')) return [];
  return cursor.listUntil(')', () => {
    const { start } = cursor;
    const column = cursor.name();
    return {
      kind: 'interpolation',
      column,
      expression: cursor.after('AS', readExpression),
      span: cursor.spanFrom(start),
    };
  });
}

function readLimits(cursor: Cursor): Limits {
  const { start } = cursor;
  let range = cursor.after('LIMIT', readRange);
  let limitBy: LimitBy | null = null;
  if (range && cursor.accept('BY')) {
    limitBy = { kind: 'limitBy', ...range, keys: readLimitKeys(cursor), span: cursor.spanFrom(start) };
    range = cursor.after('LIMIT', readRange);
  }
  if (range) return { limitBy, ...range, withTies: cursor.accept('WITH TIES') };

  const offset = cursor.after('OFFSET', readAliased);
  if (offset) cursor.acceptOneOf(['ROW', 'ROWS']);
  if (!cursor.accept('FETCH')) return { limitBy, limit: null, offset, withTies: false };
  cursor.expectOneOf(['FIRST', 'NEXT']);
  const limit = readExpression(cursor);
  cursor.expectOneOf(['ROW', 'ROWS']);
  return { limitBy, limit, offset, withTies: cursor.expectOneOf(['ONLY', 'WITH TIES']) === 'WITH TIES' };
}

function readRange(cursor: Cursor): Pick<LimitBy, 'limit' | 'offset'> {
  const first = readAliased(cursor);
  if (cursor.accept(',')) return { limit: readAliased(cursor), offset: first };
  return { limit: first, offset: cursor.after('OFFSET', readAliased) };
}

export function readSettingsClause(cursor: Cursor): Setting[] {
  return cursor.accept('SETTINGS') ? cursor.list(readSetting) : [];
}

export function readSetting(cursor: Cursor): Setting {
  const { start } = cursor;
  const name = readPath(cursor);
  cursor.expect('=');
  const isMap = cursor.at('{') && !cursor.atName(1);
  return {
    kind: 'setting',
    name,
    value: isMap ? readMap(cursor) : readExpression(cursor),
    span: cursor.spanFrom(start),
  };
}

/** `{'key': 'value'}`, which only a setting accepts. It is held as a call of `map`. */
function readMap(cursor: Cursor): Expression {
  const { start } = cursor.next();
  const entries = cursor.listUntil('}', () => {
    const key = readString(cursor);
    cursor.expect(':');
    return [key, readExpression(cursor)];
  });
  return callAt(cursor.spanFrom(start), 'map', entries.flat());
}
