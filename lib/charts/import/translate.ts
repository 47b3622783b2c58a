import { unique } from '@/lib/core/collections';
import { canonicalZone, isClockGrain, UTC } from '@/lib/datasets/calendar';
import { isTime, domainOf } from '@/lib/datasets/domain';
import type { Filter, Query } from '@/lib/datasets/query-schema';
import { hasAggregate, isAggregateCall } from '@/lib/sql/aggregates';
import type { Expression } from '@/lib/sql/ast';
import { expressionKey } from '@/lib/sql/normalize';
import { roundingOf } from '@/lib/sql/past-moment';
import { someNode } from '@/lib/sql/walk';
import type { Chart } from '../schema';
import { comparisonOf, filterOf, isConstant } from './comparison';
import { hintFor, type FieldBook } from './field-book';
import type { Findings } from './findings';
import { measureFor, nameDivisions, type MeasureScope } from './measures';
import type { Outline } from './outline';
import { rowFiltersOf, sameTime, timeField } from './row-filters';
import { timeForm, timeViewOf, type TimeView, type Typing } from './time-view';

export interface Target {
  name: string;
  book: FieldBook;
  typing: Typing;
  findings: Findings;
}

/** The chart that gives an outline's rows on one dataset. The book gains the fields that it needs. */
export function chartFor(outline: Outline, target: Target): Chart {
  const { book, typing, findings } = target;
  const bucket = outline.keys.map((key) => bucketOf(key, typing)).find((view) => view !== null) ?? null;
  const scope: MeasureScope = { book, findings, grouped: outline.keys.length > 0 };
  const dimensions: string[] = [];

  const groupField = (expression: Expression, alias: string | null): string => {
    const { span } = expression;
    const view = bucketOf(expression, typing);
    if (bucket && view && sameTime(view, bucket) && view.grain === bucket.grain && view.zone === bucket.zone) {
      nameBucket(view, expression, findings);
      return timeField(bucket, book);
    }
    const field = book.dimension(expression, { span, hint: alias ?? hintFor(expression) });
    if (!view) nameMissingGrain(expression, field, target);
    dimensions.push(field);
    return field;
  };
  const fieldOf = (expression: Expression, alias: string | null = null): string[] => {
    if (isConstant(expression)) return [];
    const field = hasAggregate(expression) ? measureFor(expression, alias, scope) : groupField(expression, alias);
    return field === null ? [] : [field];
  };

  // Plain aggregates go first, so that one that a formula also uses takes the name that the SELECT gives it.
  for (const { expression, alias } of outline.columns) {
    if (expression.kind === 'call' && isAggregateCall(expression)) fieldOf(expression, alias);
  }
  const columns = outline.columns.flatMap(({ expression, alias, name }) => {
    if (isConstant(expression))
      findings.difference('constant', expression.span, `The constant column ${name} is left out.`);
    return fieldOf(expression, alias).map((field) => ({ field, name, isMeasure: hasAggregate(expression) }));
  });
  for (const key of outline.keys) {
    for (const field of fieldOf(key).filter((name) => !columns.some((column) => column.field === name))) {
      findings.note(
        'hidden-key',
        key.span,
        `The chart also shows "${field}", which the SELECT groups by without selecting it.`,
      );
    }
  }
  const orderBy = outline.order.flatMap(({ expression, descending }) =>
    fieldOf(expression).map((field) => ({ field, direction: descending ? ('desc' as const) : ('asc' as const) })),
  );
  const { time, range, filters } = rowFiltersOf(outline.conditions, bucket, target);
  const having = outline.having.flatMap((condition) => measureFilter(condition, scope));
  for (const expression of [
    ...[...outline.columns, ...outline.order].map((item) => item.expression),
    ...outline.keys,
    ...outline.conditions,
    ...outline.having,
  ]) {
    nameDivisions(expression, findings);
  }

  const query: Query = {
    dataset: target.name,
    dimensions: unique(dimensions),
    ...(time && {
      time: {
        field: timeField(time, book),
        ...(bucket?.grain && { grain: bucket.grain }),
        ...range,
        ...(time.zone !== canonicalZone(book.dataset().timezone) && { timezone: time.zone }),
      },
    }),
    measures: unique(columns.filter(({ isMeasure }) => isMeasure).map(({ field }) => field)),
    filters: [...filters, ...having],
    orderBy,
    ...(outline.limit !== undefined && { limit: outline.limit }),
    ...(outline.offset !== undefined && { offset: outline.offset }),
    use: 'auto',
  };
  const named = columns.map(({ field, name }) => ({ field, name: name.slice(0, 1000) }));
  return { title: titleOf(query, book), type: typeOf(query), query, columns: named };
}

