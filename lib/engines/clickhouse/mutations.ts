import { groupBy, unique } from '@/lib/core/collections';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { param, sql } from '@/lib/sql/template';
import { tokenize } from '@/lib/sql/tokenize';
import type { Mutation } from '../table-history';
import type { Warehouse } from '../warehouse';
import { millis, probablyOneOf, unlessRefused } from './section';

interface Row extends TableRef {
  createdAt: number;
  opening: string;
  partitions: string[];
  numbers: number[];
}

/** By table id. Empty for a user who may not read them, of which the fingerprints give notice. */
export async function readMutations(
  warehouse: Warehouse,
  tables: readonly TableRef[],
): Promise<Map<string, Mutation[]>> {
  if (tables.length === 0) return new Map();
  const names = tables.map(({ name }) => name);
  const rows = await unlessRefused(
    warehouse.rows<Row>(
      sql`SELECT database, table AS name, ${millis(sql`create_time`)} AS createdAt, substring(command, 1, 40) AS opening,
            block_numbers.partition_id AS partitions, CAST(block_numbers.number AS Array(Float64)) AS numbers
          FROM system.mutations
          WHERE database IN ${param(unique(tables.map(({ database }) => database)), 'Array(String)')} AND ${probablyOneOf(sql`table`, names)}`,
      { purpose: 'scan' },
    ),
  );
  return new Map([...groupBy(rows ?? [], tableId)].map(([id, own]) => [id, own.map(mutation)]));
}

function mutation({ createdAt, opening, partitions, numbers }: Row): Mutation {
  const [verb, object] = tokenize(opening).flatMap(({ kind, value }) => (kind === 'word' ? [value] : []));
  const changesRows =
    verb === 'UPDATE' || verb === 'DELETE' || (object === 'COLUMN' && (verb === 'CLEAR' || verb === 'MATERIALIZE'));
  return { createdAt, changesRows, blocks: new Map(partitions.map((id, i) => [id, numbers[i] ?? 0])) };
}
