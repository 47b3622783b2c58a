import { z } from 'zod';
import { DAY, HOUR, MINUTE } from '@/lib/core/time';
import type { LogExtent, LogSlice, Period } from '@/lib/engines/logs';
import { UNUSED_DAYS } from '../usage/schema';
import { floorTo } from './buckets';
import { mergePeriods } from './periods';

/** Rows reach a log's table a little out of order, so this much is counted anew each time. */
const OVERLAP = 2 * MINUTE;
const BACKFILL = UNUSED_DAYS * DAY;

const positionSchema = z.object({
  /** The watermark: just after the newest row that was read. */
  until: z.number(),
  /** Nothing older is counted anew, as the log no longer has all that was counted there. */
  floor: z.number(),
  /** Older rows are still to be read; null when none are. */
  backfillBefore: z.number().nullable(),
  /** Since when harvests have found no newer row. */
  quietSince: z.number().nullable(),
  /** What has been counted. */
  periods: z.array(z.object({ from: z.number(), to: z.number() })),
});

export const cursorSchema = positionSchema.extend({
  /** The cluster whose nodes were counted. */
  cluster: z.string().optional(),
  /** By node: where the cursor stood when that node went missing; null if it has never been read. */
  absent: z.record(z.string(), positionSchema.nullable()).optional(),
});

export type Position = z.infer<typeof positionSchema>;
export type Cursor = z.infer<typeof cursorSchema>;

export interface HarvestPlan extends LogSlice {
  next: Cursor;
}

/** What is stored from here on may yet be replaced, so it must stay in buckets of a minute. */
export function reopensAt({ until, floor }: Cursor): number {
  return Math.max(floor, floorTo(until - OVERLAP, MINUTE));
}

/**
 * Chooses the windows to count: one forward from the watermark, and one backward while older rows are left.
 * Their buckets replace whatever is stored for them, so nothing counts twice. Null when the log is empty.
 */
export function planHarvest(cursor: Cursor | null, extent: LogExtent, detailMs: number): HarvestPlan | null {
  const { now, rows, forwardLimit, backwardLimit } = extent;
  if (!rows) return null;
  const end = Math.min(forwardLimit ?? rows.last, now) + 1;
  const oldest = Math.max(rows.first, floorTo(now - BACKFILL, HOUR));
  const backTo = Math.max(oldest, floorTo(backwardLimit ?? 0, MINUTE));
  const before = cursor ? cursor.backfillBefore : end;

  const floor = cursor ? floorAfter(cursor, rows.first) : Math.min(backTo, end);
  const until = Math.max(cursor?.until ?? 0, end);
  const candidates: Period[] = [];
  if (before !== null) candidates.push({ from: backTo, to: before });
  if (cursor) candidates.push({ from: reopensAt({ ...cursor, floor }), to: until });
  const windows = candidates.filter(({ from, to }) => from < to);

  const next: Cursor = {
    until,
    floor,
    backfillBefore: before !== null && backTo > oldest ? backTo : null,
    quietSince: cursor?.until === until ? (cursor.quietSince ?? now) : null,
    periods: mergePeriods([...(cursor?.periods ?? []), ...windows]),
  };
  return { windows, detailFrom: floorTo(Math.min(now - detailMs, reopensAt(next)), HOUR), next };
}

/** A log can lose its rows to a restart, a TRUNCATE or its TTL. What was counted from them stands. */
function floorAfter(cursor: Cursor, first: number): number {
  if (first <= reopensAt(cursor)) return cursor.floor;
  // When the log now starts among counted rows, that minute's bucket can be neither replaced nor added to.
  return first >= cursor.until ? first : floorTo(first - 1, MINUTE) + MINUTE;
}
