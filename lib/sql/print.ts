import type { DataType, Expression, Query } from './ast';
import { typeText } from './printer/data-type';
import { expressionText } from './printer/expression';
import { COMPACT, PRETTY } from './printer/layout';
import { queryText } from './printer/query';

export interface PrintOptions {
  /** One clause a line, with subqueries indented. */
  readonly pretty?: boolean;
}

export function printExpression(expression: Expression): string {
  return expressionText(expression, COMPACT);
}

export function printSelect(query: Query, { pretty = false }: PrintOptions = {}): string {
  return queryText(query, pretty ? PRETTY : COMPACT);
}

export function printType(type: DataType): string {
  return typeText(type);
}
