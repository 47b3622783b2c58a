import { randomUUID } from 'node:crypto';
import { comparePartition } from '@/lib/catalog/compare-fingerprints';
import type { PackContent } from '@/lib/catalog/ledger';
import { fingerprintOf, liveTableOf } from '@/lib/catalog/vouch';
import { sumBy } from '@/lib/core/collections';
import { CodedError } from '@/lib/core/errors';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints';
import {
  countRows,
  createTableLike,
  dropTable,
  swapPack,
  WRITE_SETTINGS,
} from '@/lib/engines/clickhouse/managed-tables';
import type { LiveTable } from '@/lib/engines/fingerprint';
import type { CommandResult, Warehouse } from '@/lib/engines/warehouse';
import type { TableRef } from '@/lib/sql/table-ref';
import type { Sql } from '@/lib/sql/template';
import { store } from '@/lib/store/store';
import { describeBuiltPack } from './built-pack';
import { Encoder } from './encode';
import { emptyLedger, markInFlight, recordPacks } from './ledger-store';
import { tablesOf } from './managed-views';
import { clearEarlierRuns, queryTag, stagingTable } from './own-table';
import type { Batch, PackPlan } from './plan';
import { shapeOf, type Preparation } from './prepare';
import { assertRunning, reportProgress } from './runs';
import { createStatements, stagingStatements } from './statements';

const STATEMENT_TIMEOUT_SECONDS = 6 * 3600;

interface Attempt extends Preparation {
  warehouse: Warehouse;
  runId: string;
  staging: TableRef;
  send: (statement: Sql) => Promise<CommandResult>;
}

/** For the holder of the view's lease only. Wherever it stops, the ledger vouches for no row that it should not. */
export async function executeRefresh(
  warehouse: Warehouse,
  preparation: Preparation,
  runId: string,
  signal: AbortSignal,
): Promise<void> {
  const { view, batches, partitions } = preparation;
  const send = (statement: Sql): Promise<CommandResult> =>
    warehouse.command(statement, {
      purpose: 'refresh',
      querySuffix: queryTag(view.key, runId) + randomUUID().slice(0, 8),
      settings: WRITE_SETTINGS,
      requiredSettings: view.spec.settings,
      timeoutSeconds: STATEMENT_TIMEOUT_SECONDS,
      signal,
    });
  const attempt: Attempt = { ...preparation, warehouse, runId, send, staging: stagingTable(view, runId) };

  await reportProgress(runId, { partitions, progress: 0 });
  await clearEarlierRuns(warehouse, view.key, preparation.inspection.staging);
  const shape = preparation.create ? await createTable(attempt) : view.tableShape;
  if (batches.length === 0) return;

  await send(createTableLike(attempt.staging, view.table));
  const work = batches.map((batch) => ({ batch, steps: stagingStatements(view, attempt.staging, batch) }));
  // One more than the statements weigh, so that progress stays below 1 until the last swap.
  const totalWeight =
    1 +
    sumBy(
      work.flatMap(({ steps }) => steps),
      ({ weight }) => weight,
    );
  const used = { progress: 0, readRows: 0, writtenRows: 0, memoryBytes: 0 };
  const marked = preparation.create ? { ...view, encodingMarks: [] } : view;
  const encoder = new Encoder({ warehouse, view: marked, runId, signal, send });
  for (const { batch, steps } of work) {
    await encoder.encode(batch);
    for (const { statement, weight } of steps) {
      const { queryId, readRows, writtenRows, memoryBytes } = await send(statement);
      used.progress += weight / totalWeight;
      used.readRows += readRows;
      used.writtenRows += writtenRows;
      used.memoryBytes = Math.max(used.memoryBytes, memoryBytes ?? 0);
      await reportProgress(runId, { ...used, queryId, memoryBytes: used.memoryBytes || null });
    }
    await encoder.record();
    await swapBatch(attempt, batch, shape);
  }
  await send(dropTable(attempt.staging, { sync: true }));
}

async function readOwn({ warehouse, view }: Attempt): Promise<LiveTable> {
  return liveTableOf(await readFingerprints(warehouse, [view.table]), view.table);
}

async function createTable(attempt: Attempt): Promise<string> {
  const { view, runId } = attempt;
  await store().$transaction(async (transaction) => {
    await assertRunning(transaction, runId);
    await emptyLedger(transaction, view.key);
  });
  for (const statement of createStatements(attempt)) await attempt.send(statement);
  const tableShape = shapeOf(attempt.columns, await readOwn(attempt));
  await store().$transaction(async (transaction) => {
    await assertRunning(transaction, runId);
    await transaction.managedView.update({ where: { key: view.key }, data: { tableShape, encodingMarks: [] } });
  });
  return tableShape;
}

async function swapBatch(attempt: Attempt, { packs }: Batch, shape: string | null): Promise<void> {
  const { warehouse, view, runId, staging } = attempt;
  const packIds = packs.map(({ id }) => id);
  const [staged, afterBuild] = await Promise.all([
    countRows(warehouse, staging, packIds),
    readFingerprints(warehouse, tablesOf(view)),
  ]);
  const ownBefore = liveTableOf(afterBuild, view.table);
  const copiesAreSound = packs.every((pack) => keptRowsIntact(attempt, pack, ownBefore));
  if (shapeOf(attempt.columns, ownBefore) !== shape || !copiesAreSound) throw tamperedWith(view.id);

  const built = packs.map((pack) => {
    const counts = staged.filter((count) => count.pack === pack.id);
    const byPartition = new Map(counts.map(({ partition, rows }) => [partition, rows]));
    const content = describeBuiltPack(attempt, pack, byPartition, afterBuild);
    return { id: pack.id, rows: sumBy(counts, ({ rows }) => rows), content };
  });
  await markInFlight(view.key, runId, packIds);
  for (const { id, rows } of built) await attempt.send(swapPack(view.table, id, rows > 0 ? staging : null));

  const ownAfter = await readOwn(attempt);
  const recorded = built.map(({ id, rows, content }): [number, PackContent] => {
    const own = fingerprintOf(ownAfter, String(id));
    if ((own?.rows ?? 0) !== rows || (own && own.mutation > 0)) throw tamperedWith(view.id);
    return [id, { ...content, own }];
  });
  await recordPacks(view.key, runId, new Map(recorded));
}

/** The fresh rows of a pack were copied from the table, which proves nothing if someone wrote to it meanwhile. */
function keptRowsIntact({ live, view }: Attempt, { id, keep }: PackPlan, own: LiveTable): boolean {
  if (keep.length === 0) return true;
  const before = fingerprintOf(liveTableOf(live, view.table), String(id));
  return comparePartition(before ?? undefined, own, String(id)).result === 'same';
}

function tamperedWith(viewId: string): CodedError {
  const message = `Something other than Viewkeeper changed ${viewId} during its refresh. The next refresh rebuilds what it touched.`;
  return new CodedError('CONFLICT', message);
}
