import { randomUUID } from 'node:crypto';
import { ByteCache } from '@/lib/core/byte-cache';
import { digest } from '@/lib/core/digest';
import { Flights } from '@/lib/core/flights';
import { shared } from '@/lib/core/shared';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { heldTo } from '@/lib/engines/clickhouse/same-node';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import { readBeside } from '@/lib/engines/sharded-table';
import type { Warehouse } from '@/lib/engines/warehouse';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { digestTables } from './digest-tables';

/** All that a read's result depends on: tables, and the plain views that it reads them through. */
export interface Inputs {
  tables: readonly TableRef[];
  views: readonly TableRef[];
}

export interface CacheableRead<T> {
  warehouse: Warehouse;
  /** Read after the caller began, so that an equal digest has every write acknowledged before then. */
  live: LiveFingerprints;
  inputs: Inputs;
  /** What is asked, as JSON. */
  question: unknown;
  /** Gets a warehouse that only the nodes which gave `live` answer for. */
  read: (held: Warehouse, signal?: AbortSignal) => Promise<T>;
  isWorthKeeping?: (value: T) => boolean;
  signal?: AbortSignal;
}

interface Entry {
  value: unknown;
  /** False if the inputs changed during the read, so that the value may not be theirs. */
  isSound: Promise<boolean>;
}

/** Of JSON. As objects, the rows take more. */
const MAX_BYTES = 32 * 1024 ** 2;
const ENTRY_BYTES = 500;

const state = (): { entries: ByteCache<Entry>; flights: Flights<unknown>; users: WeakMap<Warehouse, string> } =>
  shared('read-cache', () => ({ entries: new ByteCache(MAX_BYTES), flights: new Flights(), users: new WeakMap() }));

/** Null when a change could go unseen. */
export function digestInputs(live: LiveFingerprints, { tables, views }: Inputs): string | null {
  const content = digestTables(live, tables);
  const plain = views.flatMap((view) => live.tables.get(tableId(view)) ?? []);
  if (plain.some((view) => readBeside(live, view, tables) !== view)) return null;
  return content && digest([content, plain.map(({ definition }) => definition)]);
}

/** Reads once for each question and state of its inputs. The value is shared, so nobody may change it. */
export async function readCached<T>(request: CacheableRead<T>): Promise<{ value: T; cached: boolean }> {
  const { warehouse, live, inputs, question, read, isWorthKeeping, signal } = request;
  const held = heldTo(warehouse, live, inputs.tables);
  const content = digestInputs(live, inputs);
  if (content === null) return { value: await read(held, signal), cached: false };

  const { entries, flights, users } = state();
  // Row policies and settings differ between users.
  if (!users.has(warehouse)) users.set(warehouse, randomUUID());
  const key = digest([users.get(warehouse), content, question]);
  const entry = entries.get(key);
  if (entry && (await entry.isSound)) return { value: entry.value as T, cached: true };

  let cached = true;
  const readAndKeep = async (abandoned: AbortSignal): Promise<T> => {
    cached = false;
    const value = await read(held, abandoned);
    if (isWorthKeeping?.(value) === false) return value;
    // Fingerprints can come back, as when a partition is loaded and then dropped.
    const isSound = readFingerprints(warehouse, [...inputs.tables, ...inputs.views]).then(
      (after) => digestInputs(after, inputs) === content,
      () => false,
    );
    entries.set(key, { value, isSound }, ENTRY_BYTES + Buffer.byteLength(JSON.stringify(value)));
    return value;
  };
  const value = (await flights.join(key, readAndKeep, signal)) as T;
  return { value, cached };
}
