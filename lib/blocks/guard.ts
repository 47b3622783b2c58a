import { byConnection } from '@/lib/connections/by-connection';
import { CodedError } from '@/lib/core/errors';
import type { Query } from '@/lib/sql/ast';
import { listBlocks } from './blocks';
import { anyCause, blockedMessage, type Exposures } from './exposure';
import { readKnownTables } from './known-tables';
import { queryExposure } from './query-exposure';
import { exposuresOf } from './table-exposures';

/** A connection's blocks, followed through its definitions. Null when it has none, and nothing needs checking. */
export type Guard = Exposures | null;

interface Kept {
  blockIds: string;
  readAt: number;
  exposures: Promise<Exposures>;
}

const kept = (): Map<string, Kept> => byConnection('block-guards');

/**
 * The blocks are always read from the store. The warehouse's definitions are read again unless a read of them began
 * after `definedAfter`, a value of `performance.now()`.
 */
export async function guardOf(connectionId: string, definedAfter = performance.now()): Promise<Guard> {
  const blocks = await listBlocks(connectionId);
  if (blocks.length === 0) return null;
  const blockIds = blocks.map(({ id }) => id).join();
  const known = kept().get(connectionId);
  if (known?.blockIds === blockIds && known.readAt > definedAfter) return known.exposures;
  const readAt = performance.now();
  const exposures = readKnownTables(connectionId).then((tables) => exposuresOf(blocks, tables));
  kept().set(connectionId, { blockIds, readAt, exposures });
  exposures.catch(() => kept().get(connectionId)?.exposures === exposures && kept().delete(connectionId));
  return exposures;
}

export function refuseBlocked(cause: string | null | undefined, subject?: string): void {
  if (cause) throw new CodedError('FORBIDDEN', blockedMessage(cause, subject));
}

export function refuseBlockedSelect(guard: Guard, query: Query): void {
  refuseBlocked(guard && anyCause(queryExposure(query, guard, { database: 'default', origin: 'new' })), 'This SELECT');
}

/** For a user's validated SELECT, before any of it reaches the warehouse. */
export async function assertSelectAllowed(connectionId: string, query: Query): Promise<void> {
  refuseBlockedSelect(await guardOf(connectionId), query);
}
