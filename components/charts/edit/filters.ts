import type { Filter, Operator } from '@/lib/datasets/query-schema';
import type { Field } from '@/lib/datasets/schema';

type Operand = Filter['values'][number];

export const OPERATOR_LOOKS: Record<Operator, { label: string; operands: 'none' | 'one' | 'many' }> = {
  eq: { label: 'is', operands: 'one' },
  ne: { label: 'is not', operands: 'one' },
  in: { label: 'is one of', operands: 'many' },
  notIn: { label: 'is none of', operands: 'many' },
  gt: { label: '>', operands: 'one' },
  gte: { label: '≥', operands: 'one' },
  lt: { label: '<', operands: 'one' },
  lte: { label: '≤', operands: 'one' },
  contains: { label: 'contains', operands: 'one' },
  has: { label: 'has', operands: 'one' },
  isNull: { label: 'is null', operands: 'none' },
  notNull: { label: 'is not null', operands: 'none' },
};

/** The first is the one that a new filter starts with. */
export const OPERATORS_BY_KIND: Record<Field['kind'], [Operator, ...Operator[]]> = {
  string: ['eq', 'ne', 'in', 'notIn', 'contains', 'gt', 'gte', 'lt', 'lte', 'isNull', 'notNull'],
  number: ['eq', 'ne', 'gt', 'gte', 'lt', 'lte', 'in', 'notIn', 'isNull', 'notNull'],
  time: ['gte', 'gt', 'lt', 'lte', 'eq', 'ne', 'in', 'notIn', 'isNull', 'notNull'],
  boolean: ['eq', 'ne', 'isNull', 'notNull'],
  array: ['has'],
};

export function newFilter({ name, kind }: Pick<Field, 'name' | 'kind'>): Filter {
  return { field: name, op: OPERATORS_BY_KIND[kind][0], values: [] };
}

export function withOperator(filter: Filter, op: Operator): Filter {
  const kept = { none: 0, one: 1, many: Infinity }[OPERATOR_LOOKS[op].operands];
  return { ...filter, op, values: filter.values.slice(0, kept) };
}

export function isComplete({ op, values }: Filter): boolean {
  return OPERATOR_LOOKS[op].operands === 'none' || values.length > 0;
}

/** Digits that a double would change stay text, which the API reads exactly. */
export function operandOf(text: string, kind: Field['kind']): Operand {
  if (kind === 'boolean') return text === 'true';
  const number = Number(text);
  return kind === 'number' && Math.abs(number) <= Number.MAX_SAFE_INTEGER && String(number) === text ? number : text;
}

export function labelOf(name: string, fields: readonly Pick<Field, 'name' | 'label'>[]): string {
  return fields.find((field) => field.name === name)?.label ?? name;
}

export function describeOperand(value: Operand): string {
  return value === '' ? '(empty)' : String(value);
}

export function describeFilter({ field, op, values }: Filter, fields: readonly Field[]): string {
  return `${labelOf(field, fields)} ${OPERATOR_LOOKS[op].label} ${values.map(describeOperand).join(', ')}`.trimEnd();
}
