import { comparePartition } from '@/lib/catalog/compare-fingerprints';
import { WHOLE, type Member, type Pack } from '@/lib/catalog/ledger';
import { fingerprintOf, idsOf, liveTableOf } from '@/lib/catalog/vouch';
import { vouchKeyed, type VouchedTarget } from '@/lib/catalog/vouch-keyed';
import { CodedError } from '@/lib/core/errors';
import { dropTable } from '@/lib/engines/clickhouse/managed-tables';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import type { Attempt, Staged } from './attempt';
import { describeBuilt, type Built } from './built-pack';
import { assertHoldsNoHistory } from './history';
import { amendPacks, forgetBuilds, recordShape } from './ledger-store';
import { tablesOf } from './managed-views';
import { putInPlace, shapeOf } from './own-table';
import { NOWHERE, type Feeds, type TargetBatch, type TargetPlan } from './plan-keyed';
import type { KeyedPreparation } from './prepare';
import { keyedStages } from './statements-keyed';

/** Builds and swaps the partitions of a view that has a key of its own. */
export async function executeKeyed(
  attempt: Attempt,
  preparation: KeyedPreparation,
  shape: string | null,
): Promise<void> {
  const { view, runId, staging, send } = attempt;
  const amended = amendedPacks(preparation);
  if (amended.length > 0) await amendPacks(view.key, runId, amended);
  const stages = keyedStages(preparation, staging);
  const all = stages.flatMap(({ steps }) => steps);
  for (const { batches, create, steps } of stages) {
    await send(create);
    await attempt.fill(steps, all);
    const afterBuild = await attempt.readLive([...tablesOf(view), staging]);
    if (liveTableOf(afterBuild, staging).kind !== 'partitioned') throw attempt.tamperedWith();
    if (preparation.spec.alignedSource) assertAsMapped(attempt, preparation, batches, afterBuild);
    const targets = batches.flatMap((batch) => batch.targets);
    if (preparation.isWhole) await replaceTable(attempt, preparation, targets, afterBuild);
    else await replacePartitions(attempt, preparation, targets, afterBuild, shape);
    await send(dropTable(staging, { sync: !preparation.isWhole }));
  }
}

/** The entries that change without a rebuild: those with new history, and those that lack a change for its sake. */
function amendedPacks(preparation: KeyedPreparation): Pack[] {
  const { targets, withheld, feeds, live } = preparation;
  const built = describeBuilt(preparation, live);
  const packs = new Map(targets.filter(({ hasNewHistory }) => hasNewHistory).map(({ id, pack }) => [id, pack]));
  for (const { target, sources } of withheld) {
    const members = { ...target.pack.members };
    for (const source of sources) members[source] = unbuiltMember(target, source, built, feeds);
    packs.set(target.id, { ...target.pack, members });
  }
  return [...packs.values()];
}

/** For rows that stay as they are. The fingerprint moves on, so that the same change does not call for another run. */
function unbuiltMember({ pack, members }: VouchedTarget, source: string, built: Built, feeds: Feeds): Member {
  const state = members.find(({ id }) => id === source)?.state;
  const now = built.memberOf(source);
  return {
    ...(pack.members[source] ?? now),
    fingerprint: now.fingerprint,
    fanOut: feeds.get(source)?.length,
    raced: false,
    withheld: state !== 'fresh' && state !== 'expired',
  };
}

/** Rows in a partition that no source partition was found to feed come from a racing write, or else the key misleads. */
function assertAsMapped(
  { view, staging }: Attempt,
  { spec, live }: KeyedPreparation,
  batches: readonly TargetBatch[],
  afterBuild: LiveFingerprints,
): void {
  const expected = new Set(batches.flatMap(({ targets }) => targets.map(({ id }) => id)));
  const stray = idsOf(liveTableOf(afterBuild, staging)).find((id) => !expected.has(id));
  if (stray === undefined || !spec.alignedSource) return;
  const [before, after] = [liveTableOf(live, spec.alignedSource), liveTableOf(afterBuild, spec.alignedSource)];
  const isStill = (id: string): boolean =>
    comparePartition(fingerprintOf(before, id) ?? undefined, after, id).result === 'same';
  if (!batches.every(({ sources }) => sources.every(isStill))) return;
  const message = `The SELECT of ${view.id} gave rows for the partition ${stray}, which none of the source rows that it read has the key of. Nothing was swapped in. Partition the view by columns that come straight from its source.`;
  throw new CodedError('CONFLICT', message);
}

