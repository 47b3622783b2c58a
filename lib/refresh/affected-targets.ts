import { partitionIdOfPack } from '@/lib/catalog/ledger';
import { compareIds } from '@/lib/catalog/vouch';
import { vouchKeyed } from '@/lib/catalog/vouch-keyed';
import { warehouseOf } from '@/lib/connections/pool';
import { sumBy, unique } from '@/lib/core/collections';
import { isCodedError } from '@/lib/core/errors';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { loadLedger } from './ledger-store';
import { tablesOf, type ManagedView } from './managed-views';
import { describeKeys, mapPartitions } from './map-partitions';
import { runOptions } from './own-table';
import { NOWHERE } from './plan-keyed';
import type { KeyedSpec } from './spec-schema';

/** A page asks for this again and again, so it may cost the warehouse little. */
const MAX_ROWS = 10_000_000;
const TIMEOUT_SECONDS = 5;

/**
 * By source partition, the partitions of a keyed view that it fed or feeds now. It has no entry for one of the `changed`
 * whose rows are too many to look at, or when the warehouse is not to be asked or does not answer.
 */
export async function affectedTargets(
  view: ManagedView,
  spec: KeyedSpec,
  changed: readonly string[],
  mayAsk: boolean,
): Promise<Map<string, string[]>> {
  const affected = new Map<string, string[]>();
  for (const pack of await loadLedger(view)) {
    for (const source of Object.keys(pack.members)) {
      const targets = affected.get(source) ?? [];
      affected.set(source, targets);
      if (partitionIdOfPack(pack) !== NOWHERE) targets.push(partitionIdOfPack(pack));
    }
  }
  const fedNow = mayAsk && changed.length > 0 ? await readFeeds(view, spec, changed) : null;
  for (const source of changed) {
    const now = fedNow?.get(source);
    if (now) affected.set(source, unique([...(affected.get(source) ?? []), ...now]));
    else affected.delete(source);
  }
  for (const targets of affected.values()) targets.sort(compareIds);
  return affected;
}

/** Empty for a source partition that feeds nothing new. */
async function readFeeds(
  view: ManagedView,
  spec: KeyedSpec,
  changed: readonly string[],
): Promise<Map<string, readonly string[]> | null> {
  if (spec.alignedSource === null && spec.partitionBy.length > 0) return null;
  try {
    const warehouse = await warehouseOf({ id: view.connectionId });
    const live = await readFingerprints(warehouse, tablesOf(view));
    const { partitions, unmapped, unreadable } = vouchKeyed(view.table, spec, await loadLedger(view), live);
    const isUnmapped = new Set(unmapped);
    const rows = sumBy(partitions, ({ id, rowsNow }) => (isUnmapped.has(id) ? (rowsNow ?? 0) : 0));
    if (unreadable !== null || rows > MAX_ROWS) return null;
    const options = { ...runOptions(view), purpose: 'check', timeoutSeconds: TIMEOUT_SECONDS } as const;
    const keys = await describeKeys(warehouse, spec);
    const feeds = await mapPartitions({ warehouse, spec, keys, live, options }, unmapped);
    return new Map(changed.map((source) => [source, feeds.get(source) ?? []]));
  } catch (error) {
    if (isCodedError(error)) return null;
    throw error;
  }
}
