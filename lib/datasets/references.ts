import type { Identifier } from '@/lib/sql/ast';
import { identifier } from '@/lib/sql/build';
import { parseExpression } from '@/lib/sql/parse';
import { printExpression } from '@/lib/sql/print';
import { columnsOf, mapColumns } from '@/lib/sql/walk';
import type { References, ReferencesQuestion } from './schema';

/** The parts of each column or measure that an expression names. None if it does not parse. */
export function namesRead(text: string): string[][] {
  const parsed = parseExpression(text);
  return parsed.ok ? columnsOf(parsed.value).map(({ parts }) => [...parts]) : [];
}

/** An expression that does not use the alias keeps its text. */
function withAlias(text: string, { from, to }: { from: string; to: string }): string {
  const parsed = parseExpression(text);
  const isAffected = ({ parts }: Identifier): boolean => parts.length > 1 && parts[0] === from;
  if (!parsed.ok || !columnsOf(parsed.value).some(isAffected)) return text;
  return printExpression(
    mapColumns(parsed.value, (column) => (isAffected(column) ? identifier(to, ...column.parts.slice(1)) : column)),
  );
}

export function readReferences({ expressions, rename }: ReferencesQuestion): References {
  return {
    expressions: expressions.map((text) => {
      const sql = rename ? withAlias(text, rename) : text;
      return { sql, names: namesRead(sql) };
    }),
  };
}
