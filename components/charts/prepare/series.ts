import { formatCount, formatNumber } from '@/components/format/numbers';
import { SERIES_COLOUR_COUNT, seriesColour } from '@/components/plot/style';
import { groupBy, sumBy, unique } from '@/lib/core/collections';
import { looksBack, type Column, type Row } from '@/lib/datasets/query-schema';
import type { Answer } from '@/lib/rollups/schema';
import { fillBuckets, formatBucket } from './buckets';
import { formatGroup, formatGroups, positionOf, splitColumns, type Value } from './values';

const MAX_POINTS = 1500;
const MAX_CATEGORIES = 50;
const MAX_AXES = 2;

export interface Series {
  label: string;
  colour: string;
  measure: Column;
  /** Its place in `axes`. */
  axis: number;
}

export interface Point {
  tick: string;
  label: string;
  /** For each series, what the warehouse answered. */
  values: Value[];
  /** For each series, where to draw it. Null is a gap. */
  positions: (number | null)[];
}

export interface SeriesPlot {
  points: Point[];
  series: Series[];
  /** For each unit, a measure that has it. */
  axes: Column[];
  /** The points are names, not steps along a scale. */
  isCategorical: boolean;
  /** The series are parts of one whole. */
  isStacked: boolean;
  /** Whatever the answer holds and the plot leaves out. */
  notes: string[];
}

const keyOf = (values: Value[]): string => JSON.stringify(values);
const unitOf = ({ format, unit }: Column): string => keyOf([format ?? 'number', unit]);

/**
 * The first group of the answer runs along the x axis, and the others split each measure into series.
 * `additive` names the measures whose groups add up to their total.
 */
export function prepareSeries(
  { columns, rows }: Pick<Answer, 'columns' | 'rows'>,
  additive: ReadonlySet<string>,
): SeriesPlot {
  const { groups, measures: answered } = splitColumns(columns);
  const measures = answered.filter((measure) => isDrawnAlone(measure, answered));
  const [across, ...splits] = groups;
  const { steps, notes } = stepsOf(rows, across);

  const units = unique(measures.map(unitOf)).slice(0, MAX_AXES);
  const drawn = measures.filter((measure) => units.includes(unitOf(measure)));
  const undrawn = measures.filter((measure) => !drawn.includes(measure)).map(({ label }) => label);
  if (undrawn.length > 0) notes.push(`Not drawn, as two units fit on a chart: ${undrawn.join(', ')}.`);

  const parts = groupBy(rows, (row) => keyOf(splits.map(({ name }) => row[name])));
  const all = [...parts.values()].flatMap((part) =>
    drawn.map((measure) => ({
      measure,
      part,
      label: [formatGroups(part[0] ?? {}, splits), splits.length > 0 && drawn.length === 1 ? '' : measure.label]
        .filter(Boolean)
        .join(' · '),
      size: sumBy(part, (row) => Math.abs(positionOf(row[measure.name]) ?? 0)),
    })),
  );
  const largest = new Set(all.toSorted((a, b) => b.size - a.size).slice(0, SERIES_COLOUR_COUNT));
  if (largest.size < all.length)
    notes.push(`Showing the ${largest.size} largest of ${formatNumber(all.length)} series.`);

  // By label, not size, so that a series keeps its colour when the numbers move.
  const kept = all.filter((series) => largest.has(series));
  if (splits.length > 0) kept.sort((a, b) => a.label.localeCompare(b.label, 'en', { numeric: true }));

  const current = kept.map((series, index) => ({ ...series, colour: seriesColour(index) }));
  const previous = current.flatMap((series) => {
    const measure = answered.find(
      ({ calculation }) => calculation?.op === 'previous' && calculation.field === series.measure.name,
    );
    return measure
      ? { ...series, measure, label: `${series.label}, ${measure.calculation?.earlier ?? ''} earlier` }
      : [];
  });
  const plotted = [...current, ...previous];

  const lookups = plotted.map(
    ({ part, measure }) => new Map(part.map((row) => [stepKeyOf(row, across), row[measure.name]])),
  );
  return {
    points: steps.map(({ key, ...labels }) => {
      const values = lookups.map((lookup) => lookup.get(key) ?? null);
      return { ...labels, values, positions: values.map(positionOf) };
    }),
    series: plotted.map(({ label, measure, colour }) => ({
      label,
      measure,
      colour,
      axis: units.indexOf(unitOf(measure)),
    })),
    axes: units.flatMap((unit) => drawn.find((measure) => unitOf(measure) === unit) ?? []),
    isCategorical: isCategorical(across),
    isStacked:
      kept.length > 1 &&
      drawn.length === 1 &&
      previous.length === 0 &&
      drawn.every((measure) => stacks(measure, additive)),
    notes,
  };
}

/** A running total or a share is drawn instead of its measure, and a previous period only beside it. */
function isDrawnAlone({ name, calculation }: Column, measures: readonly Column[]): boolean {
  if (calculation) return calculation.op !== 'previous';
  const own = measures.flatMap((other) => (other.calculation?.field === name ? other.calculation : []));
  return own.length === 0 || own.some(looksBack);
}

/** A running total has no row in a bucket that adds nothing to it, where a stack would dip. */
function stacks({ name, calculation }: Column, additive: ReadonlySet<string>): boolean {
  if (!calculation) return additive.has(name);
  return (calculation.op === 'share' || calculation.op === 'shareOfBucket') && additive.has(calculation.field);
}

function isCategorical(across: Column | undefined): boolean {
  return across?.kind !== 'time' && across?.kind !== 'number';
}

function stepKeyOf(row: Row, across: Column | undefined): string {
  return keyOf([across && row[across.name]]);
}

function stepsOf(
  rows: Row[],
  across: Column | undefined,
): { steps: { key: string; tick: string; label: string }[]; notes: string[] } {
  if (!across) return { steps: [{ key: keyOf([null]), tick: 'Total', label: 'Total' }], notes: [] };
  const values = [...new Map(rows.map((row) => [stepKeyOf(row, across), row[across.name]])).values()];
  const notes: string[] = [];
  const step = (value: Value): { key: string; label: string } => ({
    key: keyOf([value]),
    label: formatGroup(value, across),
  });

  const { grain } = across;
  if (grain) {
    const present = values.filter((value) => typeof value === 'string');
    const filled = fillBuckets(present, grain, MAX_POINTS + 1);
    if (present.length < values.length) notes.push(`Rows with no value for ${across.label} are not drawn.`);
    if (filled.length > MAX_POINTS)
      notes.push(`Showing the last ${formatCount(MAX_POINTS, grain)}. A coarser grain shows more.`);
    return {
      steps: filled
        .slice(-MAX_POINTS)
        .map((bucket) => ({ ...step(bucket), tick: formatBucket(bucket, grain, 'tick') })),
      notes,
    };
  }

  const max = isCategorical(across) ? MAX_CATEGORIES : MAX_POINTS;
  if (values.length > max)
    notes.push(`Showing the first ${formatNumber(max)} of ${formatNumber(values.length)} values of ${across.label}.`);
  return { steps: values.slice(0, max).map((value) => ({ ...step(value), tick: formatGroup(value, across) })), notes };
}
