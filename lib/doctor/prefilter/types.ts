import type { Cte, Span } from '@/lib/sql/ast';
import type { CreateView } from '@/lib/sql/ddl-ast';
import type { TableRef } from '@/lib/sql/table-ref';
import type { JoinSummary, TimeBound } from './schema';

export interface KnownColumn {
  name: string;
  /** As the server prints it. */
  type: string | null;
  /** ALIAS or MATERIALIZED, so `*` leaves it out. */
  computed: boolean;
}

export interface KnownTable {
  engine: string | null;
  /** All of them, or null. */
  columns: readonly KnownColumn[] | null;
  /** The columns of its partition key that are not in its sorting key. */
  partitionOnly?: readonly string[];
}

export interface JoinCatalog {
  defaultDatabase: string;
  tableOf: (table: TableRef) => KnownTable | null;
  /** Null for what is no view, or is not known. */
  viewOf?: (table: TableRef) => CreateView | null;
  /** Queries that the SELECT can read by name although they are written elsewhere: the earlier nodes of a pipe. */
  nodes?: readonly Cte[];
}

export interface JoinVerdict extends JoinSummary {
  /** The joined table with its alias. */
  span: Span;
  /** The tables that it reads. */
  tables: TableRef[];
}

export interface TextEdit {
  span: Span;
  text: string;
}

export interface Rewrite {
  joins: JoinVerdict[];
  /** In the order of the text, never overlapping. Each replaces one joined table. */
  edits: TextEdit[];
  /** One sentence for each time bound that the result has, for the view's comment or the pipe's DESCRIPTION. */
  notes: string[];
}

/** Asked for each join that can take a time bound. Null leaves it as it is. */
export type BoundChoice = (join: JoinSummary) => TimeBound | null;
