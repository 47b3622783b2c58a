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

/** Refuses SQL whose result can change while `tables` do not, looking into the computed columns that it names. */
export async function assertRepeatable(
  warehouse: Warehouse,
  tables: TableRef[],
  trees: readonly Tree[],
): Promise<void> {
  const [computed, userFunctions] = await Promise.all([
    readComputedColumns(warehouse, tables),
    readUserFunctions(warehouse),
  ]);
  const refuse = (cause: string, remedy = 'Leave that out of the rollup or the dataset.'): Error =>
    badRequest(`The rollup would depend on ${cause}, which can change while its tables do not. ${remedy}`);

  for (const tree of trees) {
    const hazard = hazardIn(tree, userFunctions);
    if (hazard) throw refuse(hazard);
  }
  for (const { column, expression } of columnsNamed(trees, computed)) {
    const hazard = expression ? hazardIn(expression, userFunctions) : 'an unreadable expression';
    if (!hazard) continue;
    if (column.isAlias) throw refuse(`${hazard} in the ALIAS column "${column.name}"`);
    // A default is computed anew at each read of a part that is older than its column.
    if (await isWrittenEverywhere(warehouse, column)) continue;
    const table = tableId({ database: column.database, name: column.table });
    throw refuse(`${hazard} in the default of "${column.name}"`, `Run MATERIALIZE COLUMN for it on ${table}.`);
  }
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
function columnsNamed(
  trees: readonly Tree[],
  columns: readonly ComputedColumn[],
): { column: ComputedColumn; expression: Expression | null }[] {
  const named = columns.filter(({ name }) =>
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
  const found = named.map((column) => {
    const parsed = parseExpression(column.expression);
    return { column, expression: parsed.ok ? parsed.value : null };
  });
  const aliases = found.flatMap(({ column, expression }) => (column.isAlias && expression ? [expression] : []));
  return [
    ...found,
    ...columnsNamed(
      aliases,
      columns.filter((column) => !named.includes(column)),
    ),
  ];
}
