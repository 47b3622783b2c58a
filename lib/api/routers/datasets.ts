import { canUseConnection } from '@/lib/accounts/actor';
import { connectionsOfDataset, deleteDataset, getDataset, listDatasets, saveDataset } from '@/lib/datasets/datasets';
import { checkDataset } from '@/lib/datasets/inspect';
import { previewDataset } from '@/lib/datasets/preview';
import { listTables, proposeDataset, proposeNode } from '@/lib/datasets/propose';
import { readReferences } from '@/lib/datasets/references';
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

  preview: api.datasets.preview.handler(({ input, signal }) => previewDataset(input, signal)),

  proposeNode: api.datasets.proposeNode.handler(({ input, signal }) => proposeNode(input, signal)),

  references: api.datasets.references.handler(({ input }) => readReferences(input)),

  tables: api.datasets.tables.handler(async ({ input }) => {
    const { items, nextCursor } = paginate(await listTables(input.connection), input, ({ id }) => id);
    return { tables: items, nextCursor };
  }),

  propose: api.datasets.propose.handler(({ input }) => proposeDataset(input.connection, input.id)),
};
