import { hasAggregate, hasWindow, isAggregateCall } from './aggregates';
import { expandAliases } from './aliases';
import type { Expression, Query, Select } from './ast';
import { branchesOf, tupleItems } from './expressions';
import { expressionKey } from './normalize';
import type { Catalog, Sources } from './resolver/relation';
import { Resolver } from './resolver/resolver';
import { children, columnsOf, isExpression } from './walk';

export interface Output {
  readonly name: string;
  /** With the aliases of its SELECT written out. */
  readonly expression: Expression;
  readonly sources: Sources;
}

/**
 * Null when an asterisk or a pattern stands for columns that cannot be told. An asterisk stands for every column in the
 * catalog, ALIAS and MATERIALIZED ones too. A set operation has the names and expressions of its first branch.
 */
export function outputsOf(query: Query, catalog: Catalog): Output[] | null {
  const { columns, open } = new Resolver(query, catalog).result;
  const [select] = branchesOf(query);
  if (open || select === undefined) return null;
  return columns.map(({ name, expression, sources }) => ({
    name,
    expression: expandAliases(expression, select),
    sources,
  }));
}

export interface Grouping {
  readonly aggregates: boolean;
  /** With aliases, positions and ALL written out. Of grouping sets, every key of any set. */
  readonly keys: Expression[];
}

export function groupingOf(select: Select): Grouping {
  const expand = (expression: Expression): Expression => expandAliases(expression, select);
  const { groupBy, having, qualify, orderBy } = select;
  const columns = select.columns.map(expand);
  if (groupBy === null) {
    const others = [having, qualify, ...orderBy.map(({ expression }) => expression)].filter((other) => other !== null);
    return { aggregates: [...columns, ...others.map(expand)].some(hasAggregate), keys: [] };
  }
  const written =
    groupBy.mode === 'sets' || groupBy.keys.length === 1 ? groupBy.keys.flatMap(tupleItems) : groupBy.keys;
  const keys =
    groupBy.keys.length === 0
      ? columns.flatMap(unaggregatedParts)
      : written.map((key) => (key.kind === 'number' ? columns[Number(key.text) - 1] : undefined) ?? expand(key));
  return { aggregates: true, keys: [...new Map(keys.map((key) => [expressionKey(key), key])).values()] };
}

/** What GROUP BY ALL takes from one column: its largest parts that are outside any aggregate. */
function unaggregatedParts(expression: Expression): Expression[] {
  if (!hasAggregate(expression) && !hasWindow(expression)) return columnsOf(expression).length > 0 ? [expression] : [];
  return isAggregateCall(expression) ? [] : children(expression).filter(isExpression).flatMap(unaggregatedParts);
}
