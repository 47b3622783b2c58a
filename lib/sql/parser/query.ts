import type { Query, SetOperation, Subquery } from '../ast';
import { MAX_DEPTH, type Cursor } from './cursor';
import { readSelect } from './select';

const SET_OPERATORS = ['UNION', 'EXCEPT', 'INTERSECT'];

export function atQuery(cursor: Cursor, ahead = 0): boolean {
  if (!['SELECT', 'WITH', 'FROM'].includes(cursor.key(ahead))) return false;
  // Any of these words may also be a column.
  const follower = cursor.key(ahead + 1);
  if (cursor.peek(ahead + 1).kind !== 'symbol') return !['AS', 'IN', 'IS', 'AND', 'OR'].includes(follower);
  return cursor.at('FROM', ahead) ? follower === '(' : ['(', '[', '{', '*', '-', '+'].includes(follower);
}

/** Tells `((SELECT 1) UNION ALL (SELECT 2))` from `((SELECT 1) + 1)` without backtracking. */
export function atSubquery(cursor: Cursor, ahead = 0): boolean {
  if (!cursor.at('(', ahead)) return false;
  let inner = ahead + 1;
  for (; cursor.at('(', inner) && inner < ahead + MAX_DEPTH; inner++) {
    const follower = cursor.key(cursor.pastGroup(inner));
    if (follower !== ')' && !SET_OPERATORS.includes(follower)) return false;
  }
  return atQuery(cursor, inner);
}

export function readSubquery(cursor: Cursor): Subquery {
  const { start } = cursor;
  return { kind: 'subquery', query: cursor.parenthesized(readQuery), span: cursor.spanFrom(start) };
}

export function readQuery(cursor: Cursor): Query {
  return readChain(cursor, ['UNION', 'EXCEPT'], () => readChain(cursor, ['INTERSECT'], readTerm));
}

function readTerm(cursor: Cursor): Query {
  return cursor.at('(') ? cursor.parenthesized(readQuery) : readSelect(cursor);
}

/** Left to right; a run of one operator is one node, however long. */
function readChain(
  cursor: Cursor,
  operators: readonly SetOperation['operator'][],
  readOperand: (cursor: Cursor) => Query,
): Query {
  return cursor.nested(() => {
    const { start } = cursor;
    let query = readOperand(cursor);
    for (let operator = cursor.acceptOneOf(operators); operator; operator = cursor.acceptOneOf(operators)) {
      cursor.deepen();
      const quantifier = cursor.acceptOneOf(['ALL', 'DISTINCT']);
      const operands = [query, readOperand(cursor)];
      while (cursor.at(operator) && quantifierAhead(cursor) === quantifier) {
        cursor.expect(quantifier ? `${operator} ${quantifier}` : operator);
        operands.push(readOperand(cursor));
      }
      query = { kind: 'setOperation', operator, quantifier, operands, span: cursor.spanFrom(start) };
    }
    return query;
  });
}

function quantifierAhead(cursor: Cursor): string | null {
  return cursor.at('ALL', 1) || cursor.at('DISTINCT', 1) ? cursor.key(1) : null;
}
