import type { Expression, Query } from '@/lib/sql/ast';
import type { TableRef } from '@/lib/sql/table-ref';

export interface SourceColumn {
  name: string;
  type: string;
  /** False for ALIAS and MATERIALIZED columns. */
  inAsterisk: boolean;
  /** An ALIAS whose value can change while its row does not. */
  volatile: boolean;
}

/** A table, view or dictionary that a SELECT reads, directly or through views. */
export interface SourceTable {
  table: TableRef;
  engine: string;
  columns: SourceColumn[];
  partitionKey: readonly Expression[];
  sortingKey: readonly Expression[];
  /** Why its changes cannot be told by partition. Null when they can. */
  opaque: string | null;
  /** For a view: a query that can stand in its place, if there is one. */
  body: Query | null;
  /** Ids of the tables whose rows a read of it depends on. */
  reaches: string[];
}

/** By table id. */
export type SourceTables = ReadonlyMap<string, SourceTable>;
