import type { DataType, Expression, IntervalUnit, Query, Setting, Span } from './ast';

export type Statement = SelectStatement | CreateView | CreateTable;

export interface SelectStatement {
  readonly kind: 'selectStatement';
  readonly span: Span;
  readonly query: Query;
  readonly outfile: string | null;
  readonly format: string | null;
  /** Those written after FORMAT, or after a closing parenthesis. */
  readonly settings: readonly Setting[];
}

export interface ObjectName {
  readonly span: Span;
  readonly database: string | null;
  readonly name: string;
}

export interface CreateView {
  readonly kind: 'createView';
  readonly span: Span;
  readonly materialized: boolean;
  readonly name: ObjectName;
  readonly uuid: string | null;
  readonly cluster: string | null;
  readonly refresh: Refresh | null;
  readonly to: ObjectName | null;
  readonly innerUuid: string | null;
  readonly columns: readonly ColumnDefinition[];
  readonly indexes: readonly IndexDefinition[];
  readonly projections: readonly ProjectionDefinition[];
  /** The inner table of a view without TO. */
  readonly storage: Storage | null;
  readonly populate: boolean;
  readonly empty: boolean;
  readonly definer: string | null;
  readonly sqlSecurity: 'DEFINER' | 'INVOKER' | 'NONE' | null;
  readonly query: Query;
  /** ByteHouse only. */
  readonly properties: readonly Setting[];
  readonly comment: string | null;
}

/** One term of `1 HOUR 30 MINUTE`. */
export interface TimeSpan {
  readonly amount: number;
  readonly unit: IntervalUnit;
}

export interface Refresh {
  readonly span: Span;
  /** `async`, `sync` and `manual` are ByteHouse's; `dependencies` is DEPENDS ON with no period. */
  readonly mode: 'every' | 'after' | 'dependencies' | 'async' | 'sync' | 'manual';
  readonly period: readonly TimeSpan[];
  readonly offset: readonly TimeSpan[];
  readonly randomize: readonly TimeSpan[];
  readonly dependsOn: readonly ObjectName[];
  readonly settings: readonly Setting[];
  readonly append: boolean;
  /** ByteHouse's START('...'). */
  readonly start: string | null;
}

export interface CreateTable {
  readonly kind: 'createTable';
  readonly span: Span;
  readonly name: ObjectName;
  readonly uuid: string | null;
  readonly cluster: string | null;
  readonly columns: readonly ColumnDefinition[];
  readonly indexes: readonly IndexDefinition[];
  readonly projections: readonly ProjectionDefinition[];
  readonly constraints: readonly ConstraintDefinition[];
  readonly storage: Storage | null;
  /** What follows AS: a query, a table function (`call`) or a table (`identifier`). */
  readonly as: Query | Expression | null;
  readonly comment: string | null;
}

export interface ColumnDefinition {
  readonly span: Span;
  readonly name: string;
  /** A trailing NULL modifier arrives as Nullable(type). */
  readonly type: DataType | null;
  readonly defaultKind: 'DEFAULT' | 'MATERIALIZED' | 'ALIAS' | 'EPHEMERAL' | null;
  readonly defaultExpression: Expression | null;
  readonly comment: string | null;
  readonly codecs: readonly Expression[];
  readonly ttl: Expression | null;
}

export interface IndexDefinition {
  readonly span: Span;
  readonly name: string;
  readonly expression: Expression;
  readonly type: Expression;
  readonly granularity: string | null;
}

export interface ProjectionDefinition {
  readonly span: Span;
  readonly name: string;
  /** Null for a projection written as an index. */
  readonly query: Query | null;
}

export interface ConstraintDefinition {
  readonly span: Span;
  readonly name: string;
  readonly mode: 'CHECK' | 'ASSUME';
  readonly expression: Expression;
}

/** Keys are lists: `ORDER BY (a, b)` has two items and `ORDER BY tuple()` none. */
export interface Storage {
  readonly span: Span;
  /** Null when the statement leaves the engine to the default. */
  readonly engine: string | null;
  readonly engineArgs: readonly Expression[];
  readonly partitionBy: readonly Expression[];
  readonly primaryKey: readonly Expression[];
  readonly orderBy: readonly Expression[];
  readonly uniqueKey: readonly Expression[];
  readonly sampleBy: Expression | null;
  readonly ttl: readonly TtlRule[];
  readonly settings: readonly Setting[];
}

export interface TtlRule {
  readonly span: Span;
  readonly expression: Expression;
  readonly action: 'delete' | 'move' | 'recompress' | 'groupBy';
  readonly where: Expression | null;
}
