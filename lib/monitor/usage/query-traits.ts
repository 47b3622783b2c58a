import { expandAliases } from '@/lib/sql/aliases';
import { isAggregateCall, parseAggregateName } from '@/lib/sql/aggregates';
import type { Node, Query, Select } from '@/lib/sql/ast';
import { groupingOf } from '@/lib/sql/outputs';
import { parseSelect } from '@/lib/sql/parse';
import { tokenize } from '@/lib/sql/tokenize';
import { someNode, walk } from '@/lib/sql/walk';

/** What the log does not say of a query: its used_aggregate_functions lists some that the query never asked for. */
export interface QueryTraits {
  aggregates: boolean;
  /** Every name in it. */
  names: Set<string>;
  /** The names by which it groups or filters the rows of a table. */
  keys: Set<string>;
}

export function namesIn(nodes: readonly Node[]): string[] {
  const names: string[] = [];
  for (const root of nodes) {
    walk(root, (node) => {
      if (node.kind === 'identifier') names.push(...node.parts);
    });
  }
  return names;
}

export function aggregates(query: Query): boolean {
  return someNode(query, (node) => isAggregateCall(node) || (node.kind === 'select' && node.groupBy !== null));
}

export function traitsOf(text: string): QueryTraits {
  const parsed = parseSelect(text);
  if (!parsed.ok) return traitsOfFragment(text);
  const keys: string[] = [];
  walk(parsed.value, (node) => {
    if (node.kind === 'select' && node.from?.kind === 'table') keys.push(...keysOf(node));
  });
  return { aggregates: aggregates(parsed.value), names: new Set(namesIn([parsed.value])), keys: new Set(keys) };
}

function keysOf(select: Select): string[] {
  const filters = [select.prewhere, select.where].flatMap((filter) => (filter ? expandAliases(filter, select) : []));
  return namesIn([...filters, ...groupingOf(select).keys]);
}

/** A long query arrives cut short. */
function traitsOfFragment(text: string): QueryTraits {
  const tokens = tokenize(text);
  return {
    aggregates: tokens.some(({ kind, text, value }, i) => {
      const next = tokens[i + 1]?.value;
      return kind === 'word' && (value === 'GROUP' ? next === 'BY' : next === '(' && parseAggregateName(text) !== null);
    }),
    names: new Set(
      tokens.flatMap(({ kind, text, value }) => (kind === 'word' ? text : kind === 'quoted' ? value : [])),
    ),
    keys: new Set(),
  };
}
