import { unique } from '@/lib/core/collections';
import type { TableRef } from '@/lib/sql/table-ref';
import { quoteIdentifier, sql, type Sql } from '@/lib/sql/template';
import { tokenize } from '@/lib/sql/tokenize';
import { probablyOneOf } from '../section';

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

/** A condition on query_log. A few other queries may pass it too. */
export function touchesAny(tables: readonly TableRef[]): Sql {
  const names = tables.flatMap(({ database, name }) =>
    spellings(database).flatMap((prefix) => spellings(name).map((suffix) => `${prefix}.${suffix}`)),
  );
  return sql`arrayExists(logged -> ${probablyOneOf(sql`logged`, names)}, tables)`;
}
