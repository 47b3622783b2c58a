import { targetPartitionOf } from '@/lib/catalog/partition-rule';
import { getConnection } from '@/lib/connections/connections';
import { chunk } from '@/lib/core/collections';
import { CodedError } from '@/lib/core/errors';
import { loadDrift } from '@/lib/monitor/drift/stored-drift';
import { feedersOf, targetOf } from '@/lib/monitor/drift/targets';
import { withMemory } from '@/lib/monitor/memory-lock';
import { partitionKey } from '@/lib/monitor/partitions/change';
import { settlePartitions, type SourcePartition } from '@/lib/monitor/partitions/settle';
import type { Profile, SeenView } from '@/lib/monitor/scan-memory';
import { viewNotFound } from '@/lib/monitor/stored-view';
import { store } from '@/lib/store/store';
import { writeTogether } from '@/lib/store/write-together';

const BATCH = 200;

interface Choice {
  by: string;
  reason?: string;
  partitions?: readonly SourcePartition[];
  targetPartitions?: readonly string[];
}

/** Accepts what the last scan and the last verification found: in the chosen partitions, or in all. */
export async function acceptPartitions(
  connectionId: string,
  viewId: string,
  choice: Choice,
): Promise<{ suspects: SourcePartition[]; drifted: string[] }> {
  await getConnection(connectionId);
  return withMemory(connectionId, async ({ memory, save }) => {
    const { readAt } = memory;
    const view = memory.views.get(viewId);
    if (!view || readAt === null) throw viewNotFound(connectionId, viewId);
    const target = targetOf(view.profile);
    const drifted = await chosenDrift(connectionId, view.profile, choice);
    const named = choice.partitions && new Set(choice.partitions.map(partitionKey));
    const isChosen = (diff: SourcePartition): boolean => named?.has(partitionKey(diff)) ?? !choice.targetPartitions;
    const suspects = suspectsOf(view).filter(isChosen);

    const at = new Date();
    const views = new Map(memory.views);
    const driftedIds = new Set(drifted);
    for (const feeder of feedersOf(memory, target)) {
      // Accepted drift covers the changes that caused it, in whichever view they were seen.
      const covered = suspectsOf(feeder).filter(
        (diff) => (feeder === view && isChosen(diff)) || driftedIds.has(fedBy(feeder.profile, diff) ?? ''),
      );
      if (covered.length === 0) continue;
      await noteAcceptances(connectionId, feeder.profile, covered, { at, by: choice.by, reason: choice.reason });
      views.set(feeder.profile.id, settlePartitions(feeder, covered, latestOf(feeder, readAt), memory));
    }
    for (const ids of chunk(drifted, BATCH)) {
      await store().targetVerdict.updateMany({
        where: { connectionId, target, partitionId: { in: ids } },
        data: { acceptedAt: at, acceptedBy: choice.by, acceptedFor: choice.reason },
      });
    }
    await save({ ...memory, readAt, views }, at);
    return { suspects, drifted };
  });
}

const suspectsOf = ({ diffs }: SeenView): SourcePartition[] => diffs.filter(({ state }) => state === 'suspect');

const fedBy = ({ partitionRule }: Profile, { table, partitionId }: SourcePartition): string | null =>
  targetPartitionOf(partitionRule, table, partitionId);

/** A log can date a change that the scan saw a moment after that scan began. */
function latestOf({ tracking }: SeenView, readAt: number): number {
  return tracking.lacking.reduce((at, { latest }) => Math.max(at, latest), readAt);
}

async function chosenDrift(connectionId: string, profile: Profile, choice: Choice): Promise<string[]> {
  const { partitions, targetPartitions, reason } = choice;
  const named = new Set([...(targetPartitions ?? []), ...(partitions ?? []).map((each) => fedBy(profile, each))]);
  const drifted = (await loadDrift(connectionId, targetOf(profile)))
    .filter(
      ({ partitionId, acceptedAt }) => !acceptedAt && (named.has(partitionId) || !(partitions ?? targetPartitions)),
    )
    .map(({ partitionId }) => partitionId);
  if (drifted.length === 0) return drifted;
  if (profile.kind === 'managed') {
    const message = `Drift in the managed view ${profile.id} cannot be accepted, since charts would read wrong rows. Refresh it.`;
    throw new CodedError('BAD_REQUEST', message);
  }
  if (!reason) {
    const message = `Verification found that rows of ${profile.id} are wrong there. To accept that, give a "reason".`;
    throw new CodedError('BAD_REQUEST', message);
  }
  return drifted;
}

async function noteAcceptances(
  connectionId: string,
  { id: viewId, uuid: viewUuid }: Profile,
  partitions: readonly SourcePartition[],
  acceptance: { at: Date; by: string; reason?: string },
): Promise<void> {
  for (const batch of chunk(partitions, BATCH)) {
    const keys = batch.map(({ table: tableId, partitionId }) => ({ tableId, partitionId }));
    await writeTogether((tx) => [
      tx.acceptance.deleteMany({ where: { connectionId, viewId, OR: keys } }),
      tx.acceptance.createMany({
        data: keys.map((key) => ({ connectionId, viewId, viewUuid, ...key, ...acceptance })),
      }),
    ]);
  }
}
