import { canUseConnection } from '@/lib/accounts/actor';
import { connectionsOfCharts } from '@/lib/charts/charts';
import { previewDraft, suggestForCharts } from '@/lib/charts/configurator';
import { connectionsOfDataset } from '@/lib/datasets/datasets';
import { exportRollup } from '@/lib/rollups/native/export';
import {
  connectionsOfRollup,
  deleteRollup,
  getRollup,
  listRollups,
  refreshRollup,
  saveRollup,
} from '@/lib/rollups/rollups';
import { api } from '../implement';
import { paginate } from '../paginate';
import { assertCanReach } from '../reach';

export const rollupsRouter = {
  list: api.rollups.list.handler(async ({ input, context }) => {
    const usable = (await listRollups(input.dataset)).filter(({ connection }) =>
      canUseConnection(context.actor, connection),
    );
    const { items, nextCursor } = paginate(usable, input, ({ name }) => name);
    return { rollups: items, nextCursor };
  }),

  get: api.rollups.get.handler(async ({ input: { name }, context }) => {
    await assertCanReach(context.actor, connectionsOfRollup(name));
    return getRollup(name);
  }),

  suggest: api.rollups.suggest.handler(async ({ input: { charts }, context }) => {
    await assertCanReach(context.actor, connectionsOfCharts(charts));
    return suggestForCharts(charts);
  }),

  preview: api.rollups.preview.handler(async ({ input, context, signal }) => {
    await assertCanReach(
      context.actor,
      connectionsOfCharts(input.charts ?? []),
      connectionsOfDataset(input.dataset ?? ''),
    );
    return previewDraft(input, signal);
  }),

  export: api.rollups.export.handler(async ({ input, context }) => {
    await assertCanReach(context.actor, connectionsOfDataset(input.dataset));
    return exportRollup(input);
  }),

  save: api.rollups.save.handler(async ({ input: { name, ...input }, context }) => {
    await assertCanReach(context.actor, connectionsOfRollup(name), connectionsOfDataset(input.dataset));
    return saveRollup(name, input);
  }),

  refresh: api.rollups.refresh.handler(async ({ input: { name, wait }, context }) => {
    await assertCanReach(context.actor, connectionsOfRollup(name));
    return refreshRollup(name, wait);
  }),

  remove: api.rollups.remove.handler(async ({ input: { name }, context }) => {
    await assertCanReach(context.actor, connectionsOfRollup(name));
    await deleteRollup(name);
    return { ok: true };
  }),
};
