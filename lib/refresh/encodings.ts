import { readCached } from '@/lib/catalog/read-cache';
import { serverCodeOf } from '@/lib/engines/clickhouse/errors';
import {
  auditStatement,
  checksumStatement,
  type EncodingAudit,
  type EncodingTable,
} from '@/lib/engines/clickhouse/encoding-tables';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { dropManagedTable, listTables } from '@/lib/engines/clickhouse/managed-tables';
import { assertSameNode } from '@/lib/engines/clickhouse/same-node';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import type { QueryOptions, Warehouse } from '@/lib/engines/warehouse';
import { display, type Sql } from '@/lib/sql/template';
import type { ManagedView } from './managed-views';

/** The rows of an encoding table that a view was built with. Rows with higher ids may be appended, and no others change. */
export interface Mark {
  highest: string;
  checksum: string;
}

export interface Encoding extends EncodingTable {
  /** For Viewkeeper's own table, the cut SELECT of the values to encode. A user's table is only read. */
  values: string[] | null;
  mark: Mark;
}

const NO_MARK: Mark = { highest: '-1', checksum: '0' };

// CANNOT_PARSE_TEXT, ILLEGAL_TYPE_OF_ARGUMENT, UNKNOWN_IDENTIFIER, UNKNOWN_TABLE, UNKNOWN_DATABASE
const ALTERED_OR_GONE = [6, 43, 47, 60, 81];

const ownPrefix = (versionKey: string): string => `_ids_${versionKey.replaceAll('-', '')}_`;

export function encodingsOf({ versionKey, table, spec, encodingMarks }: ManagedView): Encoding[] {
  if (spec.layout !== 'packed') return [];
  return spec.encodings.map((encoding, index) => {
    const mark = (encodingMarks as Mark[] | null)?.[index] ?? NO_MARK;
    if ('table' in encoding) return { ...encoding, values: null, mark };
    const own = { database: table.database, name: `${ownPrefix(versionKey)}${index + 1}` };
    return { table: own, valueColumn: 'value', idColumn: 'id', values: encoding.values, mark };
  });
}

/** Scans the table once for each of its states. Null if it is gone, or is no encoding table any more. */
async function scan<T>(
  warehouse: Warehouse,
  { table }: Encoding,
  statement: Sql,
  { signal, ...options }: QueryOptions,
  seen?: LiveFingerprints,
): Promise<T | null> {
  try {
    const live = await readFingerprints(warehouse, [table]);
    assertSameNode(seen ?? live, live);
    const { value } = await readCached({
      warehouse,
      live,
      inputs: { tables: [table], views: [] },
      question: display(statement),
      read: (held, signal) => held.rows<T>(statement, { ...options, signal }),
      signal,
    });
    return value[0] ?? null;
  } catch (error) {
    if (ALTERED_OR_GONE.includes(serverCodeOf(error) ?? 0)) return null;
    throw error;
  }
}

/** Whether the table still has exactly the rows of its mark, on the node that gave `seen`. */
export async function keepsMark(
  warehouse: Warehouse,
  encoding: Encoding,
  seen: LiveFingerprints,
  options: QueryOptions,
): Promise<boolean> {
  const { highest, checksum } = encoding.mark;
  const found = await scan<Pick<Mark, 'checksum'>>(
    warehouse,
    encoding,
    checksumStatement(encoding, highest),
    options,
    seen,
  );
  return found?.checksum === checksum;
}

/** What the table holds now; null unless it still has the rows of its mark. */
export async function auditEncoding(
  warehouse: Warehouse,
  encoding: Encoding,
  options: QueryOptions,
): Promise<EncodingAudit | null> {
  const statement = auditStatement(encoding, encoding.mark.highest);
  const audit = await scan<EncodingAudit>(warehouse, encoding, statement, options);
  return audit?.earlierChecksum === encoding.mark.checksum ? audit : null;
}

/** False when the view's bitmaps cannot be combined with new ones, so that all of it has to be built anew. */
export async function encodingsHold(warehouse: Warehouse, view: ManagedView, options: QueryOptions): Promise<boolean> {
  for (const encoding of encodingsOf(view)) {
    const audit = await auditEncoding(warehouse, encoding, options);
    if (!audit || (encoding.values && !audit.isOneToOne)) return false;
  }
  return true;
}

/** Viewkeeper's own only. For the holder of the view's lease. */
export async function dropEncodings(
  warehouse: Warehouse,
  { versionKey, table }: Pick<ManagedView, 'versionKey' | 'table'>,
): Promise<void> {
  const prefix = ownPrefix(versionKey);
  for (const { name } of await listTables(warehouse, { ...table, name: prefix }, prefix)) {
    await dropManagedTable(warehouse, { ...table, name }, { purpose: 'action' });
  }
}
