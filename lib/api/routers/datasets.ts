import { canUseConnection } from '@/lib/accounts/actor';
import { connectionsOfDataset, deleteDataset, getDataset, listDatasets, saveDataset } from '@/lib/datasets/datasets';
import { checkDataset } from '@/lib/datasets/inspect';
import { listTables, proposeDataset } from '@/lib/datasets/propose';
import { api } from '../implement';
import { paginate } from '../paginate';
import { assertCanReach } from '../reach';

export const datasetsRouter = {
  list: api.datasets.list.handler(async ({ input, context }) => {
    const usable = (await listDatasets()).filter(({ connection }) => canUseConnection(context.actor, connection));
    const { items, nextCursor } = paginate(usable, input, ({ name }) => name);
    return { datasets: items, nextCursor };
  }),

  get: api.datasets.get.handler(async ({ input: { name }, context }) => {
    await assertCanReach(context.actor, connectionsOfDataset(name));
    return getDataset(name);
  }),

  save: api.datasets.save.handler(async ({ input: { name, ...input }, context }) => {
    await assertCanReach(context.actor, connectionsOfDataset(name));
    return saveDataset(name, input);
  }),

  remove: api.datasets.remove.handler(async ({ input: { name }, context }) => {
    await assertCanReach(context.actor, connectionsOfDataset(name));
    await deleteDataset(name);
    return { ok: true };
  }),

  check: api.datasets.check.handler(({ input }) => checkDataset(input)),

  tables: api.datasets.tables.handler(async ({ input }) => {
    const { items, nextCursor } = paginate(await listTables(input.connection), input, ({ id }) => id);
    return { tables: items, nextCursor };
  }),

  propose: api.datasets.propose.handler(({ input }) => proposeDataset(input.connection, input.id)),
};
