import type { Call, Cast, Expression, FrameBound, OrderItem, Transformer, Unary, Window } from '../ast';
import { BINARY_PRECEDENCE, PRECEDENCE } from '../precedence';
import { typeText } from './data-type';
import { functionNameText, nameText, stringText, words, type Layout } from './layout';
import { subqueryText } from './query';

export function precedenceOf(expression: Expression): number {
  switch (expression.kind) {
    case 'alias':
    case 'lambda':
    case 'ternary':
    case 'between':
      return PRECEDENCE[expression.kind];
    case 'logical':
      return expression.operator === 'OR' ? PRECEDENCE.or : PRECEDENCE.and;
    case 'unary':
      return expression.operator === 'NOT' ? PRECEDENCE.not : PRECEDENCE.negation;
    case 'isNull':
      return PRECEDENCE.is;
    case 'in':
    case 'quantified':
      return PRECEDENCE.comparison;
    case 'binary':
      return BINARY_PRECEDENCE[expression.operator];
    default:
      return PRECEDENCE.postfix;
  }
}

/** The expression, in parentheses unless it binds tighter than `floor`. */
export function operandText(expression: Expression, floor: number, layout: Layout): string {
  const text = expressionText(expression, layout);
  return precedenceOf(expression) > floor ? text : `(${text})`;
}

export function listText(expressions: readonly Expression[], layout: Layout): string {
  return expressions.map((expression) => expressionText(expression, layout)).join(', ');
}

export function expressionText(node: Expression, layout: Layout): string {
  const above = (floor: number, operand: Expression): string => operandText(operand, floor, layout);
  const unaliased = (operand: Expression): string => above(PRECEDENCE.alias, operand);
  // Versions disagree on how IS, BETWEEN and comparisons rank, so one inside another is always parenthesised.
  const compared = (operand: Expression): string => above(PRECEDENCE.comparison, operand);
  switch (node.kind) {
    case 'identifier':
      return node.parts.map(nameText).join('.');
    case 'number':
      return node.text;
    case 'string':
      return stringText(node.value);
    case 'boolean':
      return String(node.value);
    case 'null':
      return 'NULL';
    case 'all':
      return 'ALL';
    case 'parameter':
      return `{${functionNameText(node.name)}:${typeText(node.type)}}`;
    case 'asterisk':
    case 'columns': {
      const matcher = node.kind === 'asterisk' ? '*' : `COLUMNS(${listText(node.selectors, layout)})`;
      const transformers = node.transformers.map((transformer) => transformerText(transformer, layout));
      return words([[...node.qualifier.map(nameText), matcher].join('.'), ...transformers]);
    }
    case 'alias':
      return `${above(PRECEDENCE.lambda, node.expression)} AS ${nameText(node.name)}`;
    case 'call':
      return callText(node, layout);
    case 'lambda': {
      const names = node.parameters.map(nameText).join(', ');
      return `${node.parameters.length === 1 ? names : `(${names})`} -> ${unaliased(node.body)}`;
    }
    case 'unary':
      return unaryText(node, layout);
    case 'binary': {
      const precedence = BINARY_PRECEDENCE[node.operator];
      if (precedence <= PRECEDENCE.comparison) {
        // `a = any((SELECT 1))` would read as a quantified comparison.
        const quantifierLike = node.right.kind === 'call' && /^(any|some)$/i.test(node.right.name);
        const right = quantifierLike ? above(PRECEDENCE.postfix, node.right) : compared(node.right);
        return `${compared(node.left)} ${node.operator} ${right}`;
      }
      return `${above(precedence - 1, node.left)} ${node.operator} ${above(precedence, node.right)}`;
    }
    case 'logical':
      return node.operands.map((operand) => above(precedenceOf(node), operand)).join(` ${node.operator} `);
    case 'in': {
      const bare = ['tuple', 'array', 'subquery', 'identifier', 'parameter', 'call'].includes(node.right.kind);
      const right = bare ? compared(node.right) : above(PRECEDENCE.postfix, node.right);
      return words([compared(node.left), node.global && 'GLOBAL', node.negated && 'NOT', 'IN', right]);
    }
    case 'quantified':
      return `${compared(node.left)} ${node.operator} ${node.quantifier} ${subqueryText(node.query, layout)}`;
    case 'between':
      return words([
        compared(node.operand),
        node.negated && 'NOT',
        'BETWEEN',
        compared(node.low),
        'AND',
        compared(node.high),
      ]);
    case 'isNull':
      return `${compared(node.operand)} IS ${node.negated ? 'NOT NULL' : 'NULL'}`;
    case 'ternary': {
      const part = (operand: Expression): string => above(PRECEDENCE.or, operand);
      return `${part(node.condition)} ? ${part(node.whenTrue)} : ${part(node.whenFalse)}`;
    }
    case 'case':
      return words([
        'CASE',
        node.operand && unaliased(node.operand),
        ...node.branches.map(({ when, result }) => `WHEN ${unaliased(when)} THEN ${unaliased(result)}`),
        node.otherwise && `ELSE ${unaliased(node.otherwise)}`,
        'END',
      ]);
    case 'cast':
      return castText(node, layout);
    case 'interval':
      return `INTERVAL ${above(PRECEDENCE.product, node.value)} ${node.unit}`;
    case 'trim':
      return `trim(${node.side} ${unaliased(node.characters)} FROM ${unaliased(node.operand)})`;
    case 'tuple':
      return `(${listText(node.items, layout)}${node.items.length === 1 ? ',' : ''})`;
    case 'array':
      return `[${listText(node.items, layout)}]`;
    case 'subscript':
      return `${receiverText(node.operand, layout)}[${expressionText(node.index, layout)}]`;
    case 'member': {
      if (typeof node.member === 'number') return `${receiverText(node.operand, layout)}.${node.member}`;
      // Without parentheses the member would become part of the name.
      const isName = node.operand.kind === 'identifier' || node.operand.kind === 'jsonSubcolumn';
      return `${isName ? above(PRECEDENCE.postfix, node.operand) : receiverText(node.operand, layout)}.${nameText(node.member)}`;
    }
    case 'jsonSubcolumn':
      return receiverText(node.operand, layout) + node.path;
    case 'subquery':
      return subqueryText(node.query, layout);
    case 'exists':
      return `EXISTS ${subqueryText(node.query, layout)}`;
  }
}

