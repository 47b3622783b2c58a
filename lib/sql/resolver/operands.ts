import { parseAggregateName } from '../aggregates';
import { asCall } from '../as-call';
import type { Expression, Node } from '../ast';
import { setOperand } from '../expressions';
import { canonicalName, functionArgument } from '../function-names';
import { lookupKind } from '../table-functions';
import { children, columnsOf, isExpression, someNode } from '../walk';

/** The children that are values: not the asterisk of `count(*)`, nor the name of a dictionary. */
export function operandsOf(node: Node): Node[] {
  if (node.kind !== 'call') return children(node);
  const [first] = node.args;
  const skipsFirst =
    (first?.kind === 'identifier' && lookupKind(node) !== null) ||
    (first?.kind === 'asterisk' && !node.distinct && parseAggregateName(node.name)?.base === 'count');
  return children(node).filter((child) => !(skipsFirst && child === first));
}

/** Whether the server can run a query although a name in this operand is no column. */
export function mayGoUnresolved(operand: Node, parent: Node, isAlias: (name: string) => boolean): boolean {
  if (operand.kind === 'identifier' && operand === setOperand(parent)) return true;
  const call = isExpression(parent) ? asCall(parent) : null;
  if (call === null) return false;
  const name = canonicalName(call.name);
  const { args } = call;
  if (operand.kind === 'identifier' && operand === functionArgument(call)) return true;
  // A branch that a constant rules out is dropped before its names are looked up.
  const isCondition = (i: number): boolean => name === 'and' || name === 'or' || (i % 2 === 0 && i < args.length - 1);
  return (
    ['if', 'multiIf', 'and', 'or'].includes(name) &&
    args.some((arg, i) => isCondition(i) && arg !== operand && mayBeConstant(arg, isAlias))
  );
}

function mayBeConstant(condition: Expression, isAlias: (name: string) => boolean): boolean {
  const readsType = (node: Node): boolean =>
    node.kind === 'call' && /^(toTypeName|isNullable|isConstant)$/.test(node.name);
  return columnsOf(condition).every(({ parts }) => isAlias(parts.join('.'))) || someNode(condition, readsType);
}
