import { columnUse } from '@/lib/sql/columns';
import { expressionKey } from '@/lib/sql/normalize';
import { outputsOf } from '@/lib/sql/outputs';
import { parseSelect } from '@/lib/sql/parse';
import { printSelect } from '@/lib/sql/print';
import { recentWindows } from '@/lib/sql/recent-window';
import { readsOf } from '@/lib/sql/tables';
import { catalogOf } from './sql-corpus';

const catalog = catalogOf({ t: ['a', 'b'] });

/** Parses a SELECT, and runs every recursive pass over it. */
export function analyse(text: string) {
  const result = parseSelect(text);
  if (!result.ok) return result;
  readsOf(result.value, 'db');
  columnUse(result.value, catalog);
  recentWindows(result.value, catalog);
  for (const output of outputsOf(result.value, catalog) ?? []) expressionKey(output.expression);
  printSelect(result.value);
  return result;
}
