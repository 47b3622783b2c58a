import { memoize } from '@/lib/core/memoize';
import type { Definition } from '@/lib/engines/snapshot';
import type { CreateView, ObjectName } from '@/lib/sql/ddl-ast';
import { maskSecrets } from '@/lib/sql/mask';
import { parseCreateView } from '@/lib/sql/parse';
import { describeSqlError } from '@/lib/sql/result';
import type { TableRef } from '@/lib/sql/table-ref';
import { readsOf, type Reads } from '@/lib/sql/tables';
import { tokenize } from '@/lib/sql/tokenize';

const NO_UUID = '00000000-0000-0000-0000-000000000000';

/** `text` has its secrets masked, and the spans of the tree point into it. */
export type Analysis = { text: string; refreshes: boolean } & (
  { ok: true; create: CreateView; reads: Reads } | { ok: false; problem: string }
);

const analyseText = memoize('view-analyses', (raw): Analysis => {
  const text = maskSecrets(raw);
  const parsed = parseCreateView(text);
  if (!parsed.ok)
    return { text, refreshes: hasRefreshClause(text), ok: false, problem: describeSqlError(parsed.error) };
  const create = parsed.value;
  const reads = readsOf(create.query, create.name.database ?? 'default');
  return { text, refreshes: create.refresh !== null, ok: true, create, reads };
});

export function analyse(definition: Definition): Analysis {
  return analyseText(definition.text);
}

/** In a stored statement it follows `CREATE MATERIALIZED VIEW db.name`. */
function hasRefreshClause(text: string): boolean {
  return tokenize(text)[6]?.value === 'REFRESH';
}

export function qualify({ database, name }: ObjectName, owner: TableRef): TableRef {
  return { database: database ?? owner.database, name };
}

function innerTableOf({ database, name, uuid }: Definition): TableRef {
  return { database, name: uuid === NO_UUID ? `.inner.${name}` : `.inner_id.${uuid}` };
}

export function targetOf(view: Definition): TableRef | null {
  const analysis = analyse(view);
  if (!analysis.ok) return view.target;
  return analysis.create.to ? qualify(analysis.create.to, view) : (view.target ?? innerTableOf(view));
}
