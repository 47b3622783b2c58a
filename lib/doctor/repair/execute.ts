import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { dropTable, hasDatabase, swapPartition } from '@/lib/engines/clickhouse/managed-tables';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import { tableId } from '@/lib/sql/table-ref';
import { plannedOf, type Assessment, type Recipe } from './assess';
import type { Decision } from './decide';
import { BY_MERGES, changeOf, fingerprintIn, holdsOnly, movement } from './movement';
import type { Quiet } from './quiet';
import {
  amendPartitions,
  isSwapped,
  keptOf,
  NOT_VERIFIED,
  shown,
  stagingOf,
  type RecordedPartition,
  type RepairRecord,
} from './records';
import type { Send } from './settle';
import type { Subject } from './subject';
import { buildStatements, keepStatement, prepareStatements } from './statements';

const MAX_BUILDS = 3;

export interface Run {
  record: RepairRecord;
  send: Send;
  quiet: Quiet;
  /** `at` is by the warehouse's clock. */
  onSwapped: (partitionIds: readonly string[], at: number) => Promise<void>;
  /** Verifies these partitions, and decides anew. */
  reassess: (partitionIds: readonly string[]) => Promise<Assessment>;
}

/** Builds, swaps and verifies, until each partition is settled or the builds and the patience have run out. Answers those left open. */
export async function execute(run: Run, first: Assessment): Promise<string[]> {
  const { record, send, quiet } = run;
  const { warehouse, target } = first.subject;
  const tables = { staging: stagingOf(record), kept: keptOf(record) };
  let assessment = first;
  let [builds, swappedAt] = [0, 0];
  let open = first.decisions.filter(isOpen).map(({ partitionId }) => partitionId);
  while (open.length > 0) {
    const planned = plannedOf(assessment);
    const { recipe, subject } = assessment;
    if (recipe && planned.length > 0 && builds < MAX_BUILDS) {
      const before =
        builds++ === 0
          ? prepareStatements(target, tables, await hasDatabase(warehouse, record.ownDatabase))
          : [dropTable(tables.staging, { sync: true })];
      for (const statement of before) await send(statement);
      const ids = planned.map(({ partitionId }) => partitionId);
      for (const statement of buildStatements(recipe, tables, ids)) await send(statement, recipe.settings);
      const staged = await readFingerprints(warehouse, [tables.staging]);
      quiet.renew();
      for (const decision of planned)
        swappedAt = (await swapIfQuiet(run, subject, recipe, staged, decision)) ?? swappedAt;
    } else if (!assessment.decisions.some(({ busy }) => busy) || !(await quiet.pause())) {
      break;
    }
    // An insert that began before a swap may yet write to the new partition.
    const running = await quiet.waitForOlder(swappedAt);
    await quiet.wait();
    assessment = await run.reassess(open);
    const found = new Map(assessment.decisions.map((decision) => [decision.partitionId, decision]));
    const reviews = record.partitions
      .filter(({ partitionId }) => open.includes(partitionId))
      .map((partition) =>
        review(
          partition,
          found.get(partition.partitionId),
          running,
          wasDisturbed(partition, recipe, assessment.recipe),
        ),
      );
    await amendPartitions(
      record,
      reviews.map(({ partition }) => partition),
    );
    open = reviews.filter((each) => each.open).map(({ partition }) => partition.partitionId);
    assessment = {
      ...assessment,
      decisions: assessment.decisions.filter(({ partitionId }) => open.includes(partitionId)),
    };
  }
  return open;
}

/** A partition that is being written, and that nothing casts doubt on, is not worth waiting for alone. */
function isOpen({ state, busy }: Decision): boolean {
  return state === 'planned' || (busy && state === 'refused');
}

