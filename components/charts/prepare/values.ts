import { formatBytes, formatMs, formatSeconds, UNKNOWN } from '@/components/format/numbers';
import type { Column, Row } from '@/lib/datasets/query-schema';
import { formatBucket } from './buckets';

export type Value = Row[string] | undefined;

/** `short` suits an axis, `rounded` a glance, and `exact` keeps every digit. */
export type Precision = 'short' | 'rounded' | 'exact';

export type Unit = Pick<Column, 'format' | 'unit'>;

const MAX_DECIMALS = 20;
const DECIMAL = /^-?\d+(?:\.(\d+))?$/;

/** Where a value is drawn, which needs no more than a double. Null is a gap. */
export function positionOf(value: Value): number | null {
  const number = typeof value === 'string' && DECIMAL.test(value) ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : null;
}

function digitsFor(precision: Precision, size: number): Intl.NumberFormatOptions {
  if (precision === 'short') return { notation: 'compact', maximumSignificantDigits: 3 };
  if (precision === 'exact') return { maximumFractionDigits: MAX_DECIMALS };
  return size > 0 && size < 0.01 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 };
}

// Making a formatter costs far more than using one, and a table has thousands of cells.
const formatters = new Map<string, Intl.NumberFormat>();

function formatterFor(options: Intl.NumberFormatOptions): Intl.NumberFormat {
  const key = JSON.stringify(options);
  const formatter = formatters.get(key) ?? new Intl.NumberFormat('en-US', options);
  formatters.set(key, formatter);
  return formatter;
}

export function formatMeasure(value: Value, { format, unit }: Unit, precision: Precision): string {
  if (value == null) return UNKNOWN;
  const position = positionOf(value);
  if (position === null) return String(value);
  const size = Math.abs(position);
  const sign = position < 0 ? '-' : '';

  if (precision !== 'exact' && format === 'bytes') return sign + formatBytes(size);
  if (precision !== 'exact' && format === 'seconds')
    return sign + (size < 60 ? formatMs(size * 1000) : formatSeconds(size));

  const currency = format === 'currency' && unit !== null && /^[A-Za-z]{3}$/.test(unit) ? unit : null;
  const impliedUnit = format === 'bytes' ? 'B' : format === 'seconds' ? 's' : null;
  const suffix = currency || precision === 'short' ? null : (impliedUnit ?? unit);
  const options = digitsFor(precision, format === 'percent' ? size * 100 : size);
  if (format === 'percent') options.style = 'percent';
  if (currency) Object.assign(options, { style: 'currency', currency });

  // Intl reads a decimal string digit for digit, where Number() would round it.
  const digits = String(value) as Intl.StringNumericLiteral;
  const isTooFine = size > 0 && (size < 1e-4 || (DECIMAL.exec(digits)?.[1]?.length ?? 0) > MAX_DECIMALS);
  const text =
    precision === 'exact' && isTooFine && format !== 'percent' ? digits : formatterFor(options).format(digits);
  return suffix ? `${text} ${suffix}` : text;
}

/** A number that names a group, such as a year or an id, is left as it is. */
export function formatGroup(value: Value, column: Column): string {
  if (value == null) return '(none)';
  if (value === '') return '(empty)';
  if (Array.isArray(value)) return JSON.stringify(value);
  return column.grain ? formatBucket(String(value), column.grain, 'full') : String(value);
}

export function formatGroups(row: Row, columns: readonly Column[]): string {
  return columns.map((column) => formatGroup(row[column.name], column)).join(' · ');
}

export function splitColumns(columns: readonly Column[]): { groups: Column[]; measures: Column[] } {
  return {
    groups: columns.filter(({ role }) => role !== 'measure'),
    measures: columns.filter(({ role }) => role === 'measure'),
  };
}
