import { isDeepStrictEqual } from 'node:util';
import { targetOf } from '@/lib/catalog/analyse-definition';
import { traceSources } from '@/lib/catalog/trace-sources';
import { isCodedError } from '@/lib/core/errors';
import { DEFAULT_DATABASE } from '@/lib/datasets/user-sql';
import { describeColumns, readTables, readUserFunctions } from '@/lib/engines/clickhouse/dataset-tables';
import { readDeclaredColumns, type DeclaredColumn } from '@/lib/engines/clickhouse/declared-columns';
import { readDefinitions } from '@/lib/engines/clickhouse/definitions';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import type { LiveTable } from '@/lib/engines/fingerprint';
import { assertShardsAnswer } from '@/lib/engines/sharded-table';
import type { Definition } from '@/lib/engines/snapshot';
import type { Warehouse } from '@/lib/engines/warehouse';
import type { Expression, Query } from '@/lib/sql/ast';
import { identifier, selectAll } from '@/lib/sql/build';
import { nondeterministicCalls } from '@/lib/sql/determinism';
import { selectSql } from '@/lib/sql/fragment';
import { parseCreateView, parseExpression, parseKeyList } from '@/lib/sql/parse';
import { printSelect } from '@/lib/sql/print';
import { distinctTables, tableId, type TableRef } from '@/lib/sql/table-ref';
import { qualifyTables, readsOf, type Reads } from '@/lib/sql/tables';
import { sql } from '@/lib/sql/template';
import { validateSelect } from '@/lib/sql/validate';
import { columnsOf, someNode } from '@/lib/sql/walk';
import type { SourceColumn, SourceTable, SourceTables } from './source-table';

/** All that a SELECT's rows depend on. */
export interface Sources {
  /** Those that exist. */
  tables: SourceTables;
  /** What holds the rows. A plain view is among them only if something behind it cannot be followed. */
  holders: TableRef[];
  plainViews: { table: TableRef; definition: string }[];
  live: ReadonlyMap<string, LiveTable>;
  userFunctions: string[];
}

export async function readSources(warehouse: Warehouse, query: Query): Promise<Sources> {
  const definitions = await readDefinitions(warehouse);
  const behind = (table: TableRef): ReturnType<typeof traceSources> =>
    traceSources('', onlyRead(table), 'read', definitions);
  const trace = traceSources('', readsOf(query, DEFAULT_DATABASE), 'read', definitions);
  const refs = distinctTables([...trace.passages, ...trace.sources.flatMap(({ ref, holder }) => [ref, holder])]);
  const [facts, declared, { tables: live }, userFunctions] = await Promise.all([
    readTables(warehouse, refs.map(tableId)),
    readDeclaredColumns(warehouse, refs.map(tableId)),
    readFingerprints(warehouse, refs),
    readUserFunctions(warehouse),
  ]);

  assertShardsAnswer({ tables: live }, refs);
  const spread = facts.find(({ engine }) => engine === 'Distributed');

  const tables = new Map<string, SourceTable>();
  for (const listed of facts) {
    const table = { database: listed.database, name: listed.name };
    const id = tableId(table);
    const columns = sourceColumns(declared.filter((column) => column.tableId === id));
    const state = live.get(id);
    const definition = definitions.get(id);
    const { engine, partitionKey, sortingKey } =
      state?.kind === 'partitioned' ? { ...listed, ...state.distribution, engine: state.engine } : listed;
    const copied =
      spread && listed.engine !== 'Distributed'
        ? `The shards of ${tableId(spread)} may read their own copies of ${id}, each with its own partitions`
        : null;
    tables.set(id, {
      table,
      engine,
      columns,
      partitionKey: keyOf(partitionKey),
      sortingKey: keyOf(sortingKey),
      opaque: state?.kind === 'partitioned' ? copied : (state?.reason ?? `${id} cannot be read`),
      body: definition ? await bodyOf(warehouse, definition, columns) : null,
      reaches: behind(table).sources.map(({ holder }) => tableId(holder)),
    });
  }

  const views = trace.passages.filter((table) => definitions.get(tableId(table))?.type === 'plainView');
  const blind = views.filter((view) => behind(view).externals.length > 0 || behind(view).unreadable !== null);
  const plainViews = views.map((table) => {
    const state = live.get(tableId(table));
    return { table, definition: state?.kind === 'opaque' ? (state.definition ?? '') : '' };
  });
  const holders = distinctTables([...trace.sources.map(({ holder }) => holder), ...blind]);
  return { tables, holders, plainViews, live, userFunctions };
}

function onlyRead(table: TableRef): Reads {
  const read = { table, role: 'from', via: 'name', final: false, alias: null, span: { start: 0, end: 0 } } as const;
  return { tables: [read], functions: [] };
}

/** A key that cannot be read counts as one that nothing is known of. */
function keyOf(text: string): readonly Expression[] {
  const parsed = parseKeyList(text);
  return parsed.ok ? parsed.value : [identifier(text)];
}

function sourceColumns(declared: readonly DeclaredColumn[]): SourceColumn[] {
  const isVolatile = ({ kind, expression }: DeclaredColumn): boolean => {
    if (kind !== 'ALIAS') return false;
    const parsed = parseExpression(expression);
    if (!parsed.ok || nondeterministicCalls(parsed.value).length > 0) return true;
    const named = columnsOf(parsed.value).map(({ parts }) => parts.join('.'));
    return declared.some((other) => named.includes(other.name) && isVolatile(other));
  };
  return declared.map((column) => ({
    name: column.name,
    type: column.type,
    inAsterisk: column.kind !== 'ALIAS' && column.kind !== 'MATERIALIZED',
    volatile: isVolatile(column),
  }));
}

/** A query that gives this user the same rows as the view does, with nothing cast. */
async function bodyOf(warehouse: Warehouse, view: Definition, columns: SourceColumn[]): Promise<Query | null> {
  const parsed = view.type === 'dictionary' ? null : parseCreateView(view.text);
  if (!parsed?.ok) return null;
  const { query, sqlSecurity, span } = parsed.value;
  const target = view.type === 'materializedView' ? targetOf(view) : null;
  const hidesSecret = someNode(query, (node) => node.kind === 'string' && node.value === '[HIDDEN]');
  if (!target && (hidesSecret || (sqlSecurity ?? 'INVOKER') !== 'INVOKER')) return null;
  const from =
    target && ({ kind: 'table', ...target, alias: null, final: false, sample: null, nameSpan: span, span } as const);
  const written = from ? { ...selectAll(from), columns: columns.map(({ name }) => identifier(name)) } : query;
  const validated = validateSelect(printSelect(written));
  if (!validated.ok) return null;
  const body = qualifyTables(validated.value, view.database);
  try {
    const given = await describeColumns(warehouse, sql`(${selectSql(body)})`);
    return isDeepStrictEqual(
      given,
      columns.map(({ name, type }) => ({ name, type })),
    )
      ? body
      : null;
  } catch (error) {
    if (isCodedError(error, 'WAREHOUSE_ERROR', 'WAREHOUSE_DENIED')) return null;
    throw error;
  }
}
