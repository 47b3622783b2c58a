import type { TableRef } from '@/lib/sql/table-ref';
import { joinSql, literal, sql, type Sql } from '@/lib/sql/template';

/**
 * Statements that fail while an insert runs that began before one of these tables was last created or altered, and so
 * follows the earlier definition. Inserts into any table count, since a view can pass their rows on. The server keeps
 * that time in whole seconds, hence the pause.
 */
export function awaitOlderInserts(tables: readonly TableRef[]): Sql[] {
  const names = tables.map(({ database, name }) => sql`(${literal(database)}, ${literal(name)})`);
  return [
    sql`SELECT sleep(2)`,
    sql`SELECT throwIf(count() > 0, 'An older insert is still running. Repeat this statement.')
FROM system.processes
WHERE query_kind IN ('Insert', 'AsyncInsertFlush')
  AND toFloat64(now64(3)) - elapsed < 1.5 + (
    SELECT toFloat64(max(metadata_modification_time)) FROM system.tables
    WHERE (database, name) IN (${joinSql(names)}))`,
  ];
}
