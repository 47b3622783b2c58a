import { randomUUID } from 'node:crypto';
import { comparePartition } from '@/lib/catalog/compare-fingerprints';
import { listConnections } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { sumBy } from '@/lib/core/collections';
import { CodedError, isCodedError } from '@/lib/core/errors';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { dropTable, killQueries, WRITE_SETTINGS } from '@/lib/engines/clickhouse/managed-tables';
import { unlessRefused } from '@/lib/engines/clickhouse/section';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import { queryIdPrefix, type Settings, type Warehouse } from '@/lib/engines/warehouse';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { display, type Sql } from '@/lib/sql/template';
import { withLease } from '@/lib/store/lease';
import { store } from '@/lib/store/store';
import { fingerprintIn, holdsOnly, partitionsOf } from './movement';
import {
  amend,
  findRecords,
  INTERRUPTED,
  isSwapped,
  keptOf,
  leaseOf,
  NOT_VERIFIED,
  recordsOf,
  stagingOf,
  targetOf,
  type RecordedPartition,
  type RepairRecord,
} from './records';

const ACTION = { purpose: 'action' } as const;
const STATEMENT_TIMEOUT_SECONDS = 6 * 3600;
const UNDONE = 'It was undone, and the partitions have their old rows again.';
const HISTORY_MS = 90 * 86_400_000;

/** How the ids of a repair's statements go on after the purpose. */
const queryTag = ({ id }: Pick<RepairRecord, 'id'>): string => `repair-${id}-`;

export type Send = (statement: Sql, requiredSettings?: Settings) => Promise<unknown>;

/** Sends a repair's statements under ids by which `settle` can end them, and lists them in `sent`. */
export function senderOf(warehouse: Warehouse, record: RepairRecord, signal: AbortSignal, sent: string[] = []): Send {
  return (statement, requiredSettings) => {
    sent.push(display(statement));
    return warehouse.command(statement, {
      ...ACTION,
      querySuffix: queryTag(record) + randomUUID().slice(0, 8),
      settings: WRITE_SETTINGS,
      requiredSettings,
      timeoutSeconds: STATEMENT_TIMEOUT_SECONDS,
      signal,
    });
  };
}

/** Runs `work` as the only one who repairs `target`, after ending whatever an earlier holder left unfinished. */
export async function aloneOn<T>(
  warehouse: Warehouse,
  connectionId: string,
  target: TableRef,
  work: (lost: AbortSignal) => Promise<T>,
): Promise<T> {
  const leased = await withLease(leaseOf(connectionId, target), async (lost) => {
    for (const record of await recordsOf(connectionId, target)) if (!record.settled) await settle(warehouse, record);
    return work(lost);
  });
  if (leased.held) return leased.value;
  throw new CodedError('CONFLICT', `A repair of ${tableId(target)} is under way. Wait until it has ended.`);
}

/** Ends a repair's statements, drops its staging table, and records what the target shows. For the lease's holder only. */
async function settle(warehouse: Warehouse, record: RepairRecord): Promise<void> {
  const [target, kept] = [targetOf(record), keptOf(record)];
  if (record.status !== 'succeeded' || record.partitions.some(({ state }) => state === 'restoring')) {
    await unlessRefused(warehouse.command(killQueries(queryIdPrefix('action') + queryTag(record)), ACTION));
  }
  // Every swap of the repair reads this table, so none can land once it is gone.
  await warehouse.command(dropTable(stagingOf(record), { sync: true }), ACTION);
  const live = await readFingerprints(warehouse, [target, kept]);
  const partitions = record.partitions.map((partition) => resolved(partition, live, tableId(target)));
  const isKept = partitions.some(isSwapped);
  if (!isKept) await warehouse.command(dropTable(kept), ACTION);
  await amend(record, {
    ...(record.status === 'running' && { status: 'interrupted', message: INTERRUPTED }),
    ...(!isKept && partitions.some(({ state }) => state === 'restored') && { status: 'undone', message: UNDONE }),
    partitions,
    settled: true,
    finishedAt: record.finishedAt ?? new Date(),
    keptUntil: isKept ? record.keptUntil : null,
    keptBytes: isKept ? sumBy(partitionsOf(live, tableId(kept)).values(), ({ bytes }) => bytes) : null,
  });
}

