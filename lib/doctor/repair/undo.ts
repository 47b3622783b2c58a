import { targetPartitionOf } from '@/lib/catalog/partition-rule';
import type { CatalogView } from '@/lib/catalog/view';
import { assertWritesAllowed, getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { CodedError } from '@/lib/core/errors';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { dropTable, swapPartition } from '@/lib/engines/clickhouse/managed-tables';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import type { Warehouse } from '@/lib/engines/warehouse';
import { tableId } from '@/lib/sql/table-ref';
import { display, type Sql } from '@/lib/sql/template';
import { verifyView } from '../verifications/verify-view';
import type { Inputs } from '../verify/verification';
import { downstreamOf, markDownstream } from './downstream';
import { BY_MERGES, changeOf, fingerprintIn, movement, partitionsOf } from './movement';
import { BLANK, named, reasonsOf } from './outcome';
import { Quiet } from './quiet';
import {
  amend,
  amendPartitions,
  getRecord,
  isSwapped,
  keptOf,
  targetOf,
  type RecordedPartition,
  type RepairRecord,
} from './records';
import type { RepairAnswer, RepairPartition, UndoRequest } from './schema';
import { aloneOn, dropKept, senderOf, settleOrLeave, unlessCoded } from './settle';
import { readWholeCatalog, triggerOf } from './subject';

interface UndoCall extends UndoRequest {
  connection: string;
  repair: string;
  actor: string;
}

/** Why swapping the old partition back would lose something, or null. Pure. */
function whyNotUndoable(record: RepairRecord, partition: RecordedPartition, live: LiveFingerprints): string | null {
  const { partitionId, after, rowsNow } = partition;
  const [target, kept] = [tableId(targetOf(record)), tableId(keptOf(record))];
  if (after === undefined) return 'Rows came in during the repair, which the kept copy lacks.';
  if (rowsNow && !fingerprintIn(live, kept, partitionId)) return `${kept} no longer holds its old rows.`;
  const change = changeOf(after, live.tables.get(target), partitionId, [...BY_MERGES, 'expiry']);
  return change && `Since the repair, ${change}, and an undo would lose that.`;
}

function restoreStatement(record: RepairRecord, { partitionId, rowsNow }: RepairPartition): Sql {
  return swapPartition(targetOf(record), partitionId, keptOf(record), Boolean(rowsNow));
}

function planUndo(record: RepairRecord, live: LiveFingerprints): Omit<RepairAnswer, 'downstream'> {
  const [target, kept] = [tableId(targetOf(record)), tableId(keptOf(record))];
  const swapped = record.partitions.filter(isSwapped);
  const partitions = swapped.map((partition): RepairPartition => {
    const { partitionId, rowsNow } = partition;
    const reason = whyNotUndoable(record, partition, live);
    const common = {
      partitionId,
      reason,
      orphaned: false,
      rowsNow: fingerprintIn(live, target, partitionId)?.rows ?? 0,
    };
    if (reason !== null) return { ...common, state: 'refused', action: null, rowsAfter: null };
    return { ...common, state: 'planned', action: rowsNow ? 'replace' : 'drop', rowsAfter: rowsNow };
  });
  const frame = { ...BLANK, target, repairId: record.id };
  const refused = partitions.filter(({ state }) => state === 'refused');
  if (refused.length > 0) {
    return {
      ...frame,
      partitions: refused,
      status: 'refused',
      message: `${reasonsOf(refused)} The old rows stay in ${kept}.`,
    };
  }
  const statements = [...swapped.map((partition) => restoreStatement(record, partition)), dropTable(keptOf(record))];
  const message = `Gives ${named(partitions)} of ${target} the rows from before the repair, drift included.`;
  return { ...frame, partitions, status: 'planned', message, sql: statements.map(display) };
}

/** The source partitions whose inserts can reach a target partition. */
function feeding(feeders: readonly CatalogView[], live: LiveFingerprints, partitionId: string): Inputs {
  const inputs: Record<string, string[]> = {};
  for (const view of feeders) {
    const trigger = triggerOf(view);
    if (!trigger) continue;
    const table = tableId(trigger);
    const reaches = (id: string): boolean =>
      (targetPartitionOf(view.partitionRule, table, id) ?? partitionId) === partitionId;
    inputs[table] = [...(inputs[table] ?? []), ...[...partitionsOf(live, table).keys()].filter(reaches)];
  }
  return inputs;
}

async function keptRecord({ connection, repair }: Pick<UndoCall, 'connection' | 'repair'>): Promise<RepairRecord> {
  const record = await getRecord(connection, repair);
  if (record.keptUntil !== null) return record;
  const why =
    record.status === 'undone'
      ? 'it was undone already'
      : 'it swapped nothing, or its copy was discarded or has expired';
  throw new CodedError('CONFLICT', `This repair keeps no partitions: ${why}.`);
}

/** Swaps the kept partitions back, all or none. */
export async function undoRepair(call: UndoCall): Promise<RepairAnswer> {
  const connection = await getConnection(call.connection);
  if (call.confirm) assertWritesAllowed(connection);
  const warehouse = await warehouseOf(connection);
  const found = await keptRecord(call);
  const target = targetOf(found);
  const catalog = await readWholeCatalog(warehouse, connection.id);
  const downstream = downstreamOf(tableId(target), catalog.views);
  const feeders = catalog.views.filter((view) => view.target?.id === tableId(target));
  const triggers = feeders.flatMap((view) => triggerOf(view) ?? []);
  const read = (): Promise<LiveFingerprints> => readFingerprints(warehouse, [target, keptOf(found), ...triggers]);
  const quiet = new Quiet(warehouse, catalog, target, call.waitSeconds);
  if (!call.confirm) return { ...planUndo(found, await read()), downstream, warnings: await quiet.blindSpots() };

  return aloneOn(warehouse, connection.id, target, async (signal) => {
    const record = await keptRecord(call);
    const plan = planUndo(record, await read());
    if (plan.status === 'refused') throw new CodedError('CONFLICT', `Nothing was undone. ${plan.message}`);
    const send = senderOf(warehouse, record, signal);
    const restored: RepairPartition[] = [];
    const warnings: string[] = [];
    await amend(record, { settled: false });
    try {
      for (const partition of record.partitions.filter(isSwapped)) {
        const { partitionId } = partition;
        const running = await quiet.wait();
        const before = await read();
        const obstacle = running ?? whyNotUndoable(record, partition, before);
        if (obstacle !== null) {
          const done = restored.length > 0 ? `Only ${named(restored)} could be restored.` : 'Nothing was undone.';
          throw new CodedError('CONFLICT', `${done} Partition ${partitionId}: ${obstacle}`);
        }
        await amendPartitions(record, [
          { partitionId, state: 'restoring', before: fingerprintIn(before, tableId(target), partitionId) },
        ]);
        await send(restoreStatement(record, partition));
        const outlasting = await quiet.wait();
        // The swap took whatever landed after the check, and only the sources can tell that something did.
        const after = await read();
        const moved = outlasting ?? movement(before, after, feeding(feeders, after, partitionId));
        const reason = moved && `${moved} It may lack those rows, which a new repair brings back.`;
        await amendPartitions(record, [{ partitionId, state: 'restored', reason }]);
        const planned = plan.partitions.filter((each) => each.partitionId === partitionId);
        restored.push(...planned.map((each) => ({ ...each, state: 'restored' as const, reason })));
        if (reason !== null) warnings.push(`Partition ${partitionId}: ${reason}`);
      }
    } finally {
      await settleOrLeave(warehouse, record);
      await announce(warehouse, record, restored, { ...call, downstream });
    }
    const message = [`Restored ${named(restored)} of ${tableId(target)}.`, ...warnings].join(' ');
    return {
      ...plan,
      status: warnings.length > 0 ? 'partial' : 'succeeded',
      message,
      partitions: restored,
      warnings,
      downstream,
    };
  });
}

/** Brings the health of the view, and of those downstream, into line with the restored rows. */
async function announce(
  warehouse: Warehouse,
  { connectionId, viewId }: RepairRecord,
  restored: readonly RepairPartition[],
  { actor, downstream }: Pick<UndoCall, 'actor'> & Pick<RepairAnswer, 'downstream'>,
): Promise<void> {
  const partitions = restored.map(({ partitionId }) => partitionId);
  if (partitions.length === 0) return;
  await markDownstream(connectionId, downstream, partitions, (await readFingerprints(warehouse, [])).readAt);
  // The view may have been dropped or blocked since.
  await unlessCoded(verifyView(connectionId, viewId, { trigger: 'undo', actor, partitions }));
}

export async function discardKept(call: Pick<UndoCall, 'connection' | 'repair' | 'confirm'>): Promise<RepairAnswer> {
  const connection = await getConnection(call.connection);
  const found = await keptRecord(call);
  const [target, kept] = [targetOf(found), tableId(keptOf(found))];
  const frame = { ...BLANK, target: tableId(target), repairId: found.id, sql: [display(dropTable(keptOf(found)))] };
  if (!call.confirm) {
    return {
      ...frame,
      status: 'planned',
      message: `Drops ${kept}, which holds the old rows. The repair can then not be undone.`,
    };
  }
  assertWritesAllowed(connection);
  const warehouse = await warehouseOf(connection);
  await aloneOn(warehouse, connection.id, target, async () => dropKept(warehouse, await keptRecord(call)));
  return { ...frame, status: 'succeeded', message: `Dropped ${kept}.` };
}
