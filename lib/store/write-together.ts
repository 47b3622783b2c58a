import type { Prisma } from './generated/client';
import { store } from './store';

export type Write = Prisma.PrismaPromise<unknown>;

/**
 * Carries out the writes in order, as one transaction. Prisma's own form for a list keeps the plans of the last 1,000
 * lists that differ in length or in their numbers of rows, and one such plan can take a megabyte.
 */
export function writeTogether(writesOf: (tx: Prisma.TransactionClient) => readonly Write[]): Promise<void> {
  return store().$transaction(async (tx) => {
    for (const write of writesOf(tx)) await write;
  });
}
