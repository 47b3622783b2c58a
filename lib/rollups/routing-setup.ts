import { listBlocks } from '@/lib/blocks/blocks';
import { storedEndpoint } from '@/lib/connections/connections';
import { ByteCache } from '@/lib/core/byte-cache';
import { shared } from '@/lib/core/shared';
import { loadModel } from '@/lib/datasets/datasets';
import type { Model } from '@/lib/datasets/model';
import type { Endpoint } from '@/lib/engines/warehouse';
import { findViews, tablesOf, type ManagedView } from '@/lib/refresh/managed-views';
import { distinctTables, type TableRef } from '@/lib/sql/table-ref';
import { store, storeTable } from '@/lib/store/store';
import { rollupsOf, type StoredRollup } from './stored';

/** All that a query needs from the store. Queries share it, so nobody may change it. */
export interface RoutingSetup {
  model: Model;
  endpoint: Endpoint;
  hasBlocks: boolean;
  /** Of a view, only what `readStamp` names is current: not its schedule, nor how its runs went. */
  rollups: readonly { rollup: StoredRollup; view: ManagedView | null }[];
  /** Those that vouching for the rollups needs. */
  tables: readonly TableRef[];
}

const MAX_BYTES = 32 * 1024 ** 2;
const MODEL_BYTES = 50_000;
/** Most of a stamp is the views' specs, and a rollup as loaded is a few times its spec. */
const BYTES_PER_CHARACTER = 8;

const setups = (): ByteCache<{ stamp: string; setup: RoutingSetup }> =>
  shared('routing-setups', () => new ByteCache(MAX_BYTES));

/** As the store has it now, whichever instance wrote it. One statement tells whether it has to be loaded again. */
export async function loadRoutingSetup(dataset: string): Promise<RoutingSetup> {
  // Read first, so that a change during the load leaves a stamp that no later query has.
  const stamp = await readStamp(dataset);
  const known = setups().get(dataset);
  if (known?.stamp === stamp) return known.setup;
  const setup = await load(dataset);
  if (stamp !== '') setups().set(dataset, { stamp, setup }, MODEL_BYTES + stamp.length * BYTES_PER_CHARACTER);
  return setup;
}

async function load(dataset: string): Promise<RoutingSetup> {
  const model = await loadModel(dataset);
  const endpoint = await storedEndpoint(model.connection);
  const hasBlocks = (await listBlocks(model.connection)).length > 0;
  const stored = await rollupsOf(dataset);
  const views = await findViews({ key: { in: stored.map(({ viewKey }) => viewKey) } });
  const rollups = stored.map((rollup) => ({ rollup, view: views.find(({ key }) => key === rollup.viewKey) ?? null }));
  return { model, endpoint, hasBlocks, rollups, tables: distinctTables(views.flatMap(tablesOf)) };
}

/** Raw SQL that both databases take, since Prisma would send a statement for each of the five tables. */
async function readStamp(dataset: string): Promise<string> {
  // An id of a block, since their number could fall to none during a load and come back.
  const statement = `SELECT concat_ws(' ', d.version, d."updatedAt", c.id, c.version, c.url, c."sealedPassword",
      (SELECT max(b.id) FROM ${storeTable('Block')} b WHERE b."connectionId" = c.id)) AS stamp
    FROM ${storeTable('Dataset')} d JOIN ${storeTable('Connection')} c ON c.id = d."connectionId" WHERE d.name = $1
    UNION ALL
    SELECT concat_ws(' ', r.name, r.version, r."updatedAt", r.routed, r."successorKey", v.key, v."viewId",
      v."versionKey", v.generation, v."ledgerRevision", v."refreshedAt", v."retentionDays", v."encodingMarks", v.spec)
    FROM ${storeTable('Rollup')} r LEFT JOIN ${storeTable('ManagedView')} v ON v.key = r."viewKey"
    WHERE r."datasetName" = $1 OR r."successorKey" IS NOT NULL`;
  const rows = await store().$queryRawUnsafe<{ stamp: string }[]>(statement, dataset);
  return rows
    .map(({ stamp }) => stamp)
    .sort()
    .join('\n');
}
