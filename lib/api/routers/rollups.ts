import { assertRollupBreaksNothing } from '@/lib/actions/drop';
import { isOnAsyncEngine, saveRollupAsView } from '@/lib/async-views/from-rollup';
import { auditEdit } from '@/lib/audit/trail';
import { connectionsOfCharts } from '@/lib/charts/charts';
import { previewDraft, suggestForCharts } from '@/lib/charts/configurator';
import { connectionsOfDataset } from '@/lib/datasets/datasets';
import { withImpact } from '@/lib/impact/announce';
import { owningNewRollup } from '@/lib/owners/first-save';
import { visibleDatasets } from '@/lib/restrictions/visible';
import { exportRollup } from '@/lib/rollups/native/export';
import {
  connectionsOfRollup,
  deleteRollup,
  getRollup,
  listRollups,
  refreshRollup,
  saveRollup,
} from '@/lib/rollups/rollups';
import { answeredRollupFields, rollupSchema } from '@/lib/rollups/schema';
import { without } from '../answered-fields';
import { api } from '../implement';
import { paginate } from '../paginate';
import { assertCanReach } from '../reach';
import { adoptNewView } from './async-views';

const definitionOf = (name: string) => async (): Promise<unknown> => rollupSchema.strip().parse(await getRollup(name));

export const rollupsRouter = {
  list: api.rollups.list.handler(async ({ input, context }) => {
    const visible = await visibleDatasets(context.actor);
    const usable = (await listRollups(input.dataset)).filter(({ dataset }) => visible.has(dataset));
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

  save: api.rollups.save.handler(async ({ input: { name, ...sent }, context }) => {
    const input = without(sent, answeredRollupFields);
    await assertCanReach(context.actor, connectionsOfRollup(name), connectionsOfDataset(input.dataset));
    if (await isOnAsyncEngine(input.dataset)) {
      const saved = await saveRollupAsView(name, input);
      await adoptNewView(context.actor, saved.connection, saved.id);
      return saved;
    }
    return withImpact(context.actor, { rollups: new Map([[name, input]]) }, () =>
      auditEdit(definitionOf(name), () => owningNewRollup(context.actor, name, () => saveRollup(name, input))),
    );
  }),

  refresh: api.rollups.refresh.handler(async ({ input: { name, wait }, context }) => {
    await assertCanReach(context.actor, connectionsOfRollup(name));
    return refreshRollup(name, wait);
  }),

  remove: api.rollups.remove.handler(async ({ input: { name }, context }) => {
    await assertCanReach(context.actor, connectionsOfRollup(name));
    await assertRollupBreaksNothing(name);
    await withImpact(context.actor, { rollups: new Map([[name, null]]) }, () =>
      auditEdit(definitionOf(name), () => deleteRollup(name)),
    );
    return { ok: true };
  }),
};
