import { z } from 'zod';
import { DAY, HOUR, MINUTE } from '@/lib/core/time';
import type { Period } from '@/lib/engines/logs';
import { store } from '@/lib/store/store';
import { floorTo } from '../logs/buckets';
import { mergePeriods } from '../logs/periods';

export const SLOT = 5 * MINUTE;

/** For this long after its start, the end of a task is still looked for. It is shorter than runs stay unthinned. */
export const TASK_AWAITED = DAY;

/**
 * A task's end is logged under the time of its start, so no watermark could find it. Instead the log's rows are counted
 * by slot, and a slot is read again whenever its count has changed.
 */
const taskCursorSchema = z.object({
  /** Older slots have been read, and are no longer counted. */
  settled: z.number(),
  /** How many rows each later slot had when it was read, by its start. */
  counts: z.record(z.string(), z.number()),
});

export type TaskCursor = z.infer<typeof taskCursorSchema>;

export async function loadTaskCursor(connectionId: string): Promise<TaskCursor | null> {
  const row = await store().logCursor.findUnique({ where: { connectionId_stream: { connectionId, stream: 'tasks' } } });
  return taskCursorSchema.nullable().parse(row?.position ?? null);
}

/** Each stretch is a condition of the query. */
const MAX_SLOTS = 500;

/** The slots that have changed, newest first, as far as `maxRows` allows. The rest waits for the next scan. */
export function slotsToRead(cursor: TaskCursor, counts: ReadonlyMap<number, number>, maxRows: number): number[] {
  const changed = [...counts].filter(([slot, count]) => cursor.counts[slot] !== count).sort(([a], [b]) => b - a);
  const slots: number[] = [];
  let rows = 0;
  for (const [slot, count] of changed.slice(0, MAX_SLOTS)) {
    if (rows >= maxRows) break;
    slots.push(slot);
    rows += count;
  }
  return slots;
}

export function periodsOf(slots: readonly number[]): Period[] {
  return mergePeriods(slots.map((from) => ({ from, to: from + SLOT })));
}

export function advanceTaskCursor(
  cursor: TaskCursor,
  counts: ReadonlyMap<number, number>,
  read: ReadonlySet<number>,
  now: number,
): TaskCursor {
  const isDone = ([slot, count]: [number, number]): boolean => read.has(slot) || cursor.counts[slot] === count;
  const left = [...counts].filter((entry) => !isDone(entry)).map(([slot]) => slot);
  // On the hour, so that thinning never merges a run that may yet be replaced.
  const settled = Math.max(cursor.settled, floorTo(Math.min(now - TASK_AWAITED, ...left), HOUR));
  return { settled, counts: Object.fromEntries([...counts].filter((entry) => isDone(entry) && entry[0] >= settled)) };
}
