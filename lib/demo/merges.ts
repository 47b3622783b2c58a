import { withMemory } from '@/lib/monitor/memory-lock';
import { partitionKey } from '@/lib/monitor/partitions/change';
import { settlePartitions } from '@/lib/monitor/partitions/settle';

/**
 * The embedded ClickHouse loses its logs on a restart, so a scan cannot tell a merge across it from a change of rows,
 * and suspects healthy views. Nobody could reach the demo meanwhile, so these were merges.
 */
export function takeRewritesForMerges(connectionId: string): Promise<void> {
  return withMemory(connectionId, async ({ memory, save }) => {
    const { readAt } = memory;
    if (readAt === null) return;
    const views = new Map(memory.views);
    for (const [id, view] of memory.views) {
      const { lacking } = view.tracking;
      const changed = new Set(lacking.filter(({ evidence }) => evidence !== 'doubt').map(partitionKey));
      const doubts = lacking.filter((change) => !changed.has(partitionKey(change)));
      if (view.profile.kind !== 'incremental' || doubts.length === 0) continue;
      views.set(id, settlePartitions(view, doubts, Math.max(readAt, ...doubts.map(({ latest }) => latest)), memory));
    }
    await save({ ...memory, readAt, views }, new Date());
  });
}
