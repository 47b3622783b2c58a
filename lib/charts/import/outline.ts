import { MAX_LIMIT } from '@/lib/datasets/query-schema';
import { hasAggregate, isAggregateCall } from '@/lib/sql/aggregates';
import type { Expression, Node, Select } from '@/lib/sql/ast';
import { binary } from '@/lib/sql/build';
import { conjuncts, withoutAlias } from '@/lib/sql/expressions';
import { expressionKey } from '@/lib/sql/normalize';
import { groupingOf } from '@/lib/sql/outputs';
import { printExpression } from '@/lib/sql/print';
import { children, columnsOf, isExpression } from '@/lib/sql/walk';
import type { Findings } from './findings';
import type { Qualifier } from './sources';

export interface OutputColumn {
  name: string;
  /** Null when the SELECT gives it none. */
  alias: string | null;
  expression: Expression;
}

/** What a SELECT asks of its rows, with aliases and positions written out and every column qualified. */
export interface Outline {
  columns: OutputColumn[];
  keys: Expression[];
  /** Those on single rows, from PREWHERE, WHERE and HAVING. */
  conditions: Expression[];
  having: Expression[];
  order: { expression: Expression; descending: boolean }[];
  limit?: number;
  offset?: number;
}

/** Names what keeps a SELECT from being a chart, whatever its tables hold. */
export function checkColumns(select: Select, findings: Findings): void {
  if (!groupingOf(select).aggregates && !select.distinct) {
    const span = select.columns[0]?.span ?? select.span;
    findings.problem(
      'no-aggregate',
      span,
      'A chart shows groups of rows, and this SELECT lists single rows. Add an aggregate, such as count().',
    );
    return;
  }
  for (const { kind, span } of select.columns) {
    if (kind === 'asterisk' || kind === 'columns') findings.problem('asterisk', span, 'Name the columns one by one.');
  }
}

export function outlineOf(select: Select, qualify: Qualifier, findings: Findings): Outline {
  const columns = select.columns.map((column) => {
    const alias = column.kind === 'alias' ? column.name : null;
    const name = alias ?? (column.kind === 'identifier' ? column.parts.at(-1) : null) ?? printExpression(column);
    return { name, alias, expression: qualify(column) };
  });
  const shown = columns.map(({ expression }) => expression);
  const keys = keysOf(select, shown, qualify, findings);

  const where = [select.prewhere, select.where].flatMap((clause) => termsOf(clause && qualify(clause)));
  for (const { span } of [...where, ...keys].filter(hasAggregate)) {
    findings.problem(
      'invalid',
      span,
      'WHERE and GROUP BY cannot use an aggregate. If an alias hides a column, qualify the column.',
    );
  }
  const having = termsOf(select.having && qualify(select.having));
  const order = select.orderBy.flatMap(({ expression, descending }) => {
    const position = expression.kind === 'number' ? shown[Number(expression.text) - 1] : undefined;
    const expressions = expression.kind === 'all' ? shown : [position ?? qualify(expression)];
    return expressions.map((item) => ({ expression: item, descending }));
  });
  const grouped = new Set(keys.map(expressionKey));
  for (const expression of [...shown, ...having, ...order.map((item) => item.expression)]) {
    for (const { span } of ungrouped(expression, grouped, new Set(columnsOf(expression)))) {
      findings.problem('ungrouped', span, 'This column is neither aggregated nor in GROUP BY. Add it to GROUP BY.');
    }
  }
  return {
    columns,
    keys,
    conditions: [...where, ...having.filter((condition) => !hasAggregate(condition))],
    having: having.filter(hasAggregate),
    order,
    limit: limitOf(select.limit, findings),
    offset: countOf(select.offset, findings),
  };
}

function keysOf(select: Select, shown: Expression[], qualify: Qualifier, findings: Findings): Expression[] {
  const { aggregates, keys } = groupingOf(select);
  if (!aggregates) return shown;
  // groupingOf has written out the aliases, and a second pass would take `f(x) AS x` for f(f(x)).
  const qualified = keys.map((key) => qualify(key, 'expanded'));
  const isShown = (key: Expression): boolean => shown.some((column) => expressionKey(column) === expressionKey(key));
  const hidden = qualified.find((key) => !isShown(key));
  if (select.distinct && hidden) {
    findings.problem(
      'distinct',
      hidden.span,
      'DISTINCT would merge groups that differ only in this key. Select the key, or remove DISTINCT.',
    );
  }
  return qualified;
}

/** The conditions that must all hold, with each BETWEEN as its two bounds. */
function termsOf(condition: Expression | null): Expression[] {
  return conjuncts(condition).flatMap((term) => {
    if (term.kind !== 'between' || term.negated) return term;
    const { operand, low, high, span } = term;
    return [binary('>=', operand, low), binary('<=', operand, high)].map((bound) => ({ ...bound, span }));
  });
}

function ungrouped(node: Node, keys: ReadonlySet<string>, columns: ReadonlySet<Node>): Node[] {
  if (isAggregateCall(node) || (isExpression(node) && keys.has(expressionKey(node)))) return [];
  return columns.has(node) ? [node] : children(node).flatMap((child) => ungrouped(child, keys, columns));
}

function countOf(written: Expression | null, findings: Findings): number | undefined {
  if (written === null) return undefined;
  const value = withoutAlias(written);
  const count = value.kind === 'number' ? Number(value.text) : NaN;
  if (Number.isInteger(count) && count >= 0) return count;
  findings.problem('limit', written.span, 'Write a whole number for LIMIT and OFFSET.');
  return undefined;
}

function limitOf(written: Expression | null, findings: Findings): number | undefined {
  const limit = countOf(written, findings);
  if (!written || limit === undefined || limit <= MAX_LIMIT) return limit;
  const message = `A chart has at most ${MAX_LIMIT.toLocaleString('en')} rows, so this limit is left out. An answer that is cut says so.`;
  findings.difference('limit', written.span, message);
  return undefined;
}
