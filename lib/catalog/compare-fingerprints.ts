import { unique } from '@/lib/core/collections';
import { listed } from '@/lib/core/words';
import type { Fingerprint, LiveTable, PartitionedTable } from '@/lib/engines/fingerprint';
import { tableId } from '@/lib/sql/table-ref';

const CHANGE_WORDS = {
  insert: 'rows were inserted',
  mutation: 'a mutation ran',
  delete: 'rows were deleted',
  replace: 'the partition was replaced',
  removal: 'data was dropped or detached',
  expiry: 'rows expired by TTL',
  'merge-loss': 'a merge folded or purged rows',
  recreate: 'another table took its name',
  definition: 'its columns changed',
  policy: 'its row policies changed',
} as const;

export type Change = keyof typeof CHANGE_WORDS;

export type Comparison =
  | { result: 'same' }
  | { result: 'changed'; changes: Change[] }
  | { result: 'unknown'; cause: 'unreadable' | 'blind' | 'mutating' | 'restart'; reason: string };

const SAME: Comparison = { result: 'same' };
/** Tables of an Ordinary database, which can be recreated unnoticed. */
const NO_UUID = '00000000-0000-0000-0000-000000000000';
/** The start is the difference of two clocks that are each cut to the second. */
const START_TOLERANCE_SECONDS = 2;

export function describeChanges(changes: readonly Change[]): string {
  return listed(changes.map((change) => CHANGE_WORDS[change]));
}

/** Every partition that either side has. */
export function compareTable(before: ReadonlyMap<string, Fingerprint>, table: LiveTable): Map<string, Comparison> {
  const ids = new Set([...before.keys(), ...(table.kind === 'partitioned' ? table.partitions.keys() : [])]);
  return new Map([...ids].map((id) => [id, comparePartition(before.get(id), table, id)]));
}

/** `before` is undefined for a partition that did not exist. A change that shows wins over a doubt. */
export function comparePartition(before: Fingerprint | undefined, table: LiveTable, partitionId: string): Comparison {
  if (table.kind !== 'partitioned') return { result: 'unknown', cause: 'unreadable', reason: table.reason };
  const after = table.partitions.get(partitionId)?.fingerprint;
  if (table.shards && before) return compareShards(before, after, table, partitionId);
  if (!before) {
    if (!after) return SAME;
    return {
      result: 'changed',
      changes: after.mutation === 0 ? ['insert'] : ['insert', mutationKind(undefined, after)],
    };
  }
  if (before.shards || before.tableUuid !== table.uuid) return { result: 'changed', changes: ['recreate'] };
  if (!after) return { result: 'changed', changes: [hasExpired(before, 'last', table) ? 'expiry' : 'removal'] };

  const changes = [...dataChanges(before, after, table), ...ruleChanges(before, after, table)];
  return changes.length > 0 ? { result: 'changed', changes } : (doubt(before, after, table) ?? SAME);
}

function ruleChanges(before: Fingerprint, after: Fingerprint, table: PartitionedTable): Change[] {
  const changes: Change[] = table.compatibleDefinitions.has(before.definition) ? [] : ['definition'];
  return (before.policies ?? '') === (after.policies ?? '') ? changes : [...changes, 'policy'];
}

/** Each shard on its own: they number their blocks apart, and in totals a change on one can undo a change on another. */
function compareShards(
  before: Fingerprint,
  after: Fingerprint | undefined,
  table: PartitionedTable,
  partitionId: string,
): Comparison {
  const { shards } = before;
  if (!shards || before.tableUuid !== table.uuid) return { result: 'changed', changes: ['recreate'] };
  const each = [...(table.shards ?? [])].map(([shard, local]) => comparePartition(shards[shard], local, partitionId));
  const changes = unique<Change>([
    ...each.flatMap((comparison) => (comparison.result === 'changed' ? comparison.changes : [])),
    ...(Object.keys(shards).every((shard) => table.shards?.has(shard)) ? [] : ['removal' as const]),
    ...(after ? ruleChanges(before, after, table) : []),
  ]);
  if (changes.length > 0) return { result: 'changed', changes };
  if (table.blindSpot !== null) return { result: 'unknown', cause: 'blind', reason: table.blindSpot };
  return each.find(({ result }) => result === 'unknown') ?? SAME;
}

