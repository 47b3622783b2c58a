import { parseAggregateName, type AggregateName } from '@/lib/sql/aggregates';
import type { DataType, Expression } from '@/lib/sql/ast';
import type { ColumnDefinition } from '@/lib/sql/ddl-ast';
import { tupleItems } from '@/lib/sql/expressions';
import { parseExpression } from '@/lib/sql/parse';
import { typeFamily, unwrapType } from '@/lib/sql/types';
import { columnsOf } from '@/lib/sql/walk';
import type { KnownSchema, LintTable } from '../subject';

const FOLDING = ['Summing', 'Aggregating', 'Replacing', 'Collapsing', 'Coalescing'] as const;

type Folding = (typeof FOLDING)[number];

/** A table whose merges make one row of those with the same key. */
export interface FoldingTable {
  readonly id: string;
  readonly folding: Folding;
  /** The sorting key, and then the partition key. */
  readonly key: readonly Expression[];
  readonly keyColumns: readonly string[];
  /** What the engine's arguments name: the columns to sum, the version or the sign. */
  readonly named: readonly string[];
}

/**
 * What a merge does to a column.
 * - `key`: nothing, for rows are merged only where it agrees.
 * - `sum`, `state`, `simple`: it adds the values, merges the states, or applies a SimpleAggregateFunction.
 * - `one`: it keeps the value of one row.
 */
export type Fold = 'key' | 'sum' | 'state' | 'simple' | 'one';

/** Files may use the names of standard SQL. */
const SQL_NUMBERS = /^((TINY|SMALL|MEDIUM|BIG)?INT(EGER)?|FLOAT|DOUBLE|REAL|DEC(IMAL)?|NUMERIC|BOOL(EAN)?)( \w+)?$/i;

export function columnNamed(table: LintTable | null, name: string): ColumnDefinition | null {
  return table?.columns?.find((column) => column.name === name) ?? null;
}

/** The table that a Distributed or Buffer table passes its rows to. */
export function storingTable(schema: KnownSchema, table: LintTable | null): LintTable | null {
  if (table?.engine !== 'Distributed' && table?.engine !== 'Buffer') return table;
  const [database, name] = (table.storage?.engineArgs ?? []).slice(table.engine === 'Buffer' ? 0 : 1).map(nameIn);
  return name ? schema.table({ database: database || table.ref.database, name }) : null;
}

export function foldingOf(schema: KnownSchema, named: LintTable | null): FoldingTable | null {
  const table = storingTable(schema, named);
  const folding = FOLDING.find((each) => table?.engine?.endsWith(`${each}MergeTree`));
  if (!table?.storage || folding === undefined) return null;
  const { orderBy, primaryKey, partitionBy, engineArgs } = table.storage;
  const key = [...(orderBy.length > 0 ? orderBy : primaryKey), ...partitionBy];
  const namesIn = (items: readonly Expression[]): string[] =>
    items.flatMap(columnsOf).map(({ parts }) => parts.join('.'));
  return { id: table.id, folding, key, keyColumns: namesIn(key), named: namesIn(engineArgs.flatMap(tupleItems)) };
}

function nameIn(argument: Expression): string | null {
  if (argument.kind === 'string') return argument.value;
  return argument.kind === 'identifier' ? argument.parts.join('.') : null;
}

export function combinesRows(
  table: FoldingTable | null,
): table is FoldingTable & { folding: 'Summing' | 'Aggregating' } {
  return table?.folding === 'Summing' || table?.folding === 'Aggregating';
}

/** Null when it depends on a type that is not known. */
export function foldOf(table: FoldingTable, name: string, type: DataType | null): Fold | null {
  const { folding, keyColumns, named } = table;
  if (keyColumns.includes(name)) return 'key';
  if (!combinesRows(table)) return 'one';
  const own = type?.name === 'AggregateFunction' ? 'state' : type?.name === 'SimpleAggregateFunction' ? 'simple' : null;
  if (folding === 'Aggregating') return type && (own ?? 'one');
  // Whatever the engine's list says, a Nested column whose name ends in Map is summed by its first array.
  const [nest = '', member] = name.split('.');
  if (nest.endsWith('Map') && (member !== undefined || type?.name === 'Nested')) return 'state';
  if (named.length > 0 && !named.includes(name)) return 'one';
  return type && (own ?? (isNumber(type) ? 'sum' : 'one'));
}

export function isNumber(type: DataType): boolean {
  return (
    ['integer', 'float', 'decimal', 'boolean'].includes(typeFamily(type)) || SQL_NUMBERS.test(unwrapType(type).name)
  );
}

/** The function of an AggregateFunction or a SimpleAggregateFunction. */
export function functionOf(type: DataType | null): AggregateName | null {
  const written = type?.args?.find((argument) => argument.kind === 'typeText');
  const parsed = written && type?.name.endsWith('AggregateFunction') ? parseExpression(written.text) : null;
  const node = parsed?.ok ? parsed.value : null;
  if (node?.kind === 'call') return parseAggregateName(node.name);
  return node?.kind === 'identifier' ? parseAggregateName(node.parts.join('.')) : null;
}
