import { setTimeout as sleep } from 'node:timers/promises';
import { compareTable, describeChanges } from '@/lib/catalog/compare-fingerprints';
import { CodedError } from '@/lib/core/errors';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { readRunningWrites } from '@/lib/engines/clickhouse/running-writes';
import type { LiveFingerprints, LivePartition, LiveTable } from '@/lib/engines/fingerprint';
import type { Warehouse } from '@/lib/engines/warehouse';
import { tableId } from '@/lib/sql/table-ref';
import type { Subject } from './subject';

/** A partition of a source or of the target that was written while it was compared. */
export interface Write {
  table: string;
  /** Null when all of the table is concerned. */
  partitionId: string | null;
  onlyAddsRows: boolean;
  reason: string;
}

/** How long a view may take to follow its source where no list of running inserts says whether it has. */
const SETTLING_MS = 3000;
/** Parts carry their times in whole seconds. */
const CLOCK_STEP_MS = 1000;

const partitionsOf = (table: LiveTable): LivePartition[] =>
  table.kind === 'partitioned' ? [...table.partitions.values()] : [];

/**
 * For after a comparison. An insert reaches a source and its view's target at different moments, so it is asked for
 * first: one that is no longer running by then shows in the fingerprints.
 */
export async function writesSince(
  warehouse: Warehouse,
  subject: Subject,
  foundDifferences: boolean,
  signal?: AbortSignal,
): Promise<Write[]> {
  const { target, sources, upstream, isStreamed, fingerprints: before } = subject;
  const running = subject.writes === 'blocks' ? await readRunningWrites(warehouse) : [];
  if (foundDifferences && subject.writes === 'blocks' && (running === null || isStreamed)) await settle(before, signal);
  const after = await readFingerprints(warehouse, [target.ref, ...sources]);
  const starts = running
    ?.filter(({ table }) => !table || upstream.has(tableId(table)))
    .map(({ startedAt }) => startedAt);
  const since = Math.min(...(starts ?? [])) - CLOCK_STEP_MS;
  return [...after.tables].flatMap(([id, table]) => [
    ...changesIn(id, before.tables.get(id), table),
    ...partitionsOf(table)
      .filter(({ modifiedAt }) => modifiedAt >= since)
      .map(({ id: partitionId }) => {
        const reason = `An insert that may have written to ${id} is still running.`;
        return { table: id, partitionId, onlyAddsRows: true, reason };
      }),
  ]);
}

async function settle({ tables, readAt }: LiveFingerprints, signal?: AbortSignal): Promise<void> {
  const newest = [...tables.values()].flatMap(partitionsOf).reduce((max, each) => Math.max(max, each.modifiedAt), 0);
  const wait = Math.min(SETTLING_MS, newest + SETTLING_MS - readAt);
  if (wait <= 0) return;
  await sleep(wait, undefined, { signal }).catch(() => {
    throw new CodedError('CANCELLED', 'The verification was cancelled.');
  });
}

function changesIn(id: string, before: LiveTable | undefined, after: LiveTable): Write[] {
  if (before?.kind !== 'partitioned') return [];
  const whole = (reason: string): Write[] => [{ table: id, partitionId: null, onlyAddsRows: false, reason }];
  if (after.kind !== 'partitioned' || after.uuid !== before.uuid)
    return whole(`${id} was replaced during the comparison.`);
  if (before.unfinishedMutations + after.unfinishedMutations > 0) return whole(`A mutation of ${id} is unfinished.`);
  const prints = new Map(partitionsOf(before).map((partition) => [partition.id, partition.fingerprint]));
  return [...compareTable(prints, after)].flatMap(([partitionId, comparison]) => {
    // Both sides are compared as merged, so a merge changes nothing.
    const changes = comparison.result === 'changed' ? comparison.changes.filter((each) => each !== 'merge-loss') : [];
    const reason = `In ${id}, ${describeChanges(changes)} during the comparison.`;
    const onlyAddsRows = changes.every((change) => change === 'insert');
    return changes.length > 0 ? [{ table: id, partitionId, onlyAddsRows, reason }] : [];
  });
}
