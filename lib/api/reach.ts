import { assertCanUseConnection, type Actor } from '@/lib/accounts/actor';

/** For a call that reaches connections through datasets, charts or rollups: those that it reads, and any that it overwrites. */
export async function assertCanReach(actor: Actor, ...connections: Promise<string[]>[]): Promise<void> {
  for (const connection of (await Promise.all(connections)).flat()) assertCanUseConnection(actor, connection);
}
