import { domainOf } from '@/lib/datasets/domain';
import type { Column, Query, Row } from '@/lib/datasets/query-schema';
import type { Answer } from '@/lib/rollups/schema';
import { rowKey } from './calculations/calculate';
import type { Comparison } from './schema';

/** From the closest to the furthest. */
const AGREEMENTS = ['identical', 'rounding', 'approximate', 'different'] as const;

type Agreement = (typeof AGREEMENTS)[number];
type Table = Pick<Answer, 'columns' | 'rows'>;

export interface Diff {
  agreement: Agreement;
  differences: Comparison['differences'];
}

const RELATIVE_ERROR = 1e-9;
/** Of a column's largest value. A sum that cancels out to nearly nothing still carries its terms' errors. */
const CANCELLATION_ERROR = 1e-13;

function furthest(agreements: readonly Agreement[]): Agreement {
  return AGREEMENTS.findLast((agreement) => agreements.includes(agreement)) ?? 'identical';
}

export function diffAnswers(routed: Table, source: Table, query: Pick<Query, 'orderBy' | 'filters'>): Diff {
  const groups = source.columns.filter(({ role }) => role !== 'measure').map(({ name }) => name);
  const measures = source.columns.filter(({ role }) => role === 'measure');
  const judges = new Map(measures.map((column) => [column.name, judgeOf(column, source.rows)]));
  const judge = (a: Row, b: Row, names: readonly string[]): Agreement =>
    furthest(names.map((name) => judges.get(name)?.(a, b) ?? 'different'));

  const sorting = query.orderBy.map(({ field }) => field);
  const deciding = [...sorting, ...query.filters.map(({ field }) => field)];
  const isPickedByEstimate = measures.some(({ name, approximate }) => approximate && deciding.includes(name));
  const sortingFloats = measures.filter((column) => isFloat(column) && sorting.includes(column.name));
  /** For two rows in one place: floats that tie within rounding may sort either way. */
  const judgePlace = (a: Row | undefined, b: Row | undefined): Agreement => {
    if (a && b && rowKey(a, groups) === rowKey(b, groups)) return 'identical';
    if (isPickedByEstimate) return 'approximate';
    if (!a || !b || sortingFloats.length === 0) return 'different';
    return furthest([
      'rounding',
      judge(
        a,
        b,
        sortingFloats.map(({ name }) => name),
      ),
    ]);
  };

  const length = Math.max(routed.rows.length, source.rows.length);
  const places = Array.from({ length }, (_, index) => ({
    routed: routed.rows[index] ?? null,
    source: source.rows[index] ?? null,
    agreement: judgePlace(routed.rows[index], source.rows[index]),
  }));
  const unmatched = new Map(source.rows.map((row) => [rowKey(row, groups), row]));
  const pairs: typeof places = routed.rows.map((row) => {
    const key = rowKey(row, groups);
    const other = unmatched.get(key) ?? null;
    unmatched.delete(key);
    return { routed: row, source: other, agreement: other ? judge(row, other, [...judges.keys()]) : 'identical' };
  });

  const differing = [
    ...pairs.filter(({ source, agreement }) => source === null || agreement !== 'identical'),
    ...[...unmatched.values()].map((row) => ({ routed: null, source: row })),
  ];
  // With the same rows on both sides, only their order is left to differ.
  const shown = differing.length > 0 ? differing : places.filter(({ agreement }) => agreement !== 'identical');
  return {
    agreement: furthest([...places, ...pairs].map(({ agreement }) => agreement)),
    differences: shown.map((pair) => ({ routed: pair.routed, source: pair.source })),
  };
}

function isFloat({ type }: Column): boolean {
  return domainOf(type).kind === 'float';
}

function judgeOf(column: Column, rows: readonly Row[]): (a: Row, b: Row) => Agreement {
  const { name, approximate } = column;
  const rounds = isFloat(column);
  const largest = rows.reduce((most, row) => Math.max(most, Math.abs(Number(row[name]))), 0);
  return (a, b) => {
    if (rowKey(a, [name]) === rowKey(b, [name])) return 'identical';
    const [x, y] = [a[name], b[name]];
    if (x === null || y === null) return 'different';
    if (approximate) return 'approximate';
    const allowed = Math.max(RELATIVE_ERROR * Math.abs(Number(y)), CANCELLATION_ERROR * largest);
    return rounds && Math.abs(Number(x) - Number(y)) <= allowed ? 'rounding' : 'different';
  };
}
