import type { BinaryOperator, Call, Case, Cast, Expression, Identifier } from './ast';
import { callAt, numberLiteral, stringLiteral } from './build';
import { isPlainLiteral } from './expressions';
import { intervalFunction } from './intervals';
import { printExpression, printType } from './print';

const BINARY_FUNCTIONS: Record<BinaryOperator, string> = {
  '=': 'equals',
  '!=': 'notEquals',
  '<': 'less',
  '<=': 'lessOrEquals',
  '>': 'greater',
  '>=': 'greaterOrEquals',
  '<=>': 'isNotDistinctFrom',
  'IS DISTINCT FROM': 'isDistinctFrom',
  LIKE: 'like',
  'NOT LIKE': 'notLike',
  ILIKE: 'ilike',
  'NOT ILIKE': 'notILike',
  REGEXP: 'match',
  '||': 'concat',
  '+': 'plus',
  '-': 'minus',
  '*': 'multiply',
  '/': 'divide',
  '%': 'modulo',
  DIV: 'intDiv',
};

const TRIM_FUNCTIONS = { BOTH: 'trimBoth', LEADING: 'trimLeft', TRAILING: 'trimRight' };

/**
 * The function call that the server makes of an operator: `a + b` is `plus(a, b)`. Only this node changes, not its
 * operands. Null for what is no operation, such as a name, a literal or a subquery.
 */
export function asCall(node: Expression): Call | null {
  const call = (name: string, ...args: Expression[]): Call => callAt(node.span, name, args);
  switch (node.kind) {
    case 'call':
      return node;
    case 'unary':
      return call(node.operator === '-' ? 'negate' : 'not', node.operand);
    case 'binary':
      return call(BINARY_FUNCTIONS[node.operator], node.left, node.right);
    case 'logical':
      return callAt(node.span, node.operator.toLowerCase(), node.operands);
    case 'in':
      if (node.global) return call(node.negated ? 'globalNotIn' : 'globalIn', node.left, node.right);
      return call(node.negated ? 'notIn' : 'in', node.left, node.right);
    case 'between': {
      const { operand, low, high } = node;
      if (node.negated) return call('or', call('less', operand, low), call('greater', operand, high));
      return call('and', call('greaterOrEquals', operand, low), call('lessOrEquals', operand, high));
    }
    case 'isNull':
      return call(node.negated ? 'isNotNull' : 'isNull', node.operand);
    case 'ternary':
      return call('if', node.condition, node.whenTrue, node.whenFalse);
    case 'case':
      return callAt(node.span, node.operand ? 'caseWithExpression' : 'multiIf', caseArguments(node));
    case 'cast':
      return call('CAST', castOperand(node), stringLiteral(printType(node.type)));
    case 'interval':
      return call(intervalFunction(node.unit), node.value);
    case 'trim':
      return call(TRIM_FUNCTIONS[node.side], node.operand, node.characters);
    case 'subscript':
      return call('arrayElement', node.operand, node.index);
    case 'member': {
      const { operand, member } = node;
      return call(
        'tupleElement',
        operand,
        typeof member === 'number' ? numberLiteral(String(member)) : stringLiteral(member),
      );
    }
    default:
      return null;
  }
}

function caseArguments({ operand, branches, otherwise, span }: Case): Expression[] {
  const pairs = branches.flatMap(({ when, result }) => [when, result]);
  return [...(operand ? [operand] : []), ...pairs, otherwise ?? { kind: 'null', span }];
}

function castOperand({ operand, syntax }: Cast): Expression {
  const readFromText = syntax === '::' && operand.kind !== 'string' && isPlainLiteral(operand);
  return readFromText ? stringLiteral(printExpression(operand)) : operand;
}

const WITHOUT_PARENTHESES = /^(current_(date|timestamp|user|database)|localtime(stamp)?)$/i;

/** The call that a keyword such as CURRENT_DATE stands for. */
export function bareCall({ parts: [name = '', ...rest], span }: Identifier): Call | null {
  return rest.length === 0 && WITHOUT_PARENTHESES.test(name) ? callAt(span, name, []) : null;
}
