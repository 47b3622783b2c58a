import type { Query } from './ast';
import { distinctSources, type Catalog, type SourceColumn } from './resolver/relation';
import { Resolver, type MissingColumn } from './resolver/resolver';

export type { Catalog, ColumnLookup, SourceColumn } from './resolver/relation';

export interface ColumnUse {
  readonly used: SourceColumn[];
  /** Names that are certainly no column, so the server refuses the query. A doubtful name is never here. */
  readonly missing: MissingColumn[];
  /** False when `used` may lack some, as it does for a table whose columns are unknown. */
  readonly complete: boolean;
}

export function columnUse(query: Query, catalog: Catalog): ColumnUse {
  const { used, missing, complete } = new Resolver(query, catalog);
  return { used: distinctSources(used), missing: [...missing.values()], complete };
}
