import { z } from 'zod';
import type { Domain } from '@/lib/datasets/domain';
import type { Filter, Operator } from '@/lib/datasets/query-schema';
import { hasAggregate } from '@/lib/sql/aggregates';
import { asCall } from '@/lib/sql/as-call';
import type { Expression } from '@/lib/sql/ast';
import { nondeterministicCalls } from '@/lib/sql/determinism';
import { tupleItems } from '@/lib/sql/expressions';
import { canonicalName } from '@/lib/sql/function-names';
import { expressionKey } from '@/lib/sql/normalize';
import { columnsOf, someNode } from '@/lib/sql/walk';

/** `operand operator value`, where only the operand depends on the rows. */
export interface Comparison {
  operand: Expression;
  operator: Operator;
  value: Expression;
}

const OPERATORS = new Map<string, Operator>([
  ['equals', 'eq'],
  ['notEquals', 'ne'],
  ['greater', 'gt'],
  ['greaterOrEquals', 'gte'],
  ['less', 'lt'],
  ['lessOrEquals', 'lte'],
  ['in', 'in'],
  ['notIn', 'notIn'],
  ['like', 'contains'],
  ['has', 'has'],
  ['isNull', 'isNull'],
  ['isNotNull', 'notNull'],
]);

const MIRRORED: Partial<Record<Operator, Operator>> = {
  eq: 'eq',
  ne: 'ne',
  gt: 'lt',
  gte: 'lte',
  lt: 'gt',
  lte: 'gte',
};

const CLOCKS = ['now', 'now64', 'today', 'yesterday'];

/** The same in every row of one query. */
export function isConstant(expression: Expression): boolean {
  if (columnsOf(expression).length > 0 || hasAggregate(expression)) return false;
  const unfolds = someNode(expression, (node) => node.kind === 'call' && /^(arrayJoin|unnest)$/i.test(node.name));
  return !unfolds && nondeterministicCalls(expression).every(({ name }) => CLOCKS.includes(canonicalName(name)));
}

export function comparisonOf(condition: Expression): Comparison | null {
  const call = asCall(condition);
  if (call?.name === 'or') return anyOf(call.args, condition);
  const operator = call && OPERATORS.get(canonicalName(call.name));
  const none: Expression = { kind: 'tuple', items: [], span: condition.span };
  const [left, right = none] = call?.args ?? [];
  if (!operator || !left || call.args.length > 2 || isConstant(left) === isConstant(right)) return null;
  if (isConstant(right)) return { operand: left, operator, value: right };
  const mirrored = MIRRORED[operator];
  return mirrored ? { operand: right, operator: mirrored, value: left } : null;
}

/** `x = 1 OR x = 2`, which is how Metabase writes a list. */
function anyOf(alternatives: readonly Expression[], { span }: Expression): Comparison | null {
  const comparisons = alternatives.map(comparisonOf);
  const [first] = comparisons;
  const isAlike = (other: Comparison | null): other is Comparison =>
    Boolean(first && other?.operator === 'eq' && expressionKey(other.operand) === expressionKey(first.operand));
  if (!first || !comparisons.every(isAlike)) return null;
  return { ...first, operator: 'in', value: { kind: 'tuple', items: comparisons.map(({ value }) => value), span } };
}

/** The filter that passes the same values of `domain`. Null where a filter would compare them otherwise. */
export function filterOf({ operator: op, value }: Comparison, domain: Domain): Omit<Filter, 'field'> | null {
  if (op === 'isNull' || op === 'notNull') return domain.kind === 'array' ? null : { op, values: [] };
  if (op === 'contains') {
    const text = value.kind === 'string' ? /^%([^%_\\]+)%$/.exec(value.value)?.[1] : undefined;
    return text !== undefined && domain.kind === 'string' ? { op, values: [text] } : null;
  }
  if ((op === 'has') !== (domain.kind === 'array')) return null;
  const scalar = domain.kind === 'array' ? domain.element : domain;
  const isList = op === 'in' || op === 'notIn';
  // The server orders an Enum by its numbers, and a filter by its names.
  if (!isList && op !== 'eq' && op !== 'ne' && op !== 'has' && (scalar.kind === 'enum' || scalar.kind === 'uuid'))
    return null;
  const items = !isList ? [value] : value.kind === 'array' ? value.items : tupleItems(value);
  const values = items.map((item) => valueOf(item, scalar));
  return values.includes(null) ? null : { op, values };
}

function valueOf(literal: Expression, domain: Domain): Filter['values'][number] {
  switch (domain.kind) {
    case 'string':
    case 'enum':
      return literal.kind === 'string' && !/\p{Surrogate}/u.test(literal.value) ? literal.value : null;
    case 'uuid':
      return literal.kind === 'string' ? (z.guid().safeParse(literal.value).data ?? null) : null;
    case 'boolean':
      if (literal.kind === 'number' && ['0', '1'].includes(literal.text)) return literal.text === '1';
      return literal.kind === 'boolean' ? literal.value : null;
    case 'integer':
    case 'decimal':
    case 'float': {
      if (literal.kind !== 'number' || !/^-?\d{1,19}(\.\d+)?$/.test(literal.text)) return null;
      const number = Number(literal.text);
      // The server widens a Float32 to compare it, where a filter narrows the value.
      if (domain.kind === 'float' && domain.single && Math.fround(number) !== number) return null;
      return Math.abs(number) > Number.MAX_SAFE_INTEGER ? literal.text : number;
    }
    default:
      return null;
  }
}
