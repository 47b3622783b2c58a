import { chunk } from '@/lib/core/collections';
import type { Prisma } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';

const BATCH = 300;

export interface Replacement<Key, Row> {
  remove: (keys: Key[]) => Prisma.PrismaPromise<unknown>;
  create: (rows: Row[]) => Prisma.PrismaPromise<unknown>;
}

/** Replaces each key's rows atomically, in transactions that are short enough not to stall the process. */
export async function replaceRows<Key, Row>(
  rowsByKey: Iterable<readonly [Key, readonly Row[]]>,
  { remove, create }: Replacement<Key, Row>,
): Promise<void> {
  let keys: Key[] = [];
  let rows: Row[] = [];
  const flush = async (): Promise<void> => {
    if (keys.length > 0) await store().$transaction([remove(keys), ...chunk(rows, BATCH).map(create)]);
    [keys, rows] = [[], []];
    await new Promise(setImmediate);
  };
  for (const [key, own] of rowsByKey) {
    keys.push(key);
    rows.push(...own);
    if (Math.max(keys.length, rows.length) >= BATCH) await flush();
  }
  await flush();
}
