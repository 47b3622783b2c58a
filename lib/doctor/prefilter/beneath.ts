import type { CreateView } from '@/lib/sql/ddl-ast';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { readsOf, type ReadRole, type Reads } from '@/lib/sql/tables';
import type { JoinCatalog } from './types';

/** The tables, and the names of the table functions, that the server can move a condition down to. */
export interface Beneath {
  tables: TableRef[];
  functions: string[];
}

const givesRows = ({ role }: { role: ReadRole }): boolean => role !== 'subquery' && role !== 'lookup';

function directly({ tables, functions }: Reads): Beneath {
  return {
    tables: tables.filter((read) => givesRows(read) && read.via === 'name').map(({ table }) => table),
    functions: functions
      .filter((read) => givesRows(read) && read.kind !== 'generator' && read.name !== 'dictionary')
      .map(({ name }) => name),
  };
}

/** A plain view stands for its SELECT, and a materialized one for its target. */
export function beneathView({ materialized, to, query }: CreateView, database: string): Beneath {
  if (!materialized) return directly(readsOf(query, database));
  return { tables: to ? [{ database: to.database ?? database, name: to.name }] : [], functions: [] };
}

/** Through views too, as far as the catalog has them. */
export function beneath(reads: Reads, { viewOf }: JoinCatalog): Beneath {
  const { tables, functions } = directly(reads);
  const found = new Map(tables.map((table) => [tableId(table), table]));
  // The loop reaches what it adds, and each table once.
  for (const table of found.values()) {
    const view = viewOf?.(table);
    if (!view) continue;
    const inner = beneathView(view, table.database);
    for (const each of inner.tables) found.set(tableId(each), each);
    functions.push(...inner.functions);
  }
  return { tables: [...found.values()], functions };
}
