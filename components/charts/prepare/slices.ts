import { formatCount, formatNumber } from '@/components/format/numbers';
import { SERIES_COLOUR_COUNT, seriesColour } from '@/components/plot/style';
import { toneFill } from '@/components/ui/tone';
import { sumBy } from '@/lib/core/collections';
import type { Answer } from '@/lib/rollups/schema';
import { formatGroups, formatMeasure, positionOf, splitColumns } from './values';

export interface Slice {
  label: string;
  size: number;
  text: string;
  /** Of what is drawn, unless the query has a share of the total. Null for a measure, such as an average, whose groups make no whole. */
  share: number | null;
  fill: string;
}

/** The first measure by all groups, largest first. `additive` is as for prepareSeries. */
export function prepareSlices(
  { columns, rows }: Pick<Answer, 'columns' | 'rows'>,
  additive: ReadonlySet<string>,
): { slices: Slice[]; notes: string[] } {
  const { groups, measures } = splitColumns(columns);
  const [measure, ...others] = measures;
  if (!measure) return { slices: [], notes: [] };
  const addsUp = additive.has(measure.name);
  const notes: string[] = [];
  const ofTotal = others.find(({ calculation }) => calculation?.op === 'share' && calculation.field === measure.name);
  if (others.some((other) => other !== ofTotal)) notes.push(`A pie shows one measure: ${measure.label}.`);
  if (!addsUp && !ofTotal) notes.push(`${measure.label} does not add up to a whole, so no shares are given.`);

  const positive = rows
    .map((row) => ({ row, size: positionOf(row[measure.name]) ?? 0 }))
    .filter(({ size }) => size > 0)
    .sort((a, b) => b.size - a.size);
  if (positive.length < rows.length)
    notes.push(`Not drawn: ${formatCount(rows.length - positive.length, 'group')} with no value above zero.`);

  const total = sumBy(positive, ({ size }) => size);
  const named = positive.length > SERIES_COLOUR_COUNT ? SERIES_COLOUR_COUNT - 1 : positive.length;
  const slices = positive.slice(0, named).map(({ row, size }, index): Slice => ({
    label: formatGroups(row, groups) || measure.label,
    size,
    text: formatMeasure(row[measure.name], measure, 'rounded'),
    share: ofTotal ? positionOf(row[ofTotal.name]) : addsUp ? size / total : null,
    fill: seriesColour(index),
  }));

  const rest = positive.slice(named);
  if (rest.length > 0 && addsUp) {
    const size = sumBy(rest, (slice) => slice.size);
    const text = formatMeasure(size, measure, 'rounded');
    slices.push({
      label: `${formatNumber(rest.length)} others`,
      size,
      text,
      share: ofTotal ? sumBy(rest, ({ row }) => positionOf(row[ofTotal.name]) ?? 0) : size / total,
      fill: toneFill('neutral'),
    });
  } else if (rest.length > 0) {
    notes.push(`Showing the ${named} largest of ${formatNumber(positive.length)} groups.`);
  }
  return { slices, notes };
}
