import type { Model } from '@/lib/datasets/model';
import type { Aggregate } from '@/lib/datasets/schema';
import { readExpression } from '@/lib/datasets/user-sql';
import { isAggregateCall, parseAggregateName } from '@/lib/sql/aggregates';
import { expandAliases } from '@/lib/sql/aliases';
import { asCall } from '@/lib/sql/as-call';
import type { Call, Expression, Node, Select } from '@/lib/sql/ast';
import { and, identifier } from '@/lib/sql/build';
import { conjuncts } from '@/lib/sql/expressions';
import { columnsOf, isExpression, isQuery, mapChildren, someNode, walk } from '@/lib/sql/walk';
import { hintFor, type Aggregation, type FieldBook } from './field-book';
import type { Findings } from './findings';
import { numberOf } from './time-view';

const AGGREGATES = new Map<string, Aggregate>([
  ['count', 'count'],
  ['sum', 'sum'],
  ['min', 'min'],
  ['max', 'max'],
  ['avg', 'avg'],
  ['uniqExact', 'countDistinct'],
  ...['uniq', 'uniqCombined', 'uniqCombined64', 'uniqHLL12', 'uniqTheta'].map(
    (name) => [name, 'approxDistinct'] as const,
  ),
  ...['quantile', 'quantileTDigest', 'quantileBFloat16'].map((name) => [name, 'quantile'] as const),
]);

const SUPPORTED =
  'count, sum, min, max, avg, count(DISTINCT), uniq and quantile of one value, each with or without -If';

export interface MeasureScope {
  book: FieldBook;
  findings: Findings;
  /** Without groups, there is a row even when no row is aggregated. */
  grouped: boolean;
}

/** The measure for an expression over aggregates. Null if there can be none, which is then named. */
export function measureFor(expression: Expression, alias: string | null, scope: MeasureScope): string | null {
  const { book, findings } = scope;
  const { span } = expression;
  if (expression.kind === 'call' && isAggregateCall(expression)) {
    const aggregation = aggregationOf(expression, scope);
    if (!aggregation) return null;
    const { agg, input, where, level } = aggregation;
    const prefix = level === null ? agg : `p${Number((level * 100).toFixed(4))}`;
    const hint = alias ?? (input ? hintFor(input, prefix) : where ? hintFor(where, 'count_if') : 'count');
    return book.aggregate(aggregation, { span, hint });
  }
  const measures = new Set<Node>();
  const refused: Node[] = [];
  const replace = (node: Node): Node => {
    if (node.kind !== 'call' || !isAggregateCall(node)) return mapChildren(node, replace);
    const name = measureFor(node, null, scope);
    if (name === null) refused.push(node);
    const measure = identifier(name ?? '');
    measures.add(measure);
    return measure;
  };
  const formula = replace(expression) as Expression;
  for (const column of columnsOf(formula).filter((mention) => !measures.has(mention))) {
    refused.push(column);
    findings.problem(
      'mixed-formula',
      column.span,
      'A formula combines aggregates, and cannot use a dimension beside them. Move this column inside an aggregate.',
    );
  }
  return refused.length > 0 ? null : book.formula(formula, { span, hint: alias ?? 'formula' });
}

/** Needs no columns, so that these are named together with the problems of the clauses. */
export function nameAggregates(select: Select, findings: Findings): void {
  const clauses = [
    ...select.columns,
    ...conjuncts(select.having),
    ...select.orderBy.map(({ expression }) => expression),
  ];
  for (const clause of clauses) {
    walk(expandAliases(clause, select), (node) => {
      if (node.kind === 'call' && isAggregateCall(node)) aggregationOf(node, { findings, grouped: true });
      return isQuery(node) ? 'skip' : undefined;
    });
  }
}

function aggregationOf(call: Call, { findings, grouped }: Omit<MeasureScope, 'book'>): Aggregation | null {
  const { name, span, parameters } = call;
  const { base = '', combinators = [] } = parseAggregateName(name) ?? {};
  const args = call.args.filter(({ kind }) => kind !== 'asterisk');
  const conditions = [...(combinators.includes('If') ? args.splice(-1) : []), ...(call.filter ? [call.filter] : [])];
  const distinct = call.distinct || combinators.includes('Distinct');
  const agg = distinct ? (base === 'count' ? 'countDistinct' : undefined) : AGGREGATES.get(base);
  const level = agg === 'quantile' ? (parameters?.length ? numberOf(parameters[0]) : 0.5) : null;
  const isPlain =
    combinators.every(
      (combinator) => ['If', 'Distinct'].includes(combinator) || (combinator === 'OrNull' && isNullWhenEmpty(agg)),
    ) &&
    (args.length === 1 || (agg === 'count' && args.length === 0)) &&
    (agg === 'quantile' ? level !== null && level >= 0 && level <= 1 : agg === 'approxDistinct' || parameters === null);
  if (!agg || !isPlain || call.nulls !== null) {
    const fix = base.startsWith('quantile')
      ? 'Write one quantile(level)(value) for each level, which is approximate.'
      : `Measures are ${SUPPORTED}.`;
    findings.problem('aggregate', span, `No measure computes ${name}() as it is written here. ${fix}`);
    return null;
  }
  const where = conditions.length > 0 ? and(conditions) : null;
  if (agg === 'approxDistinct' || agg === 'quantile') {
    findings.difference(
      'approximate',
      span,
      `${base}() is an estimate, and the chart makes its own, which can differ slightly.`,
    );
  }
  if (isNullWhenEmpty(agg) && !combinators.includes('OrNull') && (where || !grouped)) {
    findings.difference(
      'empty-aggregate',
      span,
      'Where no row is aggregated, the chart gives NULL for a sum, minimum, maximum, average or quantile. The SELECT gives 0 or nan, unless the value is Nullable.',
    );
  }
  const [input = null] = args;
  const countsRows = agg === 'count' && (input?.kind === 'number' || input?.kind === 'string');
  return { agg, input: countsRows ? null : input, where, level };
}

function isNullWhenEmpty(agg: Aggregate | undefined): boolean {
  return agg !== 'count' && agg !== 'countDistinct' && agg !== 'approxDistinct';
}

/** A formula divides as floats. */
export function dividesDecimals(formula: string, { measures }: Model): boolean {
  return someNode(readExpression(formula), (node) => {
    const call = isExpression(node) ? asCall(node) : null;
    return (
      call?.name === 'divide' &&
      columnsOf(call).some(({ parts }) => measures.get(parts.join('.'))?.domain.kind === 'decimal')
    );
  });
}

export function nameDivisions(expression: Expression, findings: Findings): void {
  walk(expression, (node) => {
    const call = isExpression(node) ? asCall(node) : null;
    const divisor = call && ['divide', 'intDiv', 'modulo'].includes(call.name) ? call.args[1] : undefined;
    if (divisor && !numberOf(divisor) && !(divisor.kind === 'call' && divisor.name.toLowerCase() === 'nullif')) {
      findings.difference(
        'division',
        node.span,
        'Dividing by zero gives NULL in the chart, where the SELECT gives inf, nan or an error.',
      );
    }
  });
}
