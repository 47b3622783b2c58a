import type { Part } from '@/lib/datasets/measures';
import { partSql } from '@/lib/datasets/source-sql';
import { expressionSql } from '@/lib/sql/fragment';
import { literal, NO_SQL, sql, trustedSql, type Sql } from '@/lib/sql/template';
import type { StoredPart } from './layout';

/** What a rollup's column holds of a part. The first four kinds are plain values, the others aggregate states. */
export interface State {
  kind: 'count' | 'sum' | 'min' | 'max' | 'bitmap' | 'set' | 'sketch' | 'quantile';
  level: number | null;
}

const VALUE_MERGES = { count: 'sum', sum: 'sumOrNull', min: 'minOrNull', max: 'maxOrNull' };
const STATE_FUNCTIONS = { bitmap: 'groupBitmap', set: 'uniqExact', sketch: 'uniq', quantile: 'quantile' };

export function storedState({ agg, level }: Part, { distinct }: StoredPart): State {
  if (agg === 'countDistinct') return { kind: distinct?.method === 'set' ? 'set' : 'bitmap', level };
  return { kind: agg === 'approxDistinct' ? 'sketch' : agg, level };
}

/** For SQL that has to run without an encoding table. */
export function standaloneState(part: Part, stored: StoredPart): State {
  return stored.distinct?.method === 'encoded' ? { kind: 'set', level: null } : storedState(part, stored);
}

function functionOf({ kind, level }: State, combinator: 'StateIf' | 'Merge' | 'MergeState'): Sql {
  if (isValue(kind)) return trustedSql(VALUE_MERGES[kind]);
  return sql`${trustedSql(STATE_FUNCTIONS[kind] + combinator)}${level === null ? NO_SQL : sql`(${literal(level)})`}`;
}

function isValue(kind: State['kind']): kind is keyof typeof VALUE_MERGES {
  return kind in VALUE_MERGES;
}

/** A part's input with no NULL in its type, and the rows that count. The state of nothing but NULLs would be NULL itself. */
export function inputOf({ input, where }: Part): { value: Sql; counts: Sql } {
  const value = input ? expressionSql(input) : sql`1`;
  const passes = where ? sql` AND ifNull(${expressionSql(where)}, 0)` : NO_SQL;
  return { value: sql`assumeNotNull(${value})`, counts: sql`isNotNull(${value})${passes}` };
}

/** A bitmap counts in the type that it is fed. The conversion keeps negative ids apart from all others. */
export function integerId(part: Part): Sql {
  const input = part.input ? expressionSql(part.input) : sql`0`;
  return sql`toUInt64(ifNull(${input}, 0))`;
}

export function aggregateSql(state: State, value: Sql, counts: Sql): Sql {
  return sql`${functionOf(state, 'StateIf')}(${value}, ${counts})`;
}

/** The state of a group of the source's rows. */
export function stateSql(state: State, part: Part): Sql {
  if (isValue(state.kind)) return partSql(part);
  const { value, counts } = inputOf(part);
  return aggregateSql(state, state.kind === 'bitmap' ? integerId(part) : value, counts);
}

/** One state from several. */
export function combineSql(state: State, column: Sql): Sql {
  return sql`${functionOf(state, 'MergeState')}(${column})`;
}

/** The part's value, from the states of disjoint sets of rows. */
export function mergeSql(state: State, column: Sql): Sql {
  const merged = sql`${functionOf(state, 'Merge')}(${column})`;
  return state.kind === 'quantile' ? sql`ifNotFinite(${merged}, NULL)` : merged;
}
