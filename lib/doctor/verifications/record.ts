import { fingerprintOf } from '@/lib/catalog/vouch';
import { chunk, unique } from '@/lib/core/collections';
import { acceptanceOf } from '@/lib/monitor/drift/stored-drift';
import { builtPartitions, feedersOf, feedsOf } from '@/lib/monitor/drift/targets';
import { withMemory } from '@/lib/monitor/memory-lock';
import { partitionKey } from '@/lib/monitor/partitions/change';
import { settlePartitions, type SourcePartition } from '@/lib/monitor/partitions/settle';
import type { Memory, SeenView } from '@/lib/monitor/scan-memory';
import { markOf } from '@/lib/refresh/changes';
import { markDrifted } from '@/lib/refresh/ledger-store';
import type { TargetVerdict } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { writeTogether } from '@/lib/store/write-together';
import type { Cause } from '../verify/schema';
import type { Verification } from '../verify/verification';
import { nextVerdict } from './next-verdict';
import type { Verified } from './schema';
import { basisOf, type Subject } from './subject';

const BATCH = 200;

interface Scope {
  /** Every partition that either side has was asked for. */
  whole: boolean;
  isUndone: boolean;
}

/** Stores the verdicts, and brings the health of every view that feeds the target into line with them. */
export async function recordVerification(
  subject: Subject,
  verification: Verification,
  scope: Scope,
): Promise<Verified> {
  const { answer } = verification;
  await withdrawDrifted(subject, verification);
  const verdicts = await withMemory(subject.connectionId, async ({ memory, save }) => {
    const stored = await storeVerdicts(subject, verification, scope);
    const views = await settleVouched(subject, verification, memory);
    if (memory.readAt !== null) await save({ ...memory, readAt: memory.readAt, views }, new Date());
    return stored;
  });
  const partitions = answer.partitions.map((partition) => ({
    ...partition,
    accepted: partition.result === 'drift' ? acceptanceOf(verdicts.get(partition.partitionId)) : null,
  }));
  return { ...answer, partitions };
}

/** Comes first, since charts read those rows until it is done. */
async function withdrawDrifted({ managed }: Subject, { answer }: Verification): Promise<void> {
  if (!managed) return;
  const built = builtPartitions(managed.view, managed.ledger);
  const drifted = answer.partitions.filter(({ result }) => result === 'drift');
  const packs = unique(drifted.flatMap(({ partitionId }) => built.get(partitionId)?.pack ?? []));
  if (packs.length > 0) await markDrifted(managed.view.key, packs);
}

async function storeVerdicts(
  subject: Subject,
  verification: Verification,
  { whole, isUndone }: Scope,
): Promise<Map<string, TargetVerdict>> {
  const { answer, fingerprints } = verification;
  const { connectionId, target, memory } = subject;
  const rows = await store().targetVerdict.findMany({ where: { connectionId, target } });
  const known = new Map(rows.map((row) => [row.partitionId, row]));
  const table = fingerprints?.tables.get(target) ?? null;
  const targetUuid = table?.kind === 'partitioned' ? table.uuid : (memory.tables.get(target)?.uuid ?? null);
  const readAt = fingerprints?.readAt ?? memory.readAt ?? 0;
  const common = { connectionId, target, targetUuid, readAt, verifiedAt: new Date() };
  const basis = basisOf(subject);
  const interrupted = answer.partitions.find(({ cause }) => cause === 'budget');
  const verdicts = answer.partitions.map((partition) => {
    const { partitionId, cause } = partition;
    const outcome = { ...partition, isUndone, wasTried: cause !== 'budget' || partition === interrupted };
    const marks = { basis: basis(partitionId), content: markOf(fingerprintOf(table, partitionId)) };
    return nextVerdict(known.get(partitionId), outcome, { ...common, partitionId, ...marks });
  });
  const byId = new Map(verdicts.map((verdict) => [verdict.partitionId, verdict]));
  // A partition that a full comparison does not list is gone from both sides.
  const gone =
    whole && sawEverything(verification)
      ? rows.filter((row) => !byId.has(row.partitionId) && row.readAt <= readAt)
      : [];
  const changed = verdicts.filter((verdict) => verdict !== known.get(verdict.partitionId));
  for (const batch of chunk([...gone, ...changed], BATCH)) {
    const partitionId = { in: batch.map((verdict) => verdict.partitionId) };
    await writeTogether((tx) => [
      tx.targetVerdict.deleteMany({ where: { connectionId, target, partitionId } }),
      tx.targetVerdict.createMany({ data: batch.filter((verdict) => byId.has(verdict.partitionId)) }),
    ]);
  }
  return byId;
}

/** One that was cut short may never have come to a partition that only the sources have. */
function sawEverything({ answer, fingerprints }: Verification): boolean {
  const ranToEnd = ({ cause }: { cause: Cause | null }): boolean =>
    cause === null || cause === 'being-written' || cause === 'expired';
  return fingerprints !== null && [answer, ...answer.partitions].every(ranToEnd);
}

/** A match speaks for the changes that the scan before it had seen, and for none made since. */
async function settleVouched(subject: Subject, { vouches }: Verification, memory: Memory): Promise<Memory['views']> {
  const views = new Map(memory.views);
  if (subject.managed) return views;
  const compared = new Map(subject.feeders.map(({ profile }) => [profile.id, profile]));
  const isVouched = ({ table, partitionId }: SourcePartition): boolean => vouches(table, partitionId);
  for (const view of feedersOf(memory, subject.target)) {
    const { id, uuid, definition } = view.profile;
    if (compared.get(id)?.uuid !== uuid || compared.get(id)?.definition !== definition) continue;
    const vouched = inQuestion(view, memory).filter(isVouched);
    views.set(id, settlePartitions(view, vouched, subject.memory.readAt ?? 0, memory));
    await forgetAcceptances(subject.connectionId, id, isVouched);
  }
  return views;
}

/** The logs can report a change after the scan, so an incremental view's fresh partitions are settled as well. */
function inQuestion({ profile, diffs, tracking }: SeenView, memory: Memory): SourcePartition[] {
  if (profile.kind !== 'incremental') return diffs.filter(({ state }) => state === 'suspect');
  const all = [...feedsOf(profile, memory), ...tracking.lacking];
  return [...new Map(all.map((partition) => [partitionKey(partition), partition])).values()];
}

async function forgetAcceptances(
  connectionId: string,
  viewId: string,
  isVouched: (partition: SourcePartition) => boolean,
): Promise<void> {
  const select = { tableId: true, partitionId: true };
  const keys = await store().acceptance.findMany({ where: { connectionId, viewId }, select });
  const needless = keys.filter(({ tableId: table, partitionId }) => isVouched({ table, partitionId }));
  for (const OR of chunk(needless, BATCH)) await store().acceptance.deleteMany({ where: { connectionId, viewId, OR } });
}
