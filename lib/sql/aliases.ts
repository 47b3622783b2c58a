import type { Alias, Expression, Node, Select } from './ast';
import { isQuery, mapColumns, mapExpression, walk } from './walk';

/** Each alias can double an expression, so writing them out has to stop somewhere. */
const MAX_EXPANSIONS = 1000;
const MAX_CHAIN = 50;

const known = new WeakMap<Select, ReadonlyMap<string, Alias>>();

/** An alias is visible throughout its SELECT, wherever it is defined. Those of subqueries are not. */
export function aliasesOf(select: Select): ReadonlyMap<string, Alias> {
  const cached = known.get(select);
  if (cached) return cached;
  const aliases = new Map<string, Alias>();
  walk(select, (node: Node) => {
    if (node.kind === 'alias') aliases.set(node.name, node);
    // `* REPLACE (x + 1 AS x)` defines no alias.
    return node.kind === 'transformer' || (node !== select && isQuery(node)) ? 'skip' : undefined;
  });
  known.set(select, aliases);
  return aliases;
}

/**
 * Writes out the aliases of `select` that the expression mentions, and drops every AS. Within its own definition a name
 * is the column, as in `sum(x) AS x`. The aliases of ARRAY JOIN stay: they name an element, and not the array.
 */
export function expandAliases(expression: Expression, select: Select): Expression {
  const aliases = aliasesOf(select);
  const elements = select.joins.flatMap((join) => (join.kind === 'arrayJoin' ? join.items : []));
  let expansions = 0;
  const expand = (root: Expression, open: readonly string[]): Expression => {
    const enclosing = new Map<Node, string[]>();
    walk(root, (node) => {
      if (node.kind !== 'alias') return;
      walk(node, (inner) => void enclosing.set(inner, [...(enclosing.get(inner) ?? open), node.name]));
    });
    return mapColumns(root, (column) => {
      const within = enclosing.get(column) ?? open;
      const alias = column.parts.length === 1 ? aliases.get(column.parts[0] ?? '') : undefined;
      if (!alias || elements.includes(alias) || within.includes(alias.name)) return column;
      return within.length < MAX_CHAIN && ++expansions <= MAX_EXPANSIONS ? expand(alias, within) : column;
    });
  };
  return mapExpression(expand(expression, []), (node) => (node.kind === 'alias' ? node.expression : node));
}
