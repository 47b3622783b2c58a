import { randomUUID } from 'node:crypto';
import { getConnection, recordDialect } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import type { Connection } from '@/lib/connections/schema';
import { isCodedError } from '@/lib/core/errors';
import { shared } from '@/lib/core/shared';
import { flushLogs } from '@/lib/engines/clickhouse/view-queries';
import type { Notice } from '@/lib/engines/snapshot';
import type { Warehouse } from '@/lib/engines/warehouse';
import { nowAfter } from '@/lib/store/clock';
import { Prisma } from '@/lib/store/generated/client';
import { outageIn } from '@/lib/store/outage';
import { store } from '@/lib/store/store';
import { clockNotices } from './clock-notice';
import { recordScan } from './history/record';
import { harvestLogs } from './logs/harvest';
import { loadManaged } from './managed';
import { withMemory, type HeldMemory } from './memory-lock';
import { unlessReadsWereSkipped } from './patience';
import { isOverdue, loadScan } from './scan-state';
import { clusterToStore, storedCluster } from './stored-cluster';
import { survey, surveyUntilSettled, type Survey } from './survey';
import type { SurveyInput } from './survey-input';

/** Work of a later layer that is part of a scan: it runs once the survey is stored, and before another scan can begin. */
export type Sequel = (connection: Connection, warehouse: Warehouse, survey: Survey) => Promise<Notice[]>;

/** Settles once a scan that began after the call is stored. If it failed, that is stored too, and thrown. */
export async function scanConnection(connectionId: string, sequel?: Sequel): Promise<void> {
  await nextScan(connectionId, { flush: false, sequel });
}

/** The same for somebody who waits to see the effect of what they just did, which the logs are late to show. */
export async function scanNow(connectionId: string, sequel?: Sequel): Promise<void> {
  const { allowWrites } = await getConnection(connectionId);
  await surveyUntilSettled(() => nextScan(connectionId, { flush: allowWrites, sequel }));
}

interface ScanOptions {
  flush: boolean;
  sequel: Sequel | undefined;
}

/** All who ask before a scan has begun share it. */
function nextScan(connectionId: string, options: ScanOptions): Promise<Survey> {
  const waiting = shared('waiting-scans', () => new Map<string, Promise<Survey>>());
  const key = JSON.stringify([connectionId, options.flush, options.sequel !== undefined]);
  const known = waiting.get(key);
  if (known) return known;
  const release = (): unknown => waiting.get(key) === next && waiting.delete(key);
  const next = withMemory(connectionId, (held) => {
    release();
    return scanOrRecordFailure(connectionId, held, options);
  }).finally(release);
  waiting.set(key, next);
  return next;
}

async function scanOrRecordFailure(connectionId: string, held: HeldMemory, options: ScanOptions): Promise<Survey> {
  try {
    return await scan(connectionId, held, options);
  } catch (cause) {
    // Throws if the connection was removed meanwhile, which is then the cause.
    await getConnection(connectionId);
    const outage = outageIn(cause);
    const error = isCodedError(cause)
      ? { code: cause.code, message: cause.message }
      : outage !== null
        ? { code: 'UNAVAILABLE', message: outage }
        : { code: 'INTERNAL', message: "The scan failed inside Viewkeeper. The server's log has the details." };
    const failure = { lastAttemptAt: new Date(), error };
    await store().scan.upsert({
      where: { connectionId },
      create: { connectionId, revision: randomUUID(), notices: [], ...failure },
      update: failure,
    });
    throw cause;
  }
}

async function scan(
  connectionId: string,
  { memory, save }: HeldMemory,
  { flush, sequel }: ScanOptions,
): Promise<Survey> {
  const began = performance.now();
  const beganAt = Date.now();
  const connection = await getConnection(connectionId);
  const warehouse = await warehouseOf(connection);
  const dialect = await warehouse.dialect();
  await recordDialect(connection, dialect);
  const flushed = flush && dialect === 'clickhouse' && (await flushLogs(warehouse));
  const { gapSince } = storedCluster(warehouse.cluster === null ? null : await loadScan(connectionId));
  const input: SurveyInput = {
    warehouse,
    databases: connection.databases,
    memory,
    gapSince,
    managed: await loadManaged(connectionId),
    readPushes: (snapshot, views) => harvestLogs({ connectionId, warehouse, snapshot, views }),
  };
  const result = await unlessReadsWereSkipped(connectionId, () => survey(input));

  const last = await loadScan(connectionId);
  const at = nowAfter(last?.lastAttemptAt);
  const reports = await save(result.memory, at);
  await recordScan(connectionId, reports, at, last !== null && last.error === null && !isOverdue(connection, last, at));
  const notices = [
    ...result.notices,
    ...clockNotices(result.memory.readAt, beganAt, at.getTime()),
    ...((await sequel?.(connection, warehouse, result)) ?? []),
  ];
  await store().scan.update({
    where: { connectionId },
    data: {
      lastAttemptAt: at,
      lastSuccessAt: at,
      readAt: result.memory.readAt,
      durationMs: Math.round(performance.now() - began),
      error: Prisma.DbNull,
      notices: notices.map((notice) => ({ ...notice })),
      serverVersion: result.serverVersion,
      cluster: clusterToStore(result.evidence.snapshot.cluster, gapSince ?? memory.readAt) ?? Prisma.DbNull,
    },
  });
  return flushed ? { ...result, unloggedSince: null } : result;
}
