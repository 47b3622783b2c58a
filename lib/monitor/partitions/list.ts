import { listBlocks } from '@/lib/blocks/blocks';
import { WHOLE } from '@/lib/catalog/ledger';
import { targetPartitionOf } from '@/lib/catalog/partition-rule';
import { getConnection } from '@/lib/connections/connections';
import { DAY, instant } from '@/lib/core/time';
import { affectedTargets } from '@/lib/refresh/affected-targets';
import { findManagedView } from '@/lib/refresh/managed-views';
import { store } from '@/lib/store/store';
import { asyncPartitions } from '../async/partitions';
import { acceptanceOf, loadAcceptances, loadDrift } from '../drift/stored-drift';
import { targetOf } from '../drift/targets';
import { loadPartitions } from '../memory-store';
import type { SeenView } from '../scan-memory';
import { loadScan, scanStateOf } from '../scan-state';
import type { PartitionDiff } from '../schema';
import { viewNotFound } from '../stored-view';
import { partitionKey } from './change';
import type { Diff } from './diffs';
import type { SeenPartition } from './observe';

/** Every source partition of a view, with those that are gone but still in it. */
export async function listPartitions(connectionId: string, viewId: string): Promise<PartitionDiff[]> {
  const scan = scanStateOf(await getConnection(connectionId), await loadScan(connectionId));
  const view = (await store().seenView.findUnique({
    where: { connectionId_viewId: { connectionId, viewId } },
    select: { profile: true, findings: true, diffs: true, tracking: true },
  })) as SeenView | null;
  if (!view) throw viewNotFound(connectionId, viewId);
  const { profile, findings } = view;
  const outage = scan.current ? null : 'It was fresh at the last scan, but the warehouse is not being scanned';

  const days = dayFormat(profile.timeZone);
  if (profile.kind === 'async') {
    const blocked = new Set((await listBlocks(connectionId)).map(({ table }) => table));
    return asyncPartitions(view, outage, blocked).map((partition) => ({
      ...partition,
      date: dateOf(partition.partitionId, null, days),
    }));
  }

  const keyed = profile.kind === 'managed' ? await keyedTargets(connectionId, viewId, view.diffs, scan.current) : null;
  const drifts = new Map((await loadDrift(connectionId, targetOf(profile))).map((row) => [row.partitionId, row]));
  const acceptances = await loadAcceptances(connectionId, profile);
  const partitions: PartitionDiff[] = [];
  for (const table of profile.partitioned) {
    const seen = profile.whole ? new Map<string, SeenPartition>() : await loadPartitions(connectionId, table);
    const diffs = new Map(view.diffs.filter((diff) => diff.table === table).map((diff) => [diff.partitionId, diff]));
    const blind = outage ?? findings.blindTables[table] ?? null;
    for (const partitionId of new Set(profile.whole ? [WHOLE] : [...seen.keys(), ...diffs.keys()])) {
      const now = seen.get(partitionId);
      const diff: Diff | undefined = diffs.get(partitionId);
      const rowsNow = now?.fingerprint.rows ?? (profile.whole ? null : 0);
      const affected = diff?.pack ?? targetPartitionOf(profile.partitionRule, table, partitionId);
      const targetPartitions = keyed?.get(partitionId) ?? (affected === null ? null : [affected]);
      // A rollup is verified by source partition.
      const verifiedAs = profile.kind === 'managed' && !keyed ? [partitionId] : targetPartitions;
      const found = (verifiedAs ?? []).flatMap((id) => drifts.get(id) ?? []);
      const drift = found.find(({ acceptedAt }) => acceptedAt === null);
      const state = diff?.state ?? (drift ? 'suspect' : blind === null ? 'fresh' : 'unknown');
      const accepted = acceptances.get(partitionKey({ table, partitionId })) ?? acceptanceOf(found[0]);
      partitions.push({
        table,
        partitionId,
        state,
        date: dateOf(partitionId, now?.span?.[0] ?? diff?.firstTime ?? null, days),
        rowsThen: diff ? diff.rowsThen : blind === null ? rowsNow : null,
        rowsNow,
        since: instant(diff?.since ?? null),
        reason: diff?.reason ?? (drift ? 'Verification found drift in the target partition that it feeds' : blind),
        targetPartitions,
        verifiedAs,
        drifted: drift !== undefined,
        accepted: state === 'fresh' ? accepted : null,
      });
    }
  }
  return partitions;
}

/** Null for a rollup, whose diffs name their packs. */
async function keyedTargets(
  connectionId: string,
  viewId: string,
  diffs: readonly Diff[],
  mayAsk: boolean,
): Promise<Map<string, string[]> | null> {
  const view = await findManagedView(connectionId, viewId);
  if (view?.spec.layout !== 'keyed') return null;
  const changed = diffs.filter(({ state }) => state !== 'dropped').map(({ partitionId }) => partitionId);
  return affectedTargets(view, view.spec, changed, mayAsk);
}

/** Swedish writes dates as YYYY-MM-DD. ClickHouse takes a few zone names that Node does not. */
function dayFormat(timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat('sv', { timeZone });
  } catch {
    return new Intl.DateTimeFormat('sv', { timeZone: 'UTC' });
  }
}

/** An id such as 20240131 or 202401 names the day in the table's own zone, which the time of its first row does not. */
function dateOf(partitionId: string, firstTime: number | null, days: Intl.DateTimeFormat): string | null {
  const [, year, month, day = '01'] = /^((?:19|20)\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?$/.exec(partitionId) ?? [];
  if (year !== undefined && month !== undefined) return `${year}-${month}-${day}`;
  if (firstTime === null) return null;
  // A date is given as its UTC midnight.
  return firstTime % DAY === 0 ? instant(firstTime).slice(0, 10) : days.format(firstTime);
}
