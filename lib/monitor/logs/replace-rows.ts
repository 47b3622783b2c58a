import { chunk } from '@/lib/core/collections';
import type { Prisma } from '@/lib/store/generated/client';
import { writeTogether, type Write } from '@/lib/store/write-together';

const BATCH = 300;

export interface Replacement<Key, Row> {
  remove: (tx: Prisma.TransactionClient, keys: Key[]) => Write;
  create: (tx: Prisma.TransactionClient, rows: Row[]) => Write;
}

/** Replaces each key's rows atomically, in transactions that are short enough not to stall the process. */
export async function replaceRows<Key, Row>(
  rowsByKey: Iterable<readonly [Key, readonly Row[]]>,
  { remove, create }: Replacement<Key, Row>,
): Promise<void> {
  let keys: Key[] = [];
  let rows: Row[] = [];
  const flush = async (): Promise<void> => {
    if (keys.length > 0)
      await writeTogether((tx) => [remove(tx, keys), ...chunk(rows, BATCH).map((batch) => create(tx, batch))]);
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