async function replacePartitions(
  attempt: Attempt,
  preparation: KeyedPreparation,
  targets: readonly TargetPlan[],
  afterBuild: LiveFingerprints,
  shape: string | null,
): Promise<void> {
  const { view, spec, columns, live } = preparation;
  const own = liveTableOf(afterBuild, view.table);
  if (shapeOf(spec, columns, own) !== shape) throw attempt.tamperedWith();
  const safe = withoutNewHistory(preparation, targets, afterBuild);
  for (const { id, history } of safe) {
    if (history.length > 0) attempt.assertUnchanged(id, liveTableOf(live, view.table), own);
  }
  await attempt.swapPartitions(describeStaged(attempt, preparation, safe, afterBuild));
}

/** Source rows that expired during the build may be missing from it. Their targets are left as they are, for the next run. */
function withoutNewHistory(
  { view, spec, ledger }: KeyedPreparation,
  targets: readonly TargetPlan[],
  afterBuild: LiveFingerprints,
): readonly TargetPlan[] {
  if (!spec.keepExpired) return targets;
  const planned = new Set(targets.map(({ pack }) => pack));
  const packs = ledger.filter(({ id }) => planned.has(id));
  const now = new Map(vouchKeyed(view.table, spec, packs, afterBuild).targets.map(({ id, history }) => [id, history]));
  return targets.filter(({ id, history }) => (now.get(id) ?? []).every((source) => history.includes(source)));
}

async function replaceTable(
  attempt: Attempt,
  preparation: KeyedPreparation,
  planned: readonly TargetPlan[],
  afterBuild: LiveFingerprints,
): Promise<void> {
  const { view, runId, staging, send } = attempt;
  const { spec, columns, ledger } = preparation;
  const staged = liveTableOf(afterBuild, staging);
  assertHoldsNoHistory(view, ledger, afterBuild);
  let { feeds } = preparation;
  let targets = planned;
  if (!spec.alignedSource && idsOf(staged).length > 0) {
    feeds = new Map([[WHOLE, idsOf(staged)]]);
    targets = idsOf(staged).map((id, i) => ({ id, pack: i + 1, build: [WHOLE], history: [] }));
    attempt.report.noteMapping(targets.map(({ id, build }) => ({ target: id, sources: build })));
  }
  await forgetBuilds(view.key, runId);
  await attempt.swap(describeStaged(attempt, { ...preparation, feeds }, targets, afterBuild), async () => {
    await putInPlace(send, staging, view.table, true);
    await recordShape(view.key, runId, shapeOf(spec, columns, staged));
  });
}

function describeStaged(
  { staging }: Attempt,
  preparation: KeyedPreparation,
  targets: readonly TargetPlan[],
  afterBuild: LiveFingerprints,
): Staged[] {
  const built = describeBuilt(preparation, afterBuild);
  const staged = liveTableOf(afterBuild, staging);
  return targets.map((target) => ({
    pack: target.pack,
    partitionId: target.id === NOWHERE ? null : target.id,
    rows: fingerprintOf(staged, target.id)?.rows ?? 0,
    content: { partitionId: target.id, others: built.others, members: membersOf(preparation, target, built) },
  }));
}

function membersOf({ feeds, targets }: KeyedPreparation, plan: TargetPlan, built: Built): Record<string, Member> {
  const members: Record<string, Member> = {};
  for (const source of plan.build) members[source] = { ...built.memberOf(source), fanOut: feeds.get(source)?.length };
  const earlier = plan.history.length > 0 ? targets.find(({ id }) => id === plan.id) : undefined;
  if (earlier) for (const source of plan.history) members[source] = unbuiltMember(earlier, source, built, feeds);
  return members;
}
