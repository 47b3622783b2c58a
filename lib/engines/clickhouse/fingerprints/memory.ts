import { ByteCache } from '@/lib/core/byte-cache';
import { digest } from '@/lib/core/digest';
import { shared } from '@/lib/core/shared';
import type { TableRef } from '@/lib/sql/table-ref';
import type { LiveFingerprints, LiveTable } from '../../fingerprint';
import type { Warehouse } from '../../warehouse';
import { outlineOf, readOutline, type Outline } from './outline';
import { assembleFingerprints } from './rows';
import { fingerprintStatement, type FingerprintRow, type GuardedTable } from './statement';

/** What the node that answered says of some tables. Their shards are not asked. */
export interface NodeRead {
  live: Omit<LiveFingerprints, 'notices'>;
  /** Without those for parts. */
  rows: FingerprintRow[];
}

interface Memory {
  outline: Outline;
  denied: string;
  /** Kept only after two reads in a row agreed, so that tables which change all the time are not asked twice. */
  settled: NodeRead | null;
}

const MAX_BYTES = 48 * 1024 ** 2;
const ROW_BYTES = 700;
/** The start is the difference of two clocks that are each cut to the second. */
const START_JITTER_SECONDS = 1;

const memories = (): ByteCache<Memory> => shared('fingerprint-memories', () => new ByteCache(MAX_BYTES));

/** What was true at the last read, if the one before agreed. It may be out of date. */
export function settledRead(key: string): NodeRead | null {
  return memories().get(key)?.settled ?? null;
}

/** Always asks the warehouse, but for settled tables only whether anything differs. `key` names the client and the tables. */
export async function readNode(
  warehouse: Warehouse,
  key: string,
  tables: readonly TableRef[],
  denied: readonly GuardedTable[],
): Promise<NodeRead> {
  const memory = memories().get(key);
  const known = memory?.denied === denied.join() ? memory : undefined;
  if (known?.settled) {
    const outline = await readOutline(warehouse, tables, denied, known.outline.hasPolicies);
    if (outline && agree(known.outline, outline)) {
      return { ...known.settled, live: asAt(known.settled.live, outline.readAt) };
    }
  }
  const rows = await warehouse.rows<FingerprintRow>(fingerprintStatement(tables, denied), { purpose: 'fingerprint' });
  const outline = outlineOf(rows);
  const state = stateOf(key, denied, outline);
  const read = {
    live: { ...assembleFingerprints(tables, rows, denied), state },
    rows: rows.filter(({ kind }) => kind !== 'parts'),
  };
  warehouse.noteNode?.(read.live.node);
  const isSettled = known !== undefined && agree(known.outline, outline) && !denied.includes('parts');
  const bytes = isSettled ? (rows.length + tables.length) * ROW_BYTES + JSON.stringify(read.rows).length : ROW_BYTES;
  memories().set(key, { outline, denied: denied.join(), settled: isSettled ? read : null }, bytes);
  return read;
}

/** `earlier` as of now, if it is the last read that was denied nothing, and an outline shows that it still holds. */
export async function confirmRead(
  warehouse: Warehouse,
  key: string,
  tables: readonly TableRef[],
  earlier: LiveFingerprints,
): Promise<LiveFingerprints | null> {
  const known = memories().get(key)?.outline;
  if (!known || earlier.state !== stateOf(key, [], known)) return null;
  const outline = await readOutline(warehouse, tables, [], known.hasPolicies);
  return outline && agree(known, outline) ? { ...asAt(earlier, outline.readAt), notices: earlier.notices } : null;
}

function stateOf(key: string, denied: readonly GuardedTable[], outline: Outline): string {
  return digest([key, denied, outline.digest, outline.serverStart]);
}

function agree(a: Outline, b: Outline): boolean {
  return a.digest === b.digest && Math.abs(a.serverStart - b.serverStart) <= START_JITTER_SECONDS;
}

function asAt(live: NodeRead['live'], readAt: number): NodeRead['live'] {
  const tables = [...live.tables].map(([id, table]): [string, LiveTable] => [
    id,
    table.kind === 'partitioned' ? { ...table, readAt } : table,
  ]);
  return { ...live, readAt, tables: new Map(tables) };
}
