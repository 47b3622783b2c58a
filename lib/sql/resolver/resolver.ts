import type {
  Alias,
  Asterisk,
  ColumnsMatcher,
  Cte,
  Expression,
  Identifier,
  Node,
  Query,
  Select,
  Span,
  TableExpression,
} from '../ast';
import { identifier } from '../build';
import { tableExpressionsOf, withoutAlias } from '../expressions';
import { expandMatcher, type Columns } from './matchers';
import { normalize } from '../normalize';
import { mayGoUnresolved, operandsOf } from './operands';
import { printExpression } from '../print';
import {
  columnsNamed,
  knownRelation,
  mergeSources,
  qualifierLength,
  renamed,
  UNKNOWN_RELATION,
  type Catalog,
  type Relation,
  type RelationColumn,
  type SourceColumn,
  type Sources,
} from './relation';
import { branchScopes, findCte, scopeChain, type Scope } from '../scope';
import { viewedQuery } from '../table-functions';
import { distinctTables, type TableRef } from '../table-ref';
import { children, isQuery, someNode, someOwnNode, walk } from '../walk';

export interface MissingColumn {
  readonly name: string;
  readonly span: Span;
  /** The tables in which it was looked for. */
  readonly tables: TableRef[];
}

interface Place {
  readonly scope: Scope | null;
  readonly openCtes: readonly Cte[];
  readonly openAliases: readonly Alias[];
  readonly parameters: readonly string[];
  /** False where a name need not be a column, or the server may never look it up. */
  readonly strict: boolean;
}

/** Far beyond any real query, and well inside the call stack. */
const MAX_ALIAS_CHAIN = 100;

