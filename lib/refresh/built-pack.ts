import { comparePartition, compareTable } from '@/lib/catalog/compare-fingerprints';
import type { Member, PackContent } from '@/lib/catalog/ledger';
import { fingerprintOf, liveTableOf } from '@/lib/catalog/vouch';
import type { Fingerprint, LiveFingerprints, LiveTable } from '@/lib/engines/fingerprint';
import { tableId } from '@/lib/sql/table-ref';
import type { PackPlan } from './plan';
import type { Preparation } from './prepare';

function fingerprintsOf(table: LiveTable): Map<string, Fingerprint> | null {
  if (table.kind !== 'partitioned') return null;
  return new Map([...table.partitions].map(([id, { fingerprint }]) => [id, fingerprint]));
}

/** What the ledger will say of a staged pack. `afterBuild` serves only to notice a write that raced the build. */
export function describeBuiltPack(
  { view: { spec }, live }: Preparation,
  plan: PackPlan,
  stagedRows: ReadonlyMap<string, number>,
  afterBuild: LiveFingerprints,
): Omit<PackContent, 'own'> {
  const others = spec.otherSources.map((table) => ({ table, before: fingerprintsOf(liveTableOf(live, table)) }));
  const othersRaced = others.some(({ table, before }) => {
    const comparisons = before ? compareTable(before, liveTableOf(afterBuild, table)).values() : [];
    return [...comparisons].some(({ result }) => result === 'changed');
  });
  const aligned = spec.alignedSource;

  function memberOf(id: string, isKept: boolean): Member {
    const fingerprint = fingerprintOf(aligned && liveTableOf(live, aligned), id);
    const since = aligned && comparePartition(fingerprint ?? undefined, liveTableOf(afterBuild, aligned), id);
    const raced = !isKept && (othersRaced || since?.result === 'changed');
    return { fingerprint, raced, heldRows: stagedRows.get(id) ?? 0, builtAt: live.readAt };
  }

  return {
    members: Object.fromEntries([
      ...plan.keep.map(({ id }) => [id, memberOf(id, true)] as const),
      ...plan.build.map(({ id }) => [id, memberOf(id, false)] as const),
    ]),
    others: Object.fromEntries(
      others.map(({ table, before }) => [tableId(table), before && Object.fromEntries(before)]),
    ),
  };
}
