import { rangeConditions } from '@/lib/datasets/conditions';
import type { ResolvedQuery, ResolvedTime, RowFilter } from '@/lib/datasets/resolve-query';
import { implies } from './implication';
import { obstaclesTo, type Layout, type StoredColumn } from './layout';
import { bucketMismatch, splitRange, type Split, type StoredTime } from './match-time';
import type { Reason } from './schema';

/** How a rollup's rows answer a query. */
export interface Cover {
  /** The dimensions that it holds unchanged. */
  dimensions: StoredColumn[];
  /** The query's filters that it does not already apply. */
  filters: RowFilter[];
  /** Null when the query has no time, or the rollup holds that time unchanged. */
  split: Split | null;
}

export type Match = { matches: true; cover: Cover } | { matches: false; reasons: Reason[] };

/** How the query's time lies on buckets of one grain and zone. */
interface TimeFit {
  mismatch: Reason | null;
  split: Split | null;
}

/** Compares definitions only. Whether the rollup is built and fresh is the router's question. */
export function matchRollup(layout: Layout, query: ResolvedQuery, now: number): Match {
  return matcherOf(query, now)(layout);
}

/** For many rollups: what depends on the query alone is worked out once. */
export function matcherOf(query: ResolvedQuery, now: number): (layout: Layout) => Match {
  const obstacles = obstaclesTo(query);
  const fits = new Map<string, TimeFit>();
  const fitOf = (stored: StoredTime, time: ResolvedTime): TimeFit => {
    const key = `${stored.grain} ${stored.zone}`;
    const fit = fits.get(key) ?? { mismatch: bucketMismatch(stored, time, now), split: splitRange(time.range, stored) };
    fits.set(key, fit);
    return fit;
  };
  return (layout) => match(layout, query, obstacles, fitOf);
}

function match(
  layout: Layout,
  query: ResolvedQuery,
  obstacles: readonly Reason[],
  fitOf: (stored: StoredTime, time: ResolvedTime) => TimeFit,
): Match {
  const changed = relationMismatch(layout, query);
  if (changed || obstacles.length > 0)
    return { matches: false, reasons: [...(changed ? [changed] : []), ...obstacles] };

  const { time } = query;
  const dimensions = unchangedDimensions(layout, query);
  const filters = query.filters.filter((filter) => !isApplied(layout, filter));
  const reasons: Reason[] = [];
  for (const { key, field } of query.dimensions) {
    if (holds(dimensions, key)) continue;
    const fix = `Add the dimension "${field.name}" to the rollup.`;
    reasons.push(lack(layout, query, { code: 'dimension-missing', field: field.name, message: fix }));
  }
  for (const { key, field } of new Set(filters.map(({ dimension }) => dimension))) {
    if (holds(dimensions, key)) continue;
    const fix = isBucketed(layout, query, field.name)
      ? "Use the chart's time range instead"
      : 'Add it to the rollup as a dimension';
    const message = `The chart filters on "${field.name}", whose values the rollup does not keep. ${fix}.`;
    reasons.push(lack(layout, query, { code: 'filter-not-stored', field: field.name, message }));
  }
  for (const { parts, field } of query.usedMeasures) {
    if (parts.every(({ key }) => holds(layout.parts, key))) continue;
    const fix = `Add the measure "${field.name}" to the rollup.`;
    reasons.push(lack(layout, query, { code: 'measure-missing', field: field.name, message: fix }));
  }
  reasons.push(...missingRows(layout, query));

  let split: Split | null = null;
  if (time && !holds(dimensions, time.dimension.key)) {
    const field = time.dimension.field.name;
    if (layout.time?.key === time.dimension.key) {
      const fit = fitOf(layout.time, time);
      split = fit.split;
      const message = `The time range holds no whole ${layout.time.grain} of the rollup. Widen the range, or give the rollup a finer grain.`;
      if (fit.mismatch ?? !split) reasons.push(fit.mismatch ?? { code: 'range-within-bucket', field, message });
    } else {
      const message = `Make "${field}" the rollup's time field.`;
      reasons.push(lack(layout, query, { code: 'dimension-missing', field, message }));
    }
  }
  return reasons.length > 0 ? { matches: false, reasons } : { matches: true, cover: { dimensions, filters, split } };
}

function holds(columns: readonly { key: string }[], key: string): boolean {
  return columns.some((stored) => stored.key === key);
}

/** A rollup that has a field of that name lacks it only because it means something else now. */
function lack(layout: Layout, query: ResolvedQuery, missing: Reason & { field: string }): Reason {
  const { field } = missing;
  if (!layout.fields.includes(field) || isBucketed(layout, query, field)) return missing;
  const message = `"${field}" was redefined after the rollup was saved. Save the rollup again.`;
  return { code: 'field-redefined', field, message };
}

function relationMismatch({ nodes }: Layout, { model }: ResolvedQuery): Reason | null {
  const { source, joins } = model.relation;
  if (source.key !== nodes[0]) return datasetChanged('source-differs', 'source');
  // The router checks that the key of each LEFT join that the rollup lacks is unique.
  const sameJoins =
    nodes.slice(1).every((key) => holds(joins, key)) &&
    joins.every(({ key, type }) => type === 'left' || nodes.includes(key));
  return sameJoins ? null : datasetChanged('join-differs', 'joins');
}

function datasetChanged(code: Reason['code'], what: string): Reason {
  return {
    code,
    field: null,
    message: `The dataset's ${what} changed after the rollup was saved. Save the rollup again.`,
  };
}

function isBucketed({ time }: Layout, { model }: ResolvedQuery, field: string): boolean {
  return time !== null && time.key === model.dimensions.get(field)?.key;
}

/** A date by day is the date itself. */
function unchangedDimensions({ time, dimensions }: Layout, { model }: ResolvedQuery): StoredColumn[] {
  if (time?.grain !== 'day') return dimensions;
  for (const { key, domain } of model.dimensions.values()) {
    if (domain.kind === 'date' && key === time.key) return [...dimensions, time];
  }
  return dimensions;
}

function isApplied(layout: Layout, { dimension, condition }: RowFilter): boolean {
  return layout.filters.some(
    (kept) => kept.key === dimension.key && implies(kept.condition, condition, dimension.domain),
  );
}

/** A filtered rollup serves only the queries that leave out at least what it does. */
function missingRows(layout: Layout, { filters, time }: ResolvedQuery): Reason[] {
  if (layout.filters.length === 0) return [];
  const range = time ? rangeConditions(time.range, time.domain).map((condition) => ({ ...time, condition })) : [];
  const given = [...filters, ...range];
  return layout.filters
    .filter(
      (kept) =>
        !given.some(
          ({ dimension, condition }) =>
            dimension.key === kept.key && implies(condition, kept.condition, dimension.domain),
        ),
    )
    .map(({ field }) => ({
      code: 'rollup-filtered',
      field,
      message: `The rollup keeps only some values of "${field}". Filter the chart at least as narrowly, or remove the rollup's filter.`,
    }));
}
