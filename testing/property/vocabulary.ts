/** The API's words, spelt out again so that the expected answers share no code with the product. */

export const GRAINS = ['minute', 'hour', 'day', 'week', 'month', 'quarter', 'year'] as const;
export const AGGREGATES = ['count', 'sum', 'min', 'max', 'avg', 'countDistinct', 'approxDistinct', 'quantile'] as const;
export const COMPARISONS = ['eq', 'ne', 'in', 'notIn', 'gt', 'gte', 'lt', 'lte'] as const;
export const OPERATORS = [...COMPARISONS, 'contains', 'has', 'isNull', 'notNull'] as const;
export const TICKS_PER_SECOND = { s: 1, ms: 1e3, us: 1e6, ns: 1e9 };

export type Grain = (typeof GRAINS)[number];
export type Operator = (typeof OPERATORS)[number];
export type Value = string | number | boolean;
export type Kind = 'integer' | 'decimal' | 'float' | 'string' | 'boolean' | 'date' | 'array';

export interface Filter {
  field: string;
  op: Operator;
  values: Value[];
}

export interface Query {
  dimensions: string[];
  time?: { field: string; grain?: Grain; from?: string; to?: string; last?: string; timezone?: string };
  measures: string[];
  filters: Filter[];
  orderBy: { field: string; direction: 'asc' | 'desc' }[];
  limit?: number;
  offset?: number;
}

/** Of an exact distinct count. */
export interface Storage {
  method?: 'bitmap' | 'encoded' | 'set';
  encoding?: { table: string; valueColumn: string; idColumn: string };
  bucketSize?: number;
}

export interface Rollup {
  name: string;
  dimensions: string[];
  time?: { field: string; grain: Grain; timezone?: string };
  measures: string[];
  filters: Filter[];
  distinct: Record<string, Storage>;
  priority: number;
  retentionDays?: number;
}

export interface Field {
  kind: Kind;
  /** What a filter may compare it with. Without them, queries neither filter nor sort by it. */
  values?: readonly Value[];
}

export interface Dimension extends Field {
  definition: { sql: string };
}

export interface Time {
  definition: { sql: string; epoch?: keyof typeof TICKS_PER_SECOND };
  isDate: boolean;
}

export interface Measure extends Field {
  definition: { agg: (typeof AGGREGATES)[number]; sql?: string; where?: string; level?: number } | { formula: string };
  /** A formula in plain SQL, with `{name}` for each measure in it. */
  meaning?: string;
}

export interface Node {
  alias: string;
  from: { table: string } | { sql: string };
  /** Its engine folds rows, so it is read with FINAL. */
  folds: boolean;
}

export interface Join extends Node {
  type: 'left' | 'inner';
  on: [string, string][];
}

/** A dataset, with what the generator and the expected SQL need to know of each field. */
export interface Dataset {
  timezone: string;
  source: Node;
  joins: Join[];
  times: Record<string, Time>;
  dimensions: Record<string, Dimension>;
  measures: Record<string, Measure>;
}
