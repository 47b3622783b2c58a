import { isAggregateCall } from '@/lib/sql/aggregates';
import { asCall } from '@/lib/sql/as-call';
import type { Expression, Node, Span, TableName } from '@/lib/sql/ast';
import { identifier } from '@/lib/sql/build';
import { nondeterministicCalls } from '@/lib/sql/determinism';
import { conjuncts } from '@/lib/sql/expressions';
import { canonicalName } from '@/lib/sql/function-names';
import { expressionKey } from '@/lib/sql/normalize';
import { tableId } from '@/lib/sql/table-ref';
import { familyOf } from '@/lib/sql/types';
import { children, columnsOf, isExpression, mapColumns, someNode, walk } from '@/lib/sql/walk';
import { type SourceColumn, type SourceTable } from '../source-table';
import { determines, isRounding } from './determines';
import { isWidened, slotOf, whatWasLost } from './marks';
import type { Obstacle } from './obstacles';
import type { SelectNames } from './select-names';

const MAX_KEY_NODES = 5000;

export const FROM_ONE_TABLE = 'Partition by an expression over the columns of one MergeTree table.';

export function tooLarge(): Obstacle {
  return { code: 'untraceable', message: 'The query is too large to follow.', fix: 'Split it into views.', span: null };
}

/** Why a key, resolved in one SELECT, is not a function of one row of one of its tables. */
export function keyProblem(key: readonly Expression[], names: SelectNames): Obstacle | null {
  let nodes = 0;
  if (key.some((item) => someNode(item, () => ++nodes > MAX_KEY_NODES))) return tooLarge();
  const problems: Obstacle[] = [];
  const add = (code: string, what: string, span: Span | null, fix = FROM_ONE_TABLE): void =>
    void problems.push({ code, message: `The partition key comes from ${what}.`, fix, span });
  for (const item of key) {
    walk(item, (node) => {
      const what = whatWasLost(node);
      if (what !== null) add('untraceable', what, node.span);
      if (castShows(node)) add('untraceable', 'a column that USING may cast', null, 'Join with ON instead of USING.');
      if (node.kind !== 'call') return;
      if (isAggregateCall(node))
        add('aggregate', `the aggregate ${node.name}()`, node.span, 'Partition by a GROUP BY key.');
      if (node.over !== null) add('window', `the window function ${node.name}()`, node.span);
      if (canonicalName(node.name) === 'arrayJoin') add('untraceable', 'an element of arrayJoin()', node.span);
    });
    for (const call of nondeterministicCalls(item)) {
      add('changing-key', `${call.name}(), which can change while the source does not`, call.span);
    }
  }
  const [column, ...others] = key.flatMap(columnsOf);
  const stranger = column && others.find((other) => slotOf(other).relation !== slotOf(column).relation);
  if (stranger) add('two-tables', 'two tables', stranger.span);
  if (!column) add('constant-key', 'no column of a table', names.select.columns[0]?.span ?? null);
  return problems[0] ?? null;
}

/** Whether the node's value could depend on the type that USING gives its operand, as a hash or a text does. */
function castShows(node: Node): boolean {
  if (isWidened(node) || !children(node).some(isWidened)) return false;
  const name = isExpression(node) ? asCall(node)?.name : undefined;
  return name === undefined || !(isRounding(name) || name === 'modulo' || name === 'intDiv');
}

export function tableProblems(source: SourceTable, node: TableName, key: readonly Expression[]): Obstacle[] {
  const { span } = node;
  const id = tableId(source.table);
  const volatile = volatileColumnIn(key, source);
  if (volatile) {
    const message = `The partition key comes from the ALIAS column "${volatile.name}", which can change while ${id} does not.`;
    return [{ code: 'changing-key', message, fix: 'Partition by a stored column.', span }];
  }
  if (source.columns.some(({ name }) => name === '_partition_id')) {
    const message = `${id} has a column "_partition_id", which hides the ids of its partitions.`;
    return [{ code: 'no-partitions', message, fix: 'Rename that column.', span }];
  }
  // FINAL groups by the sorting key. The other folding engines compute values that no stored row has.
  const keepsStoredRows = /(Replacing|Collapsing)MergeTree$/.test(source.engine);
  const staysInPartition = keepsStoredRows && determines(source.sortingKey, source.partitionKey);
  if (!node.final || staysInPartition || determines(source.sortingKey, key)) return [];
  const message = `With FINAL, a row of ${id} can be replaced by one of another partition.`;
  return [{ code: 'final', message, fix: `Partition by columns of the sorting key of ${id}.`, span }];
}

function columnsIn(items: readonly Expression[], { columns }: SourceTable): SourceColumn[] {
  const used = items.flatMap(columnsOf).map(({ parts }) => parts[0]);
  return columns.filter(({ name }) => used.includes(name));
}

export function volatileColumnIn(items: readonly Expression[], source: SourceTable): SourceColumn | undefined {
  return columnsIn(items, source).find(({ volatile }) => volatile);
}

/** Whether some rows could make the key throw: it computes with text, divides or casts. */
export function canFail(key: readonly Expression[], source: SourceTable): boolean {
  const computed = key.filter(({ kind }) => kind !== 'identifier');
  const isRisky = (node: Node): boolean => {
    const name = isExpression(node) ? asCall(node)?.name : undefined;
    return node.kind === 'cast' || ['intDiv', 'modulo', 'CAST', 'accurateCast'].includes(name ?? '');
  };
  return (
    columnsIn(computed, source).some(({ type }) => familyOf(type) === 'string') ||
    computed.some((item) => someNode(item, isRisky))
  );
}

/** The conditions of a SELECT that one row of its table number `relation` decides alone. */
export function ownFilters(names: SelectNames, relation: number): Expression[] {
  return [names.select.prewhere, names.select.where]
    .flatMap(conjuncts)
    .map((condition) => names.resolve(condition))
    .filter((condition) => !keyProblem([condition], names) && !someNode(condition, isWidened))
    .filter((condition) => columnsOf(condition).every((column) => slotOf(column).relation === relation));
}

/** A set operation casts nothing on the way to keys of one shape, which differ only in columns of the same type. */
export function shapeOf(key: readonly Expression[], source: SourceTable): string {
  const typeOf = (column: Expression): Expression => identifier(columnsIn([column], source)[0]?.type ?? '');
  const isLiteral = ({ kind }: Expression): boolean => kind === 'string' || kind === 'number';
  return key.map((item) => (isLiteral(item) ? item.kind : expressionKey(mapColumns(item, typeOf)))).join();
}
