import type { CatalogView, Relation } from '@/lib/catalog/view';
import { groupBy, sumBy } from '@/lib/core/collections';
import type { TableInfo } from '@/lib/engines/snapshot';
import type { FailedPush } from '@/lib/engines/table-history';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { backlogsOf } from './health/backlog';
import { scopeOf } from './health/cluster';
import { caveatsOf, doubtOf } from './health/doubts';
import { faultOf } from './health/faults';
import { defaultTargetLags } from './health/target-lag';
import type { Change } from './partitions/change';
import { awaitsLogs, diffsOf, type Diff, type DiffContext } from './partitions/diffs';
import { managedDiffs } from './partitions/managed-diffs';
import { observe, type Observation } from './partitions/observe';
import { sourceHistory } from './partitions/source-history';
import { NEVER } from './partitions/start';
import { followedSources, track } from './partitions/track';
import { unloggedTimes } from './partitions/unlogged';
import { remembered, type Evidence } from './read-evidence';
import type { Findings, Memory, Profile, SeenTable, SeenView } from './scan-memory';

export interface Assessment {
  memory: Memory & { readAt: number };
  /** The time of the oldest change that the logs have yet to place before or after a view's start. */
  undecidedSince: number | null;
  /** From then on, something may have happened that only the logs will show. */
  unloggedSince: number | null;
}

/** From what a scan read and what the last one left, to what this one leaves. Pure. */
export function assess(evidence: Evidence, before: Memory): Assessment {
  const { views, live, starts, hasLogs } = evidence;
  const observations = observeSources(evidence, before);
  const origins = originsOf(before);
  const failedPushes = groupBy(evidence.failedPushes, ({ view }) => view);
  const targetLags = defaultTargetLags(views, (id) => evidence.managed.get(id)?.targetLagSeconds ?? null);
  const byId = new Map(views.map((view) => [view.id, view]));
  const undecided: number[] = [];
  const unlogged: number[] = [];

  const seenViews = new Map<string, SeenView>();
  for (const view of views) {
    const known = remembered(before, view);
    const start = starts.get(view.id) ?? NEVER;
    const profile = profileOf(view, evidence, targetLags.get(view.id) ?? 0);
    const tracking =
      view.kind === 'managed'
        ? { start, base: start, tables: [], followedAt: 0, lacking: [], accepted: [] }
        : track({
            view,
            start,
            known: known?.tracking,
            lastReadAt: before.readAt,
            observations,
            failedPushes: failedPushes.get(view.id)?.map((push) => failedPushChange(push, observations)) ?? [],
            origins,
          });
    const context: DiffContext = { view, tracking, observations, now: live.readAt, hasLogs };
    const diffs = view.kind === 'managed' ? vouchedDiffs(context, profile, evidence, before) : diffsOf(context);
    for (const change of tracking.lacking) if (awaitsLogs(change, context)) undecided.push(change.latest);
    unlogged.push(...unloggedTimes(context, evidence));
    seenViews.set(view.id, { profile, findings: findingsOf(context, diffs, evidence, byId), diffs, tracking });
  }

  const tables = seenTables(evidence, observations, before);
  const partitions = [...tables.keys()].flatMap((id) => {
    const seen =
      observations.get(id)?.partitions ?? (tables.get(id)?.read === 'never' ? null : before.partitions.get(id));
    return seen ? [[id, seen] as const] : [];
  });
  return {
    memory: { readAt: live.readAt, views: seenViews, tables, partitions: new Map(partitions) },
    undecidedSince: earliestOf(undecided),
    unloggedSince: earliestOf(unlogged),
  };
}

function earliestOf(times: readonly number[]): number | null {
  return times.length === 0 ? null : times.reduce((a, b) => Math.min(a, b));
}

function observeSources(
  { views, snapshot, live, mutations, partLog }: Evidence,
  before: Memory,
): Map<string, Observation> {
  const observations = new Map<string, Observation>();
  for (const { id } of views.flatMap(followedSources)) {
    const table = live.tables.get(id);
    if (table?.kind !== 'partitioned' || observations.has(id)) continue;
    const source = sourceHistory(table, snapshot.tables.get(id)?.definedAt ?? 0, mutations.get(id) ?? [], partLog);
    const lastReadAt = lastReadOf(before, id);
    const partitions = before.partitions.get(id) ?? new Map();
    observations.set(id, observe(source, lastReadAt === null ? null : { partitions, lastReadAt }));
  }
  return observations;
}

function lastReadOf(memory: Memory, id: string): number | null {
  const read = memory.tables.get(id)?.read ?? 'never';
  return read === 'never' ? null : read === 'last' ? memory.readAt : read;
}

/** A refresh passes the changes that its view lacked on to its target, and their age with them. */
function originsOf({ views }: Memory): Map<string, number> {
  const origins = new Map<string, number>();
  for (const { profile, findings } of views.values()) {
    if (profile.target === null || !findings.lacking) continue;
    origins.set(profile.target, Math.min(findings.lacking.since, origins.get(profile.target) ?? Infinity));
  }
  return origins;
}

function failedPushChange(
  { table, partitionId, firstAt, lastAt }: FailedPush,
  observations: ReadonlyMap<string, Observation>,
): Change {
  const span = observations.get(table)?.partitions.get(partitionId)?.span ?? null;
  const times = { since: firstAt, earliest: lastAt, latest: lastAt };
  return {
    table,
    partitionId,
    kind: 'failedPush',
    evidence: 'log',
    ...times,
    block: 0,
    opens: false,
    rowsBefore: null,
    span,
  };
}

