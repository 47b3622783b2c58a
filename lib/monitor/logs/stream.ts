import type { CatalogView } from '@/lib/catalog/view';
import { isCodedError } from '@/lib/core/errors';
import { logNotice } from '@/lib/engines/clickhouse/log-access';
import { readLogExtent, type LogSource } from '@/lib/engines/clickhouse/log-slice';
import type { Notice, Snapshot } from '@/lib/engines/snapshot';
import type { Warehouse } from '@/lib/engines/warehouse';
import { Prisma } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { noticeSchema } from '../schema';
import { DAY } from './buckets';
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

export interface Stream {
  name: StreamName;
  source: LogSource;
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
  try {
    const extent = await readLogExtent(warehouse, stream.source, {
      after: cursor?.until ?? null,
      before: cursor ? cursor.backfillBefore : snapshot.now + DAY,
      detailFrom: snapshot.now - stream.detailMs,
      ...limits,
    });
    const plan = planHarvest(cursor, extent, stream.detailMs);
    if (plan && plan.windows.length > 0) state.notice = await stream.collect(plan);
    state.cursor = plan?.next ?? cursor;
  } catch (error) {
    if (!isCodedError(error)) throw error;
    state.notice = logNotice(stream.source.log, error, warehouse.username);
  }
  await saveStream(connectionId, stream.name, state);
  return state.notice;
}

/** For a stream that has no view to harvest for, and so nothing to complain of. */
export async function clearNotice(connectionId: string, stream: StreamName): Promise<null> {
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
