import { sumBy } from '@/lib/core/collections';
import type { IntervalUnit } from '@/lib/sql/ast';
import type { Refresh, TimeSpan } from '@/lib/sql/ddl-ast';
import type { Schedule } from './view';

const DAY = 86_400;

/** At their longest. */
const UNIT_SECONDS: Record<IntervalUnit, number> = {
  NANOSECOND: 1e-9,
  MICROSECOND: 1e-6,
  MILLISECOND: 1e-3,
  SECOND: 1,
  MINUTE: 60,
  HOUR: 3600,
  DAY,
  WEEK: 7 * DAY,
  MONTH: 31 * DAY,
  QUARTER: 92 * DAY,
  YEAR: 366 * DAY,
};

export function scheduleOf({ mode, period, offset, randomize }: Refresh): Schedule {
  if (period.length === 0) return { words: 'after its dependencies', periodSeconds: null };
  const periodSeconds = sumBy([...period, ...randomize], ({ amount, unit }) => amount * UNIT_SECONDS[unit]);
  if (mode === 'after') return { words: `${inWords(period)} after the last run`, periodSeconds };
  const every = period.length === 1 ? inWords(period).replace(/^1 /, '') : inWords(period);
  return { words: `every ${every}${offset.length > 0 ? `, offset by ${inWords(offset)}` : ''}`, periodSeconds };
}

function inWords(spans: readonly TimeSpan[]): string {
  return spans.map(({ amount, unit }) => `${amount} ${unit.toLowerCase()}${amount === 1 ? '' : 's'}`).join(' ');
}
