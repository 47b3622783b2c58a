import type {
  Alias,
  Binary,
  BinaryOperator,
  Call,
  Expression,
  Identifier,
  NumberLiteral,
  Select,
  Span,
  StringLiteral,
  TableExpression,
} from './ast';

/** The span of a node that was built, not parsed. */
const NO_SPAN: Span = { start: 0, end: 0 };

export function identifier(...parts: string[]): Identifier {
  return { kind: 'identifier', parts, span: NO_SPAN };
}

export function call(name: string, ...args: Expression[]): Call {
  return callAt(NO_SPAN, name, args);
}

export function callAt(span: Span, name: string, args: readonly Expression[]): Call {
  return { kind: 'call', name, parameters: null, args, distinct: false, filter: null, nulls: null, over: null, span };
}

export function stringLiteral(value: string): StringLiteral {
  return { kind: 'string', value, span: NO_SPAN };
}

/** `text` is printed as it is, so it must be a number and never a user's unchecked input. */
export function numberLiteral(text: string): NumberLiteral {
  return { kind: 'number', text, span: NO_SPAN };
}

export function binary(operator: BinaryOperator, left: Expression, right: Expression): Binary {
  return { kind: 'binary', operator, left, right, span: NO_SPAN };
}

export function alias(expression: Expression, name: string): Alias {
  return { kind: 'alias', expression, name, span: NO_SPAN };
}

/** `true` for no operands, and the operand itself for one. */
export function and(operands: readonly Expression[]): Expression {
  if (operands.length > 1) return { kind: 'logical', operator: 'AND', operands, span: NO_SPAN };
  return operands[0] ?? { kind: 'boolean', value: true, span: NO_SPAN };
}

/** `SELECT * FROM from` */
export function selectAll(from: TableExpression): Select {
  return {
    kind: 'select',
    with: [],
    recursive: false,
    distinct: false,
    distinctOn: [],
    columns: [{ kind: 'asterisk', qualifier: [], transformers: [], span: NO_SPAN }],
    from,
    joins: [],
    prewhere: null,
    where: null,
    groupBy: null,
    withTotals: false,
    having: null,
    windows: [],
    qualify: null,
    orderBy: [],
    interpolate: null,
    limitBy: null,
    limit: null,
    offset: null,
    withTies: false,
    settings: [],
    span: NO_SPAN,
  };
}
