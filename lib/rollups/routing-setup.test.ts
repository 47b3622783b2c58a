import { beforeAll, expect, it, vi } from 'vitest';
import { saveConnection } from '@/lib/connections/connections';
import { DAY } from '@/lib/core/time';
import { querySchema } from '@/lib/datasets/query-schema';
import { store } from '@/lib/store/store';
import { NO_LOGS } from '@/testing/clickhouse';
import { useSales } from '@/testing/sales';
import { setRouted } from './edits';
import { knownHolding, workOutHolding } from './holdings';
import { observeDataset } from './observe';
import type { Sight } from './prune';
import { loadRoutingSetup, type RoutingSetup } from './routing-setup';

const { api, clickhouse, sales } = useSales(NO_LOGS);
let shop: Awaited<ReturnType<typeof sales>>;
beforeAll(async () => {
  shop = await sales();
  await shop.rollup({ measures: ['sales'] });
});

const viewIn = ({ rollups }: RoutingSetup) => rollups[0]?.view;
const editView = (data: object) => store().managedView.updateMany({ data });

it('is loaded once for as long as nothing that it holds changes', async () => {
  const setup = await loadRoutingSetup(shop.name);
  await editView({ dueAt: new Date() });
  expect(await loadRoutingSetup(shop.name)).toBe(setup);
});

it('keeps a verdict on a view only for the same tables and the same days of retention', async () => {
  const { rollups, sight } = await observeDataset(querySchema.parse({ dataset: shop.name, measures: ['sales'] }));
  const { live } = sight as Sight;
  const view = { ...rollups[0]!.view!, retentionDays: 30 };
  const holding = await workOutHolding(view, live);
  expect(knownHolding(view, { ...live })).toBe(holding);
  expect(knownHolding(view, { ...live, readAt: live.readAt + DAY })).toBeNull();
  expect(knownHolding(view, { ...live, state: 'another' })).toBeNull();
  await workOutHolding(view, { ...live, state: undefined });
  expect(knownHolding(view, { ...live, state: undefined })).toBeNull();
});

// Nothing tells the process of these writes, so they are as those of another instance.
it.each<[string, () => Promise<unknown>, (setup: RoutingSetup) => unknown, unknown]>([
  ['the dataset', () => shop.save({ maxStalenessSeconds: 5 }), ({ model }) => model.maxStalenessSeconds, 5],
  [
    'the connection',
    () => saveConnection('main', { url: clickhouse.address(), maxConcurrentQueries: 3 }),
    ({ endpoint }) => endpoint.maxConcurrentQueries,
    3,
  ],
  [
    'a block',
    () => store().block.create({ data: { connectionId: 'main', tableId: 'a.b', column: '', createdBy: 'test' } }),
    ({ hasBlocks }) => hasBlocks,
    true,
  ],
  ['stopped routing', () => setRouted(shop.name, false), ({ rollups }) => rollups[0]?.rollup.routed, false],
  ['the ledger', () => editView({ ledgerRevision: 99 }), (setup) => viewIn(setup)?.ledgerRevision, 99],
  ['the generation', () => editView({ generation: 9 }), (setup) => viewIn(setup)?.generation, 9],
  ['the retention', () => editView({ retentionDays: 7 }), (setup) => viewIn(setup)?.retentionDays, 7],
  ['the last refresh', () => editView({ refreshedAt: null }), (setup) => viewIn(setup)?.refreshedAt, null],
  ['the encodings', () => editView({ encodingMarks: [1] }), (setup) => viewIn(setup)?.encodingMarks, [1]],
  [
    'the spec',
    async () =>
      editView({
        spec: { ...viewIn(await loadRoutingSetup(shop.name))?.spec, otherSources: [{ database: 'a', name: 'b' }] },
      }),
    ({ tables }) => tables.some(({ name }) => name === 'b'),
    true,
  ],
  ['a dropped view', () => store().managedView.deleteMany(), viewIn, null],
  ['a deleted rollup', () => store().rollup.deleteMany(), ({ rollups }) => rollups, []],
])('follows %s', async (_, write, pick, expected) => {
  expect(pick(await loadRoutingSetup(shop.name))).not.toEqual(expected);
  await write();
  expect(pick(await loadRoutingSetup(shop.name))).toEqual(expected);
});

it('has the blocks that came back while it was being loaded', async () => {
  const { block } = store();
  const data = { connectionId: 'main', tableId: 'a.c', column: '', createdBy: 'test' };
  await block.deleteMany();
  await block.create({ data });
  await shop.save();
  const blocksMeanwhile = async () => {
    await block.deleteMany();
    await block.create({ data });
    return [];
  };
  vi.spyOn(block, 'findMany').mockImplementationOnce(blocksMeanwhile as never);
  expect((await loadRoutingSetup(shop.name)).hasBlocks).toBe(false);
  expect((await loadRoutingSetup(shop.name)).hasBlocks).toBe(true);
});

it('is gone with its dataset', async () => {
  await api.datasets.remove({ name: shop.name });
  await expect(loadRoutingSetup(shop.name)).rejects.toThrow('There is no dataset');
});
