import type { Vouching } from '@/lib/catalog/vouch';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import type { Warehouse } from '@/lib/engines/warehouse';
import type { Run } from '@/lib/store/generated/client';
import { tablesOf, type ManagedView } from './managed-views';
import { scopeOf, type RunScope } from './runs';
import { dueIn, type Scope } from './scope';
import { vouchFor } from './vouching';

export interface Sighting {
  live: LiveFingerprints;
  vouching: Vouching;
}

export async function readVouching(warehouse: Warehouse, view: ManagedView): Promise<Sighting> {
  const live = await readFingerprints(warehouse, tablesOf(view));
  return { live, vouching: await vouchFor(view, live) };
}

/** A view's first run builds all of it, whatever it was asked for. */
export function forcedScope({ refreshedAt }: ManagedView, { only }: RunScope): Scope {
  return only && refreshedAt !== null ? { only, force: true } : { force: 'everything' };
}

/** What the run rebuilds, and the source partitions that its view's limit leaves to the next. */
export async function resolveScope(
  warehouse: Warehouse,
  view: ManagedView,
  run: Run,
): Promise<{ scope: Scope; rest: string[] }> {
  const { only, except = [] } = scopeOf(run);
  if (run.forced) return { scope: forcedScope(view, { only }), rest: [] };
  const whole = run.trigger === 'change' ? 'stale' : 'all';
  const limit = view.refresh.maxPartitionsPerRun ?? Infinity;
  const isConfined = only !== undefined || except.length > 0 || limit < Infinity;
  if (run.requested || view.refreshedAt === null || !isConfined) return { scope: whole, rest: [] };

  const [wanted, unwanted] = [only && new Set(only), new Set(except)];
  const due = (await readVouching(warehouse, view)).vouching.partitions
    .filter(dueIn(whole))
    .map(({ id }) => id)
    .filter((id) => (wanted?.has(id) ?? true) && !unwanted.has(id));
  return { scope: { only: due.slice(0, limit), force: whole === 'all' }, rest: due.slice(limit) };
}
