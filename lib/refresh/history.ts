import type { Ledger } from '@/lib/catalog/ledger';
import { idsOf, liveTableOf } from '@/lib/catalog/vouch';
import { vouchKeyed } from '@/lib/catalog/vouch-keyed';
import { CodedError } from '@/lib/core/errors';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import type { Warehouse } from '@/lib/engines/warehouse';
import { loadLedger } from './ledger-store';
import { tablesOf, type ManagedView } from './managed-views';
import { digestSpec } from './spec';
import type { BuildSpec } from './spec-schema';

const keepsExpired = (spec: BuildSpec): boolean => spec.layout === 'keyed' && spec.keepExpired;

export function historyAtRisk(viewId: string, partitionId: string): CodedError {
  const message = `${viewId} holds expired history, as in its partition ${partitionId}, which building its table anew would destroy. Save the new definition under another name, rename the table to archive it, or switch "keepExpired" off to give the history up.`;
  return new CodedError('CONFLICT', message);
}

/** For before the view's whole table is replaced. */
export function assertHoldsNoHistory(view: ManagedView, ledger: Ledger, live: LiveFingerprints): void {
  const { spec, table } = view;
  if (spec.layout !== 'keyed' || !spec.keepExpired || ledger.length === 0) return;
  const { targets } = vouchKeyed(table, spec, ledger, live);
  const computable = new Set(targets.filter(({ history }) => history.length === 0).map(({ id }) => id));
  const kept = idsOf(liveTableOf(live, table)).find((id) => !computable.has(id));
  if (kept !== undefined) throw historyAtRisk(view.id, kept);
}

/** A new version is computed from the sources alone. Only one that does not keep expired history may drop the old one's. */
export async function assertMayRedefine(warehouse: Warehouse, view: ManagedView, spec: BuildSpec): Promise<void> {
  if (!keepsExpired(view.spec) || !keepsExpired(spec) || digestSpec(spec) === view.specDigest) return;
  assertHoldsNoHistory(view, await loadLedger(view), await readFingerprints(warehouse, tablesOf(view)));
}
