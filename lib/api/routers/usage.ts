import { getConnection } from '@/lib/connections/connections';
import { requireView } from '@/lib/monitor/stored-view';
import { connectionUsage, missedQueries, viewUsage } from '@/lib/monitor/usage/hit-rate';
import { unusedViews } from '@/lib/monitor/usage/unused';
import { api } from '../implement';

export const usageRouter = {
  summary: api.usage.summary.handler(async ({ input: { connection, rangeSeconds } }) => {
    await getConnection(connection);
    return connectionUsage(connection, rangeSeconds);
  }),

  unused: api.usage.unused.handler(async ({ input: { connection, days } }) => {
    await getConnection(connection);
    return unusedViews(connection, days);
  }),

  ofView: api.usage.ofView.handler(async ({ input: { connection, id, rangeSeconds } }) => {
    await requireView(connection, id);
    return viewUsage(connection, id, rangeSeconds);
  }),

  missed: api.usage.missed.handler(async ({ input: { connection, id, rangeSeconds } }) => {
    await requireView(connection, id);
    return missedQueries(connection, id, rangeSeconds);
  }),
};
