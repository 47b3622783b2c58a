import { getConnection } from '@/lib/connections/connections';
import { listRuns, requireRunsOf } from '@/lib/monitor/runs/list';
import { runTimeline } from '@/lib/monitor/runs/timeline';
import { api } from '../implement';

export const runsRouter = {
  ofView: api.runs.ofView.handler(async ({ input: { connection, id, ...filter } }) => {
    await requireRunsOf(connection, id);
    return listRuns(connection, { ...filter, view: id });
  }),

  list: api.runs.list.handler(async ({ input: { connection, ...filter } }) => {
    await getConnection(connection);
    return listRuns(connection, filter);
  }),

  timeline: api.runs.timeline.handler(async ({ input: { connection, rangeSeconds, view } }) => {
    await getConnection(connection);
    return runTimeline(connection, rangeSeconds, view);
  }),
};
