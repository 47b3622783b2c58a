import { counted, listed } from '@/lib/core/words';
import type { GroupCounts } from '../verify/schema';

/** What is known of the rows that a table which fires the target's views once had. */
export interface SourcePast {
  table: string;
  present: ReadonlySet<string>;
  /** Partitions that it is known to have had. */
  known: ReadonlySet<string>;
  /** Those among them that a mutation or a repair emptied on purpose. */
  emptied: ReadonlySet<string>;
  /** Those that were dropped or truncated, and have rows again. */
  refilled: readonly string[];
  /** Whether a target partition may have rows from an earlier table of this name. */
  fedByNamesake: (partitionId: string) => boolean;
  /** `known` has every partition since the table was created. */
  complete: boolean;
  /** A mutation or a repair changed its rows. */
  edited: boolean;
  /** Null when any target partition may have its rows. */
  targetOf: (partitionId: string) => string | null;
  /** By target partition: the source partitions that its rows came from. Null unless the rows themselves tell. */
  origins: ReadonlyMap<string, readonly string[]> | null;
}

const NAMED_AT_MOST = 3;
const ONLY_COPY = 'so the target may hold the only copy of those rows';

export function firstFew(names: readonly string[]): string {
  return listed(names, NAMED_AT_MOST);
}

/** Why rebuilding a drifted target partition may destroy rows that nobody meant to delete, or null. Pure. */
export function whyOrphaned(partitionId: string, counts: GroupCounts, sources: readonly SourcePast[]): string | null {
  if (counts.extra + counts.different === 0) return null;
  for (const { table, present, known, emptied, fedByNamesake, targetOf, origins } of sources) {
    if (fedByNamesake(partitionId)) return `${table} was replaced by another table of that name, ${ONLY_COPY}.`;
    const feeding = origins
      ? (origins.get(partitionId) ?? [])
      : [...known].filter((id) => (targetOf(id) ?? partitionId) === partitionId);
    const gone = feeding.filter((id) => !present.has(id) && !emptied.has(id)).sort();
    if (gone.length === 1) return `Partition ${firstFew(gone)} of ${table} is gone, ${ONLY_COPY}.`;
    if (gone.length > 1) return `Partitions ${firstFew(gone)} of ${table} are gone, ${ONLY_COPY}.`;
  }
  // A mutation explains nothing of a partition that was also emptied and filled again.
  const wasRefilled = sources.some((source) => refilledFor(source, partitionId).length > 0);
  if (counts.extra === 0 || (!wasRefilled && sources.some(({ edited }) => edited))) return null;
  // A partition that was dropped and then got a few late rows exists, but is no reload.
  const isMost = counts.extra > counts.expected;
  if (!isMost && !sources.some(isUntraced)) return null;
  const tables = firstFew(sources.map(({ table }) => table));
  return `The sources no longer give ${counted(counts.extra, 'group')} of it, and no mutation of ${tables} explains that, ${ONLY_COPY}.`;
}

export function refilledFor({ refilled, targetOf }: SourcePast, partitionId: string): string[] {
  return refilled.filter((id) => (targetOf(id) ?? partitionId) === partitionId);
}

/** A partition of it may have gone without leaving a sign. */
export function isUntraced({ origins, complete }: SourcePast): boolean {
  return origins === null && !complete;
}
