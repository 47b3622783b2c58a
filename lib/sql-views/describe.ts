import type { TypedColumn } from '@/lib/engines/clickhouse/dataset-tables';
import { isRefusal } from '@/lib/engines/clickhouse/errors';
import type { Settings, Warehouse } from '@/lib/engines/warehouse';
import { asCall } from '@/lib/sql/as-call';
import type { Node, Span } from '@/lib/sql/ast';
import { sql, type Sql } from '@/lib/sql/template';
import { isExpression, walk } from '@/lib/sql/walk';
import { mistakes, remark, type Field } from './remarks';

/** Alignment reads names and joins as they are with these defaults, so no profile may change them. */
export const SELECT_SETTINGS: Settings = { prefer_column_name_to_alias: 0, join_default_strictness: 'ALL' };

/** A server's complaint without the query, which it repeats in a form that the user did not write. */
export function complaintOf({ message }: Error): string {
  const [complaint = ''] = message.split(/[.:,]? (?:[Ii]n scope|[Ii]n query|[Ww]hile processing|[Ww]hile executing)\b/);
  const hint = /Maybe you meant: \[[^\]]*\]/.exec(message)?.[0];
  const sentence = complaint.replace(/\.?\s*(\([A-Z_]+\))?$/, '.');
  return hint && !sentence.includes(hint) ? `${sentence} ${hint}.` : sentence;
}

export async function columnsOfSelect(warehouse: Warehouse, select: Sql): Promise<TypedColumn[]> {
  const options = { purpose: 'check', settings: SELECT_SETTINGS } as const;
  const columns = await warehouse.rows<TypedColumn>(sql`DESCRIBE (${select})`, options);
  return columns.map(({ name, type }) => ({ name, type }));
}

/** A refusal is a mistake in `field`, whose text was parsed into `trees`. */
export async function describeWritten(
  warehouse: Warehouse,
  select: Sql,
  field: Field,
  trees: readonly Node[],
): Promise<TypedColumn[]> {
  try {
    return await columnsOfSelect(warehouse, select);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const complaint = complaintOf(error);
    throw mistakes([remark(field, culprit(complaint, trees) ?? trees[0]?.span ?? null, 'server', complaint)]);
  }
}

/** The server gives no position, so this takes the first name in its message that the text has. */
function culprit(complaint: string, trees: readonly Node[]): Span | undefined {
  const places = new Map<string, Span>();
  for (const tree of trees) {
    walk(tree, (node) => {
      const name = node.kind === 'identifier' ? node.parts.join('.') : isExpression(node) ? asCall(node)?.name : null;
      const earlier = name ? places.get(name) : undefined;
      if (name && (!earlier || node.span.start < earlier.start)) places.set(name, node.span);
    });
  }
  const mentions = complaint.matchAll(/[`']([^`']+)[`']|[Ff]unction (\w+)/g);
  return [...mentions]
    .map(([, quoted, called]) => quoted ?? called ?? '')
    .flatMap((name) => [name, name.split('.').at(-1) ?? ''])
    .map((name) => places.get(name))
    .find((span) => span !== undefined);
}
