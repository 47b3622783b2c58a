import { getConnection } from '@/lib/connections/connections';
import { store } from '@/lib/store/store';
import { backlogsOf } from './health/backlog';
import { withMemory } from './memory-lock';
import { partitionKey } from './partitions/change';
import { requireView, viewNotFound } from './stored-view';

/** Null restores the default. */
export async function setTargetLag(connectionId: string, viewId: string, seconds: number | null): Promise<void> {
  await requireView(connectionId, viewId);
  await withMemory(connectionId, async ({ memory, save }) => {
    const key = { connectionId, viewId };
    if (seconds === null) await store().targetLag.deleteMany({ where: key });
    else
      await store().targetLag.upsert({
        where: { connectionId_viewId: key },
        create: { ...key, seconds },
        update: { seconds },
      });
    if (memory.readAt !== null) await save({ ...memory, readAt: memory.readAt }, new Date());
  });
}

/** Accepts what the last scan found in suspect partitions, or in all of them. A later change makes them suspect again. */
export async function acceptPartitions(
  connectionId: string,
  viewId: string,
  partitions?: readonly { table: string; partitionId: string }[],
): Promise<number> {
  await getConnection(connectionId);
  return withMemory(connectionId, async ({ memory, save }) => {
    const { readAt } = memory;
    const view = memory.views.get(viewId);
    if (!view || readAt === null) throw viewNotFound(connectionId, viewId);
    const named = partitions && new Set(partitions.map(partitionKey));
    const accepted = view.diffs.filter((diff) => diff.state === 'suspect' && (named?.has(partitionKey(diff)) ?? true));
    const keys = new Set(accepted.map(partitionKey));
    const diffs = view.diffs.filter((diff) => !keys.has(partitionKey(diff)));
    const tracking = {
      ...view.tracking,
      lacking: view.tracking.lacking.filter((change) => !keys.has(partitionKey(change))),
      accepted: [
        ...view.tracking.accepted,
        ...accepted.map(({ table, partitionId }) => ({ table, partitionId, at: readAt })),
      ],
    };
    const gone = accepted.filter(({ table, partitionId }) => !memory.partitions.get(table)?.has(partitionId));
    const findings = {
      ...view.findings,
      ...backlogsOf(diffs),
      totalPartitions: view.findings.totalPartitions - gone.length,
    };
    await save(
      { ...memory, readAt, views: new Map(memory.views).set(viewId, { ...view, findings, diffs, tracking }) },
      new Date(),
    );
    return accepted.length;
  });
}
