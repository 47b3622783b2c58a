import { groupBy, sumBy } from '@/lib/core/collections';
import { DAY } from '@/lib/core/time';
import type { Query } from '@/lib/datasets/query-schema';
import type { StoredView } from '@/lib/monitor/stored-view';
import { connectionUsage } from '@/lib/monitor/usage/hit-rate';
import { UNUSED_DAYS } from '@/lib/monitor/usage/schema';
import { unusedViews } from '@/lib/monitor/usage/unused';
import { listManagedViews } from '@/lib/refresh/managed-views';
import type { SavedRollup } from '@/lib/rollups/schema';
import { display, sql, tableName } from '@/lib/sql/template';
import { store } from '@/lib/store/store';
import { measuredSaving, type ViewFacts } from './retire';
import { STUDIED_DAYS, type Workload } from './workload';

const MAX_BASELINES = 5000;

export interface Estate {
  connectionId: string;
  views: ReadonlyMap<string, StoredView>;
  rollups: readonly SavedRollup[];
  datasetTables: ReadonlySet<string>;
  /** By dataset. */
  workloads: ReadonlyMap<string, Workload>;
  /** The ids of the views that a proposal extends or merges. */
  reworked: ReadonlySet<string>;
  now: number;
}

/** From the store alone. */
export async function readViewFacts(estate: Estate): Promise<ViewFacts[]> {
  const { connectionId, views, rollups, datasetTables, now } = estate;
  const from = now - STUDIED_DAYS * DAY;
  const unread = new Map((await unusedViews(connectionId, UNUSED_DAYS)).views?.map((view) => [view.id, view]));
  const usage = await connectionUsage(connectionId, (STUDIED_DAYS * DAY) / 1000);
  const created = new Map((await listManagedViews(connectionId)).map(({ id, createdAt }) => [id, createdAt.getTime()]));
  const runs = await store().run.groupBy({
    by: ['viewId', 'count'],
    where: {
      connectionId,
      startedAt: { gte: new Date(from) },
      trigger: { in: ['change', 'schedule', 'server', 'task', 'insert'] },
    },
    _sum: { durationMs: true },
  });
  const runsOf = groupBy(runs, ({ viewId }) => viewId);

  const facts: ViewFacts[] = [];
  for (const { profile, status } of views.values()) {
    const { id, kind, target, downstream } = profile;
    const rollup = rollups.find((each) => each.id === id);
    const ageMs = now - Math.max(from, created.get(id) ?? from);
    const spent = runsOf.get(id);
    const waiting = [...views.values()].filter((other) => other.profile.dependsOn.includes(id));
    const hits = usage.views.find((each) => each.id === id)?.hits ?? null;
    const { observedSeconds = 0, lastReadAt = null } = unread.get(id) ?? {};
    const routed = rollup && hits !== null ? await routedFacts(estate, rollup, ageMs, hits) : null;
    const isRouted = estate.workloads.get(rollup?.dataset ?? '')?.asked.some((each) => each.rollup === rollup?.name);
    facts.push({
      view: id,
      dataset: rollup?.dataset ?? null,
      rows: status.rows,
      bytes: status.bytes,
      refreshMsPerDay: spent
        ? (sumBy(spent, ({ count, _sum }) => count * (_sum.durationMs ?? 0)) * DAY) / Math.max(1, ageMs)
        : null,
      sql: kind === 'managed' ? null : display(sql`DROP VIEW ${tableName(profile)}`),
      dependents: [...downstream, ...waiting.map((other) => other.profile.id)],
      isNeeded: estate.reworked.has(id) || datasetTables.has(id) || datasetTables.has(target ?? id),
      // A cached answer leaves no trace in query_log.
      unread: observedSeconds > 0 && !isRouted ? { observedSeconds, lastReadAt } : null,
      routed: routed && { ...routed, observedSeconds: Math.min(routed.observedSeconds, usage.coverage.seconds) },
    });
  }
  return facts;
}

/** Sets each query that the rollup answered against its runs on the source, from all the log that is kept. */
async function routedFacts(
  { workloads }: Estate,
  { name, dataset }: SavedRollup,
  ageMs: number,
  loggedHits: number,
): Promise<ViewFacts['routed']> {
  const workload = workloads.get(dataset);
  const answered = workload?.asked.filter(({ rollup, answeredBy }) => rollup === name && answeredBy === 'rollup') ?? [];
  // More reads in query_log than charts account for are another tool's, whose saving is not known.
  if (!workload || answered.length === 0 || loggedHits > answered.length) return null;
  const onSource = await store().loggedQuery.findMany({
    where: { datasetName: dataset, route: 'source', cached: false, failure: null },
    select: { query: true, at: true, durationMs: true },
    orderBy: { id: 'desc' },
    take: MAX_BASELINES,
  });
  const runs = onSource.map(({ query, at, durationMs }) => ({
    query: query as Query,
    at: at.getTime(),
    totalMs: durationMs,
  }));
  const savedMsPerDay = measuredSaving(answered, runs);
  if (savedMsPerDay === null) return null;
  return { observedSeconds: Math.min(workload.observedSeconds, ageMs / 1000), reads: answered.length, savedMsPerDay };
}
