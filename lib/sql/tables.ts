import type { Cte, Expression, Identifier, Node, Query, Span, TableExpression } from './ast';
import { setOperand, tableExpressionsOf } from './expressions';
import { branchScopes, findCte, scopeChain, type Scope } from './scope';
import {
  lookupKind,
  mergePattern,
  namedTable,
  tableArgument,
  tableFunctionKind,
  viewedQuery,
  type TableFunctionKind,
  type TablePattern,
} from './table-functions';
import { distinctTables, tableId, type TableRef } from './table-ref';
import { children, isQuery, mapQuery } from './walk';

/**
 * - `from`: the leftmost table, through subqueries and CTEs. Inserts into it, and no other, fire an incremental view.
 * - `union`: the leftmost table of a later branch of a set operation.
 * - `join`: on the right of a join.
 * - `subquery`: read by IN, EXISTS or a scalar subquery.
 * - `lookup`: read by `dictGet`, `joinGet` and their kin.
 */
export type ReadRole = 'from' | 'union' | 'join' | 'subquery' | 'lookup';

export interface TableRead {
  readonly table: TableRef;
  readonly role: ReadRole;
  readonly via: 'name' | 'dictionary' | 'joinGet' | 'function';
  readonly final: boolean;
  readonly alias: string | null;
  /** The name alone. */
  readonly span: Span;
}

export interface FunctionRead {
  readonly name: string;
  readonly role: ReadRole;
  readonly kind: TableFunctionKind;
  readonly pattern: TablePattern | null;
  readonly span: Span;
}

export interface Reads {
  /** One for each mention and role. A CTE that nothing uses reads nothing. */
  readonly tables: TableRead[];
  readonly functions: FunctionRead[];
}

interface Place {
  readonly scope: Scope | null;
  readonly role: ReadRole;
  readonly openCtes: readonly Cte[];
}

export function readsOf(root: Query | Expression, defaultDatabase: string): Reads {
  const reads: Reads = { tables: [], functions: [] };
  const visited = new Map<Cte, ReadRole[]>();
  const names: [string, Place][] = [];

  const add = (table: TableRef | null, read: Pick<TableRead, 'role' | 'via' | 'span'> & Partial<TableRead>): void => {
    if (table) reads.tables.push({ table, final: false, alias: null, ...read });
  };

  /** False when no CTE has that name. */
  const visitCte = (name: string, { scope, role, openCtes }: Place): boolean => {
    const binding = findCte(name, scope, openCtes);
    if (binding === null) return false;
    const { cte } = binding;
    const roles = visited.get(cte) ?? [];
    if (roles.includes(role) || openCtes.includes(cte)) return true;
    visited.set(cte, [...roles, role]);
    visitQuery(cte.query, { scope: binding.scope, role, openCtes: [...openCtes, cte] });
    return true;
  };

  const visitQuery = (query: Query, place: Place): void => {
    branchScopes(query, place.scope).forEach((scope, branch) => {
      const role = branch > 0 && place.role === 'from' ? 'union' : place.role;
      tableExpressionsOf(scope.select).forEach((table, position) => {
        visitTable(table, { ...place, scope, role: position > 0 && role !== 'subquery' ? 'join' : role });
      });
      for (const child of children(scope.select)) visitNode(child, { ...place, scope, role: 'subquery' });
    });
  };

  const visitTable = (node: TableExpression, place: Place): void => {
    const { role } = place;
    const { final, alias } = node;
    if (node.kind === 'table') {
      if (node.database === null && visitCte(node.name, place)) return;
      const table = { database: node.database ?? defaultDatabase, name: node.name };
      add(table, { role, via: 'name', final, alias, span: node.nameSpan });
      return;
    }
    if (node.kind === 'derivedTable') {
      visitQuery(node.query, place);
      return;
    }
    const query = viewedQuery(node);
    if (query) {
      visitQuery(query, place);
      return;
    }
    const { name, span } = node;
    const kind = tableFunctionKind(name);
    reads.functions.push({ name, role, kind, pattern: mergePattern(node, defaultDatabase), span });
    const via = name === 'dictionary' ? name : 'function';
    add(tableArgument(node, defaultDatabase), { role, via, final, alias, span });
    // A query given to `remote()` names the tables of another server.
    if (kind !== 'external') for (const argument of node.args) visitNode(argument, { ...place, role: 'subquery' });
  };

  const visitNode = (node: Node, place: Place, parameters: readonly string[] = []): void => {
    if (isQuery(node)) {
      visitQuery(node, place);
      return;
    }
    if (['cte', 'table', 'derivedTable', 'tableFunction'].includes(node.kind)) return;
    const set = setOperand(node);
    if (set?.kind === 'identifier' && !parameters.includes(set.parts[0] ?? '') && !isLocalName(set, place)) {
      add(namedTable(set, defaultDatabase), { role: 'subquery', via: 'name', span: set.span });
    }
    if (set?.kind === 'identifier') visitCte(set.parts.join('.'), place);
    if (node.kind === 'identifier') names.push([node.parts.join('.'), place]);
    const via = node.kind === 'call' ? lookupKind(node) : null;
    const source = node.kind === 'call' ? node.args[0] : undefined;
    if (via && source) {
      add(namedTable(aliased(source, place.scope), defaultDatabase), { role: 'lookup', via, span: source.span });
    }
    const inner = node.kind === 'lambda' ? [...parameters, ...node.parameters] : parameters;
    for (const child of children(node)) visitNode(child, place, inner);
  };

  visitNode(root, { scope: null, role: isQuery(root) ? 'from' : 'subquery', openCtes: [] });
  // A CTE can stand as a scalar. When it is read as a table too, the name is far more likely one of its columns.
  for (const [name, place] of names) {
    const binding = findCte(name, place.scope, place.openCtes);
    if (binding && !visited.has(binding.cte)) visitCte(name, place);
  }
  return reads;
}