/** Answers when it had swapped, by the warehouse's clock, or null if it did not. */
async function swapIfQuiet(
  { record, send, quiet, onSwapped }: Run,
  { warehouse, target }: Subject,
  recipe: Recipe,
  stagedTable: LiveFingerprints,
  { partitionId, expectedGroups }: Decision,
): Promise<number | null> {
  const tables = { staging: stagingOf(record), kept: keptOf(record) };
  const note = (changes: Partial<RecordedPartition>): Promise<void> =>
    amendPartitions(record, [{ partitionId, ...changes }]);
  const putOff = (reason: string): Promise<null> => note({ reason }).then(() => null);
  const read = (): Promise<LiveFingerprints> => readFingerprints(warehouse, [target, ...recipe.sources]);
  const staged = fingerprintIn(stagedTable, tableId(tables.staging), partitionId);
  if (!staged && expectedGroups > 0) return putOff('Its build gave no rows, although the sources have some.');
  const swaps = record.partitions.find((each) => each.partitionId === partitionId)?.swaps ?? 0;
  const inputs = recipe.partitions.find((each) => each.partitionId === partitionId)?.inputs ?? {};
  const watched = { ...inputs, [tableId(target)]: [partitionId] };

  // The copy is made first, so that as little as possible lies between the last check and the swap.
  if (swaps === 0 && fingerprintIn(recipe.fingerprints, tableId(target), partitionId)) {
    await send(keepStatement(target, tables, partitionId));
  }
  const running = await quiet.wait();
  const live = await read();
  const disturbance = running ?? movement(recipe.fingerprints, live, watched);
  if (disturbance !== null) return putOff(disturbance);

  const before = fingerprintIn(live, tableId(target), partitionId);
  await note({
    state: 'swapping',
    action: staged ? 'replace' : 'drop',
    ...(swaps === 0 && { rowsNow: before?.rows ?? 0 }),
    rowsAfter: staged?.rows ?? 0,
    reason: null,
    before,
    staged: staged && { rows: staged.rows, parts: staged.parts },
    after: undefined,
    swaps: swaps + 1,
  });
  await send(swapPartition(target, partitionId, tables.staging, staged !== null));
  const swapped = await read();
  const after = fingerprintIn(swapped, tableId(target), partitionId);
  const isUndoable = swaps === 0 && holdsOnly(staged, after);
  await note({ state: 'unverified', after: isUndoable ? after : undefined, reason: NOT_VERIFIED });
  await onSwapped([partitionId], swapped.readAt);
  return swapped.readAt;
}

/** Whether its sources moved after they were read for its build, or it did after its swap. Pure. */
function wasDisturbed(
  { partitionId, after, swaps }: RecordedPartition,
  built: Recipe | null,
  now: Recipe | null,
): boolean {
  if (!built || !now || after === undefined || swaps !== 1) return true;
  const inputs = now.partitions.find((each) => each.partitionId === partitionId)?.inputs ?? {};
  const target = now.fingerprints.tables.get(tableId(now.target));
  return (
    (movement(built.fingerprints, now.fingerprints, inputs) ?? changeOf(after, target, partitionId, BY_MERGES)) !== null
  );
}

/** What a new verification makes of a partition. `running` names an insert that has outlasted the wait. Pure. */
function review(
  partition: RecordedPartition,
  decision: Decision | undefined,
  running: string | null,
  disturbed: boolean,
): { partition: RecordedPartition; open: boolean } {
  const swapped = isSwapped(partition);
  const become = (changes: Partial<RecordedPartition>, open = false): ReturnType<typeof review> => ({
    partition: { ...partition, ...changes },
    open,
  });
  if (!decision) return become({ state: swapped ? 'unverified' : 'refused', reason: 'It could not be verified.' });
  if (!swapped) {
    // A partition that is planned again keeps the reason why its last swap was put off.
    const { reason } = decision.state === 'planned' && partition.state === 'planned' ? partition : decision;
    const state = decision.busy ? 'refused' : decision.state;
    return become({ ...shown(decision), state, reason }, decision.state === 'planned' || decision.busy);
  }
  if (decision.result === 'match' && running === null) return become({ state: 'repaired', reason: null });
  if (decision.result === 'drift' && !disturbed) {
    const reason =
      'It differs from its sources although nothing disturbed it, so another build would too. Check the definition.';
    return become({ state: 'mismatch', reason });
  }
  if (decision.result === 'drift') {
    const reason = decision.state === 'planned' ? 'It differed from its sources after the swap.' : decision.reason;
    return become({ state: 'mismatch', reason }, isOpen(decision) || decision.busy);
  }
  const reason = `It was swapped, but could not be verified. ${decision.result === 'match' ? running : decision.reason}`;
  return become({ state: 'unverified', reason }, decision.busy || decision.result === 'match');
}
