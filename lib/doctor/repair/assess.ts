import { targetPartitionOf } from '@/lib/catalog/partition-rule';
import { unique } from '@/lib/core/collections';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { flushLogs } from '@/lib/engines/clickhouse/view-queries';
import { tableId } from '@/lib/sql/table-ref';
import { driftedPartitions } from '../verifications/verdicts';
import { recomputeView } from '../verify/recompute-view';
import type { VerifyAnswer } from '../verify/schema';
import type { Obstacle, Recomputation } from '../verify/verification';
import { decide, type Decision } from './decide';
import { BY_MERGES, fingerprintIn, movement } from './movement';
import type { SourcePast } from './orphans';
import type { RepairRequest } from './schema';
import { readSourcePasts } from './source-past';
import type { Subject } from './subject';

export type Recipe = Extract<Recomputation, { ok: true }>;

export interface Assessment {
  subject: Subject;
  answer: VerifyAnswer;
  decisions: Decision[];
  /** Null when nothing has drifted, or nothing can be rebuilt. */
  recipe: Recipe | null;
  sources: SourcePast[];
}

/** Verifies the partitions, and decides for each what a repair would do. It writes no rows. */
export async function assess(
  subject: Subject,
  request: Pick<RepairRequest, 'partitions' | 'dropOrphanedRows'>,
  verify: () => Promise<VerifyAnswer>,
  signal?: AbortSignal,
): Promise<Assessment> {
  const { connection, warehouse, catalog, view, target, feeders } = subject;
  const tables = feeders.flatMap(({ sources }) => sources.flatMap(({ table }) => table ?? []));
  const before = await readFingerprints(warehouse, [target, ...tables]);
  const answer = await verify();
  const partitionIds = answer.partitions
    .filter(({ result }) => result === 'drift')
    .map(({ partitionId }) => partitionId);
  const recomputed =
    partitionIds.length > 0 ? await recomputeView(warehouse, view.id, partitionIds, { catalog, signal }) : null;
  const recipe = recomputed?.ok ? recomputed : null;
  // What became of a source partition a moment ago is not in part_log yet.
  if (recipe && connection.allowWrites) await flushLogs(warehouse);
  const sources = recipe ? await readSourcePasts({ ...subject, partitionIds, live: recipe.fingerprints }) : [];

  const obstacleTo = (partitionId: string): Obstacle | null => {
    if (!recomputed?.ok) return recomputed;
    const { obstacle = null, inputs = {} } =
      recomputed.partitions.find((each) => each.partitionId === partitionId) ?? {};
    // The verdict tells what a rebuild would remove, and no insert since can add to that.
    const watched = Object.fromEntries(Object.entries(inputs).filter(([table]) => before.tables.has(table)));
    const moved = movement(before, recomputed.fingerprints, watched, [...BY_MERGES, 'insert']);
    return obstacle ?? (moved === null ? null : { cause: 'being-written', reason: moved });
  };
  const stored = new Map((await driftedPartitions(connection.id, view.id)).map((each) => [each.partitionId, each]));
  const [named, suspects] = [new Set(request.partitions), suspectsOf(subject)];
  const decisions = answer.partitions.map((verdict) => {
    const { partitionId } = verdict;
    const facts = {
      verdict,
      rowsNow: fingerprintIn(before, tableId(target), partitionId)?.rows ?? 0,
      named: named.has(partitionId),
      doubted: stored.has(partitionId) || suspects.includes(partitionId) || suspects.includes(null),
      accepted: stored.get(partitionId)?.accepted ?? false,
      obstacle: obstacleTo(partitionId),
      backfill: recipe?.partitions.find((each) => each.partitionId === partitionId)?.backfill,
    };
    return decide(facts, sources, request.dropOrphanedRows);
  });
  return { subject, answer, decisions, recipe, sources };
}

/** Null stands for any target partition. */
export function suspectsOf({ unseen, feeders }: Subject): (string | null)[] {
  return unique(
    unseen.flatMap(({ table, partitionId }) =>
      feeders
        .filter(({ sources }) => sources.some((source) => source.table && tableId(source.table) === table))
        .map(({ partitionRule }) => targetPartitionOf(partitionRule, table, partitionId)),
    ),
  );
}

export function plannedOf({ decisions }: Assessment): Decision[] {
  return decisions.filter(({ state }) => state === 'planned');
}
