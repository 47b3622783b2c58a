import { DAY } from '@/lib/core/time';
import { store } from '@/lib/store/store';
import { loadTaskCursor } from '../runs/task-cursor';
import { FINISHED, thinInserts, thinRefreshes } from '../runs/thin';
import { thinUsage } from '../usage/thin';
import { openFrom } from './absent-nodes';
import { floorTo, MINUTES_KEPT, REFRESHES_KEPT } from './buckets';
import { cursorSchema, type Cursor } from './cursor';
import { clipPeriods } from './periods';
import { loadStream, type StreamName } from './stream';
import type { Thinning } from './tiers';

/** Thins runs and usage with age, and deletes the days before that of `before`. */
export async function pruneHarvest(before: Date, now = new Date()): Promise<void> {
  // Whole days, so that no bucket is left covering less than it claims to.
  const cutoff = floorTo(before.getTime(), DAY);
  const old = { lt: new Date(cutoff) };
  for (const { id: connectionId } of await store().connection.findMany({ select: { id: true } })) {
    const thinning = async (stream: StreamName, detailMs: number, margin = 0): Promise<Thinning> => {
      const { cursor } = await loadStream(connectionId, stream);
      return { now: now.getTime(), detailMs, openFrom: cursor ? openFrom(cursor) - margin : Infinity };
    };
    await forgetCoverage(connectionId, cutoff);
    await store().run.deleteMany({ where: { connectionId, startedAt: old, status: FINISHED } });
    await store().usageBucket.deleteMany({ where: { connectionId, startAt: old } });
    await store().queryShape.deleteMany({ where: { connectionId, lastSeenAt: old } });
    await thinInserts(connectionId, await thinning('pushes', MINUTES_KEPT));
    // A refresh is harvested by its end, and stored by its start.
    const refreshes = await thinning('refreshes', REFRESHES_KEPT, DAY);
    const tasksFrom = (await loadTaskCursor(connectionId))?.settled ?? Infinity;
    await thinRefreshes(connectionId, { ...refreshes, openFrom: Math.min(refreshes.openFrom, tasksFrom) });
    await thinUsage(connectionId, await thinning('reads', MINUTES_KEPT));
  }
}

/** Otherwise the deleted days would read as days without a query. */
async function forgetCoverage(connectionId: string, cutoff: number): Promise<void> {
  await store().$transaction(async ({ logCursor }) => {
    const where = { connectionId_stream: { connectionId, stream: 'reads' } };
    const cursor = cursorSchema.nullable().parse((await logCursor.findUnique({ where }))?.position ?? null);
    if (!cursor) return;
    const position: Cursor = { ...cursor, periods: clipPeriods(cursor.periods, cutoff) };
    await logCursor.update({ where, data: { position } });
  });
}