function dataChanges(before: Fingerprint, after: Fingerprint, table: PartitionedTable): Change[] {
  const sameBlocks = before.minBlock === after.minBlock && before.maxBlock === after.maxBlock;
  // A mutation renames every part, but the files of those it left alone keep their hashes.
  if (sameBlocks && before.hash === after.hash) return [];
  if (after.minBlock > before.maxBlock) return hasExpired(before, 'last', table) ? ['insert', 'expiry'] : ['replace'];
  if (after.minBlock < before.outerBlocks[0] && after.rows <= before.rows) return ['replace'];

  const changes: Change[] = [];
  if (after.maxBlock > before.outerBlocks[1] || after.rows > before.rows) changes.push('insert');
  const loss = lossOf(before, after, table);
  if (after.mutation > before.mutation) changes.push(mutationKind(before, after));
  else if (loss) changes.push(loss);
  else if (after.mutation < before.mutation) changes.push('mutation');
  if (changes.length > 0 || before.mutating || before.halfMutated) return changes;

  // Only a merge may rewrite files and keep the content, and a merge leaves fewer parts or deeper ones.
  if (after.parts < before.parts || after.levels > before.levels) return [];
  return [after.patchParts > before.patchParts ? 'mutation' : 'replace'];
}

function mutationKind(before: Fingerprint | undefined, after: Fingerprint): Change {
  return after.maskedParts > (before?.maskedParts ?? 0) ? 'delete' : 'mutation';
}

/** Why rows went without a mutation, if any did. */
function lossOf(before: Fingerprint, after: Fingerprint, table: PartitionedTable): Change | null {
  const partGone = after.minBlock > before.minBlock || after.coveredBlocks < before.coveredBlocks;
  const lostRows = before.rows - after.rows;
  if (!partGone && lostRows <= 0) return null;
  if (hasExpired(before, 'first', table)) return 'expiry';
  const hadMaskedRows = before.maskedParts + before.patchParts > 0;
  if (partGone || !(table.foldsRows || hadMaskedRows)) return before.mutating ? 'mutation' : 'removal';
  // Fewer rows than any part had cannot be a dropped part, so these are rows that no query could see any more.
  return !table.foldsRows && lostRows < before.smallestPartRows ? null : 'merge-loss';
}

/** Parts written before the table had a TTL carry no times, and may expire at any moment. */
function hasExpired({ expires }: Fingerprint, row: 'first' | 'last', table: PartitionedTable): boolean {
  return table.expiresRows && (expires === null || expires[row === 'first' ? 0 : 1] * 1000 <= table.readAt);
}

function doubt(before: Fingerprint, after: Fingerprint, table: PartitionedTable): Comparison | null {
  const id = (): string => tableId(table.table);
  if (table.blindSpot !== null) return { result: 'unknown', cause: 'blind', reason: table.blindSpot };
  if (after.mutating) return { result: 'unknown', cause: 'mutating', reason: `A mutation of ${id()} is unfinished` };
  const rewritten = before.hash !== after.hash;
  if (before.mutating || (before.halfMutated && rewritten)) {
    return { result: 'unknown', cause: 'mutating', reason: `${id()} was last seen during a mutation` };
  }
  if (rewritten && (after.tableUuid === NO_UUID || hasRestarted(before, after))) {
    const reason = `The parts of ${id()} were rewritten when block numbers could repeat, as they can after a restart`;
    return { result: 'unknown', cause: 'restart', reason };
  }
  return null;
}

export function hasRestarted(before: Fingerprint, after: Fingerprint): boolean {
  if (before.serverStart === null || after.serverStart === null) return false;
  return Math.abs(after.serverStart - before.serverStart) > START_TOLERANCE_SECONDS;
}
