import { unique } from '@/lib/core/collections';
import type { TableRef } from '@/lib/sql/table-ref';
import { param, quoteIdentifier, sql, type Sql } from '@/lib/sql/template';
import { tokenize } from '@/lib/sql/tokenize';

/** Half the server's default limit on one parameter. */
const MAX_LIST_BYTES = 65_536;

/** Splits the dotted name that `text` starts with. The logs back-quote a part where it needs that. */
export function loggedParts(text: string): string[] {
  const tokens = tokenize(text);
  const parts: string[] = [];
  for (let at = 0; at === 0 || tokens[at - 1]?.text === '.'; at += 2) {
    const token = tokens[at];
    if (token?.kind === 'word') parts.push(token.text);
    else if (token?.kind === 'quoted') parts.push(token.value);
    else break;
  }
  return parts;
}

export function loggedTable(text: string): TableRef {
  const [database = '', name = ''] = loggedParts(text);
  return { database, name };
}

// Which keywords the server quotes depends on its version.
const spellings = (name: string): string[] => unique([name, quoteIdentifier(name)]);

/** A condition on query_log. With too many tables to list, it lets through all that touch their databases. */
export function touchesAny(tables: readonly TableRef[]): Sql {
  const names = unique(
    tables.flatMap(({ database, name }) =>
      spellings(database).flatMap((prefix) => spellings(name).map((suffix) => `${prefix}.${suffix}`)),
    ),
  );
  if (Buffer.byteLength(JSON.stringify(names)) <= MAX_LIST_BYTES) {
    return sql`hasAny(tables, ${param(names, 'Array(String)')})`;
  }
  const databases = unique(tables.flatMap(({ database }) => spellings(database)));
  return sql`hasAny(databases, ${param(databases, 'Array(String)')})`;
}
