import { randomUUID } from 'node:crypto';
import { digest } from '@/lib/core/digest';
import { isCodedError } from '@/lib/core/errors';
import { shared } from '@/lib/core/shared';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { whyNotOn } from '../../dialect-schema';
import type { LiveFingerprints } from '../../fingerprint';
import type { Notice } from '../../snapshot';
import type { Warehouse } from '../../warehouse';
import { confirmRead, readNode, settledRead, type NodeRead } from './memory';
import { withShards } from './shards';
import { fingerprintStatement, GUARDED_TABLES, type GuardedTable } from './statement';
import { sweepNode } from './sweep';
import { grantRemedy } from '../logs/log-access';

const DENIAL_LIFE_MS = 60_000;

interface Read {
  begun: boolean;
  result: Promise<LiveFingerprints>;
}

interface Reader {
  id: string;
  /** The newest read of each set of tables. */
  reads: Map<string, Read>;
  denied: readonly GuardedTable[];
  deniedUntil: number;
}

function readerOf(warehouse: Warehouse): Reader {
  const readers = shared('fingerprint-readers', () => new WeakMap<Warehouse, Reader>());
  const reader = readers.get(warehouse) ?? {
    id: randomUUID(),
    reads: new Map<string, Read>(),
    denied: [],
    deniedUntil: 0,
  };
  readers.set(warehouse, reader);
  return reader;
}

function keyOf(warehouse: Warehouse, tables: readonly TableRef[]): string {
  const names = new Set(tables.map(({ database, name }) => JSON.stringify([database, name])));
  return digest([readerOf(warehouse).id, [...names].sort().join()]);
}

/**
 * What the next read will probably give. Work that is begun on it counts only if that read has the same `state`. Null
 * if the tables have just changed or have shards, and while a read is under way, which such work would only delay.
 */
export function presumeFingerprints(warehouse: Warehouse, tables: readonly TableRef[]): LiveFingerprints | null {
  const key = keyOf(warehouse, tables);
  const settled = readerOf(warehouse).reads.has(key) ? null : settledRead(key);
  if (!settled || settled.rows.some((row) => row.kind === 'table' && row.texts[1] === 'Distributed')) return null;
  return { ...settled.live, notices: [] };
}

/** As `readFingerprints`, and cheaper if the tables are as they were in `earlier`. */
export async function rereadFingerprints(
  warehouse: Warehouse,
  tables: readonly TableRef[],
  earlier: LiveFingerprints,
): Promise<LiveFingerprints> {
  const confirmed = await confirmRead(warehouse, keyOf(warehouse, tables), tables, earlier).catch((error: unknown) => {
    if (isCodedError(error, 'WAREHOUSE_DENIED')) return null;
    throw error;
  });
  return confirmed ?? readFingerprints(warehouse, tables);
}

/**
 * Sees every write that was acknowledged before the call. So a caller never joins a read that has begun: it waits for
 * the next, which it shares with all who ask for the same tables until then.
 */
export function readFingerprints(warehouse: Warehouse, tables: readonly TableRef[]): Promise<LiveFingerprints> {
  const { reads } = readerOf(warehouse);
  const key = keyOf(warehouse, tables);
  const newest = reads.get(key);
  if (newest && !newest.begun) return newest.result;
  const next: Read = {
    begun: false,
    result: Promise.allSettled([newest?.result])
      .then(() => {
        next.begun = true;
        return read(warehouse, tables, (denied) => readNode(warehouse, key, tables, denied));
      })
      .finally(() => reads.get(key) === next && reads.delete(key)),
  };
  reads.set(key, next);
  return next.result;
}

/** The same for all the sources of a scan, which are too many to list anew each time. */
export function sweepFingerprints(warehouse: Warehouse, tables: readonly TableRef[]): Promise<LiveFingerprints> {
  return read(warehouse, tables, (denied) => sweepNode(warehouse, tables, denied));
}

async function read(
  warehouse: Warehouse,
  tables: readonly TableRef[],
  ask: (denied: readonly GuardedTable[]) => Promise<NodeRead>,
): Promise<LiveFingerprints> {
  const reason = whyNotOn(await warehouse.dialect(), 'fingerprints');
  if (reason !== null) {
    const opaque = tables.map((table) => [tableId(table), { kind: 'opaque', table, reason }] as const);
    return { readAt: Date.now(), node: '', tables: new Map(opaque), notices: [] };
  }
  const reader = readerOf(warehouse);
  const readWithout = async (denied: readonly GuardedTable[]): Promise<LiveFingerprints> => {
    const { live, rows } = await ask(denied);
    const notices = denied.map((table) => noticeOf(table, warehouse.username));
    return withShards(warehouse, { ...live, notices }, rows, denied);
  };
  try {
    return await readWithout(Date.now() < reader.deniedUntil ? reader.denied : []);
  } catch (error) {
    if (!isCodedError(error, 'WAREHOUSE_DENIED')) throw error;
    reader.denied = await findDenied(warehouse, tables);
    reader.deniedUntil = Date.now() + DENIAL_LIFE_MS;
    return readWithout(reader.denied);
  }
}

/** Tries each with the real statement, since a grant may cover only some columns. */
async function findDenied(warehouse: Warehouse, tables: readonly TableRef[]): Promise<GuardedTable[]> {
  const denied: GuardedTable[] = [];
  for (const table of GUARDED_TABLES) {
    const others = GUARDED_TABLES.filter((other) => other !== table);
    try {
      await warehouse.rows(fingerprintStatement(tables.slice(0, 1), others), { purpose: 'check' });
    } catch (error) {
      if (!isCodedError(error, 'WAREHOUSE_DENIED')) throw error;
      denied.push(table);
    }
  }
  return denied;
}

const CONSEQUENCES: Record<GuardedTable, Omit<Notice, 'remedy'>> = {
  parts: {
    code: 'parts-denied',
    message: 'system.parts cannot be read, so no change in any source can be seen.',
  },
  mutations: {
    code: 'mutations-denied',
    message: 'system.mutations cannot be read, so a mutation is noticed only once it has rewritten a part.',
  },
  row_policies: {
    code: 'row-policies-denied',
    message: 'system.row_policies cannot be read, so a new or changed row policy goes unnoticed.',
  },
};

function noticeOf(table: GuardedTable, username: string): Notice {
  return { ...CONSEQUENCES[table], remedy: grantRemedy(table, username) };
}
