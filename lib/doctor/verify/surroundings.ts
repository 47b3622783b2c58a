import { analyse } from '@/lib/catalog/analyse-definition';
import { readCreateStatements } from '@/lib/engines/clickhouse/create-statements';
import { grantRemedy } from '@/lib/engines/clickhouse/logs/log-access';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import type { Definition } from '@/lib/engines/snapshot';
import type { Warehouse } from '@/lib/engines/warehouse';
import { sumBy } from '@/lib/core/collections';
import type { Query } from '@/lib/sql/ast';
import { describeSqlError } from '@/lib/sql/result';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { qualifyTables } from '@/lib/sql/tables';
import { joinSql, literal, sql, tableName } from '@/lib/sql/template';
import { Unverifiable } from './obstacle';
import { shapeOf, type TableShape } from './table-shape';

export function queryOf(definition: Definition): Query {
  const analysis = analyse(definition);
  if (analysis.ok) return qualifyTables(analysis.create.query, definition.database);
  throw new Unverifiable(
    'unreadable',
    `The definition of ${tableId(definition)} could not be read: ${analysis.problem}`,
  );
}

export function unreadableSelect(id: string, error: Parameters<typeof describeSqlError>[0]): Unverifiable {
  return new Unverifiable('unreadable', `The definition of ${id} could not be read: ${describeSqlError(error)}`);
}

/** By table id. */
export async function readShapes(warehouse: Warehouse, tables: readonly TableRef[]): Promise<Map<string, TableShape>> {
  const statements = await readCreateStatements(warehouse, tables);
  return new Map(tables.map((table) => [tableId(table), shapeOf(table, statements.get(tableId(table)))]));
}

/** Refuses tables of which this user does not see every row, or every change. */
export async function assertInFullView(
  warehouse: Warehouse,
  shapes: Iterable<TableShape>,
  { tables }: LiveFingerprints,
): Promise<void> {
  const unsure = [];
  for (const { id, ref, hasParts } of shapes) {
    const live = tables.get(id);
    if (!hasParts || !live) continue;
    if (live.kind !== 'partitioned') {
      const remedy = live.kind === 'opaque' ? ` ${grantRemedy('parts', warehouse.username)}` : '';
      throw new Unverifiable('unreadable', `${live.reason}.${remedy}`);
    }
    const prints = [...live.partitions.values()].map(({ fingerprint }) => fingerprint);
    if (prints.some(({ policies }) => policies)) throw policyOn(id, 'has a row policy');
    const unmasked = prints.filter(({ maskedParts, patchParts }) => maskedParts + patchParts === 0);
    if (prints[0]?.policies === null) unsure.push({ id, ref, rows: sumBy(unmasked, ({ rows }) => rows) });
  }
  if (unsure.length === 0) return;
  // Where policies cannot be listed, one that hides rows shows in a count. Without one, counting reads nothing.
  const counts = unsure.map(
    ({ id, ref, rows }) => sql`SELECT ${literal(id)} AS id FROM ${tableName(ref)} HAVING count() < ${literal(rows)}`,
  );
  const [short] = await warehouse.rows<{ id: string }>(joinSql(counts, '\nUNION ALL\n'), { purpose: 'check' });
  if (short) throw policyOn(short.id, 'shows fewer rows than it stores, as under a row policy');
}

function policyOn(id: string, sign: string): Unverifiable {
  return new Unverifiable('row-policy', `${id} ${sign}, so this user may see other rows than the view does.`);
}
