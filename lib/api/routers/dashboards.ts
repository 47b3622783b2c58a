import { canUseConnection } from '@/lib/accounts/actor';
import { connectionsOfCharts } from '@/lib/charts/charts';
import { deleteDashboard, getDashboard, listDashboards, saveDashboard } from '@/lib/charts/dashboards';
import { api } from '../implement';
import { paginate } from '../paginate';
import { assertCanReach } from '../reach';

async function connectionsOfDashboard(name: string): Promise<string[]> {
  return (await listDashboards(name)).flatMap(({ connections }) => connections);
}

export const dashboardsRouter = {
  list: api.dashboards.list.handler(async ({ input, context }) => {
    const usable = (await listDashboards()).filter(({ connections }) =>
      connections.every((connection) => canUseConnection(context.actor, connection)),
    );
    const { items, nextCursor } = paginate(usable, input, ({ name }) => name);
    return { dashboards: items, nextCursor };
  }),

  get: api.dashboards.get.handler(async ({ input: { name }, context }) => {
    await assertCanReach(context.actor, connectionsOfDashboard(name));
    return getDashboard(name);
  }),

  save: api.dashboards.save.handler(async ({ input: { name, ...input }, context }) => {
    const charts = input.charts.map(({ chart }) => chart);
    await assertCanReach(context.actor, connectionsOfDashboard(name), connectionsOfCharts(charts));
    return saveDashboard(name, input);
  }),

  remove: api.dashboards.remove.handler(async ({ input: { name }, context }) => {
    await assertCanReach(context.actor, connectionsOfDashboard(name));
    await deleteDashboard(name);
    return { ok: true };
  }),
};