/** A date that is grouped by as it is makes days. */
function bucketOf(expression: Expression, typing: Typing): TimeView | null {
  const form = timeForm(expression);
  const view = timeViewOf(form, typing);
  if (view?.grain) return view;
  return view?.isDate && form.kind === 'identifier' ? { ...view, grain: 'day' } : null;
}

function nameBucket({ form, grain, zone }: TimeView, { span }: Expression, findings: Findings): void {
  if (form === 'label')
    findings.note('bucket', span, `This is the chart's ${grain ?? ''}, and is shown as its start in ${zone}.`);
  if (grain && isClockGrain(grain) && zone !== UTC) {
    findings.difference(
      'repeated-hour',
      span,
      `If clocks go back in ${zone}, the ${grain}s that repeat are one row each in the chart, and two in the SELECT.`,
    );
  }
}

function nameMissingGrain(expression: Expression, field: string, { typing, findings }: Target): void {
  const form = timeForm(expression);
  const isSeconds = (time?: Expression): boolean => time !== undefined && timeViewOf(time, typing)?.form === 'epoch';
  const rounds = isTime(domainOf(typing.typeOf(expression) ?? '')) && (roundingOf(form)?.step ?? 0) > 0;
  const divides = someNode(form, (node) => node.kind === 'call' && node.name === 'intDiv' && isSeconds(node.args[0]));
  if (!rounds && !divides) return;
  const lack =
    form.kind === 'call' && form.name === 'toStartOfWeek'
      ? "A chart's weeks start on Monday, and these on Sunday"
      : "This is none of a chart's grains (minute, hour, day, week, month, quarter and year)";
  findings.note(
    'grain',
    expression.span,
    `${lack}. It is kept as the dimension "${field}", which Explore cannot make coarser or finer.`,
  );
}

function measureFilter(condition: Expression, scope: MeasureScope): Filter[] {
  const comparison = comparisonOf(condition);
  // A minimum or maximum has the type of its column, which may be a Float32.
  const single = comparison !== null && /^(min|max)/.test(expressionKey(comparison.operand));
  const filter = comparison && filterOf(comparison, { kind: 'float', single });
  const field = filter ? measureFor(comparison.operand, null, scope) : measureFor(condition, 'passes', scope);
  return field === null ? [] : [{ field, ...(filter ?? { op: 'ne', values: [0] }) }];
}

function typeOf({ time, dimensions, measures }: Query): Chart['type'] {
  if (measures.length === 0 || dimensions.length > 1) return 'table';
  if (time?.grain) return 'line';
  return dimensions.length === 1 ? 'bar' : 'number';
}

function titleOf({ time, dimensions, measures }: Query, book: FieldBook): string {
  const dataset = book.dataset();
  const labels = new Map(
    Object.entries({ ...dataset.dimensions, ...dataset.measures }).map(([name, { label }]) => [name, label]),
  );
  const list = (names: string[]): string => new Intl.ListFormat('en-GB').format(names);
  const label = (name: string): string =>
    (labels.get(name) ?? name.replaceAll('_', ' ')).replace(/^\p{Lu}(?=\p{Ll})/u, (first) => first.toLowerCase());
  const groups = [...(time?.grain ? [time.grain] : []), ...dimensions.map(label)];
  const title = [list(measures.slice(0, 3).map(label)), list(groups)].filter(Boolean).join(' by ') || 'Chart';
  return (title.charAt(0).toUpperCase() + title.slice(1)).slice(0, 200);
}