function vouchedDiffs(
  { view, observations, now }: DiffContext,
  profile: Profile,
  evidence: Evidence,
  before: Memory,
): Diff[] {
  const managed = evidence.managed.get(view.id);
  const known = remembered(before, view);
  return managedDiffs({
    table: profile.partitioned[0] ?? view.id,
    aligned: !profile.whole,
    partitions: managed?.vouching.partitions ?? [],
    known: known?.diffs ?? [],
    observations,
    fallbackSince: known || managed?.built ? (before.readAt ?? now) : Math.min(view.definedAt, now),
  });
}

export function profileOf(
  view: CatalogView,
  { managed, snapshot }: Evidence,
  defaultTargetLagSeconds: number,
): Profile {
  const { id, ref, kind } = view;
  const ids = (relations: readonly { id: string }[]): string[] => relations.map((relation) => relation.id);
  return {
    id,
    database: ref.database,
    name: ref.name,
    uuid: view.uuid,
    kind,
    definition: view.definition,
    ownsTarget: view.ownsTarget,
    append: view.append,
    links: view.links,
    externals: view.externals,
    upstream: view.upstream,
    downstream: view.downstream,
    defaultTargetLagSeconds,
    target: view.target?.id ?? null,
    sources: view.sources.map(({ id, table, role, via, derived }) => ({
      id,
      table: table ? tableId(table) : id,
      role,
      via,
      derived,
    })),
    partitioned: kind === 'managed' ? ids(view.sources).slice(0, 1) : ids(followedSources(view)),
    whole: managed.get(id)?.definition.alignedSource === null,
    partitionRule: view.partitionRule,
    timeZone: snapshot.timeZone,
    schedule: view.schedule?.words ?? null,
    dependsOn: ids(view.dependsOn),
  };
}

function findingsOf(
  context: DiffContext,
  diffs: readonly Diff[],
  evidence: Evidence,
  views: ReadonlyMap<string, CatalogView>,
): Findings {
  const { view, tracking, observations } = context;
  const managed = evidence.managed.get(view.id);
  const status = evidence.snapshot.refreshes?.get(view.id);
  const followed = managed ? [] : followedSources(view);
  const blindTables = followed.flatMap(({ id }) => {
    const table = evidence.live.tables.get(id);
    const mutating = table?.kind === 'partitioned' && table.unfinishedMutations > 0;
    const reason = table?.kind === 'partitioned' ? table.blindSpot : (table?.reason ?? null);
    // Values that expire are as intended for an incremental view as rows that do.
    const blind = view.kind === 'incremental' && table?.kind === 'partitioned' ? null : reason;
    const why = mutating ? `A mutation of ${id} is unfinished` : blind;
    return why === null ? [] : [[id, why] as const];
  });
  const scope = scopeOf(view, evidence.snapshot);
  const gone = diffs.filter(({ table, partitionId }) => !observations.get(table)?.partitions.has(partitionId));
  return {
    fault: faultOf(view, evidence, views),
    doubt: doubtOf(view, evidence, tracking.start, blindTables[0]?.[1] ?? null),
    ...backlogsOf(diffs),
    blindTables: Object.fromEntries(blindTables),
    totalPartitions:
      managed?.vouching.partitions.filter(({ state }) => state !== 'expired').length ??
      sumBy(followed, ({ id }) => observations.get(id)?.partitions.size ?? 0) + gone.length,
    caveats: caveatsOf(view, evidence),
    ...(scope && { scope }),
    nextRunAt: managed ? managed.nextRunAt : status?.state === 'stopped' ? null : (status?.nextAt ?? null),
    running: managed?.running ?? status?.state === 'running',
    waiting: status?.state === 'waiting',
    delay: managed?.delay,
  };
}

export function seenTables(
  { views }: Evidence,
  observations: ReadonlyMap<string, Observation>,
  before: Memory,
): Map<string, SeenTable> {
  const tables = new Map<string, SeenTable>();
  const sources = new Set(
    views.flatMap(({ sources }) => sources.map(({ id, table }) => (table ? tableId(table) : id))),
  );
  function add({ database, name }: TableRef, info: TableInfo | null, missing: boolean): void {
    const id = tableId({ database, name });
    if (tables.has(id)) return;
    const observation = observations.get(id);
    const known = before.tables.get(id)?.lastWriteAt ?? null;
    tables.set(id, {
      database,
      name,
      missing,
      uuid: info?.uuid,
      engine: info?.engine ?? null,
      rows: info?.rows ?? null,
      bytes: info?.bytes ?? null,
      lastWriteAt: observation ? lastWriteOf(observation, known) : known,
      read: observation ? 'last' : ((sources.has(id) ? lastReadOf(before, id) : null) ?? 'never'),
    });
  }
  for (const view of views) {
    const relations: Relation[] = [...view.sources, ...view.dependsOn, ...(view.target ? [view.target] : [])];
    for (const { ref, table, presence } of relations) add(table ?? ref, table, presence === 'missing');
    for (const passage of view.passages) add(passage, passage, false);
  }
  return tables;
}

/** On first sight, a merge's part cannot be told from an insert's, so the time may be too late. */
function lastWriteOf({ source, seen }: Observation, known: number | null): number | null {
  const times =
    known === null
      ? [...source.live.partitions.values()].map(({ modifiedAt }) => modifiedAt)
      : seen.filter(({ evidence }) => evidence !== 'doubt').map(({ since }) => since);
  return times.reduce<number | null>((newest, time) => Math.max(newest ?? 0, time), known);
}
