import { DAY, HOUR, MINUTE } from '@/lib/core/time';
import { canonicalZone, isBounded, isClockGrain, parseTime, UTC, wallTime, type Range } from './calendar';
import { conditionOf, type Condition } from './conditions';
import { isGroupable, isTime, type TimeDomain } from './domain';
import { distinctParts, type Part } from './measures';
import type { Model, ModelDimension, ModelMeasure } from './model';
import { assertDistinct, badRequest, listed } from './problems';
import type { Filter, Grain, Query, TimeRange } from './query-schema';

export interface ResolvedTime {
  dimension: ModelDimension;
  domain: TimeDomain;
  grain: Grain | null;
  /** UTC for a date, which is the same in every zone. */
  zone: string;
  range: Range;
}

export interface RowFilter {
  dimension: ModelDimension;
  condition: Condition;
}

/** A query with every name looked up and every value typed. It says nothing of where the rows come from. */
export interface ResolvedQuery {
  model: Model;
  /** Of the times that it takes and gives. */
  zone: string;
  time: ResolvedTime | null;
  dimensions: ModelDimension[];
  measures: ModelMeasure[];
  filters: RowFilter[];
  having: { measure: ModelMeasure; condition: Condition }[];
  order: { field: string; descending: boolean }[];
  /** Those that it shows, filters by or sorts by. */
  usedMeasures: ModelMeasure[];
  parts: Part[];
  limit: number | null;
  offset: number;
}

const SPANS = { m: MINUTE, h: HOUR, d: DAY };

export function resolveQuery(model: Model, query: Omit<Query, 'use'>, now: number): ResolvedQuery {
  const zone = canonicalZone(query.time?.timezone ?? model.zone);
  const time = query.time ? resolveTime(model, query.time, zone, now) : null;
  const dimensions = query.dimensions.map((name) => groupOf(model, name));
  const measures = query.measures.map((name) => measureOf(model, name));
  const shown = [...(time?.grain ? [time.dimension] : []), ...dimensions, ...measures].map(({ field }) => field.name);
  if (shown.length === 0) throw badRequest('The query asks for nothing. Name a measure or a dimension.');
  assertDistinct(shown, 'the time bucket, dimensions and measures');

  const onMeasure = ({ field }: { field: string }): boolean => model.measures.has(field);
  const having = query.filters.filter(onMeasure).map((filter) => {
    const measure = measureOf(model, filter.field);
    return { measure, condition: conditionOf(filter, measure.domain, zone) };
  });
  const unsortable = query.orderBy.find((item) => !onMeasure(item) && !shown.includes(item.field));
  if (unsortable) {
    throw badRequest(
      `The query cannot be ordered by "${unsortable.field}". Use a measure, or one of ${listed(shown)}.`,
    );
  }
  const sortedBy = query.orderBy.filter(onMeasure).map(({ field }) => measureOf(model, field));
  const usedMeasures = [...new Set([...measures, ...having.map(({ measure }) => measure), ...sortedBy])];
  return {
    model,
    zone,
    time: time && (time.grain || isBounded(time.range)) ? time : null,
    dimensions,
    measures,
    filters: query.filters.filter((filter) => !onMeasure(filter)).map((filter) => rowFilter(model, filter, zone)),
    having,
    order: query.orderBy.map(({ field, direction }) => ({ field, descending: direction === 'desc' })),
    usedMeasures,
    parts: distinctParts(usedMeasures),
    limit: query.limit ?? null,
    offset: query.offset ?? 0,
  };
}

function dimensionOf(model: Model, name: string): ModelDimension {
  const dimension = model.dimensions.get(name);
  if (dimension) return dimension;
  throw badRequest(`Dataset "${model.name}" has no dimension "${name}". It has ${listed(model.dimensions.keys())}.`);
}

function groupOf(model: Model, name: string): ModelDimension {
  const dimension = dimensionOf(model, name);
  const { type } = dimension.field;
  if (isGroupable(type)) return dimension;
  throw badRequest(
    `"${name}" is of type ${type}, which cannot be grouped. Give it one type in the dataset, such as with toString().`,
  );
}

function measureOf(model: Model, name: string): ModelMeasure {
  const measure = model.measures.get(name);
  if (measure) return measure;
  throw badRequest(`Dataset "${model.name}" has no measure "${name}". It has ${listed(model.measures.keys())}.`);
}

function rowFilter(model: Model, filter: Filter, zone: string): RowFilter {
  const dimension = dimensionOf(model, filter.field);
  return { dimension, condition: conditionOf(filter, dimension.domain, zone) };
}

function resolveTime(model: Model, time: NonNullable<Query['time']>, zone: string, now: number): ResolvedTime {
  const { field, grain = null } = time;
  const dimension = dimensionOf(model, field);
  const { domain } = dimension;
  if (!isTime(domain)) {
    throw badRequest(
      `"${field}" is of type ${dimension.field.type}, not a time. Choose a date or time dimension, or give this one an "epoch".`,
    );
  }
  const range = resolveRange(time, zone, now);
  if (domain.kind !== 'date') return { dimension, domain, grain, zone, range };
  if (grain && isClockGrain(grain)) {
    throw badRequest(`"${field}" is a date, so it has no ${grain}s. Use the grain "day" or a coarser one.`);
  }
  // A date stands for its first instant, so it is in the range if that instant is.
  const firstDay = (instant: number | null): number | null =>
    instant === null ? null : (Math.floor(wallTime(instant - 1, zone) / DAY) + 1) * DAY;
  return { dimension, domain, grain, zone: UTC, range: { from: firstDay(range.from), to: firstDay(range.to) } };
}

export function resolveRange({ from, to, last }: TimeRange, zone: string, now: number): Range {
  if (last !== undefined) {
    // To the end of this second, which a row written just now is stamped with.
    const end = (Math.floor(now / 1000) + 1) * 1000;
    return { from: end - Number(last.slice(0, -1)) * SPANS[last.at(-1) as keyof typeof SPANS], to: end };
  }
  const read = (name: string, text: string | undefined): number | null => {
    if (text === undefined) return null;
    const instant = parseTime(text, zone);
    if (instant !== null && instant % 1_000_000n === 0n) return Number(instant / 1_000_000n);
    throw badRequest(`"${name}" is "${text}", which is no time. Write YYYY-MM-DD or YYYY-MM-DD HH:MM:SS.`);
  };
  const range = { from: read('from', from), to: read('to', to) };
  if (range.from !== null && range.to !== null && range.from > range.to) {
    throw badRequest(
      `The time range ends before it starts: "from" is ${from ?? ''} and "to" is ${to ?? ''}. Swap them.`,
    );
  }
  return range;
}
