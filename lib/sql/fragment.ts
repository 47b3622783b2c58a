import type { Expression, Query } from './ast';
import { parseExpression } from './parse';
import { PRECEDENCE } from './precedence';
import { printExpression, printSelect, type PrintOptions } from './print';
import { precedenceOf } from './printer/expression';
import { display, trustedSql, type Sql } from './template';

/** Parenthesised where a neighbouring operator could change its meaning. `x AS name` is left as it is. */
export function expressionSql(expression: Expression): Sql {
  const text = printExpression(expression);
  const bare =
    expression.kind === 'alias' || (precedenceOf(expression) === PRECEDENCE.postfix && !text.startsWith('-'));
  return trustedSql(bare ? text : `(${text})`);
}

export function selectSql(query: Query, options?: PrintOptions): Sql {
  return trustedSql(printSelect(query, options));
}

/** The tree of an expression that this codebase wrote, for putting it into another tree. */
export function treeOf(fragment: Sql): Expression {
  const parsed = parseExpression(display(fragment));
  if (!parsed.ok) throw new Error(`Not an expression: ${parsed.error.message}`);
  return parsed.value;
}
