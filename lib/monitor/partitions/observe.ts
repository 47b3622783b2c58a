import { comparePartition } from '@/lib/catalog/compare-fingerprints';
import { sameJson } from '@/lib/core/same-json';
import type { Fingerprint, LivePartition } from '@/lib/engines/fingerprint';
import { SECOND_END, type Change, type ChangeKind, type Moment } from './change';
import { highestBlock, keptRows, loggedChanges, mutationsBetween, spanOf, type SourceHistory } from './source-history';

/** What a scan remembers of a source partition. */
export interface SeenPartition {
  fingerprint: Fingerprint;
  span: Change['span'];
  /** When a scan found its table swapped for one in which it has the very same files. */
  reissuedAt?: number;
}

export interface Observation {
  source: SourceHistory;
  partitions: Map<string, SeenPartition>;
  /** What the parts show to have changed since the last scan. */
  seen: Change[];
  logged: Change[];
}

/** Compares a source with what the scan at `lastReadAt` saw of it. Without such a scan, only the log can tell. */
export function observe(
  source: SourceHistory,
  before: { partitions: ReadonlyMap<string, SeenPartition>; lastReadAt: number } | null,
): Observation {
  const { live } = source;
  const partitions = new Map<string, SeenPartition>();
  const seen: Change[] = [];
  for (const id of new Set([...live.partitions.keys(), ...(before?.partitions.keys() ?? [])])) {
    const [was, now] = [before?.partitions.get(id), live.partitions.get(id)];
    // A sweep gives the same fingerprint again for as long as its table does not change.
    if (was && was.fingerprint === now?.fingerprint) {
      partitions.set(id, was);
      continue;
    }
    if (was && now && isReissue(was.fingerprint, now.fingerprint)) {
      partitions.set(id, { fingerprint: now.fingerprint, span: spanOf(now), reissuedAt: live.readAt });
      continue;
    }
    const changes = before ? changesIn(source, id, was, now, before.lastReadAt) : [];
    seen.push(...changes);
    // What an unfinished mutation did shows only against a fingerprint from before it.
    const keeps = was && now && (live.unfinishedMutations > 0 || isUnmoved(was.fingerprint, now.fingerprint));
    if (keeps && changes.length === 0) partitions.set(id, sharing(was, now));
    else if (now) partitions.set(id, { ...was, fingerprint: now.fingerprint, span: spanOf(now) });
  }
  const isNews = ({ partitionId, latest }: Change): boolean => latest > (partitions.get(partitionId)?.reissuedAt ?? 0);
  return { source, partitions, seen, logged: loggedChanges(source).filter(isNews) };
}

/** Equal fingerprints are held once, and the next scan need not compare them. */
function sharing(was: SeenPartition, { fingerprint }: LivePartition): SeenPartition {
  return sameJson(was.fingerprint, fingerprint) ? { ...was, fingerprint } : was;
}

/** The server's start wavers by a second from read to read, which must not make a scan store every partition again. */
function isUnmoved(was: Fingerprint, now: Fingerprint): boolean {
  return (
    was.hash === now.hash &&
    was.mutation === now.mutation &&
    was.mutating === now.mutating &&
    was.halfMutated === now.halfMutated &&
    was.definition === now.definition &&
    was.outerBlocks.every((block, i) => block === now.outerBlocks[i]) &&
    Math.abs((was.serverStart ?? 0) - (now.serverStart ?? 0)) <= 2
  );
}

/** A refresh of an unchanged source writes the same files into a new table, which is no change downstream. */
function isReissue(was: Fingerprint, now: Fingerprint): boolean {
  return was.tableUuid !== now.tableUuid && was.hash === now.hash && was.definition === now.definition;
}

function changesIn(
  source: SourceHistory,
  partitionId: string,
  was: SeenPartition | undefined,
  now: LivePartition | undefined,
  lastReadAt: number,
): Change[] {
  const comparison = comparePartition(was?.fingerprint, source.live, partitionId);
  const window = { earliest: lastReadAt, latest: source.live.readAt };
  const change = (kind: ChangeKind, evidence: Change['evidence']): Change => {
    const moment = evidence === 'doubt' ? window : narrow(window, kind, source, was, now);
    return {
      table: source.id,
      partitionId,
      kind,
      evidence,
      ...moment,
      // Lag counts only time for which the change is sure to have existed, to the second.
      since: moment.earliest > lastReadAt ? moment.earliest : moment.latest,
      block: now ? highestBlock(now) : 0,
      opens: was === undefined,
      rowsBefore: was?.fingerprint.rows ?? 0,
      span: now ? spanOf(now) : (was?.span ?? null),
    };
  };
  if (comparison.result === 'same') return [];
  if (comparison.result === 'unknown') {
    const rewritten = source.live.unfinishedMutations === 0 && was?.fingerprint.hash !== now?.fingerprint.hash;
    return rewritten && comparison.cause !== 'blind' ? [change('mutation', 'doubt')] : [];
  }
  return comparison.changes.flatMap((kind) => {
    if (kind === 'merge-loss' || kind === 'expiry') return [];
    if (kind !== 'mutation' || !now) return change(kind, 'parts');
    const evidence = mutationEvidence(source, was?.fingerprint, now);
    return evidence ? change(kind, evidence) : [];
  });
}

/** A mutation passes over every partition. New files prove that it touched this one, unless an insert or a merge wrote some. */
function mutationEvidence(
  source: SourceHistory,
  was: Fingerprint | undefined,
  now: LivePartition,
): Change['evidence'] | null {
  const after = now.fingerprint;
  if (after.patchParts > (was?.patchParts ?? 0)) return 'parts';
  if (keptRows(mutationsBetween(source, now.id, was?.mutation ?? 0, after.mutation))) return null;
  const undisturbed = was?.maxBlock === after.maxBlock && was.levels === after.levels;
  const lostRows = after.rows < (was?.rows ?? 0) && !source.live.foldsRows && !source.live.expiresRows;
  return undisturbed || lostRows || !source.log ? 'parts' : 'doubt';
}

/** Tightens the time between two scans with the seconds that parts, mutations and definitions carry. */
function narrow(
  window: Moment,
  kind: ChangeKind,
  source: SourceHistory,
  was: SeenPartition | undefined,
  now: LivePartition | undefined,
): Moment {
  const within = (from: number, to: number): Moment => {
    // Parts that were moved in keep the times at which they were written.
    if (to + SECOND_END < window.earliest) return window;
    const latest = Math.min(window.latest, to + SECOND_END);
    return { earliest: Math.min(latest, Math.max(window.earliest, from)), latest };
  };
  if (kind === 'definition') return within(source.definedAt, source.definedAt);
  if (!now || kind === 'removal' || kind === 'policy') return window;
  if (kind !== 'mutation' && kind !== 'delete') return within(now.insertedAt ?? 0, now.modifiedAt);
  const begun = mutationsBetween(source, now.id, was?.fingerprint.mutation ?? 0, now.fingerprint.mutation);
  return within(begun.length > 0 ? Math.min(...begun.map(({ createdAt }) => createdAt)) : 0, now.modifiedAt);
}
