import type { Expression, Node, Query, Select, TableExpression } from './ast';

export function withoutAlias(expression: Expression): Expression {
  return expression.kind === 'alias' ? withoutAlias(expression.expression) : expression;
}

/** The conditions that must all hold, however their ANDs are nested or spelt. */
export function conjuncts(condition: Expression | null): Expression[] {
  if (condition === null) return [];
  if (condition.kind === 'logical' && condition.operator === 'AND') return condition.operands.flatMap(conjuncts);
  if (condition.kind === 'call' && condition.name === 'and') return condition.args.flatMap(conjuncts);
  return [condition];
}

/** The items of `(a, b)` or `tuple(a, b)`; any other expression is a list of one. */
export function tupleItems(expression: Expression): readonly Expression[] {
  if (expression.kind === 'tuple') return expression.items;
  return expression.kind === 'call' && expression.name === 'tuple' ? expression.args : [expression];
}

/** The SELECTs that a query combines, left to right. */
export function branchesOf(query: Query): Select[] {
  return query.kind === 'select' ? [query] : query.operands.flatMap(branchesOf);
}

/** A number or a string, or an array or tuple of literals. */
export function isPlainLiteral(expression: Expression): boolean {
  if (expression.kind !== 'array' && expression.kind !== 'tuple') {
    return expression.kind === 'number' || expression.kind === 'string';
  }
  return expression.items.every((item) => item.kind === 'null' || item.kind === 'boolean' || isPlainLiteral(item));
}

/** What follows FROM, then each joined table. */
export function tableExpressionsOf({ from, joins }: Select): TableExpression[] {
  return [...(from ? [from] : []), ...joins.flatMap((join) => (join.kind === 'join' ? [join.table] : []))];
}

/** The right side of `x IN y`, or of a call such as `notIn(x, y)`. A name there may be a table's. */
export function setOperand(node: Node): Expression | null {
  if (node.kind === 'in') return withoutAlias(node.right);
  const isIn = node.kind === 'call' && /^(global)?(not)?(null)?in(IgnoreSet)?$/i.test(node.name);
  return isIn && node.args[1] ? withoutAlias(node.args[1]) : null;
}
