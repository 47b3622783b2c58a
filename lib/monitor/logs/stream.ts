import type { CatalogView } from '@/lib/catalog/view';
import { isCodedError } from '@/lib/core/errors';
import { DAY } from '@/lib/core/time';
import { gapNotice } from '@/lib/engines/clickhouse/cluster-notices';
import { logNotice } from '@/lib/engines/clickhouse/logs/log-access';
import {
  logsReachBack,
  readLogExtent,
  type ExtentRequest,
  type LogSource,
} from '@/lib/engines/clickhouse/logs/log-slice';
import { noteSkippedRead } from '@/lib/engines/clickhouse/section';
import { unreadNodes } from '@/lib/engines/cluster';
import type { LogExtent } from '@/lib/engines/logs';
import type { Notice, Snapshot } from '@/lib/engines/snapshot';
import type { Warehouse } from '@/lib/engines/warehouse';
import { Prisma } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { noticeSchema } from '../schema';
import { attend, earliestMark, returningNodes, type Attendance } from './absent-nodes';
import { cursorSchema, planHarvest, type Cursor, type HarvestPlan } from './cursor';

export type StreamName = 'refreshes' | 'pushes' | 'reads';

/** What one harvest may cost. */
export interface HarvestLimits {
  /** Log rows in each direction. The rest waits for the next scan. */
  maxRows: number;
  /** Runs or buckets to store, roughly, in each direction. */
  maxEntries: number;
  /** Distinct query shapes that are examined for misses. */
  maxShapes: number;
}

export interface Harvest {
  connectionId: string;
  warehouse: Warehouse;
  snapshot: Snapshot;
  views: readonly CatalogView[];
  limits: HarvestLimits;
}

/** For a log that is not laid out, or not found, as ClickHouse's is. */
export interface ForeignLog {
  readExtent: (request: ExtentRequest) => Promise<LogExtent>;
  explain: (error: Error) => Notice;
}

export interface Stream {
  name: StreamName;
  source: LogSource;
  foreign?: ForeignLog;
  /** How far back rows are wanted in full detail. */
  detailMs: number;
  /** Reads and stores the plan's windows. Doing so twice changes nothing. */
  collect: (plan: HarvestPlan) => Promise<Notice | null>;
}

export interface StreamState {
  cursor: Cursor | null;
  notice: Notice | null;
}

export async function loadStream(connectionId: string, stream: StreamName): Promise<StreamState> {
  const row = await store().logCursor.findUnique({ where: { connectionId_stream: { connectionId, stream } } });
  return {
    cursor: cursorSchema.nullable().parse(row?.position ?? null),
    notice: noticeSchema.nullable().parse(row?.notice ?? null),
  };
}

/** The cursor moves last, so a harvest that dies halfway is simply done again. */
export async function harvestStream(harvest: Harvest, stream: Stream): Promise<Notice | null> {
  const { connectionId, warehouse, snapshot, limits } = harvest;
  const { cursor } = await loadStream(connectionId, stream.name);
  const state: StreamState = { cursor, notice: null };
  const readExtent =
    stream.foreign?.readExtent ?? ((request) => readLogExtent(warehouse, stream.source, request, snapshot.cluster));
  try {
    const { start, notes } = attend(cursor, await readAttendance(harvest, stream, cursor));
    const extent = await readExtent({
      after: start?.until ?? null,
      before: start ? start.backfillBefore : snapshot.now + DAY,
      detailFrom: snapshot.now - stream.detailMs,
      ...limits,
    });
    const plan = planHarvest(start, extent, stream.detailMs);
    if (plan && plan.windows.length > 0) state.notice = await stream.collect(plan);
    state.cursor = plan ? { ...plan.next, ...notes } : cursor;
    state.notice = gapNotice(snapshot.cluster, stream.source.log) ?? state.notice;
  } catch (error) {
    if (!isCodedError(error)) throw error;
    // The cursor waits for what it missed. Only failed inserts are also needed by this very scan.
    if (stream.name === 'pushes' && !snapshot.cluster) noteSkippedRead(error);
    state.notice = stream.foreign?.explain(error) ?? logNotice(stream.source.log, error, warehouse.username);
  }
  await saveStream(connectionId, stream.name, state);
  return state.notice;
}

async function readAttendance(
  { warehouse, snapshot }: Harvest,
  { source }: Stream,
  cursor: Cursor | null,
): Promise<Attendance> {
  const { cluster } = snapshot;
  if (!cluster) return { cluster: null, unread: [], keptLogs: true };
  const unread = unreadNodes(cluster);
  const names = returningNodes(cursor, unread);
  const mark = cursor && names.length > 0 ? earliestMark(cursor, names) : null;
  const keptLogs = !mark || (await logsReachBack(warehouse, cluster, { log: source.log, names, at: mark.until }));
  return { cluster: cluster.name, unread, keptLogs };
}

/** For a stream that has no view to harvest for, and so nothing to complain of. */
export async function clearNotice(connectionId: string, stream: StreamName | 'tasks'): Promise<null> {
  await store().logCursor.updateMany({ where: { connectionId, stream }, data: { notice: Prisma.DbNull } });
  return null;
}

async function saveStream(connectionId: string, stream: StreamName, { cursor, notice }: StreamState): Promise<void> {
  const data = { position: cursor ?? Prisma.DbNull, notice: notice ? { ...notice } : Prisma.DbNull };
  await store().logCursor.upsert({
    where: { connectionId_stream: { connectionId, stream } },
    create: { connectionId, stream, ...data },
    update: data,
  });
}
