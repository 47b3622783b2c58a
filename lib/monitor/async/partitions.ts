import { targetPartitionOf } from '@/lib/catalog/partition-rule';
import { digest } from '@/lib/core/digest';
import { instant } from '@/lib/core/time';
import { versionKey } from '@/lib/engines/bytehouse/partition-columns';
import { partitionIdOf, timeOfVersion } from '@/lib/engines/bytehouse/partition-literal';
import type { Diff } from '../partitions/diffs';
import type { SeenView } from '../scan-memory';
import type { PartitionDiff } from '../schema';

type Versions = NonNullable<Diff['versions']>;

/**
 * The base partitions of an async view, without their dates. `outage` says why none can be called fresh. Of the
 * `blocked` tables, a value that ClickHouse would hide behind a hash is hidden here too.
 */
export function asyncPartitions(
  { profile, findings, diffs, tracking }: SeenView,
  outage: string | null,
  blocked: ReadonlySet<string>,
): Omit<PartitionDiff, 'date'>[] {
  const all = new Map<string, { table: string; versions: Versions; diff?: Diff }>();
  for (const [table, versions] of Object.entries(tracking.versions ?? {})) {
    for (const [partition, now] of Object.entries(versions))
      all.set(versionKey({ table, partition }), { table, versions: { partition, before: now, now } });
  }
  for (const diff of diffs) {
    const { table, versions } = diff;
    if (versions) all.set(versionKey({ table, ...versions }), { table, versions, diff });
  }
  const dated = (version: string | null): { version: string; at: string | null } | null =>
    version === null ? null : { version, at: instant(timeOfVersion(version)) };

  return [...all.values()].map(({ table, versions, diff }) => {
    const id = diff?.partitionId ?? partitionIdOf(versions.partition);
    const isHidden = blocked.has(table) && id !== 'all' && !/^[\d-]+$/.test(id);
    const partitionId = isHidden ? digest(versions.partition) : id;
    const blind = outage ?? findings.blindTables[table] ?? null;
    const isAligned = profile.async?.alignedTables.includes(table) ?? false;
    const affected = isAligned ? targetPartitionOf(profile.partitionRule, table, partitionId) : null;
    const isKnown = diff !== undefined || findings.blindTables[table] === undefined;
    return {
      table,
      partitionId,
      state: diff?.state ?? (blind === null ? 'fresh' : 'unknown'),
      rowsThen: null,
      rowsNow: null,
      since: instant(diff?.since ?? null),
      reason: diff?.reason ?? blind,
      targetPartitions: affected === null ? null : [affected],
      verifiedAs: null,
      drifted: false,
      accepted: null,
      versions: {
        partition: isHidden ? partitionId : versions.partition,
        before: isKnown ? dated(versions.before) : null,
        now: dated(versions.now),
      },
    };
  });
}
