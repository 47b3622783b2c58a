import type { BinaryOperator } from './ast';

/** ClickHouse's binding strengths, loosest first. */
export const PRECEDENCE = {
  alias: 0,
  lambda: 1,
  ternary: 2,
  or: 3,
  and: 4,
  not: 5,
  is: 6,
  between: 7,
  comparison: 8,
  concat: 9,
  sum: 10,
  product: 11,
  timeZone: 12,
  negation: 13,
  postfix: 14,
} as const;

export const BINARY_PRECEDENCE: Record<BinaryOperator, number> = {
  'IS DISTINCT FROM': PRECEDENCE.is,
  '<=>': PRECEDENCE.comparison,
  '=': PRECEDENCE.comparison,
  '!=': PRECEDENCE.comparison,
  '<': PRECEDENCE.comparison,
  '<=': PRECEDENCE.comparison,
  '>': PRECEDENCE.comparison,
  '>=': PRECEDENCE.comparison,
  LIKE: PRECEDENCE.comparison,
  'NOT LIKE': PRECEDENCE.comparison,
  ILIKE: PRECEDENCE.comparison,
  'NOT ILIKE': PRECEDENCE.comparison,
  REGEXP: PRECEDENCE.comparison,
  '||': PRECEDENCE.concat,
  '+': PRECEDENCE.sum,
  '-': PRECEDENCE.sum,
  '*': PRECEDENCE.product,
  '/': PRECEDENCE.product,
  '%': PRECEDENCE.product,
  DIV: PRECEDENCE.product,
};
