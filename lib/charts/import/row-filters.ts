import { UTC, type Range } from '@/lib/datasets/calendar';
import { domainOf } from '@/lib/datasets/domain';
import type { Filter, TimeRange } from '@/lib/datasets/query-schema';
import type { Expression } from '@/lib/sql/ast';
import { expressionKey } from '@/lib/sql/normalize';
import { comparisonOf, filterOf, type Comparison } from './comparison';
import { hintFor, type FieldBook } from './field-book';
import type { Findings } from './findings';
import { boundText, endsNow, fixedBound, recentBound, type FixedBound } from './time-bounds';
import { EPOCH_TICKS, timeForm, timeViewOf, type TimeView, type Typing } from './time-view';

interface Scope {
  book: FieldBook;
  findings: Findings;
  typing: Typing;
}

export interface RowFilters {
  /** The bucket's time, or else the first that is bounded. */
  time: TimeView | null;
  range: TimeRange;
  filters: Filter[];
}

interface TimeCondition {
  condition: Expression;
  comparison: Comparison;
  view: TimeView;
  fixed: FixedBound | null;
}

export function sameTime(a: TimeView, b: TimeView): boolean {
  return a.epoch === b.epoch && expressionKey(a.operand) === expressionKey(b.operand);
}

export function timeField({ operand, epoch }: TimeView, book: FieldBook): string {
  return book.dimension(operand, { span: operand.span, hint: hintFor(operand) }, epoch);
}

/** Turns a SELECT's conditions into a time range and filters that pass the same rows. */
export function rowFiltersOf(conditions: readonly Expression[], bucket: TimeView | null, scope: Scope): RowFilters {
  const timed = conditions.flatMap((condition) => timeCondition(condition, bucket, scope.typing) ?? []);
  const time = bucket ?? timed.find((entry) => entry.fixed ?? recentBound(entry.view, entry.comparison))?.view ?? null;
  const own = timed.filter(({ view }) => time && sameTime(view, time));
  const { range, used } = time ? (recentRange(own, scope.findings) ?? fixedRange(own, time)) : { range: {}, used: [] };
  for (const { condition, fixed } of timed) {
    if (fixed?.rounded)
      scope.findings.difference('bound', condition.span, 'This bound is rounded up to the end of its millisecond.');
  }
  const filters = conditions
    .filter((condition) => !used.some((entry) => entry.condition === condition) && !isAlwaysTrue(condition))
    .flatMap((condition) => {
      const { view, fixed } = timed.find((entry) => entry.condition === condition) ?? {};
      return view && fixed ? boundFilters(view, fixed, scope.book) : filterFor(condition, scope);
    });
  return { time, range, filters };
}

function timeCondition(condition: Expression, bucket: TimeView | null, typing: Typing): TimeCondition | null {
  const written = comparisonOf(condition);
  if (!written) return null;
  const comparison = { ...written, operand: timeForm(written.operand), value: timeForm(written.value) };
  const isBareEpoch = bucket?.epoch && expressionKey(bucket.operand) === expressionKey(comparison.operand);
  const view: TimeView | null = isBareEpoch
    ? { ...bucket, grain: null, form: 'epoch', tick: EPOCH_TICKS[bucket.epoch ?? 's'] }
    : timeViewOf(comparison.operand, typing);
  return view && { condition, comparison, view, fixed: fixedBound(view, comparison, typing.serverZone) };
}

interface UsedRange {
  range: TimeRange;
  used: TimeCondition[];
}

function recentRange(conditions: TimeCondition[], findings: Findings): UsedRange | null {
  const [start, ...others] = conditions.filter(({ view, comparison }) => !endsNow(view, comparison));
  const recent = start && others.length === 0 ? recentBound(start.view, start.comparison) : null;
  if (!start || !recent) return null;
  const { span } = start.condition;
  if (!recent.exact) {
    findings.difference(
      'range-start',
      span,
      `The chart's range starts exactly ${recent.last} before now, where the SELECT starts at the edge of a day or an hour. So its first bucket can differ.`,
    );
  }
  if (conditions.length === 1)
    findings.difference(
      'range-end',
      span,
      "The chart's range ends now, so rows with a time in the future are left out.",
    );
  return { range: { last: recent.last }, used: conditions };
}

function fixedRange(conditions: TimeCondition[], time: TimeView): UsedRange {
  const used = conditions.filter(({ fixed }) => fixed !== null);
  const from = Math.max(...used.map(({ fixed }) => fixed?.from ?? -Infinity));
  const to = Math.max(from, Math.min(...used.map(({ fixed }) => fixed?.to ?? Infinity)));
  const text = (instant: number): string => boundText(instant, time.isDate ? UTC : time.zone);
  const bounded = used.some(({ fixed }) => fixed?.to !== null);
  return { range: { ...(Number.isFinite(from) && { from: text(from) }), ...(bounded && { to: text(to) }) }, used };
}

function boundFilters(view: TimeView, { from, to }: Range, book: FieldBook): Filter[] {
  const field = timeField(view, book);
  const text = (instant: number): string => (view.isDate ? boundText(instant, UTC) : new Date(instant).toISOString());
  return [
    ...(from === null ? [] : [{ field, op: 'gte' as const, values: [text(from)] }]),
    ...(to === null ? [] : [{ field, op: 'lt' as const, values: [text(to)] }]),
  ];
}

function isAlwaysTrue(condition: Expression): boolean {
  return ['true', '1', 'equals(1, 1)'].includes(expressionKey(condition));
}

/** A condition that no filter can state becomes a dimension, of which the true rows are kept. */
function filterFor(condition: Expression, { book, findings, typing }: Scope): Filter {
  const comparison = comparisonOf(condition);
  const filter = comparison && filterOf(comparison, domainOf(typing.typeOf(comparison.operand) ?? ''));
  if (comparison && filter) {
    const { operand } = comparison;
    return { field: book.dimension(operand, { span: operand.span, hint: hintFor(operand) }), ...filter };
  }
  const hint = condition.kind === 'identifier' ? hintFor(condition) : hintFor(condition, 'matches');
  const field = book.dimension(condition, { span: condition.span, hint });
  findings.note(
    'condition',
    condition.span,
    `No filter states this condition, so it is the dimension "${field}", and the chart keeps the rows where that holds.`,
  );
  return { field, op: 'ne', values: [0] };
}
