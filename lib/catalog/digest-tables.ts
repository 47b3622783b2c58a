import { digest } from '@/lib/core/digest';
import { shared } from '@/lib/core/shared';
import type { LiveFingerprints, LiveTable, PartitionedTable } from '@/lib/engines/fingerprint';
import { readBeside } from '@/lib/engines/sharded-table';
import { tableId, type TableRef } from '@/lib/sql/table-ref';

/** A key for caches: equal digests mean equal content, though a merge changes it too. Null when that cannot be told. */
export function digestTables(live: LiveFingerprints, tables: readonly TableRef[]): string | null {
  const digests = tables.map((ref) => {
    const table = live.tables.get(tableId(ref));
    return digestTable(table && readBeside(live, table, tables));
  });
  return digests.includes(null) ? null : digest(digests);
}

function digestTable(table: LiveTable | undefined): string | null {
  if (table?.kind !== 'partitioned' || table.blindSpot !== null || table.unfinishedMutations > 0) return null;
  return digest([table.uuid, table.definition, digestPartitions(table.partitions)]);
}

/** Reads that found no change share their partitions. */
function digestPartitions(partitions: PartitionedTable['partitions']): string {
  const digests = shared('partition-digests', () => new WeakMap<object, string>());
  const known = digests.get(partitions);
  if (known !== undefined) return known;
  const lines = [...partitions.values()].map(
    ({ id, fingerprint: { hash, minBlock, maxBlock, policies } }) =>
      `${id} ${hash} ${minBlock} ${maxBlock} ${policies}`,
  );
  const digested = digest(lines.sort());
  digests.set(partitions, digested);
  return digested;
}
