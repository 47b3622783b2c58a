import { instant } from '@/lib/core/time';
import { unroutedViews } from '@/lib/rollups/edits';
import { laidOut } from '@/lib/sql/lay-out';
import { store } from '@/lib/store/store';
import { lastRuns } from './runs/last-runs';
import { HEALTHS, type ViewDetail, type ViewSummary } from './schema';
import { pickView, type StoredView, type StoredViews } from './stored-view';
import { readsAsOf } from './usage/reads';

/** Gives a function that adds a view's runs and reads to its status. */
export async function summariser({
  connection,
  scan,
  revision,
}: StoredViews): Promise<(view: StoredView) => ViewSummary> {
  const [runs, usage] = [await lastRuns(connection.id), await readsAsOf(connection.id, revision)];
  const unrouted = await unroutedViews(connection.id);
  return ({ status, profile, lastKnownHealth, healthSince, targetLagEdited }) => {
    const reads = usage.get(status.id);
    return {
      connection: connection.id,
      asOf: scan.lastSuccessAt ?? instant(healthSince),
      lastKnownHealth,
      healthSince: instant(healthSince),
      defaultTargetLagSeconds: profile.defaultTargetLagSeconds,
      targetLagEdited,
      routingStopped: unrouted.has(status.id),
      lastRun: runs.get(status.id) ?? null,
      reads: reads?.reads ?? null,
      readsSparkline: reads?.sparkline ?? [],
      // Last, since V8 is many times slower to add fields to a copy.
      ...status,
    };
  };
}

export async function viewDetail(stored: StoredViews, viewId: string): Promise<ViewDetail> {
  const { connection, tables, scan } = stored;
  const view = pickView(stored, viewId);
  const { sources, target, dependsOn, append, definition, kind } = view.profile;
  const shown = (text: string): string => (kind === 'managed' ? text : laidOut(text));
  const versions = await store().definitionVersion.findMany({
    where: { connectionId: connection.id, viewId },
    orderBy: { id: 'asc' },
  });
  return {
    ...(await summariser(stored))(view),
    sourceDetails: sources.map(({ id, table, role, via }) => {
      const { engine = null, rows = null, lastWriteAt = null } = tables.get(table) ?? {};
      return { id, role, via, engine, rows, lastWriteAt: instant(lastWriteAt) };
    }),
    targetEngine: (target === null ? null : tables.get(target)?.engine) ?? null,
    dependsOn,
    append,
    async: view.profile.async ?? null,
    caveats: view.findings.caveats,
    definition: shown(definition),
    // A view that was dropped and created again unchanged has no new version.
    definitions: versions
      .filter((version, i) => version.definition !== versions[i - 1]?.definition)
      .map((version) => ({ definition: shown(version.definition), seenAt: version.seenAt.toISOString() }))
      .reverse(),
    scan,
  };
}

/** First any that rejects inserts, then any that is halted, then by health, readers, dependents and lag. */
export function rankByHarm(views: readonly ViewSummary[]): ViewSummary[] {
  const healthOf = (view: ViewSummary): ViewSummary['health'] => view.lastKnownHealth ?? view.health;
  return views.toSorted(
    (a, b) =>
      Number(b.rejectsInserts) - Number(a.rejectsInserts) ||
      Number(b.halted) - Number(a.halted) ||
      HEALTHS.indexOf(healthOf(a)) - HEALTHS.indexOf(healthOf(b)) ||
      (b.reads ?? 0) - (a.reads ?? 0) ||
      b.dependents - a.dependents ||
      (b.lagSeconds ?? 0) - (a.lagSeconds ?? 0) ||
      a.id.localeCompare(b.id),
  );
}
