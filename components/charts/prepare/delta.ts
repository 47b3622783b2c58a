import { formatNumber } from '@/components/format/numbers';
import type { Column, Row } from '@/lib/datasets/query-schema';
import { formatMeasure, positionOf } from './values';

export interface Delta {
  /** Null when one of the two periods has no value. */
  sign: number | null;
  text: string;
}

/** How a figure compares with its previous period, if the query asked. */
export function deltaOf(row: Row, measure: Column, columns: readonly Column[]): Delta | null {
  const [previous, change] = (['previous', 'change'] as const).map((op) =>
    columns.find(({ calculation }) => calculation?.field === measure.name && calculation.op === op),
  );
  const earlier = (previous ?? change)?.calculation?.earlier;
  if (earlier === undefined) return null;
  const when = `${earlier} earlier`;
  const percent = (fraction: number): string =>
    `${fraction > 0 ? '+' : ''}${formatMeasure(fraction, { format: 'percent', unit: null }, 'rounded')}`;
  if (!previous) {
    const fraction = positionOf(change && row[change.name]);
    return fraction === null
      ? { sign: null, text: `Nothing to compare with ${when}` }
      : { sign: Math.sign(fraction), text: `${percent(fraction)} on ${when}` };
  }

  const [now, then] = [positionOf(row[measure.name]), positionOf(row[previous.name])];
  if (row[previous.name] == null) return { sign: null, text: `No data ${when}` };
  const before = `${formatMeasure(row[previous.name], measure, 'rounded')}, ${when}`;
  if (now === null || then === null) return { sign: null, text: `Was ${before}` };
  const sign = Math.sign(now - then);
  if (sign === 0) return { sign, text: `Level with ${before}` };
  // A percentage of a percentage is easily misread, and nothing has a percentage of zero.
  if (measure.format === 'percent') {
    return { sign, text: `${sign > 0 ? '+' : ''}${formatNumber((now - then) * 100)} points from ${before}` };
  }
  const size = then === 0 ? (sign > 0 ? 'Up' : 'Down') : percent((now - then) / Math.abs(then));
  return { sign, text: `${size} from ${before}` };
}
