import { isCodedError } from '@/lib/core/errors';
import { badRequest } from '@/lib/datasets/problems';
import { DEFAULT_DATABASE } from '@/lib/datasets/user-sql';
import {
  isWrittenEverywhere,
  readComputedColumns,
  readUserFunctions,
  type ComputedColumn,
} from '@/lib/engines/clickhouse/dataset-tables';
import type { Warehouse } from '@/lib/engines/warehouse';
import type { Call, Expression, Query } from '@/lib/sql/ast';
import { nondeterministicCalls } from '@/lib/sql/determinism';
import { parseExpression } from '@/lib/sql/parse';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { readsOf } from '@/lib/sql/tables';
import { someNode, walk } from '@/lib/sql/walk';

type Tree = Query | Expression;

/** What can make SQL over some tables change while they do not, beyond the functions that it calls itself. */
export interface Hazards {
  userFunctions: string[];
  /** ALIAS columns, and defaults that can change and that some part still lacks. */
  computed: { column: ComputedColumn; expression: Expression | null }[];
}

export async function readHazards(warehouse: Warehouse, tables: readonly TableRef[]): Promise<Hazards> {
  const [columns, userFunctions] = await Promise.all([
    readComputedColumns(warehouse, tables),
    readUserFunctions(warehouse),
  ]);
  const computed: Hazards['computed'] = [];
  for (const column of columns) {
    const parsed = parseExpression(column.expression);
    const expression = parsed.ok ? parsed.value : null;
    const canChange = !expression || hazardIn(expression, userFunctions) !== null;
    // A default is computed anew at each read of a part that is older than its column.
    const isComputed = column.isAlias || (canChange && !(await isKnownWritten(warehouse, column)));
    if (isComputed) computed.push({ column, expression });
  }
  return { userFunctions, computed };
}

async function isKnownWritten(warehouse: Warehouse, column: ComputedColumn): Promise<boolean> {
  try {
    return await isWrittenEverywhere(warehouse, column);
  } catch (error) {
    if (isCodedError(error, 'WAREHOUSE_DENIED')) return false;
    throw error;
  }
}

export function isRepeatable(hazards: Hazards, trees: readonly Tree[]): boolean {
  return findHazard(hazards, trees) === null;
}

/** Refuses SQL whose result can change while `tables` do not, looking into the computed columns that it names. */
export async function assertRepeatable(
  warehouse: Warehouse,
  tables: TableRef[],
  trees: readonly Tree[],
): Promise<void> {
  const found = findHazard(await readHazards(warehouse, tables), trees);
  if (!found) return;
  const { cause, remedy = 'Leave that out of the rollup or the dataset.' } = found;
  throw badRequest(`The rollup would depend on ${cause}, which can change while its tables do not. ${remedy}`);
}

function findHazard(
  { userFunctions, computed }: Hazards,
  trees: readonly Tree[],
): { cause: string; remedy?: string } | null {
  for (const tree of trees) {
    const cause = hazardIn(tree, userFunctions);
    if (cause) return { cause };
  }
  for (const { column, expression } of columnsNamed(trees, computed)) {
    const hazard = expression ? hazardIn(expression, userFunctions) : 'an unreadable expression';
    if (!hazard) continue;
    if (column.isAlias) return { cause: `${hazard} in the ALIAS column "${column.name}"` };
    const table = tableId({ database: column.database, name: column.table });
    const remedy = `Run MATERIALIZE COLUMN for it on ${table}, and check that the user may read system.parts_columns.`;
    return { cause: `${hazard} in the default of "${column.name}"`, remedy };
  }
  return null;
}

function hazardIn(tree: Tree, userFunctions: readonly string[]): string | null {
  const [changing] = nondeterministicCalls(tree);
  if (changing) return `${changing.name}()`;
  const outside = readsOf(tree, DEFAULT_DATABASE).functions.find(({ kind }) => kind !== 'generator');
  if (outside) return `the table function ${outside.name}()`;
  const own: Call[] = [];
  walk(tree, (node) => node.kind === 'call' && userFunctions.includes(node.name) && own.push(node));
  return own[0] ? `the user-defined function ${own[0].name}()` : null;
}

/** By name alone, which can only find too many. Includes those that an ALIAS among them names in turn. */
function columnsNamed(trees: readonly Tree[], columns: Hazards['computed']): Hazards['computed'] {
  const named = columns.filter(({ column: { name } }) =>
    trees.some((tree) =>
      someNode(
        tree,
        (node) =>
          node.kind === 'identifier' &&
          [...node.parts, node.parts.join('.'), node.parts.slice(1).join('.')].includes(name),
      ),
    ),
  );
  if (named.length === 0) return [];
  const aliases = named.flatMap(({ column, expression }) => (column.isAlias && expression ? [expression] : []));
  return [
    ...named,
    ...columnsNamed(
      aliases,
      columns.filter((column) => !named.includes(column)),
    ),
  ];
}
