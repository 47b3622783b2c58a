import { describeChanges, type Change as FingerprintChange } from '@/lib/catalog/compare-fingerprints';
import { listed } from '@/lib/core/words';

// Every time here is in milliseconds since the epoch, by the warehouse's clock.

/** ClickHouse flushes its logs every 7.5 seconds unless told otherwise, and takes a moment to write them. */
export const LOG_FLUSH_MS = 8500;
/** A change that no log has after this long is taken not to be coming. */
export const LOG_DELAY_MS = 15_000;
/** Each scan reads the logs again from this long before the last one, for servers that flush later still. */
export const LOG_OVERLAP_MS = 60_000;
/** The last millisecond of a second. Most system tables give no finer times. */
export const SECOND_END = 999;

/** Something happened between these two times. */
export interface Moment {
  earliest: number;
  latest: number;
}

export type ChangeKind = Exclude<FingerprintChange, 'merge-loss' | 'expiry'> | 'attach' | 'failedPush';

/** One or more changes of a kind to a source partition. Its moment is that of the last. */
export interface Change extends Moment {
  table: string;
  partitionId: string;
  kind: ChangeKind;
  /** `log`: a log recorded it. `parts`: the parts show it. `doubt`: a merge could explain what the parts show. */
  evidence: 'log' | 'parts' | 'doubt';
  /** The time of the first. */
  since: number;
  /** When it was written by an upstream view: the time of the oldest change that it passed on. */
  origin?: number;
  /** The partition's highest block number then. Once part_log has reached it, that log has the change. */
  block: number;
  /** The partition did not exist before. */
  opens: boolean;
  rowsBefore: number | null;
  /** The range of the partition's time column. */
  span: readonly [number, number] | null;
}

export function placeOf(change: Change, start: Moment): 'before' | 'after' | 'undecided' {
  if (change.latest < start.earliest) return 'before';
  return change.evidence !== 'doubt' && change.earliest >= start.latest ? 'after' : 'undecided';
}

export function partitionKey({ table, partitionId }: Pick<Change, 'table' | 'partitionId'>): string {
  return `${table}\0${partitionId}`;
}

/** One entry for each kind and evidence in a partition. Adding a change a second time alters nothing. */
export function mergeChanges(changes: readonly Change[]): Change[] {
  const merged = new Map<string, Change>();
  for (const change of changes) {
    const key = `${partitionKey(change)}\0${change.kind}\0${change.evidence}`;
    const known = merged.get(key);
    merged.set(key, known ? merge(known, change) : change);
  }
  return [...merged.values()];
}

function merge(known: Change, next: Change): Change {
  return {
    ...(next.since < known.since ? next : known),
    earliest: Math.max(known.earliest, next.earliest),
    latest: Math.max(known.latest, next.latest),
    block: Math.max(known.block, next.block),
    span: next.span ?? known.span,
  };
}

/** Kinds that the log and the fingerprints have different names for. */
const IMPLIED_BY: Partial<Record<ChangeKind, ChangeKind>> = {
  mutation: 'delete',
  attach: 'replace',
  removal: 'replace',
};

export function describeKinds(kinds: ReadonlySet<ChangeKind>): string {
  const phrases = [...kinds].flatMap((kind) => {
    const broader = kind === 'insert' ? 'attach' : IMPLIED_BY[kind];
    if (broader && kinds.has(broader)) return [];
    if (kind === 'attach') return ['parts were attached without an insert'];
    return [kind === 'failedPush' ? 'an insert failed on its way into the view' : describeChanges([kind])];
  });
  return listed(phrases);
}
