import { canUseEveryConnection } from '@/lib/accounts/actor';
import { auditEdit } from '@/lib/audit/trail';
import { connectionsOfCharts, deleteChart, getChart, listCharts, saveChart } from '@/lib/charts/charts';
import { compareWithSource } from '@/lib/charts/compare';
import { listLoggedQueries } from '@/lib/charts/query-log';
import { runQuery } from '@/lib/charts/run-query';
import { answeredChartFields, chartSchema } from '@/lib/charts/schema';
import { suggestValues } from '@/lib/charts/values';
import { connectionsOfDataset, getDataset } from '@/lib/datasets/datasets';
import { withImpact } from '@/lib/impact/announce';
import { visibleDatasets } from '@/lib/restrictions/visible';
import { without } from '../answered-fields';
import { api } from '../implement';
import { paginate } from '../paginate';
import { assertCanReach } from '../reach';

const definitionOf = (name: string) => async (): Promise<unknown> => chartSchema.strip().parse(await getChart(name));

export const chartsRouter = {
  list: api.charts.list.handler(async ({ input, context }) => {
    const visible = await visibleDatasets(context.actor);
    const usable = (await listCharts(input.dataset)).filter(({ query }) => visible.has(query.dataset));
    const { items, nextCursor } = paginate(usable, input, ({ name }) => name);
    return { charts: items, nextCursor };
  }),

  get: api.charts.get.handler(async ({ input: { name }, context }) => {
    await assertCanReach(context.actor, connectionsOfCharts([name]));
    return getChart(name);
  }),

  save: api.charts.save.handler(async ({ input: { name, ...input }, context }) => {
    await assertCanReach(context.actor, connectionsOfCharts([name]), connectionsOfDataset(input.query.dataset));
    const { version, ...chart } = without(input, answeredChartFields);
    return withImpact(context.actor, { charts: new Map([[name, chart]]) }, () =>
      auditEdit(definitionOf(name), () => saveChart(name, { ...chart, version })),
    );
  }),

  remove: api.charts.remove.handler(async ({ input: { name }, context }) => {
    await assertCanReach(context.actor, connectionsOfCharts([name]));
    await auditEdit(definitionOf(name), () => deleteChart(name));
    return { ok: true };
  }),

  query: api.charts.query.handler(async ({ input: { chart, dashboard, cache, ...query }, context, signal }) => {
    // The busiest route, so the store is asked only where the answer can matter.
    if (!canUseEveryConnection(context.actor)) await assertCanReach(context.actor, connectionsOfDataset(query.dataset));
    return runQuery(query, { chart, dashboard, skipsCache: cache === false, signal });
  }),

  log: api.charts.log.handler(async ({ input: { name, ...page }, context }) => {
    await assertCanReach(context.actor, connectionsOfDataset(name));
    return listLoggedQueries((await getDataset(name)).name, page);
  }),

  compare: api.charts.compare.handler(async ({ input, context, signal }) => {
    await assertCanReach(context.actor, connectionsOfDataset(input.dataset));
    return compareWithSource(input, signal);
  }),

  values: api.charts.values.handler(async ({ input, context, signal }) => {
    await assertCanReach(context.actor, connectionsOfDataset(input.dataset));
    return suggestValues(input, signal);
  }),
};
