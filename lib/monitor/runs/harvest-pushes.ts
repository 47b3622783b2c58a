import { groupBy } from '@/lib/core/collections';
import { HOUR, MINUTE } from '@/lib/core/time';
import { PUSH_LOG, readPushLog } from '@/lib/engines/clickhouse/logs/push-log';
import type { LoggedPushes } from '@/lib/engines/logs';
import type { Notice } from '@/lib/engines/snapshot';
import { tableId } from '@/lib/sql/table-ref';
import { store } from '@/lib/store/store';
import { during, MINUTES_KEPT } from '../logs/buckets';
import type { HarvestPlan } from '../logs/cursor';
import { replaceRows } from '../logs/replace-rows';
import { clearNotice, harvestStream, type Harvest } from '../logs/stream';
import { advancePushes, type LastPush } from './last-push';
import { sumOverNodes } from './node-pushes';
import { runId, storableDuration, type NewRun } from './run-row';

export async function harvestPushes(harvest: Harvest): Promise<Notice | null> {
  const { connectionId, warehouse, views } = harvest;
  const ids = new Set(views.filter(({ kind }) => kind === 'incremental').map(({ id }) => id));
  if (ids.size === 0) return clearNotice(connectionId, 'pushes');
  return harvestStream(harvest, {
    name: 'pushes',
    source: PUSH_LOG,
    detailMs: MINUTES_KEPT,
    collect: async (plan) => {
      const logged = (await readPushLog(warehouse, plan, harvest.snapshot.cluster)).filter(({ view }) =>
        ids.has(tableId(view)),
      );
      await saveBuckets(connectionId, plan, sumOverNodes(logged));
      await saveLastPushes(connectionId, advancePushes(await storedPushes(connectionId), logged));
      return null;
    },
  });
}

export async function storedPushes(connectionId: string): Promise<Map<string, LastPush>> {
  const rows = await store().lastPush.findMany({ where: { connectionId } });
  return new Map(
    rows.map(({ viewId, lastSuccessAt, lastFailureAt, error, blamed, nodes }) => [
      viewId,
      {
        lastSuccessAt: lastSuccessAt?.getTime() ?? null,
        lastFailureAt: lastFailureAt?.getTime() ?? null,
        error,
        blamed,
        ...(nodes === null ? {} : { nodes: nodes as LastPush['nodes'] }),
      },
    ]),
  );
}

export function saveBuckets(connectionId: string, plan: HarvestPlan, logged: readonly LoggedPushes[]): Promise<void> {
  const runs = logged.map((pushes): NewRun => ({
    id: runId(connectionId, tableId(pushes.view), `inserts at ${pushes.startAt}`),
    connectionId,
    viewId: tableId(pushes.view),
    trigger: 'insert',
    status: pushes.failedInserts > 0 ? 'failed' : 'succeeded',
    startedAt: new Date(pushes.startAt),
    bucketSeconds: (pushes.startAt < plan.detailFrom ? HOUR : MINUTE) / 1000,
    durationMs: storableDuration(pushes.durationMs),
    inserts: pushes.inserts,
    failedInserts: pushes.failedInserts,
    readRows: pushes.readRows,
    writtenRows: pushes.writtenRows,
    memoryBytes: pushes.memoryBytes,
    queryId: pushes.queryId,
    error: pushes.error,
  }));
  const OR = plan.windows.map(({ from, to }) => ({ startedAt: during(from, to) }));
  return replaceRows(
    groupBy(runs, ({ viewId }) => viewId),
    {
      remove: (tx, ids) => tx.run.deleteMany({ where: { connectionId, viewId: { in: ids }, trigger: 'insert', OR } }),
      create: (tx, data) => tx.run.createMany({ data }),
    },
  );
}

function saveLastPushes(connectionId: string, pushes: ReadonlyMap<string, LastPush>): Promise<void> {
  const date = (at: number | null): Date | null => (at === null ? null : new Date(at));
  const rows = [...pushes].map(([viewId, push]) => ({
    ...push,
    connectionId,
    viewId,
    lastSuccessAt: date(push.lastSuccessAt),
    lastFailureAt: date(push.lastFailureAt),
  }));
  return replaceRows(
    groupBy(rows, ({ viewId }) => viewId),
    {
      remove: (tx, ids) => tx.lastPush.deleteMany({ where: { connectionId, viewId: { in: ids } } }),
      create: (tx, data) => tx.lastPush.createMany({ data }),
    },
  );
}
