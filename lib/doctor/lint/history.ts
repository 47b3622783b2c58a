import { z } from 'zod';
import type { CatalogView } from '@/lib/catalog/view';
import { DAY } from '@/lib/core/time';
import { listManagedViews, type ManagedView } from '@/lib/refresh/managed-views';
import { store } from '@/lib/store/store';
import { HISTORY_MS, type History, type ManagedFacts } from './live-facts';

const REFRESHES_READ = 5;

const partitionsSchema = z.array(z.string()).nullable();

export async function loadHistory(connectionId: string, views: readonly CatalogView[]): Promise<History> {
  const since = new Date(Date.now() - HISTORY_MS);
  const managed = new Map<string, ManagedFacts>();
  for (const view of await listManagedViews(connectionId)) managed.set(view.id, await managedFacts(view, since));
  const appending = views.filter(({ append }) => append);
  const failed = await store().run.groupBy({
    by: ['viewId'],
    where: {
      connectionId,
      viewId: { in: appending.map(({ id }) => id) },
      status: { in: ['failed', 'cancelled'] },
      startedAt: { gte: since },
      writtenRows: { gt: 0 },
    },
    _max: { startedAt: true },
  });
  const failedAt = new Map(failed.map(({ viewId, _max }) => [viewId, _max.startedAt?.getTime() ?? 0]));
  const partial = appending.filter(({ id, definedAt }) => (failedAt.get(id) ?? 0) >= definedAt);
  const fullRefreshes = views.some(({ kind }) => kind === 'async') ? await countFullRefreshes(connectionId) : undefined;
  return { managed, partialAppends: new Set(partial.map(({ id }) => id)), fullRefreshes };
}

async function countFullRefreshes(connectionId: string): Promise<Map<string, number>> {
  const startedAt = { gte: new Date(Date.now() - DAY) };
  const counts = await store().run.groupBy({
    by: ['viewId'],
    where: { connectionId, trigger: 'task', forced: true, status: 'succeeded', startedAt },
    _sum: { count: true },
  });
  return new Map(counts.map(({ viewId, _sum }) => [viewId, _sum.count ?? 0]));
}

async function managedFacts({ key, spec, refresh }: ManagedView, since: Date): Promise<ManagedFacts> {
  const isScheduled = refresh.mode === 'schedule';
  if (!isScheduled && spec.otherSources.length === 0) return { spec, isScheduled, refreshes: [] };
  const runs = await store().run.findMany({
    where: { managedViewKey: key, status: 'succeeded', forced: false, backfillId: null, startedAt: { gte: since } },
    select: { trigger: true, startedAt: true, durationMs: true, partitions: true },
    orderBy: { id: 'desc' },
    take: REFRESHES_READ,
  });
  // What came before a build says nothing of the definition that it built.
  const build = runs.findIndex(({ trigger }) => trigger === 'build');
  const refreshes = runs.slice(0, build < 0 ? undefined : build).map((run) => ({
    startedAt: run.startedAt.getTime(),
    durationMs: run.durationMs ?? 0,
    partitions: partitionsSchema.parse(run.partitions)?.length ?? 0,
  }));
  return { spec, isScheduled, refreshes };
}
