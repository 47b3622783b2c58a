import { display, identifier, sql, type Sql } from '@/lib/sql/template';
import type { Visibility } from '../snapshot';
import type { Warehouse } from '../warehouse';
import { readGrants } from './grants';

const SHOW_TABLES = { names: ['SHOW TABLES', 'SHOW'], impliedBy: ['SHOW COLUMNS', 'SELECT', 'INSERT'] };

/** system.tables leaves out what a user may not see without a word, so only the grants tell hidden from missing. */
export async function readVisibility(warehouse: Warehouse): Promise<Visibility> {
  const { holds } = await readGrants(warehouse, 'scan');
  const orAll = (name: string | null): Sql => (name === null ? sql`*` : identifier(name));
  return {
    covers: (database, name) => holds(SHOW_TABLES, database, name),
    grantFor: (database) =>
      display(sql`GRANT SHOW TABLES ON ${orAll(database)}.* TO ${identifier(warehouse.username)}`),
  };
}
