import { isNumeric } from '@/lib/datasets/domain';
import type { Model, ModelMeasure } from '@/lib/datasets/model';
import { assertDistinct, badRequest, listed } from '@/lib/datasets/problems';
import { looksBack, type Calculation, type Column, type Query } from '@/lib/datasets/query-schema';
import { resolveQuery, type ResolvedQuery } from '@/lib/datasets/resolve-query';
import type { Expression } from '@/lib/sql/ast';
import { describeShift, previousPeriod, type PreviousPeriod } from './period';

export interface PlannedCalculation {
  op: Calculation['op'];
  measure: ModelMeasure;
  /** The measure of some groups together is the sum of theirs. */
  isAdditive: boolean;
  previous: PreviousPeriod | null;
  column: Column;
}

export interface QueryPlan {
  query: Query;
  resolved: ResolvedQuery;
  calculations: PlannedCalculation[];
  now: number;
}

const FRACTION = { type: 'Nullable(Float64)', format: 'percent', unit: null } as const;

/** Refuses whatever is wrong with a query, without asking the warehouse. */
export function planQuery(model: Model, query: Query, now: number): QueryPlan {
  const resolved = resolveQuery(model, query, now);
  const calculations = (query.calculations ?? []).map((asked) => planCalculation(asked, query, resolved, now));
  const shown = [...(query.time?.grain ? [query.time.field] : []), ...query.dimensions, ...query.measures];
  assertDistinct([...shown, ...calculations.map(({ column }) => column.name)], 'the fields and calculations');
  return { query, resolved, calculations, now };
}

function planCalculation(asked: Calculation, query: Query, resolved: ResolvedQuery, now: number): PlannedCalculation {
  const { field, op, period } = asked;
  const refuse = (problem: string): Error => badRequest(`The calculation "${op}" of "${field}" ${problem}`);
  const measure = resolved.measures.find((shown) => shown.field.name === field);
  if (!measure) throw refuse(`needs it among the query's measures, which are ${listed(query.measures)}.`);
  if (!isNumeric(measure.domain) && op !== 'previous') throw refuse(`needs a number, not a ${measure.field.type}.`);
  if (period && !looksBack(asked)) throw refuse('takes no "period". Leave it out.');

  const isAdditive = addsUp(measure.value, measure);
  const countsDistinct =
    measure.value.kind === 'identifier' &&
    measure.parts.every(({ agg }) => agg === 'countDistinct' || agg === 'approxDistinct');
  if (op === 'runningTotal' && !isAdditive) {
    throw refuse('would be wrong, as its values do not add up. Use a count, a sum, or their sum or difference.');
  }
  if ((op === 'share' || op === 'shareOfBucket') && !isAdditive && !countsDistinct) {
    throw refuse('has no meaning, as its values are not parts of a whole. Use a count, a sum or a distinct count.');
  }
  if (op === 'shareOfBucket' && !query.time?.grain) throw refuse('needs a time grain. Give one, or use "share".');

  let previous: PreviousPeriod | null = null;
  if (looksBack(asked)) {
    const { time } = query;
    if (!time) throw refuse('needs a time field. Give the query one, with a range or a grain.');
    const isPinned = query.filters.some((filter) => filter.field === time.field && filter.values.length > 0);
    if (isPinned || query.dimensions.includes(time.field)) {
      throw refuse(`cannot move a filter or a dimension on "${time.field}". Use the time range and grain instead.`);
    }
    previous = previousPeriod(time, asked, resolved.zone, now);
  }
  return { op, measure, isAdditive, previous, column: columnOf(asked, measure, previous) };
}

/** Counts and sums add up, as do their sums, differences and multiples. */
function addsUp(value: Expression, measure: ModelMeasure): boolean {
  if (value.kind === 'identifier') {
    return measure.parts.some(({ key, agg }) => key === value.parts[0] && (agg === 'count' || agg === 'sum'));
  }
  if (value.kind === 'unary') return value.operator === '-' && addsUp(value.operand, measure);
  if (value.kind !== 'binary') return false;
  const { operator, left, right } = value;
  if (operator === '+' || operator === '-') return addsUp(left, measure) && addsUp(right, measure);
  if (operator !== '*') return false;
  return left.kind === 'number' ? addsUp(right, measure) : right.kind === 'number' && addsUp(left, measure);
}

function columnOf(asked: Calculation, { field }: ModelMeasure, previous: PreviousPeriod | null): Column {
  const earlier = previous ? describeShift(previous.shift) : undefined;
  const words = {
    runningTotal: 'running total',
    share: 'share of total',
    shareOfBucket: 'share of its bucket',
    previous: `${earlier ?? ''} earlier`,
    change: `change on ${earlier ?? ''} earlier`,
  };
  return {
    ...field,
    ...(asked.op !== 'runningTotal' && asked.op !== 'previous' && FRACTION),
    name: `${field.name}.${asked.op}`,
    label: `${field.label}, ${words[asked.op]}`,
    grain: null,
    calculation: { ...asked, earlier },
  };
}
