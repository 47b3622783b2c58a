import { isDeepStrictEqual } from 'node:util';
import { shownBy } from './expected-sql';
import type { Dataset, Query } from './vocabulary';

const ROUNDING = 1e-9;
const DISTINCT_ERROR = 0.02;

const isNear = (actual: unknown, expected: number, share: number) =>
  typeof actual === 'number' && Math.abs(actual - expected) <= share * Math.max(1, Math.abs(expected));

/** Digit for digit. Up to 15 digits always survive a double, so those must come as a number. */
function isSameNumber(actual: unknown, expected: string): boolean {
  if (typeof actual === 'number') {
    return actual.toLocaleString('en', { useGrouping: false, maximumFractionDigits: 20 }) === expected;
  }
  const plain = typeof actual === 'string' && actual.replace(/(\.\d*[1-9])0+$|\.0+$/, '$1');
  return plain === expected && expected.replace(/\D/g, '').length > 15;
}

/** Between the two values on either side of the level's rank. */
function isQuantile(actual: unknown, sorted: number[], level: number): boolean {
  if (sorted.length === 0) return actual === null;
  const rank = level * (sorted.length - 1);
  const [low, high] = [sorted[Math.floor(rank)]!, sorted[Math.ceil(rank)]!];
  return typeof actual === 'number' && isNear(actual, Math.min(Math.max(actual, low), high), ROUNDING);
}

function agrees(dataset: Dataset, name: string, actual: unknown, expected: unknown): boolean {
  const { kind, definition } = dataset.measures[name] ?? dataset.dimensions[name] ?? {};
  if (expected === null) return actual === null;
  if (definition && 'agg' in definition) {
    if (definition.agg === 'quantile') return isQuantile(actual, expected as number[], definition.level!);
    if (definition.agg === 'approxDistinct') return isNear(actual, Number(expected), DISTINCT_ERROR);
  }
  if (kind === 'float') return isNear(actual, Number(expected), ROUNDING);
  if (kind === 'integer' || kind === 'decimal') return isSameNumber(actual, String(expected));
  return isDeepStrictEqual(actual, expected);
}

/** Words for the first row of an answer that is not the expected one, or null if there is none. */
export function firstDifference(
  dataset: Dataset,
  query: Query,
  actual: Record<string, unknown>[],
  expected: unknown[][],
): string | null {
  const names = shownBy(query);
  for (let i = 0; i < Math.max(actual.length, expected.length); i++) {
    const [row, values] = [actual[i], expected[i]];
    const isSame =
      row &&
      values &&
      Object.keys(row).length === names.length &&
      names.every((name, column) => agrees(dataset, name, row[name], values[column]));
    if (isSame) continue;
    return [
      `Row ${i + 1} differs, of ${actual.length} answered and ${expected.length} expected.`,
      `  answered ${JSON.stringify(row)}`,
      `  expected ${JSON.stringify(values && Object.fromEntries(names.map((name, column) => [name, values[column]])))}`,
    ].join('\n');
  }
  return null;
}
