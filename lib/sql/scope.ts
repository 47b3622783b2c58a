import { aliasesOf } from './aliases';
import type { Alias, Cte, Query, Select } from './ast';
import { branchesOf } from './expressions';

/** The names that one SELECT defines, and through `outer` those that it inherits. */
export interface Scope {
  readonly select: Select;
  readonly aliases: ReadonlyMap<string, Alias>;
  readonly outer: Scope | null;
}

function scopeOf(select: Select, outer: Scope | null): Scope {
  return { select, aliases: aliasesOf(select), outer };
}

/** The scope of each SELECT that a query combines. The WITH of the first is visible in the others. */
export function branchScopes(query: Query, outer: Scope | null): Scope[] {
  const [first, ...others] = branchesOf(query);
  if (first === undefined) return [];
  const shared = scopeOf({ ...first, ...ONLY_WITH }, outer);
  return [scopeOf(first, outer), ...others.map((select) => scopeOf(select, shared))];
}

const ONLY_WITH = {
  columns: [],
  distinctOn: [],
  from: null,
  joins: [],
  prewhere: null,
  where: null,
  groupBy: null,
  having: null,
  windows: [],
  qualify: null,
  orderBy: [],
  limitBy: null,
} as const;

/** Innermost first. */
export function scopeChain(scope: Scope | null): Scope[] {
  return scope ? [scope, ...scopeChain(scope.outer)] : [];
}

export interface CteBinding {
  readonly cte: Cte;
  /** Where it was defined, which is where the names in its query are looked up. */
  readonly scope: Scope;
}

/** While a CTE is being read (`open`), its name means the table that it shadows, unless it is recursive. */
export function findCte(name: string, from: Scope | null, open: readonly Cte[]): CteBinding | null {
  for (const scope of scopeChain(from)) {
    const cte = scope.select.with.find((item) => item.kind === 'cte' && item.name === name);
    if (cte?.kind === 'cte' && (scope.select.recursive || !open.includes(cte))) return { cte, scope };
  }
  return null;
}