/** Whether a name after IN is a CTE, an alias or a qualified column. A bare column cannot be told from a table. */
function isLocalName({ parts: [head = '', ...rest] }: Identifier, { scope, openCtes }: Place): boolean {
  if (rest.length === 0) {
    return findCte(head, scope, openCtes) !== null || scopeChain(scope).some(({ aliases }) => aliases.has(head));
  }
  return scopeChain(scope)
    .flatMap(({ select }) => tableExpressionsOf(select))
    .some(
      (table) => table.alias === head || (table.kind === 'table' && table.name === head && table.database !== head),
    );
}

function aliased(node: Expression, scope: Scope | null): Expression {
  if (node.kind === 'alias') return node.expression;
  const name = node.kind === 'identifier' ? node.parts.join('.') : '';
  return scopeChain(scope).flatMap(({ aliases }) => aliases.get(name) ?? [])[0]?.expression ?? node;
}

/** Each table once. */
export function tablesOf(root: Query | Expression, defaultDatabase: string): TableRef[] {
  return distinctTables(readsOf(root, defaultDatabase).tables.map(({ table }) => table));
}

/** Writes the database before each table and dictionary of a parsed query, so that it means the same in any session. */
export function qualifyTables(query: Query, defaultDatabase: string): Query {
  const reads = new Map(readsOf(query, defaultDatabase).tables.map((read) => [read.span, read]));
  return mapQuery(query, (node) => {
    const read = reads.get(node.kind === 'table' ? node.nameSpan : node.span);
    if (read === undefined) return node;
    const { database, name } = read.table;
    if (node.kind === 'table') return { ...node, database };
    if (node.kind !== 'identifier' && node.kind !== 'string') return node;
    if (read.role === 'lookup') return { kind: 'string', value: tableId(read.table), span: node.span };
    return { kind: 'identifier', parts: [database, name], span: node.span };
  });
}
