import { WHOLE } from '@/lib/catalog/ledger';
import { compareIds, idsOf, liveTableOf } from '@/lib/catalog/vouch';
import { CodedError } from '@/lib/core/errors';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { whyNotOn } from '@/lib/engines/dialect-schema';
import type { Warehouse } from '@/lib/engines/warehouse';
import { maskSecrets } from '@/lib/sql/mask';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { display } from '@/lib/sql/template';
import { comparePartitions, coversAll, type Findings } from './compare-partitions';
import { planComparison, type Comparison } from './comparison';
import { findView } from './find-view';
import { sentence } from './layout';
import { startMeter } from './meter';
import { nativeSubject, writersOf } from './native-subject';
import { obstacleOf, Unverifiable } from './obstacle';
import { ofOneNode } from './one-node';
import type { VerifyAnswer } from './schema';
import type { Subject } from './subject';
import { overallVerdict, unverifiable } from './verdicts';
import type { Verification, VerifyOptions } from './verification';

interface Located {
  target: TableRef | null;
  views: string[];
  read: () => Promise<Subject>;
}

/** Recomputes a view from its sources, and compares that with its target. It only reads. */
export async function verifyView(
  warehouse: Warehouse,
  viewId: string,
  options: VerifyOptions = {},
): Promise<Verification> {
  const meter = startMeter(warehouse, options.budget ?? {}, options.signal);
  const { target, views, read } = await locate(warehouse, viewId, options);
  const about = { view: viewId, target: target && tableId(target), views };
  try {
    const comparison = await planComparison(warehouse, await read());
    const findings = await comparePartitions({ warehouse, comparison, meter, options });
    const verification = verificationOf(comparison, findings, options, { ...about, ...meter.used() });
    return warehouse.cluster === null || options.managed ? verification : ofOneNode(verification, warehouse.cluster);
  } catch (error) {
    const obstacle = obstacleOf(error);
    if (options.signal?.aborted) throw new CodedError('CANCELLED', 'The verification was cancelled.');
    // A rollup's table is partitioned by packs, which no answer names.
    const lists = target !== null && coversAll(options) && options.managed?.view.spec.layout !== 'packed';
    const held = lists ? idsOf(liveTableOf(await readFingerprints(warehouse, [target]), target)) : [];
    const ids = [...new Set([...(options.partitions ?? []), ...held])].sort(compareIds);
    const answer: VerifyAnswer = {
      ...about,
      result: 'unverifiable',
      ...obstacle,
      partitions: ids.map((id) => unverifiable(id, obstacle)),
      keyColumns: [],
      valueColumns: [],
      skippedColumns: [],
      statements: [],
      ...meter.used(),
    };
    return { answer, fingerprints: null, inputs: new Map(), vouches: () => false };
  }
}

async function locate(
  warehouse: Warehouse,
  viewId: string,
  { managed, catalog: known }: VerifyOptions,
): Promise<Located> {
  if (managed) {
    // It brings in the store's code, which the command does without.
    const { managedSubject } = await import('./managed-subject');
    const read = (): Promise<Subject> => managedSubject(warehouse, managed.view, managed.ledger);
    return { target: managed.view.table, views: [viewId], read };
  }
  const { catalog, view } = await findView(warehouse, viewId, known);
  const obstacle = whyNotOn(catalog.snapshot.dialect, 'verify');
  return {
    target: view.target?.ref ?? null,
    views: writersOf(catalog, view).map(({ id }) => id),
    read: () =>
      obstacle === null
        ? nativeSubject(warehouse, catalog, view)
        : Promise.reject(new Unverifiable('unsupported', obstacle)),
  };
}

function verificationOf(
  { subject, layout }: Comparison,
  { verdicts, tallies, statements, unseen }: Findings,
  options: VerifyOptions,
  facts: Pick<VerifyAnswer, 'view' | 'target' | 'views' | 'readRows' | 'readBytes' | 'elapsedMs'>,
): Verification {
  const { partitioning, fingerprints } = subject;
  const withRows = new Set([...tallies.map(({ partitionId }) => partitionId), ...(options.partitions ?? [])]);
  // A source partition whose rows are all filtered out names a target partition that never came to be.
  const partitions = verdicts
    .filter(({ partitionId, result }) => result !== 'match' || partitionId === WHOLE || withRows.has(partitionId))
    .sort((a, b) => compareIds(a.partitionId, b.partitionId));
  const unsure = layout.values.flatMap(({ name, unsure: why }, i) =>
    why && tallies.some((tally) => tally.unsure[i]) ? [{ name, reason: sentence(why) }] : [],
  );
  const overall = overallVerdict(partitions, unseen);
  const results = new Map(verdicts.map(({ partitionId, result }) => [partitionId, result]));
  const sawAll = coversAll(options) && unseen === null;
  return {
    answer: {
      ...facts,
      ...overall,
      partitions,
      keyColumns: layout.keys.map(({ name }) => name),
      valueColumns: layout.values.map(({ name }) => name),
      skippedColumns: [...layout.skipped, ...unsure],
      statements: statements.map((statement) => maskSecrets(display(statement))),
    },
    fingerprints,
    inputs: new Map(verdicts.map(({ partitionId }) => [partitionId, partitioning.inputsOf(partitionId)])),
    vouches(table, partitionId) {
      const targets = partitioning.targetsOf(table, partitionId);
      if (targets === null) return sawAll && overall.result === 'match';
      return targets.every((id) => (results.has(id) ? results.get(id) === 'match' : sawAll));
    },
  };
}
