import { CLEAR, columnCause } from '@/lib/blocks/exposure';
import { refuseBlocked, refuseBlockedSelect, type Guard } from '@/lib/blocks/guard';
import { isCodedError } from '@/lib/core/errors';
import { describeColumns, readTables, type ReadableTable } from '@/lib/engines/clickhouse/dataset-tables';
import { isRefusal } from '@/lib/engines/clickhouse/errors';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { assertShardsAnswer } from '@/lib/engines/sharded-table';
import type { Warehouse } from '@/lib/engines/warehouse';
import { identifier } from '@/lib/sql/build';
import { parseKeyList } from '@/lib/sql/parse';
import { printExpression } from '@/lib/sql/print';
import { tableId } from '@/lib/sql/table-ref';
import { badRequest } from './problems';
import type { NodeBody, NodeFacts } from './relation';
import type { Dataset, NodeColumn } from './schema';
import { bodySql } from './source-sql';
import { readSelect } from './user-sql';

export interface DescribedNode {
  alias: string;
  body: NodeBody;
  /** Without those that are blocked. */
  columns: NodeColumn[];
  columnNames: string[];
  /** The columns of a table's sorting key. */
  sortedBy: string[];
}

/** `place` goes before the message of a refusal. */
export async function describeNode(
  warehouse: Warehouse,
  guard: Guard,
  node: Dataset['source'],
  place = '',
): Promise<DescribedNode> {
  const { alias } = node;
  try {
    const { body, sortedBy } = await bodyOf(warehouse, node);
    if (body.kind === 'sql') refuseBlockedSelect(guard, body.query);
    const exposure = (body.kind === 'table' ? guard?.ofTable(body.table) : null) ?? CLEAR;
    refuseBlocked(exposure.whole, node.table);
    const all = await describeColumns(warehouse, bodySql(body));
    const columns = all
      .filter(({ name }) => columnCause(exposure, [name]) === null)
      .map((column) => ({
        ...column,
        sql: printExpression(identifier(alias, column.name)),
      }));
    return { alias, body, columns, columnNames: all.map(({ name }) => name), sortedBy };
  } catch (error) {
    throw isRefusal(error) || isCodedError(error, 'BAD_REQUEST') ? badRequest(place + error.message) : error;
  }
}

export function nodeFactsOf({ body, columnNames: columns }: DescribedNode): NodeFacts {
  return body.kind === 'table'
    ? { table: body.table, final: body.final, columns, ...(body.distributed && { distributed: true }) }
    : { table: null, final: false, columns };
}

/** A Distributed table with the engine and keys that it has on its shards, where those can be told. */
async function localTableOf(warehouse: Warehouse, table: ReadableTable): Promise<ReadableTable> {
  const live = await readFingerprints(warehouse, [table]);
  assertShardsAnswer(live, [table]);
  const found = live.tables.get(tableId(table));
  return found?.kind === 'partitioned' ? { ...table, ...found.distribution, engine: found.engine } : table;
}

async function bodyOf(
  warehouse: Warehouse,
  { table: id, sql: text }: Dataset['source'],
): Promise<Pick<DescribedNode, 'body' | 'sortedBy'>> {
  if (text !== undefined && id === undefined) return { body: { kind: 'sql', query: readSelect(text) }, sortedBy: [] };
  if (text !== undefined || id === undefined) throw badRequest('Give either "table" or "sql".');
  const table = (await readTables(warehouse, [id])).find((candidate) => tableId(candidate) === id);
  if (!table) {
    throw badRequest(
      `There is no table "${id}" that user "${warehouse.username}" can see. Write database.name; system tables cannot be used.`,
    );
  }
  const distributed = table.engine === 'Distributed';
  const { engine, sortingKey } = distributed ? await localTableOf(warehouse, table) : table;
  // Until they are merged, these engines hold rows that have been replaced or cancelled.
  const final = /(Replacing|Collapsing)MergeTree$/.test(engine);
  const keys = parseKeyList(sortingKey);
  return {
    body: {
      kind: 'table',
      table: { database: table.database, name: table.name },
      final,
      ...(distributed && { distributed }),
    },
    sortedBy: keys.ok ? keys.value.flatMap((key) => (key.kind === 'identifier' ? [key.parts.join('.')] : [])) : [],
  };
}
