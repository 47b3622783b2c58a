import { liveTableOf } from '@/lib/catalog/vouch';
import { sumBy } from '@/lib/core/collections';
import { log } from '@/lib/core/log';
import { countRows, createTableLike, dropTable } from '@/lib/engines/clickhouse/managed-tables';
import { heldTo } from '@/lib/engines/clickhouse/same-node';
import type { Warehouse } from '@/lib/engines/warehouse';
import { store } from '@/lib/store/store';
import { Attempt, type Staged } from './attempt';
import { describeBuilt } from './built-pack';
import { Encoder } from './encode';
import { executeKeyed } from './execute-keyed';
import { forgetBuilds, recordShape } from './ledger-store';
import { tablesOf } from './managed-views';
import { clearEarlierRuns, putInPlace, shapeOf } from './own-table';
import type { Batch } from './plan';
import type { PackedPreparation, Preparation } from './prepare';
import { assertRunning } from './runs';
import { createStatements, stagingStatements } from './statements';

/** For the holder of the view's lease only. Wherever it stops, the ledger vouches for no row that it should not. */
export async function executeRefresh(
  warehouse: Warehouse,
  preparation: Preparation,
  runId: string,
  signal: AbortSignal,
): Promise<void> {
  const { view, partitions, mapping } = preparation;
  const attempt = new Attempt(warehouse, view, runId, preparation.live, preparation.placement, signal);
  attempt.report.note({ partitions, progress: 0 });
  attempt.report.noteMapping(mapping);
  try {
    await build(attempt, preparation);
  } catch (error) {
    // The store's own failure must not hide this one.
    await attempt.report.close().catch((cause: unknown) => log().info({ err: cause }, "A run's report is incomplete"));
    throw error;
  }
  await attempt.report.close();
}

async function build(attempt: Attempt, preparation: Preparation): Promise<void> {
  const { warehouse, view, runId } = attempt;
  const { staging } = preparation.inspection;
  // A worker that was taken over would clear away its successor's run.
  if (staging.length > 0) await assertRunning(store(), runId);
  await clearEarlierRuns(warehouse, view.key, staging);
  const shape = preparation.create ? await createTable(attempt, preparation) : view.tableShape;
  if (preparation.layout === 'keyed') await executeKeyed(attempt, preparation, shape);
  else await executePacked(attempt, preparation, shape);
}

async function createTable(attempt: Attempt, preparation: Preparation): Promise<string> {
  const { view, runId, staging, send } = attempt;
  const { before, isTaken, after } = createStatements(preparation, staging);
  await forgetBuilds(view.key, runId);
  for (const statement of before) await send(statement);
  await putInPlace(send, staging, view.table, isTaken);
  for (const statement of after) await send(statement);
  const shape = shapeOf(view.spec, preparation.columns, await attempt.readOwn());
  await recordShape(view.key, runId, shape);
  return shape;
}

async function executePacked(attempt: Attempt, preparation: PackedPreparation, shape: string | null): Promise<void> {
  const { warehouse, view, runId, staging, options, send } = attempt;
  if (preparation.batches.length === 0) return;
  await send(createTableLike(staging, view.table));
  const work = preparation.batches.map((batch) => ({ batch, steps: stagingStatements(preparation, staging, batch) }));
  const all = work.flatMap(({ steps }) => steps);
  const marked = preparation.create ? { ...view, encodingMarks: [] } : view;
  const encoder = new Encoder({ warehouse, view: marked, runId, options, send });
  for (const { batch, steps } of work) {
    await encoder.encode(batch);
    await attempt.fill(steps, all);
    await encoder.record();
    await attempt.swapPartitions(await inspectPacks(attempt, preparation, batch, shape));
  }
  await send(dropTable(staging, { sync: true }));
}

async function inspectPacks(
  attempt: Attempt,
  preparation: PackedPreparation,
  { packs }: Batch,
  shape: string | null,
): Promise<Staged[]> {
  const { warehouse, view, staging, options } = attempt;
  const packIds = packs.map(({ id }) => id);
  const [staged, afterBuild] = await Promise.all([
    countRows(heldTo(warehouse, preparation.live, []), staging, packIds, options),
    attempt.readLive(tablesOf(view)),
  ]);
  const own = liveTableOf(afterBuild, view.table);
  if (shapeOf(view.spec, preparation.columns, own) !== shape) throw attempt.tamperedWith();
  const { others, memberOf } = describeBuilt(preparation, afterBuild);

  return packs.map(({ id: pack, keep, build }) => {
    if (keep.length > 0) attempt.assertUnchanged(String(pack), liveTableOf(preparation.live, view.table), own);
    const counts = staged.filter((count) => count.pack === pack);
    const held = new Map(counts.map(({ partition, rows }) => [partition, rows]));
    const members = Object.fromEntries([
      ...keep.map(({ id }) => [id, { ...memberOf(id, held.get(id)), raced: false }] as const),
      ...build.map(({ id }) => [id, memberOf(id, held.get(id))] as const),
    ]);
    return { pack, partitionId: String(pack), rows: sumBy(counts, ({ rows }) => rows), content: { members, others } };
  });
}