// Virtual columns, functions that need no parentheses, the ALL of ORDER BY, and columns named after an expression.
const NEVER_MISSING =
  /^_|^(all|now|today|curdate|current_?\w+|session_user|localtime\w*|utc_?timestamp)$|[(['"]|^[\d-]/i;

/** Follows every name in a query to the columns of tables, as the server would. One instance reads one query. */
export class Resolver {
  readonly used: SourceColumn[] = [];
  readonly missing = new Map<Identifier, MissingColumn>();
  complete = true;
  readonly result: Relation;

  private readonly relations = new Map<Scope, Relation[]>();
  private readonly cteResults = new Map<Cte, Relation>();
  private readonly aliasSources = new Map<Scope | null, Map<Alias, Sources>>();
  private readonly lambdaParameters = new Set<string>();

  constructor(
    query: Query,
    private readonly catalog: Catalog,
  ) {
    walk(query, (node) => {
      if (node.kind === 'lambda') for (const name of node.parameters) this.lambdaParameters.add(name);
    });
    this.result = this.query(query, { scope: null, openCtes: [], openAliases: [], parameters: [], strict: true });
  }

  private query(query: Query, place: Place): Relation {
    const branches = branchScopes(query, place.scope).map((scope) => this.select(scope, { ...place, scope }));
    const [first = UNKNOWN_RELATION] = branches;
    const sourcesAt = (position: number): Sources =>
      mergeSources(
        branches.map(({ columns, open }) =>
          open && branches.length > 1 ? null : (columns[position]?.sources ?? null),
        ),
      );
    return { ...first, columns: first.columns.map((column, i) => ({ ...column, sources: sourcesAt(i) })) };
  }

  private select(scope: Scope, place: Place): Relation {
    const { select } = scope;
    const relations = tableExpressionsOf(select).map((table) => this.table(table, place));
    this.relations.set(scope, select.from ? relations : [knownRelation(['dummy'], null)]);
    const outputs = select.columns.map((column) => this.output(column, scope, place));
    this.joinKeys(select, relations, place);
    // The server reads a WITH item only when something mentions it.
    const clauses = children({ ...select, with: [], columns: [] });
    for (const clause of clauses)
      this.sources(clause, clause.kind === 'namedWindow' ? { ...place, strict: false } : place);
    return {
      columns: outputs.flatMap(({ columns }) => columns),
      open: outputs.some(({ open }) => open),
      qualifiers: [],
      tables: relations.flatMap(({ tables }) => tables),
    };
  }

  private table(node: TableExpression, place: Place): Relation {
    const relation = this.unaliasedTable(node, place);
    return node.alias === null ? relation : { ...relation, qualifiers: [[node.alias], ...relation.qualifiers] };
  }

  private unaliasedTable(node: TableExpression, place: Place): Relation {
    if (node.kind === 'derivedTable') return renamed(this.query(node.query, place), node.columnNames);
    if (node.kind === 'tableFunction') {
      const query = viewedQuery(node);
      if (query) return this.query(query, place);
      return /^numbers(_mt)?$/.test(node.name) ? knownRelation(['number'], null) : UNKNOWN_RELATION;
    }
    const cte = node.database === null ? this.cte(node.name, place) : null;
    if (cte) return { ...cte, qualifiers: [[node.name]] };
    const table = { database: node.database ?? this.catalog.defaultDatabase, name: node.name };
    const names = this.catalog.columnsOf(table);
    const relation = names?.length ? knownRelation(names, table) : UNKNOWN_RELATION;
    return { ...relation, qualifiers: [[table.name], [table.database, table.name]] };
  }

  private cte(name: string, place: Place): Relation | null {
    const binding = findCte(name, place.scope, place.openCtes);
    if (binding === null) return null;
    const { cte, scope } = binding;
    if (place.openCtes.includes(cte)) return UNKNOWN_RELATION;
    // A CTE may use an alias of the SELECT that reads it.
    const strict = place.strict && !this.mentionsAliasOf(cte, place.scope, scope);
    const relation =
      this.cteResults.get(cte) ??
      renamed(this.query(cte.query, { ...place, scope, strict, openCtes: [...place.openCtes, cte] }), cte.columnNames);
    this.cteResults.set(cte, relation);
    return relation;
  }

  private mentionsAliasOf(cte: Cte, reader: Scope | null, definer: Scope): boolean {
    const shared = scopeChain(definer).map(({ select }) => select.with);
    const names = scopeChain(reader)
      .flatMap(({ select }) => (shared.includes(select.with) ? [] : select.with))
      .flatMap((item) => (item.kind === 'alias' ? [item.name] : []));
    return (
      names.length > 0 && someNode(cte, (node) => node.kind === 'identifier' && names.includes(node.parts[0] ?? ''))
    );
  }

  /** A USING key is read on both sides, and the right side must have it. */
  private joinKeys(select: Select, relations: readonly Relation[], place: Place): void {
    select.joins
      .filter((join) => join.kind === 'join')
      .forEach(({ using, natural }, i) => {
        const right = relations[i + 1] ?? UNKNOWN_RELATION;
        if (natural) this.complete = false;
        for (const key of using ?? []) {
          const name = key.kind === 'alias' ? identifier(key.name) : key;
          if (name.kind !== 'identifier') continue;
          const columns = columnsNamed(right, name.parts);
          if (columns.length > 0) this.use(columns);
          else this.unresolved(name, [right], { ...place, strict: place.strict && name === key });
        }
      });
  }

  private output(node: Expression, scope: Scope, place: Place): Columns {
    if (node.kind === 'asterisk' || node.kind === 'columns') return this.matched(node, scope, place);
    const sources = this.sources(node, place);
    const expression = withoutAlias(node);
    const spreads = someOwnNode(
      expression,
      (part) => part.kind === 'columns' || (part.kind === 'call' && part.name === 'untuple'),
    );
    if (spreads) return { columns: [], open: true };
    if (node.kind !== 'identifier') {
      const name = node.kind === 'alias' ? node.name : printExpression(normalize(node));
      return { columns: [{ name, otherNames: [], expression: node, sources }], open: false };
    }
    // The server drops the table from `t.x`, unless that would leave it ambiguous.
    const relations = this.relations.get(scope) ?? [];
    const owner = relations.findIndex((relation) => qualifierLength(relation, node.parts) > 0);
    const bare = node.parts.slice(qualifierLength(relations[owner] ?? UNKNOWN_RELATION, node.parts));
    const ambiguous = relations.slice(0, Math.max(owner, 0)).some((other) => columnsNamed(other, bare).length > 0);
    const otherNames = node.parts.map((_, i) => node.parts.slice(i).join('.'));
    const name = (ambiguous ? node.parts : bare).join('.');
    return { columns: [{ name, otherNames, expression: node, sources }], open: false };
  }

  private matched(node: Asterisk | ColumnsMatcher, scope: Scope | null, place: Place): Columns {
    const all = (scope && this.relations.get(scope)) ?? [];
    const matched = expandMatcher(node, all, scope ? usingKeys(scope.select) : [], (item) =>
      this.sources(item, { ...place, strict: false }),
    );
    if (matched.open) this.complete = false;
    this.use(matched.columns);
    return matched;
  }

  private sources(node: Node, place: Place): Sources {
    const lenient = { ...place, strict: false };
    if (isQuery(node)) return mergeSources(this.query(node, place).columns.map(({ sources }) => sources));
    switch (node.kind) {
      case 'identifier':
        return this.name(node, place);
      case 'alias':
        return this.alias(node, place);
      case 'asterisk':
      case 'columns': {
        const { columns, open } = this.matched(node, place.scope, place);
        return open ? null : mergeSources(columns.map(({ sources }) => sources));
      }
      case 'lambda':
        return this.sources(node.body, { ...place, parameters: [...place.parameters, ...node.parameters] });
      case 'table':
      case 'derivedTable':
      case 'tableFunction':
      case 'setting':
        return [];
      default: {
        const lambda = node.kind === 'call' ? this.findAlias(node.name, scopeChain(place.scope), place) : undefined;
        const isAlias = (name: string): boolean => this.findAlias(name, scopeChain(place.scope), place) !== undefined;
        const parts = [...operandsOf(node), ...(lambda?.expression.kind === 'lambda' ? [lambda] : [])];
        return mergeSources(
          parts.map((part) => this.sources(part, mayGoUnresolved(part, node, isAlias) ? lenient : place)),
        );
      }
    }
  }

  private alias(node: Alias, place: Place): Sources {
    if (place.openAliases.length > MAX_ALIAS_CHAIN) return this.unknown();
    const known = this.aliasSources.get(place.scope) ?? new Map<Alias, Sources>();
    this.aliasSources.set(place.scope, known);
    if (!known.has(node))
      known.set(node, this.sources(node.expression, { ...place, openAliases: [...place.openAliases, node] }));
    return known.get(node) ?? null;
  }

  private findAlias(name: string, scopes: readonly Scope[], { openAliases }: Place): Alias | undefined {
    return scopes.flatMap(({ aliases }) => aliases.get(name) ?? []).find((alias) => !openAliases.includes(alias));
  }

  private name(node: Identifier, place: Place): Sources {
    const [head = ''] = node.parts;
    if (place.parameters.includes(head)) return [];
    const searched: Relation[] = [];
    for (const scope of scopeChain(place.scope)) {
      const relations = this.relations.get(scope) ?? [];
      const qualified = relations.flatMap((relation) => {
        const length = qualifierLength(relation, node.parts);
        return length > 0 ? columnsNamed(relation, node.parts.slice(length)) : [];
      });
      const alias =
        this.findAlias(node.parts.join('.'), [scope], place) ??
        (qualified.length === 0 ? this.findAlias(head, [scope], place) : undefined);
      if (alias) return this.alias(alias, { ...place, parameters: [] });
      if (qualified.length > 0) return this.use(qualified);
      const matches = relations
        .map((relation) => columnsNamed(relation, node.parts))
        .filter((found) => found.length > 0);
      if (matches.length > 0)
        return this.use((usingKeys(scope.select).includes(head) ? matches : matches.slice(0, 1)).flat());
      searched.push(...relations);
      if (relations.some(({ open }) => open)) return this.unknown();
    }
    const cte = this.cte(head, place);
    if (cte) return mergeSources(cte.columns.map(({ sources }) => sources));
    return this.unresolved(node, searched, place);
  }

  private use(columns: readonly RelationColumn[]): Sources {
    for (const { sources } of columns) this.used.push(...(sources ?? []));
    return mergeSources(columns.map(({ sources }) => sources));
  }

  private unknown(): null {
    this.complete = false;
    return null;
  }

  private unresolved(node: Identifier, searched: readonly Relation[], { strict }: Place): Sources {
    if (searched.some(({ open }) => open)) return this.unknown();
    const owners = searched.filter((relation) => qualifierLength(relation, node.parts) > 0);
    const doubtful =
      node.parts.some((part) => NEVER_MISSING.test(part) || this.lambdaParameters.has(part)) ||
      // Older servers let a table inside a subquery qualify a column outside it.
      (owners.length === 0 && searched.some((relation) => columnsNamed(relation, node.parts.slice(-1)).length > 0));
    if (!strict || doubtful) return null;
    const tables = (owners.length > 0 ? owners : searched).flatMap((relation) => relation.tables);
    const name = node.parts.slice(qualifierLength(owners[0] ?? UNKNOWN_RELATION, node.parts)).join('.');
    this.missing.set(node, { name, span: node.span, tables: distinctTables(tables) });
    return null;
  }
}

function usingKeys({ joins }: Select): string[] {
  return joins
    .flatMap((join) => (join.kind === 'join' ? (join.using ?? []) : []))
    .flatMap((key) => (key.kind === 'identifier' ? [key.parts.join('.')] : []));
}
