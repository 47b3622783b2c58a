import { isDeepStrictEqual } from 'node:util';
import type { TypedColumn } from '@/lib/engines/clickhouse/dataset-tables';
import { isRefusal } from '@/lib/engines/clickhouse/errors';
import type { Warehouse } from '@/lib/engines/warehouse';
import type { Call, Expression, Query } from '@/lib/sql/ast';
import { selectSql } from '@/lib/sql/fragment';
import { parseType } from '@/lib/sql/parse';
import { printType } from '@/lib/sql/print';
import { tableId } from '@/lib/sql/table-ref';
import { literal, sql, tableName, type Sql } from '@/lib/sql/template';
import { unwrapType } from '@/lib/sql/types';
import { walk } from '@/lib/sql/walk';
import type { Obstacle } from './alignment/obstacles';
import { restrictedSelect } from './alignment/restrict';
import { traceKey, type Origin, type Subject } from './alignment/trace';
import { columnsOfSelect, complaintOf } from './describe';
import { keyColumns, keyText } from './keys';
import { rowOriginOf } from './propose';

export type Alignment =
  { aligned: true; origin: Origin; rowOrigin: Expression[] | null } | { aligned: false; obstacles: Obstacle[] };

interface Candidate {
  query: Query;
  subject: Subject;
  columns: readonly TypedColumn[];
  userFunctions: readonly string[];
}

/** Traces the key, then has the server confirm what the trace took for granted: that nothing is cast on the way. */
export async function align(
  warehouse: Warehouse,
  candidate: Candidate,
  key: readonly Expression[],
): Promise<Alignment> {
  const { query, subject, columns } = candidate;
  const { origin, obstacles } = traceKey(subject, key);
  const all = [...obstacles, ...hiddenCode(candidate, key)];
  if (!origin || all.length > 0) return { aligned: false, obstacles: all };

  const { source } = origin;
  const typesOver = async (items: readonly Expression[], from: Sql): Promise<string[]> => {
    // The filter refuses an aggregate that the trace did not know for one.
    const select = sql`SELECT ${keyColumns(items)} FROM ${from} WHERE NOT ignore(_key_1)`;
    return (await columnsOfSelect(warehouse, select)).map(({ type }) => valueType(type));
  };
  const agree = async (overView: readonly Expression[], overSource: readonly Expression[]): Promise<boolean> =>
    isDeepStrictEqual(
      await typesOver(overView, sql`(${selectSql(query)})`),
      await typesOver(overSource, tableName(source.table)),
    );
  const unconfirmed = (message: string, fix: string): Alignment => ({
    aligned: false,
    obstacles: [{ code: 'unconfirmed', message, fix, span: null }],
  });
  try {
    const [{ key: overSource }] = origin.feeds;
    const restricted = await columnsOfSelect(warehouse, restrictedSelect(query, origin, literal([''])));
    if (!isDeepStrictEqual(restricted, columns) || !(await agree(key, overSource))) {
      const message = `The partition key, ${keyText(overSource)} in ${tableId(source.table)}, or another column changes its type or name on the way.`;
      return unconfirmed(message, 'Name every column with AS, and write out the casts that a join or a UNION implies.');
    }
    const rowOrigin = rowOriginOf(subject, source);
    return {
      aligned: true,
      origin,
      rowOrigin: rowOrigin && (await agree(rowOrigin, source.partitionKey)) ? rowOrigin : null,
    };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const message = `The SELECT cannot be limited to some partitions of ${tableId(source.table)}: ${complaintOf(error)}`;
    return unconfirmed(message, 'Give each table an alias, and name its columns by that.');
  }
}

function valueType(type: string): string {
  const parsed = parseType(type);
  return parsed.ok ? printType(unwrapType(parsed.value)) : type;
}

export function userFunctionCalls(tree: Query | Expression, userFunctions: readonly string[]): Call[] {
  const calls: Call[] = [];
  walk(tree, (node) => node.kind === 'call' && userFunctions.includes(node.name) && calls.push(node));
  return calls;
}

/** The body of a user-defined function can hold an aggregate, a window or a subquery. */
function hiddenCode({ query, subject, userFunctions }: Candidate, key: readonly Expression[]): Obstacle[] {
  const elsewhere = [...key, ...[...subject.tables.values()].flatMap(({ body }) => body ?? [])];
  return [query, ...elsewhere].flatMap((tree) =>
    userFunctionCalls(tree, userFunctions).map(({ name, span }) => ({
      code: 'user-function',
      message: `What the user-defined function ${name}() reads cannot be seen.`,
      fix: 'Write its expression out.',
      span: tree === query ? span : null,
    })),
  );
}
