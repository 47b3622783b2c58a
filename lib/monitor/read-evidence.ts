import { readCatalog, type Catalog } from '@/lib/catalog/read-catalog';
import type { CatalogView } from '@/lib/catalog/view';
import type { Vouching } from '@/lib/catalog/vouch';
import { unique } from '@/lib/core/collections';
import { sweepFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { readMutations } from '@/lib/engines/clickhouse/mutations';
import { readFailedPushes, readPartLog, type PartLogRequest } from '@/lib/engines/clickhouse/logs/part-log';
import { readExactStarts, readToleratedFailures } from '@/lib/engines/clickhouse/view-queries';
import type { LiveFingerprints, PartitionedTable } from '@/lib/engines/fingerprint';
import type { FailedPush, Mutation, PartLog } from '@/lib/engines/table-history';
import { tableId } from '@/lib/sql/table-ref';
import { LOG_OVERLAP_MS } from './partitions/change';
import { exactStartRequest, startOf, type Start } from './partitions/start';
import { followedSources } from './partitions/track';
import type { LastPush } from './runs/last-push';
import { worstPush } from './runs/node-pushes';
import type { Memory, SeenView } from './scan-memory';
import type { ManagedInput, Pushes, SurveyInput } from './survey-input';

/** Everything that one scan read from the warehouse. Maps are by view id or table id. */
export interface Evidence extends Catalog {
  live: LiveFingerprints;
  starts: ReadonlyMap<string, Start>;
  /** Null when it cannot be read. */
  partLog: PartLog | null;
  /** Both part_log and query_log can be read, as far as this scan needed them. */
  hasLogs: boolean;
  mutations: ReadonlyMap<string, Mutation[]>;
  /** Null when query_views_log cannot be read. */
  pushes: ReadonlyMap<string, LastPush> | null;
  tasks?: Pushes['tasks'];
  failedPushes: readonly FailedPush[];
  /** Ids of the failing views that do not fail the insert. */
  tolerated: ReadonlySet<string>;
  managed: ReadonlyMap<string, ManagedInput & { vouching: Vouching }>;
}

/** What the last scan left of this very view, and not of an earlier one with its name. */
export function remembered(memory: Memory, { id, uuid }: CatalogView): SeenView | undefined {
  const seen = memory.views.get(id);
  return seen?.profile.uuid === uuid ? seen : undefined;
}

export function isFailing({ definedAt }: CatalogView, push: LastPush | undefined): boolean {
  const failedAt = push?.lastFailureAt ?? 0;
  return failedAt >= definedAt && failedAt > (push?.lastSuccessAt ?? 0);
}

/** The number of queries does not depend on the number of views. Many new partitions are read in batches. */
export async function readEvidence(input: SurveyInput): Promise<Evidence> {
  const { warehouse, memory } = input;
  const catalog = await readCatalog(
    warehouse,
    input.databases,
    input.managed.map(({ definition }) => definition),
  );
  const { snapshot, views } = catalog;
  const sourceIds = unique(views.flatMap(followedSources).map(({ id }) => id));
  const sources = sourceIds.flatMap((id) => snapshot.tables.get(id) ?? []);
  const live = await sweepFingerprints(warehouse, [...sources, ...input.managed.flatMap(({ tables }) => tables)]);
  const managed = new Map<string, ManagedInput & { vouching: Vouching }>();
  for (const view of input.managed)
    managed.set(tableId(view.definition.table), { ...view, vouching: await view.vouch(live) });

  const [{ starts, exact }, { pushes, notices }] = await Promise.all([
    readStarts(input, catalog),
    readWorstPushes(input, catalog),
  ]);
  const partitioned = sourceIds
    .map((id) => live.tables.get(id))
    .filter((table) => table?.kind === 'partitioned')
    .filter(({ shards }) => !shards);
  const request = partLogRequest(memory, views, starts, partitioned, live.readAt);
  const failedSince = views.flatMap((view) => {
    const from = remembered(memory, view)
      ? Math.min(memory.readAt ?? 0, input.gapSince ?? Infinity) - LOG_OVERLAP_MS
      : view.definedAt;
    return (pushes.get(view.id)?.lastFailureAt ?? 0) >= from ? [from] : [];
  });
  const failingSince = views.flatMap((view) => {
    const push = pushes.get(view.id);
    return push?.lastFailureAt && isFailing(view, push) ? [push.lastFailureAt] : [];
  });
  const [partLog, failedPushes, tolerated] = await Promise.all([
    partitioned.length > 0 ? readPartLog(warehouse, snapshot, request) : null,
    failedSince.length > 0
      ? readFailedPushes(warehouse, Math.min(...failedSince) - LOG_OVERLAP_MS, snapshot.cluster)
      : [],
    failingSince.length > 0
      ? readToleratedFailures(warehouse, Math.min(...failingSince), snapshot.cluster)
      : new Set<string>(),
  ]);
  // A mutation that emptied a partition shows in no part.
  const wasRewritten = ({ table }: PartitionedTable): boolean =>
    partLog?.ok === true && (partLog.value.events.get(tableId(table)) ?? []).some(({ kind }) => kind === 'rewrite');
  const mutated = partitioned.filter((table) => wasRewritten(table) || hasNewMutation(table, memory, request));
  const mutations = await readMutations(
    warehouse,
    mutated.map(({ table }) => table),
  );
  const lacks = (log: string): boolean => notices.some(({ code }) => code.startsWith(log));
  return {
    ...catalog,
    notices: [...catalog.notices, ...live.notices, ...notices, ...(partLog?.ok === false ? [partLog.notice] : [])],
    live,
    starts,
    partLog: partLog?.ok ? partLog.value : null,
    hasLogs: exact && partLog?.ok !== false && !lacks('query-log'),
    mutations,
    pushes: lacks('query-views-log') ? null : pushes,
    failedPushes,
    tolerated,
    managed,
  };
}

async function readWorstPushes({ readPushes }: SurveyInput, { snapshot, views }: Catalog): Promise<Pushes> {
  const read = await readPushes(snapshot, views);
  const { cluster } = snapshot;
  if (!cluster) return read;
  return { ...read, pushes: new Map([...read.pushes].map(([id, push]) => [id, worstPush(push, cluster)])) };
}

async function readStarts(
  { warehouse, memory }: SurveyInput,
  { snapshot, views }: Catalog,
): Promise<{ starts: Map<string, Start>; exact: boolean }> {
  const starts = new Map<string, Start>();
  const requests = views.flatMap((view) => {
    const known = remembered(memory, view)?.tracking.start;
    const start = startOf(view, snapshot, known);
    starts.set(view.id, start);
    return exactStartRequest(view, snapshot, start, known ? { start: known, readAt: memory.readAt ?? 0 } : null) ?? [];
  });
  const exact = await readExactStarts(warehouse, requests, snapshot.cluster);
  for (const [id, start] of starts) {
    const at = exact?.get(id);
    if (at !== undefined) starts.set(id, { ...start, earliest: at, latest: at });
  }
  return { starts, exact: exact !== null };
}

/** From just before the last scan, or, for a table that a view has not been followed on yet, from that view's start. */
function partLogRequest(
  memory: Memory,
  views: readonly CatalogView[],
  starts: ReadonlyMap<string, Start>,
  tables: readonly PartitionedTable[],
  until: number,
): PartLogRequest {
  const cursor = (memory.readAt ?? until) - LOG_OVERLAP_MS;
  const froms = new Map<string, number>();
  const cuts = [cursor];
  for (const view of views) {
    const start = starts.get(view.id);
    if (!start || start.latest === 0 || view.kind === 'managed') continue;
    const from = start.earliest === 0 ? start.latest : start.earliest;
    const followed = remembered(memory, view)?.tracking.tables ?? [];
    const unseen = followedSources(view).filter(({ id }) => !followed.includes(id));
    for (const { id } of unseen) froms.set(id, Math.min(from, froms.get(id) ?? cursor));
    if (unseen.length > 0 || start.latest >= cursor) cuts.push(start.earliest, start.latest);
  }
  return {
    tables: tables.map(({ table, uuid }) => ({ table, uuid, from: froms.get(tableId(table)) ?? cursor })),
    until,
    cuts,
  };
}

/** Whether a mutation may have rewritten parts in the time that the request covers. */
function hasNewMutation({ table, partitions }: PartitionedTable, memory: Memory, request: PartLogRequest): boolean {
  const from = request.tables.find((other) => other.table === table)?.from ?? 0;
  const seen = memory.partitions.get(tableId(table));
  return [...partitions.values()].some(
    ({ id, modifiedAt, fingerprint: { mutation } }) =>
      mutation > 0 && (modifiedAt >= from - 1000 || mutation !== seen?.get(id)?.fingerprint.mutation),
  );
}
