import { retentionCutoff } from '@/lib/catalog/retention';
import type { VouchedPartition, Vouching } from '@/lib/catalog/vouch';
import { sumBy } from '@/lib/core/collections';
import { shared } from '@/lib/core/shared';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import type { ManagedView } from '@/lib/refresh/managed-views';
import { vouchFor } from '@/lib/refresh/vouching';

/** A vouching, sorted so that planning a read need not go through the fresh partitions. Queries share it. */
export interface Holding {
  vouching: Vouching;
  fresh: readonly VouchedPartition[];
  freshRows: number;
  others: readonly VouchedPartition[];
}

interface Known {
  state: string;
  cutoff: number;
  holding: Holding;
}

/** A view is loaded anew after each write to its ledger, and its entry goes with it. */
const holdings = (): WeakMap<ManagedView, Known> => shared('holdings', () => new WeakMap<ManagedView, Known>());

/** The last one that was worked out, if the tables are as they were and the retention keeps the same days. */
export function knownHolding(view: ManagedView, { state, readAt }: LiveFingerprints): Holding | null {
  const known = holdings().get(view);
  const holds = known && known.state === state && known.cutoff === retentionCutoff(view.retentionDays, readAt);
  return holds ? known.holding : null;
}

export async function workOutHolding(view: ManagedView, live: LiveFingerprints): Promise<Holding> {
  const vouching = await vouchFor(view, live);
  const fresh = vouching.partitions.filter(({ state }) => state === 'fresh');
  const others = vouching.partitions.filter(({ state }) => state !== 'fresh');
  const holding = { vouching, fresh, freshRows: sumBy(fresh, ({ heldRows }) => heldRows), others };
  const { state, readAt } = live;
  if (state !== undefined)
    holdings().set(view, { state, cutoff: retentionCutoff(view.retentionDays, readAt), holding });
  return holding;
}
