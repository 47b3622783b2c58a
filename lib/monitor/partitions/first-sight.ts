import type { LivePartition } from '@/lib/engines/fingerprint';
import { SECOND_END, type Change, type ChangeKind, type Moment } from './change';
import { highestBlock, mutationsBetween, spanOf, type SourceHistory } from './source-history';

/** What parts and mutations tell of the time since `from`, for a view that no earlier scan has followed. */
export function changesSince(source: SourceHistory, from: number): Change[] {
  const logHas = (time: number): boolean => source.log !== null && source.log.completeFrom <= time;
  return [...source.live.partitions.values()].flatMap((partition) => {
    const { id, insertedAt, modifiedAt, fingerprint } = partition;
    const written = Math.min(modifiedAt + SECOND_END, source.live.readAt);
    if (written < from) return [];
    const second = (start: number): Moment => ({ earliest: start, latest: Math.min(start + SECOND_END, written) });
    const sinceFrom = { earliest: from, latest: written };
    const changes: Change[] = [];
    if (insertedAt !== null) {
      changes.push({
        ...changeOf(source, partition, 'insert', 'parts', second(insertedAt)),
        opens: fingerprint.parts === 1,
      });
    }
    if (fingerprint.levels > 0 || fingerprint.mutation > 0)
      changes.push(changeOf(source, partition, 'insert', 'doubt', sinceFrom));
    // Only the log knows which partitions a mutation touched. Without it, all that the mutation passed over count.
    for (const { createdAt, changesRows } of mutationsBetween(source, id, fingerprint.minBlock, fingerprint.mutation)) {
      if (!changesRows || createdAt + SECOND_END < from) continue;
      const evidence = logHas(createdAt) ? 'doubt' : 'parts';
      changes.push(changeOf(source, partition, 'mutation', evidence, { earliest: createdAt, latest: written }));
    }
    if (fingerprint.patchParts > 0) changes.push(changeOf(source, partition, 'mutation', 'doubt', sinceFrom));
    return changes;
  });
}

/** Those that were written since `from` and are gone with no entry in the log, as after MOVE PARTITION TO TABLE. */
export function vanishedPartitions({ id, live, log }: SourceHistory, from: number): Change[] {
  if (live.expiresRows || live.foldsRows) return [];
  return [...(log?.events ?? [])].flatMap(([partitionId, events]) => {
    const ofRows = events.filter(({ kind }) => kind !== 'other');
    const writtenAt = Math.max(...ofRows.map(({ lastAt }) => lastAt));
    if (live.partitions.has(partitionId) || writtenAt < from || ofRows.some(({ kind }) => kind !== 'insert')) return [];
    const times = { earliest: writtenAt + 1, latest: live.readAt, since: live.readAt };
    const unknown = { block: 0, opens: false, rowsBefore: null, span: null };
    return { table: id, partitionId, kind: 'removal', evidence: 'parts', ...times, ...unknown };
  });
}

/** A view that has never run lacks every partition. */
export function everyPartition(source: SourceHistory, since: number): Change[] {
  const moment = { earliest: since, latest: source.live.readAt };
  return [...source.live.partitions.values()].map((partition) => ({
    ...changeOf(source, partition, 'insert', 'parts', moment),
    opens: true,
  }));
}

function changeOf(
  source: SourceHistory,
  partition: LivePartition,
  kind: ChangeKind,
  evidence: Change['evidence'],
  moment: Moment,
): Change {
  return {
    table: source.id,
    partitionId: partition.id,
    kind,
    evidence,
    ...moment,
    since: evidence === 'doubt' ? moment.latest : moment.earliest,
    block: highestBlock(partition),
    opens: false,
    rowsBefore: null,
    span: spanOf(partition),
  };
}
