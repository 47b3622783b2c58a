import { listed } from '@/lib/datasets/problems';
import type { TypedColumn } from '@/lib/engines/clickhouse/dataset-tables';
import type { Warehouse } from '@/lib/engines/warehouse';
import { hasAggregate, hasWindow } from '@/lib/sql/aggregates';
import type { Expression } from '@/lib/sql/ast';
import { nondeterministicCalls } from '@/lib/sql/determinism';
import { tupleItems } from '@/lib/sql/expressions';
import { expressionSql } from '@/lib/sql/fragment';
import { parseKeyList } from '@/lib/sql/parse';
import { printExpression } from '@/lib/sql/print';
import { identifier, joinSql, sql, type Sql } from '@/lib/sql/template';
import { familyOf } from '@/lib/sql/types';
import { validateExpression } from '@/lib/sql/validate';
import { columnsOf, someNode } from '@/lib/sql/walk';
import { describeWritten } from './describe';
import { mistakes, remark, type Field } from './remarks';
import type { KeyInput, Remark } from './schema';

export interface Key extends Field {
  items: readonly Expression[];
}

export function keyText(items: readonly Expression[]): string {
  const list = items.map(printExpression).join(', ');
  return items.length > 1 ? `(${list})` : list;
}

/** Null when it was left out. */
export function readKey(name: Key['name'], input: KeyInput, columns: readonly TypedColumn[]): Key | null {
  if (input === undefined || input === null) return null;
  const field = { name, text: typeof input === 'string' ? input : input.join(', ') };
  const parsed = parseKeyList(field.text);
  if (!parsed.ok) {
    const { offset, message } = parsed.error;
    throw mistakes([remark(field, { start: offset, end: Math.max(offset, field.text.length) }, 'syntax', message)]);
  }
  const items = parsed.value.flatMap(tupleItems);
  const problems = items.flatMap((item) => itemProblem(field, item, columns) ?? []);
  if (problems.length > 0) throw mistakes(problems);
  return { ...field, items };
}

function itemProblem(field: Field, item: Expression, columns: readonly TypedColumn[]): Remark | null {
  const validated = validateExpression(printExpression(item));
  const [diagnostic] = validated.ok ? [] : validated.diagnostics;
  if (diagnostic) {
    const isRead = diagnostic.code === 'subquery' || diagnostic.code === 'table-access';
    return remark(field, item.span, diagnostic.code, isRead ? 'A key cannot read a table.' : diagnostic.message);
  }
  const names = columns.map(({ name }) => name);
  const used = columnsOf(item);
  const stranger = used.find(({ parts }) => !names.includes(parts.join('.')) && !names.includes(parts[0] ?? ''));
  if (stranger) {
    const message = `"${stranger.parts.join('.')}" is not a column of the view.`;
    return remark(field, stranger.span, 'unknown-column', message, `Select it, or use one of ${listed(names)}.`);
  }
  const [changing] = nondeterministicCalls(item);
  if (changing)
    return remark(field, changing.span, 'changing-key', `A key cannot call ${changing.name}(), whose value changes.`);
  if (
    hasAggregate(item) ||
    hasWindow(item) ||
    someNode(item, (node) => node.kind === 'call' && node.name === 'arrayJoin')
  ) {
    return remark(
      field,
      item.span,
      'key',
      'A key is computed from one row of the view.',
      'Select that value under a name, and use the name.',
    );
  }
  return used.length > 0
    ? null
    : remark(field, item.span, 'key', 'A key cannot be a constant.', 'Name a column, or leave the key empty.');
}

/** The items under names that no column has. */
export function keyColumns(items: readonly Expression[]): Sql {
  return joinSql(items.map((item, i) => sql`${expressionSql(item)} AS ${identifier(`_key_${i + 1}`)}`));
}

const KEY_WORDS: Partial<Record<Key['name'], string>> = { partitionBy: 'partition', clusterBy: 'bucket' };

/** Refuses the types that MergeTree would. */
export async function assertKeyTypes(
  warehouse: Warehouse,
  select: Sql,
  key: Key,
  { mayBeNull = true } = {},
): Promise<void> {
  if (key.items.length === 0) return;
  const columns = await describeWritten(
    warehouse,
    sql`SELECT ${keyColumns(key.items)} FROM (${select})`,
    key,
    key.items,
  );
  const problems = columns.flatMap(({ type }, i) => {
    const family = familyOf(type);
    const unfit =
      family === 'aggregate' ||
      (!mayBeNull && type.includes('Nullable(')) ||
      /^(JSON|Dynamic|Variant)\b/.test(type) ||
      (family === 'float' && key.name === 'partitionBy');
    const message = `A ${KEY_WORDS[key.name] ?? 'sort'} key cannot have the type ${type}.`;
    return unfit ? remark(key, key.items[i]?.span ?? null, 'key', message, 'Convert it, or use another column.') : [];
  });
  if (problems.length > 0) throw mistakes(problems);
}