/** For a step whose expected failure takes nothing away from what was done. */
export async function unlessCoded(step: Promise<unknown>): Promise<void> {
  await step.catch((error: unknown) => {
    if (!isCodedError(error)) throw error;
  });
}

/** The sweep settles it later if the warehouse cannot be reached now. */
export function settleOrLeave(warehouse: Warehouse, record: RepairRecord): Promise<void> {
  return unlessCoded(settle(warehouse, record));
}

/** Ends a repair that has failed. One that was taken for crashed may have made tables since, so the sweep gets it again. */
export async function abandon(warehouse: Warehouse, record: RepairRecord, message: string): Promise<void> {
  const { count } = await store().repair.updateMany({
    where: { id: record.id, settled: true },
    data: { settled: false },
  });
  if (count > 0) return;
  await amend(record, { status: 'failed', message });
  await settleOrLeave(warehouse, record);
}

/** A partition whose swap was begun, by what has become of it. Pure. */
function resolved(partition: RecordedPartition, live: LiveFingerprints, target: string): RecordedPartition {
  const { partitionId, state, before = null, staged = null, swaps = 0 } = partition;
  if (state === 'planned') return { ...partition, state: 'untouched' };
  const table = live.tables.get(target);
  if ((state !== 'swapping' && state !== 'restoring') || !table) return partition;
  const comparison = comparePartition(before ?? undefined, table, partitionId);
  const changes = comparison.result === 'changed' ? comparison.changes : [];
  // In a partition that did not exist, a swap and an insert look the same.
  const landed = before ? changes.includes('replace') || changes.includes('removal') : changes.length > 0;
  if (state === 'restoring') {
    const reason = 'An undo of it was interrupted before its swap.';
    return landed ? { ...partition, state: 'restored', reason: null } : { ...partition, state: 'unverified', reason };
  }
  if (!landed && swaps === 1) return { ...partition, state: 'untouched' };
  const now = fingerprintIn(live, target, partitionId);
  const after = swaps === 1 && holdsOnly(staged, now) ? now : undefined;
  return { ...partition, state: 'unverified', after, reason: NOT_VERIFIED };
}

export async function dropKept(warehouse: Warehouse, record: RepairRecord): Promise<void> {
  await warehouse.command(dropTable(keptOf(record)), ACTION);
  await amend(record, { keptUntil: null, keptBytes: null });
}

/** Ends the repairs whose workers have died, and drops the kept copies that have expired. */
export async function sweepRepairs(now = new Date()): Promise<void> {
  const due = await findRecords({ OR: [{ settled: false }, { keptUntil: { lte: now } }] });
  if (due.length === 0) return;
  const writable = (await listConnections()).filter(({ allowWrites, paused }) => allowWrites && !paused);
  const failures: unknown[] = [];
  for (const stale of due) {
    const { id, connectionId } = stale;
    if (!writable.some((connection) => connection.id === connectionId)) continue;
    await withLease(leaseOf(connectionId, targetOf(stale)), async () => {
      const warehouse = await warehouseOf({ id: connectionId });
      for (const record of await findRecords({ id })) {
        if (!record.settled) await settle(warehouse, record);
        if (record.keptUntil && record.keptUntil <= now) await dropKept(warehouse, record);
      }
    }).catch((error: unknown) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
}

export async function pruneRepairs(now = Date.now()): Promise<void> {
  await store().repair.deleteMany({
    where: { settled: true, keptUntil: null, startedAt: { lt: new Date(now - HISTORY_MS) } },
  });
}
