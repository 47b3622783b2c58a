import { sql } from '@/lib/sql/template';
import type { Warehouse } from '../warehouse';

/** What a query of the connection's user means when it names no zone or no database. */
export interface SessionDefaults {
  zone: string;
  database: string;
}

export async function readSessionDefaults(warehouse: Warehouse): Promise<SessionDefaults> {
  const statement = sql`SELECT timezone() AS zone, currentDatabase() AS "database"`;
  const [row] = await warehouse.rows<SessionDefaults>(statement, { purpose: 'check' });
  if (!row) throw new Error('The server gave no row about its session');
  return row;
}
