import { parseAggregateName } from './aggregates';
import { asCall } from './as-call';
import type { Call, Expression, Node } from './ast';
import { numberLiteral } from './build';
import { withoutAlias } from './expressions';
import { canonicalName } from './function-names';
import { printExpression } from './print';
import { columnsOf, isQuery, mapChildren, mapExpression, someNode } from './walk';

/**
 * The same expression in one spelling: operators as calls, the server's own function names, DISTINCT and FILTER as
 * combinators, and no aliases but those it refers to. Operands keep their order, on which short-circuiting depends.
 */
export function normalize(expression: Expression): Expression {
  const root = withoutAlias(expression);
  const mentioned = new Set(columnsOf(root).map(({ parts }) => parts[0]));
  return mapExpression(root, (node) => {
    if (node.kind === 'alias') return mentioned.has(node.name) ? node : node.expression;
    // Writing BETWEEN out repeats its operand, so nested ones would double at each level.
    if (node.kind === 'between' && someNode(node.operand, isConnective)) return node;
    const call = asCall(node);
    return call ? normalizeCall(call) : node;
  });
}

/** Expressions with the same key mean the same. The key is not SQL. */
export function expressionKey(expression: Expression): string {
  return printExpression(numberParameters(normalize(expression), []) as Expression);
}

function normalizeCall(call: Call): Expression {
  const aggregate = parseAggregateName(call.name);
  if (aggregate === null) {
    const name = canonicalName(call.name);
    const { args, span } = call;
    if (name === 'array' || (name === 'tuple' && args.length > 1)) return { kind: name, items: args, span };
    if (!isConnective(call)) return { ...call, name };
    return { ...call, args: args.flatMap((arg) => (arg.kind === 'call' && arg.name === name ? arg.args : [arg])) };
  }
  const name = [aggregate.base, ...aggregate.combinators, call.distinct ? 'Distinct' : '', call.filter ? 'If' : ''];
  const countsRows = aggregate.base === 'count' && !name.includes('Distinct');
  const args = call.args.filter((arg) => !(countsRows && isBareAsterisk(arg)));
  return {
    ...call,
    name: name.join(''),
    args: call.filter ? [...args, call.filter] : args,
    distinct: false,
    filter: null,
  };
}

function isConnective(node: Node): boolean {
  return node.kind === 'call' && (node.name === 'and' || node.name === 'or');
}

function isBareAsterisk(node: Expression): boolean {
  return node.kind === 'asterisk' && node.qualifier.length === 0 && node.transformers.length === 0;
}

// `#0` is something that no parsed expression prints as, so a parameter is never taken for a column.
function numberParameters(node: Node, bound: readonly string[]): Node {
  if (isQuery(node)) return node;
  if (node.kind === 'identifier') {
    const [head = '', ...members] = node.parts;
    return bound.includes(head) ? numberLiteral(`#${bound.lastIndexOf(head)}${JSON.stringify(members)}`) : node;
  }
  if (node.kind !== 'lambda') return mapChildren(node, (child) => numberParameters(child, bound));
  const body = numberParameters(node.body, [...bound, ...node.parameters]) as Expression;
  return { ...node, parameters: node.parameters.map(() => '_'), body };
}
