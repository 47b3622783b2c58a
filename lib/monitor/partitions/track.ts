import type { CatalogView, Source } from '@/lib/catalog/view';
import { DAY } from '@/lib/core/time';
import { tableId } from '@/lib/sql/table-ref';
import { LOG_OVERLAP_MS, mergeChanges, partitionKey, placeOf, type Change } from './change';
import { changesSince, everyPartition, vanishedPartitions } from './first-sight';
import type { Observation } from './observe';
import { checkAgainstLog } from './source-history';
import { isNever, type Start } from './start';

/** What one scan hands to the next about a view. */
export interface Tracking {
  start: Start;
  /** The start of the first run that was seen. What came before it is taken to be in the view. */
  base: Start;
  /** Ids of the tables that have been followed for it. */
  tables: string[];
  /** When the last of them was first followed. Of the time before, only part_log shows a dropped partition. */
  followedAt: number;
  /** Source changes that it lacks, or may lack. */
  lacking: Change[];
  /** When partitions were accepted or verified, for as long as the logs may report their changes again. */
  accepted: { table: string; partitionId: string; at: number }[];
  /** For an async view: the version of each base partition, by table id and then by the partition's literal. */
  versions?: Record<string, Record<string, string>>;
}

/** A source with parts, under the id of the table that has them. */
export interface FollowedSource extends Pick<Source, 'role' | 'windowSeconds'> {
  id: string;
  /** As the definition has it: a view's own name says more than that of its inner table. */
  name: string;
}

export interface TrackingInput {
  view: CatalogView;
  start: Start;
  known: Tracking | undefined;
  /** That of the last scan; null before the first. */
  lastReadAt: number | null;
  /** By table id. */
  observations: ReadonlyMap<string, Observation>;
  failedPushes: readonly Change[];
  /** By table id: the oldest change that the views which refresh it lacked at the last scan. */
  origins: ReadonlyMap<string, number>;
}

/** An insert into a local table passes an incremental view on its Distributed table by, and looks like any other. */
export function canFollow(table: Source['table'], kind: CatalogView['kind']): boolean {
  return table?.storage === 'parts' || (table?.engine === 'Distributed' && kind !== 'incremental');
}

export function followedSources({ sources, target, kind }: CatalogView): FollowedSource[] {
  const followed = new Map<string, FollowedSource>();
  for (const { id: name, table, role, windowSeconds } of sources) {
    const id = table && canFollow(table, kind) ? tableId(table) : null;
    // A view that reads its own target, to find where it left off, is never behind that.
    if (id !== null && id !== target?.id && !followed.has(id)) followed.set(id, { id, name, role, windowSeconds });
  }
  return [...followed.values()];
}

/** Brings the changes that an incremental or refreshable view lacks up to date. */
export function track(input: TrackingInput): Tracking {
  const { view, start, known, observations } = input;
  const base = !known || isNever(known.base) || isSameRun(known.base, start) ? start : known.base;
  const cursor = (input.lastReadAt ?? 0) - LOG_OVERLAP_MS;
  const accepted = known?.accepted.filter(({ at }) => at >= cursor) ?? [];
  const acceptedAt = new Map(accepted.map((mark) => [partitionKey(mark), mark.at]));
  const sources = followedSources(view);

  const lacking = sources.flatMap((source) => {
    const kept = known?.lacking.filter(({ table }) => table === source.id) ?? [];
    const observation = observations.get(source.id);
    if (!observation) return kept;
    const outstanding = (changes: readonly Change[]): Change[] =>
      changes.flatMap((unchecked) => {
        const change = concerns(view, source, unchecked) ? checkAgainstLog(unchecked, observation.source) : null;
        return (change && stillLacking(change, view, source, start, base)) ?? [];
      });
    const news = outstanding(newChanges(input, observation, cursor)).filter(
      (change) => change.latest > (acceptedAt.get(partitionKey(change)) ?? 0),
    );
    const isVoid = ({ partitionId, opens }: Change): boolean =>
      opens && view.kind === 'refreshable' && !observation.partitions.has(partitionId);
    return mergeChanges([...outstanding(kept), ...news]).filter((change) => !isVoid(change));
  });

  const isFollowed = (id: string): boolean => observations.has(id) || (known?.tables.includes(id) ?? false);
  const tables = sources.map(({ id }) => id).filter(isFollowed);
  const newcomer = tables.find((id) => !known?.tables.includes(id));
  const followedAt = observations.get(newcomer ?? '')?.source.live.readAt ?? known?.followedAt ?? 0;
  return { start, base, tables, followedAt, lacking, accepted };
}

/** Two runs can begin in one second, which is all that the server reports of them. */
function isSameRun(earlier: Start, start: Start): boolean {
  return earlier.reported === start.reported && start.earliest <= earlier.latest;
}

function newChanges(input: TrackingInput, { source, seen, logged }: Observation, cursor: number): Change[] {
  const { view, start, known, lastReadAt, origins } = input;
  const failed = input.failedPushes.filter(({ table }) => table === source.id);
  if (!known?.tables.includes(source.id)) {
    if (isNever(start)) return everyPartition(source, view.definedAt);
    // A table that a changed definition brought in matters to an incremental view from that change on.
    const from = known && view.kind === 'incremental' ? Math.max(start.earliest, view.definedAt) : start.earliest;
    // Rows that came and went leave a refreshable view as it should be, and stay in an incremental one.
    const vanished = view.kind === 'incremental' ? vanishedPartitions(source, from) : [];
    return [...changesSince(source, from), ...vanished, ...logged, ...failed].filter(({ latest }) => latest >= from);
  }
  // With a run since the last scan, the rows which that scan counted are not those that the view was built from.
  const ranSince = view.kind === 'refreshable' && !isSameRun(known.start, start);
  const origin = origins.get(source.id);
  return [
    ...seen.map((change) => ({ ...change, origin, rowsBefore: ranSince ? null : change.rowsBefore })),
    ...[...logged, ...failed].filter(({ latest }) => lastReadAt !== null && latest >= cursor),
  ];
}

/** Inserts reach an incremental view, and a join with nothing to join is not affected by anything. */
function concerns(view: CatalogView, { role }: FollowedSource, { kind }: Change): boolean {
  if (view.kind !== 'incremental') return true;
  if (kind === 'definition' || kind === 'policy') return false;
  if (role === 'trigger') return kind !== 'insert';
  return kind !== 'failedPush' && !(view.firedBy?.storage === 'parts' && view.firedBy.rows === 0);
}

function stillLacking(
  change: Change,
  view: CatalogView,
  source: FollowedSource,
  start: Start,
  base: Start,
): Change | null {
  const runAt = isNever(start) ? view.definedAt : start.earliest;
  if (isOutsideWindow(change, source, runAt)) {
    // A replacing refresh holds no rows from outside its window. An appending one does, and will not read them again.
    return view.append && !isNever(start) && change.latest >= base.latest && change.evidence !== 'doubt'
      ? change
      : null;
  }
  if (placeOf(change, start) === 'before') return null;
  if (change.since >= start.earliest) return change;
  return { ...change, since: start.earliest, origin: undefined, opens: false, rowsBefore: null };
}

export function isOutsideWindow({ span }: Change, { windowSeconds }: FollowedSource, runAt: number): boolean {
  if (windowSeconds === null || span === null) return false;
  // A date is given as its UTC midnight, and lasts until the next midnight in some other zone.
  const end = span[1] % DAY === 0 ? span[1] + 1.5 * DAY : span[1];
  return end < runAt - windowSeconds * 1000;
}