/** What comes before `[`, `.` or `::`. */
function receiverText(operand: Expression, layout: Layout): string {
  const openEnded =
    ['number', 'interval', 'case', 'asterisk', 'columns'].includes(operand.kind) ||
    (operand.kind === 'cast' && operand.syntax === '::') ||
    (operand.kind === 'call' && operand.over !== null);
  return operandText(operand, openEnded ? PRECEDENCE.postfix : PRECEDENCE.negation, layout);
}

function unaryText({ operator, operand }: Unary, layout: Layout): string {
  if (operator === '-') {
    // `--` starts a comment, and a sign before a number is part of it.
    const text = operandText(operand, PRECEDENCE.negation, layout);
    return /^[-\d.]|^(inf|infinity|nan)\b/i.test(text) ? `-(${text})` : `-${text}`;
  }
  // Some versions read `NOT (a + b) * c` as `not(a + b) * c`.
  const text = expressionText(operand, layout);
  return precedenceOf(operand) < PRECEDENCE.not || text.startsWith('(') ? `NOT (${text})` : `NOT ${text}`;
}

function castText({ operand, type, syntax }: Cast, layout: Layout): string {
  if (syntax === 'CAST') return `CAST(${operandText(operand, PRECEDENCE.alias, layout)} AS ${typeText(type)})`;
  return `${operand.kind === 'number' ? operand.text : receiverText(operand, layout)}::${typeText(type)}`;
}

function callText(call: Call, layout: Layout): string {
  const parameters = call.parameters ? `(${listText(call.parameters, layout)})` : '';
  // In `position(a IN b)` the IN is a separator.
  const floor = /^position$/i.test(call.name) ? PRECEDENCE.comparison : -1;
  const args = call.args.map((argument) => operandText(argument, floor, layout)).join(', ');
  return words([
    `${functionNameText(call.name)}${parameters}(${call.distinct ? 'DISTINCT ' : ''}${args})`,
    call.nulls && `${call.nulls} NULLS`,
    call.filter && `FILTER (WHERE ${expressionText(call.filter, layout)})`,
    call.over && `OVER ${typeof call.over === 'string' ? nameText(call.over) : windowText(call.over, layout)}`,
  ]);
}

function transformerText({ operator, strict, items }: Transformer, layout: Layout): string {
  return words([operator, strict && 'STRICT', `(${listText(items, layout)})`]);
}

export function windowText({ base, partitionBy, orderBy, frame }: Window, layout: Layout): string {
  const bound = ({ direction, offset }: FrameBound): string => {
    if (direction === 'CURRENT ROW') return direction;
    return `${offset ? operandText(offset, PRECEDENCE.comparison, layout) : 'UNBOUNDED'} ${direction}`;
  };
  const clauses = words([
    base && nameText(base),
    partitionBy.length > 0 && `PARTITION BY ${listText(partitionBy, layout)}`,
    orderBy.length > 0 && `ORDER BY ${orderBy.map((item) => orderItemText(item, layout)).join(', ')}`,
    frame && `${frame.unit} ${frame.to ? `BETWEEN ${bound(frame.from)} AND ${bound(frame.to)}` : bound(frame.from)}`,
  ]);
  return `(${clauses})`;
}

export function orderItemText(item: OrderItem, layout: Layout): string {
  const fill = (keyword: string, value: Expression | null): string | null =>
    value && `${keyword} ${operandText(value, PRECEDENCE.alias, layout)}`;
  return words([
    expressionText(item.expression, layout),
    item.descending && 'DESC',
    item.nulls && `NULLS ${item.nulls}`,
    item.collation !== null && `COLLATE ${stringText(item.collation)}`,
    item.withFill && 'WITH FILL',
    fill('FROM', item.fillFrom),
    fill('TO', item.fillTo),
    fill('STEP', item.fillStep),
    fill('STALENESS', item.fillStaleness),
  ]);
}
