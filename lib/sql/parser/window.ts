import type { Frame, FrameBound, OrderItem, Window } from '../ast';
import { PRECEDENCE } from '../precedence';
import type { Cursor } from './cursor';
import { readAbove, readAliased, readExpression } from './expression';

const FRAME_UNITS = ['ROWS', 'RANGE', 'GROUPS'] as const;

export function readWindow(cursor: Cursor): Window {
  const { start } = cursor;
  cursor.expect('(');
  const atClause = ['PARTITION BY', 'ORDER BY', ...FRAME_UNITS].some((phrase) => cursor.at(phrase));
  const base = cursor.atName() && !atClause ? cursor.name() : null;
  const partitionBy = cursor.accept('PARTITION BY') ? cursor.list(readAliased) : [];
  const orderBy = cursor.accept('ORDER BY') ? cursor.list(readOrderItem) : [];
  const frame = readFrame(cursor);
  cursor.expect(')');
  return { kind: 'window', base, partitionBy, orderBy, frame, span: cursor.spanFrom(start) };
}

function readFrame(cursor: Cursor): Frame | null {
  const { start } = cursor;
  const unit = cursor.acceptOneOf(FRAME_UNITS);
  if (unit === null) return null;
  const between = cursor.accept('BETWEEN');
  const from = readFrameBound(cursor);
  if (between) cursor.expect('AND');
  return { kind: 'frame', unit, from, to: between ? readFrameBound(cursor) : null, span: cursor.spanFrom(start) };
}

function readFrameBound(cursor: Cursor): FrameBound {
  const { start } = cursor;
  if (cursor.accept('CURRENT ROW')) {
    return { kind: 'frameBound', direction: 'CURRENT ROW', offset: null, span: cursor.spanFrom(start) };
  }
  const offset = cursor.accept('UNBOUNDED') ? null : readAbove(cursor, PRECEDENCE.and);
  const direction = cursor.expectOneOf(['PRECEDING', 'FOLLOWING']);
  return { kind: 'frameBound', direction, offset, span: cursor.spanFrom(start) };
}

export function readOrderItem(cursor: Cursor): OrderItem {
  const { start } = cursor;
  const expression = readAliased(cursor);
  const descending = cursor.acceptOneOf(['ASC', 'ASCENDING', 'DESC', 'DESCENDING'])?.startsWith('DESC') ?? false;
  const nulls = cursor.after('NULLS', () => cursor.expectOneOf(['FIRST', 'LAST']));
  const collation = cursor.after('COLLATE', () => cursor.string());
  const withFill = cursor.accept('WITH FILL');
  const fill = (keyword: string): OrderItem['fillFrom'] => (withFill ? cursor.after(keyword, readExpression) : null);
  return {
    kind: 'orderItem',
    expression,
    descending,
    nulls,
    collation,
    withFill,
    fillFrom: fill('FROM'),
    fillTo: fill('TO'),
    fillStep: fill('STEP'),
    fillStaleness: fill('STALENESS'),
    span: cursor.spanFrom(start),
  };
}
