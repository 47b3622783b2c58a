import type { TypedColumn } from '@/lib/engines/clickhouse/dataset-tables';
import { hasAggregate, hasWindow } from '@/lib/sql/aggregates';
import type { Expression } from '@/lib/sql/ast';
import { call, identifier } from '@/lib/sql/build';
import { expressionKey } from '@/lib/sql/normalize';
import { groupingOf } from '@/lib/sql/outputs';
import { familyOf, type TypeFamily } from '@/lib/sql/types';
import { columnsOf, isExpression, mapChildren } from '@/lib/sql/walk';
import { bucketOf, determines } from './alignment/determines';
import { slotOf } from './alignment/marks';
import { positionOf } from './alignment/named';
import type { SelectNames } from './alignment/select-names';
import { traceKey, type Origin, type Subject } from './alignment/trace';
import type { CheckReport } from './schema';
import { type SourceTable } from './source-table';

export type ViewColumn = CheckReport['columns'][number];

const SORTED_AT_MOST = 4;
const SORTABLE: readonly TypeFamily[] = ['boolean', 'enum', 'string', 'date', 'datetime', 'integer', 'uuid'];

export function withRoles({ branches }: Subject, columns: readonly TypedColumn[]): ViewColumn[] {
  const [first] = branches;
  return columns.map(({ name, type }, i) => {
    const position = first?.ordered ? i : positionOf(first?.outputs ?? [], name);
    const aggregated = familyOf(type) === 'aggregate' || isAggregated(branches, position);
    return { name, type, role: aggregated ? 'aggregate' : 'dimension' };
  });
}

function isAggregated(branches: readonly SelectNames[], position: number): boolean {
  return branches.some(({ outputs, relations, select }) => {
    const value = outputs?.[position]?.value();
    if (!value) return false;
    if (hasAggregate(value) || hasWindow(value)) return true;
    const inherits = (column: ReturnType<typeof slotOf>): boolean =>
      isAggregated(relations[column.relation]?.inner?.branches ?? [], column.position);
    return !groupingOf(select).aggregates && columnsOf(value).map(slotOf).some(inherits);
  });
}

interface TracedColumn {
  name: string;
  source: SourceTable;
  value: Expression;
}

function tracedColumns(subject: Subject): TracedColumn[] {
  return subject.columns.flatMap((name) => {
    const { origin } = traceKey(subject, [identifier(name)]);
    const value = origin?.feeds[0].key[0];
    return origin && value ? [{ name, source: origin.source, value }] : [];
  });
}

/** An expression over a source's columns, written over the view's. Null if they do not hold enough. */
function overOutputs(expression: Expression, columns: readonly TracedColumn[]): Expression | null {
  const same = columns.find(({ value }) => expressionKey(value) === expressionKey(expression));
  if (same) return identifier(same.name);
  if (expression.kind === 'identifier' || expression.kind === 'lambda') return null;
  const finer = columns.find(({ value }) => isTime(value) && determines([value], [expression]));
  if (finer && expression.kind === 'call' && bucketOf(expression).grain !== null) {
    return call(expression.name, identifier(finer.name));
  }
  const lacking: Expression[] = [];
  const written = mapChildren(expression, (child) => {
    if (!isExpression(child)) return child;
    const replaced = overOutputs(child, columns);
    if (!replaced) lacking.push(child);
    return replaced ?? child;
  });
  return lacking.length > 0 ? null : written;
}

function isTime(value: Expression): boolean {
  return value.kind === 'call' && /^to(Date|StartOf\w+|Monday)$/.test(value.name);
}

function sourceKeyOver(source: SourceTable, columns: readonly TracedColumn[]): (Expression | null)[] {
  const own = columns.filter((column) => column.source === source);
  return source.partitionKey.map((item) => overOutputs(item, own));
}

function alignedOrigin(subject: Subject, key: readonly Expression[]): Origin | null {
  const { origin, obstacles } = traceKey(subject, key);
  return obstacles.length === 0 ? origin : null;
}

/** The source's partition key over the view's columns, if every row of the view comes from one source partition. */
export function rowOriginOf(subject: Subject, source: SourceTable): Expression[] | null {
  const key = sourceKeyOver(source, tracedColumns(subject)).filter((item) => item !== null);
  const origin = key.length > 0 && key.length === source.partitionKey.length ? alignedOrigin(subject, key) : null;
  const isOwnKey = origin?.feeds.every((feed) => determines(feed.key, source.partitionKey));
  return origin?.source === source && isOwnKey ? key : null;
}

/**
 * Keys to partition by, best first: a source's own key, which makes a refresh read the least; then a time by month;
 * then what the view has of a source's key.
 */
export function partitionCandidates(subject: Subject, columns: readonly ViewColumn[]): Expression[][] {
  const traced = tracedColumns(subject);
  const keys = [...new Set(traced.map(({ source }) => source))].map((source) => sourceKeyOver(source, traced));
  const known = (key: (Expression | null)[]): Expression[] => key.filter((item) => item !== null);
  const times = columns
    .filter(({ type, role }) => role === 'dimension' && ['date', 'datetime'].includes(familyOf(type)))
    .map(({ name }) => [call('toYYYYMM', identifier(name))]);
  const rounded = traced
    .filter(({ value }) => bucketOf(value).grain !== null && !isTime(value))
    .map(({ name }) => [identifier(name)]);
  return [...keys.filter((key) => !key.includes(null)).map(known), ...times, ...rounded, ...keys.map(known)].filter(
    (key) => key.length > 0,
  );
}

/** Empty when no candidate is aligned: a view that is rebuilt whole gains nothing from partitions. */
export function proposePartitionKey(subject: Subject, candidates: readonly Expression[][]): Expression[] {
  const aligned = candidates.flatMap((key) => {
    const origin = alignedOrigin(subject, key);
    return origin ? [{ key, source: origin.source }] : [];
  });
  return (aligned.find(({ source }) => source.partitionKey.length > 0) ?? aligned[0])?.key ?? [];
}

/** Dimensions with few values first, which compresses best and lets a filter on a later one still skip. */
export function proposeSortKey(columns: readonly ViewColumn[]): Expression[] {
  const rank = ({ type }: ViewColumn): number => {
    const family = familyOf(type);
    if (type.startsWith('LowCardinality') || family === 'boolean' || family === 'enum') return 0;
    return family === 'date' || family === 'datetime' ? 1 : 2;
  };
  return columns
    .filter(({ type, role }) => role === 'dimension' && SORTABLE.includes(familyOf(type)))
    .toSorted((a, b) => rank(a) - rank(b))
    .slice(0, SORTED_AT_MOST)
    .map(({ name }) => identifier(name));
}
