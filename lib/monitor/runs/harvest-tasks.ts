import { isDeepStrictEqual } from 'node:util';
import { chunk } from '@/lib/core/collections';
import { isCodedError } from '@/lib/core/errors';
import { HOUR, MINUTE } from '@/lib/core/time';
import {
  countTaskRows,
  probeTaskLog,
  readTasks,
  taskLogNotice,
  type LoggedTask,
} from '@/lib/engines/bytehouse/task-log';
import { readTaskQueries, type TaskQuery } from '@/lib/engines/bytehouse/task-queries';
import type { QueryLog } from '@/lib/engines/bytehouse/query-log';
import { unlessRefused } from '@/lib/engines/clickhouse/section';
import type { Notice } from '@/lib/engines/snapshot';
import { tableId } from '@/lib/sql/table-ref';
import { Prisma, type Run as RunRow } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { writeTogether } from '@/lib/store/write-together';
import { floorTo } from '../logs/buckets';
import { clearNotice, type Harvest } from '../logs/stream';
import { TASK_TRIGGER } from './schema';
import {
  advanceTaskCursor,
  loadTaskCursor,
  periodsOf,
  SLOT,
  slotsToRead,
  TASK_AWAITED,
  type TaskCursor,
} from './task-cursor';
import { runOfTask, statusOf, taskRunId, type TaskRun } from './task-run';

/** The two logs are flushed apart, so either may be first. */
const QUERY_AWAITED = 5 * MINUTE;
const BATCH = 100;

const NO_END = 'Its start was logged and its end never was. The server was probably restarted while it ran.';

/** `queryLog` is asked for only when a task has ended since the last harvest. */
export async function harvestTasks(harvest: Harvest, queryLog: () => Promise<QueryLog>): Promise<Notice | null> {
  const { connectionId, warehouse, snapshot, views } = harvest;
  if (views.length === 0) return clearNotice(connectionId, 'tasks');
  let position = await loadTaskCursor(connectionId);
  let notice: Notice | null = null;
  try {
    position = await collect(harvest, position ?? { settled: 0, counts: {} }, queryLog);
  } catch (error) {
    if (!isCodedError(error)) throw error;
    notice = taskLogNotice(error, warehouse.username, snapshot.dialect);
  }
  // The cursor moves last, so a harvest that dies halfway is simply done again.
  const key = { connectionId, stream: 'tasks' };
  const data = { position: position ?? Prisma.DbNull, notice: notice ? { ...notice } : Prisma.DbNull };
  await store().logCursor.upsert({ where: { connectionId_stream: key }, create: { ...key, ...data }, update: data });
  if (!notice) await closeLost(harvest);
  return notice;
}

async function collect(harvest: Harvest, cursor: TaskCursor, queryLog: () => Promise<QueryLog>): Promise<TaskCursor> {
  const { connectionId, warehouse, snapshot, views, limits } = harvest;
  const log = await probeTaskLog(warehouse);
  const counts = await countTaskRows(warehouse, log, cursor.settled, SLOT);
  const slots = slotsToRead(cursor, counts, 2 * limits.maxEntries);
  const ids = new Set(views.map(({ id }) => id));
  const logged = slots.length === 0 ? [] : await readTasks(warehouse, log, periodsOf(slots));
  const tasks = await withNews(
    connectionId,
    logged.filter(({ view }) => ids.has(tableId(view))),
  );
  // A query_log that cannot be read has its notice from the harvest of hits.
  const queries = tasks.some(({ outcome }) => outcome !== 'started')
    ? await unlessRefused(queryLog().then((found) => readTaskQueries(warehouse, found, tasks)))
    : null;
  await saveRuns(tasks.map((task) => runOfTask(connectionId, task, queries?.get(task) ?? [])));

  const read = new Set(slots);
  for (const task of tasks) {
    if (queries && awaitsQuery(task, queries.get(task) ?? [], snapshot.now)) read.delete(floorTo(task.startedAt, SLOT));
  }
  return advanceTaskCursor(cursor, counts, read, snapshot.now);
}

function awaitsQuery(task: LoggedTask, queries: readonly TaskQuery[], now: number): boolean {
  if (task.outcome !== 'finished' && task.outcome !== 'failed') return false;
  return !isWhole(task, queries) && now - task.startedAt - (task.durationMs ?? 0) < QUERY_AWAITED;
}

/** A task's last statement is its insert, or the one that failed. */
function isWhole(
  { statements: [drop] }: LoggedTask,
  queries: readonly Pick<TaskQuery, 'queryId' | 'error'>[],
): boolean {
  return queries.some(({ queryId, error }) => queryId !== drop?.queryId || error !== null);
}

/** Leaves out the tasks that are stored as the logs have them. */
async function withNews(connectionId: string, tasks: readonly LoggedTask[]): Promise<LoggedTask[]> {
  const news: LoggedTask[] = [];
  for (const batch of chunk(tasks, 300)) {
    const runs = await store().run.findMany({
      where: { id: { in: batch.map((task) => taskRunId(connectionId, task)) } },
      select: {
        id: true,
        status: true,
        statements: { where: { durationMs: { not: null } }, select: { queryId: true, error: true } },
      },
    });
    const stored = new Map(runs.map((run) => [run.id, run]));
    news.push(
      ...batch.filter((task) => {
        const run = stored.get(taskRunId(connectionId, task));
        if (task.outcome === 'started') return !run;
        return run?.status !== statusOf(task) || !isWhole(task, run.statements);
      }),
    );
  }
  return news;
}

async function saveRuns(runs: readonly TaskRun[]): Promise<void> {
  for (const batch of chunk(runs, BATCH)) {
    await writeTogether((tx) => [
      tx.run.deleteMany({ where: { id: { in: batch.map(({ run }) => run.id) } } }),
      tx.run.createMany({ data: batch.map(({ run }) => run) }),
      tx.runMapping.createMany({ data: batch.flatMap(({ mapping }) => mapping ?? []) }),
      tx.runStatement.createMany({ data: batch.flatMap(({ statements }) => statements) }),
    ]);
    await new Promise(setImmediate);
  }
}

/** A crash leaves a start without an end. Should the end come after all, it replaces this verdict. */
async function closeLost({ connectionId, snapshot: { now } }: Harvest): Promise<void> {
  const tasks = { connectionId, trigger: TASK_TRIGGER };
  const open = await store().run.findMany({
    where: { ...tasks, status: 'running', startedAt: { lt: new Date(now - HOUR) } },
  });
  const wasRedone = async ({ viewId, startedAt, partitions }: RunRow): Promise<boolean> => {
    const later = await store().run.findMany({
      where: { ...tasks, viewId, status: 'succeeded', startedAt: { gt: startedAt } },
      select: { forced: true, partitions: true },
      orderBy: { startedAt: 'asc' },
      take: BATCH,
    });
    return later.some((run) => run.forced || (partitions !== null && isDeepStrictEqual(run.partitions, partitions)));
  };
  for (const run of open) {
    if (now - run.startedAt.getTime() < TASK_AWAITED && !(await wasRedone(run))) continue;
    await store().run.updateMany({ where: { id: run.id }, data: { status: 'failed', error: NO_END } });
  }
}
