import { groupBy } from '@/lib/core/collections';
import { isCodedError } from '@/lib/core/errors';
import { DAY } from '@/lib/core/time';
import { findQueryLog } from '@/lib/engines/bytehouse/query-log';
import { probeTaskLog, readLastTasks, taskLogNotice } from '@/lib/engines/bytehouse/task-log';
import { readTaskQueries } from '@/lib/engines/bytehouse/task-queries';
import { unlessRefused } from '@/lib/engines/clickhouse/section';
import type { Snapshot } from '@/lib/engines/snapshot';
import type { Warehouse } from '@/lib/engines/warehouse';
import { tableId } from '@/lib/sql/table-ref';
import type { LastTask, Pushes } from '../survey-input';
import { errorOf, statusOf } from './task-run';

/** As long as the log keeps its rows by default. */
const LOOKED_BACK = 31 * DAY;

interface Task {
  status: string;
  startedAt: number;
}

/** How a view stands by its tasks. Those of one tick can start in the same second, and then a failure prevails. */
export function standingOf<T extends Task>(tasks: readonly T[]): { failure: T | null; running: boolean } {
  const last = (status: string): T | undefined =>
    tasks.filter((task) => task.status === status).sort((a, b) => b.startedAt - a.startedAt)[0];
  const [success, failure, open] = [last('succeeded'), last('failed'), last('running')];
  return {
    failure: failure && failure.startedAt >= (success?.startedAt ?? 0) ? failure : null,
    running: open !== undefined,
  };
}

/** Straight from the logs, for a scan that has no store. */
export async function surveyTasks(warehouse: Warehouse, { now, dialect }: Snapshot): Promise<Pushes> {
  try {
    const logged = await readLastTasks(warehouse, await probeTaskLog(warehouse), now - LOOKED_BACK);
    const standings = [...groupBy(logged, ({ view }) => tableId(view))].map(([id, own]) => {
      const tasks = own.map((task) => ({ task, status: statusOf(task), startedAt: task.startedAt }));
      return {
        id,
        ...standingOf(tasks.filter(({ status, startedAt }) => status !== 'running' || now - startedAt < DAY)),
      };
    });
    const failed = standings.flatMap(({ failure }) => failure?.task ?? []);
    const queries =
      failed.length === 0
        ? null
        : await unlessRefused(findQueryLog(warehouse).then((log) => readTaskQueries(warehouse, log, failed)));
    const tasks = standings.map(({ id, failure, running }): [string, LastTask] => [
      id,
      { error: failure && errorOf(failure.task, queries?.get(failure.task) ?? []), running },
    ]);
    return { notices: [], pushes: new Map(), tasks: new Map(tasks) };
  } catch (error) {
    if (!isCodedError(error)) throw error;
    return { notices: [taskLogNotice(error, warehouse.username, dialect)], pushes: new Map() };
  }
}
