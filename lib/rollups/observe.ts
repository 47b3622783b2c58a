import { warehouseAt } from '@/lib/connections/pool';
import { digest } from '@/lib/core/digest';
import { isCodedError } from '@/lib/core/errors';
import { shared } from '@/lib/core/shared';
import { fieldsNamed, recentGuard, refuseBlockedFields } from '@/lib/datasets/blocked-fields';
import type { Model } from '@/lib/datasets/model';
import type { Query } from '@/lib/datasets/query-schema';
import { outdated, refitDataset, type Refitted } from '@/lib/datasets/refit';
import { nodesOf } from '@/lib/datasets/relation';
import { presumeFingerprints, readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { isAsyncDialect } from '@/lib/engines/dialect-schema';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import { assertShardsAnswer } from '@/lib/engines/sharded-table';
import type { Warehouse } from '@/lib/engines/warehouse';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { readFootprint, type Footprint } from './footprint';
import type { Sight } from './prune';
import { observeForRewrite } from './rewrite/answer';
import { loadRoutingSetup, type RoutingSetup } from './routing-setup';

/** A dataset and its rollups as a query finds them, from one read of fingerprints that began after the query did. */
export interface Observed {
  /** The engine chooses the view, and there are no rollups. */
  isRewritten?: boolean;
  model: Model;
  warehouse: Warehouse;
  /** Or why the fingerprints could not be read. */
  sight: Sight | string;
  rollups: RoutingSetup['rollups'];
}

interface Fit extends Refitted {
  footprint: Footprint;
  /** Of the tables' definitions, read before the rest. */
  shape: string;
  /** By `performance.now()`. */
  shapeReadAt: number;
  expiresAt: number;
}

interface Seen {
  fit: Fit;
  live: LiveFingerprints;
}

/** A field may have failed for a passing reason. */
const BROKEN_LIFE_MS = 10_000;

const fits = (): WeakMap<Model, Promise<Fit>> => shared('dataset-fits', () => new WeakMap<Model, Promise<Fit>>());

/** The message of a failure that a plain query of the source may not share. */
export function failureOf(error: unknown): string {
  if (isCodedError(error, 'WAREHOUSE_ERROR', 'WAREHOUSE_DENIED', 'WAREHOUSE_READONLY', 'TOO_LARGE'))
    return error.message;
  throw error;
}

/** `onPresumed` may be called meanwhile with what will probably be found, from which no answer may be given. */
export async function observeDataset(
  query: Query,
  onPresumed?: (presumed: Promise<Observed>) => void,
): Promise<Observed> {
  const setup = await loadRoutingSetup(query.dataset);
  const { model: saved } = setup;
  const warehouse = warehouseAt(saved.connection, setup.endpoint);
  if (isAsyncDialect(await warehouse.dialect())) return observeForRewrite(warehouse, saved, query);
  const { rollups, tables } = query.use === 'auto' ? setup : { rollups: [], tables: [] };

  const conclude = async (seen: Seen | string): Promise<Observed> => {
    const redefinedAt = typeof seen === 'string' ? 0 : seen.fit.shapeReadAt;
    if (setup.hasBlocks) refuseBlockedFields(await recentGuard(saved.connection, redefinedAt), saved, query);
    if (typeof seen === 'string') return { model: saved, warehouse, rollups, sight: seen };

    const { model, broken, footprint } = seen.fit;
    assertShardsAnswer(seen.live, footprint.tables);
    for (const field of fieldsNamed(query)) {
      const problem = broken.get(field);
      if (problem !== undefined) throw outdated(`"${field}" of dataset "${model.name}"`, problem);
    }
    return { model, warehouse, rollups, sight: { warehouse, footprint, live: seen.live } };
  };
  const presume = onPresumed && rollups.length > 0 ? (seen: Seen) => onPresumed(conclude(seen)) : undefined;
  return conclude(await look(warehouse, saved, tables, presume).catch(failureOf));
}

/** After a refresh has raced a query. */
export async function observeAgain(observed: Observed): Promise<Observed> {
  const { model, warehouse, sight } = observed;
  if (typeof sight === 'string') return observed;
  const { rollups, tables } = await loadRoutingSetup(model.name);
  const live = await readFingerprints(warehouse, [...allOf(sight.footprint), ...tables]).catch(failureOf);
  return { ...observed, rollups, sight: typeof live === 'string' ? live : { ...sight, live } };
}

async function look(
  warehouse: Warehouse,
  saved: Model,
  more: readonly TableRef[],
  presume?: (seen: Seen) => void,
): Promise<Seen> {
  const read = async (fitting: Promise<Fit>, meanwhile?: typeof presume): Promise<Seen> => {
    const fit = await fitting;
    const tables = [...allOf(fit.footprint), ...more];
    const presumed = meanwhile && presumeFingerprints(warehouse, tables);
    const reading = readFingerprints(warehouse, tables);
    if (presumed && stillFits({ fit, live: presumed })) meanwhile({ fit, live: presumed });
    return { fit, live: await reading };
  };
  const known = fits().get(saved) ?? refit(warehouse, saved);
  const seen = await read(known, presume);
  if (stillFits(seen)) return seen;
  // Another query may have begun to refit it meanwhile, and its result is checked in turn.
  return fits().get(saved) === known ? read(refit(warehouse, saved)) : look(warehouse, saved, more);
}

function stillFits({ fit, live }: Seen): boolean {
  return fit.shape === shapeOf(live, fit.footprint) && Date.now() < fit.expiresAt;
}

function refit(warehouse: Warehouse, saved: Model): Promise<Fit> {
  const fitting = (async (): Promise<Fit> => {
    const footprint = await readFootprint(warehouse, saved.relation);
    const shape = shapeOf(await readFingerprints(warehouse, allOf(footprint)), footprint);
    const shapeReadAt = performance.now();
    const refitted = await refitDataset(saved.name);
    const expiresAt = refitted.broken.size === 0 ? Infinity : Date.now() + BROKEN_LIFE_MS;
    // A dataset that was saved again meanwhile may read other tables.
    if (keysOf(refitted.model) === keysOf(saved)) return { ...refitted, footprint, shape, shapeReadAt, expiresAt };
    return refit(warehouse, refitted.model);
  })();
  fits().set(saved, fitting);
  fitting.catch(() => fits().get(saved) === fitting && fits().delete(saved));
  return fitting;
}

function keysOf({ relation }: Model): string {
  return digest(nodesOf(relation).map(({ alias, key }) => [alias, key]));
}

function allOf({ tables, views }: Footprint): TableRef[] {
  return [...tables, ...views];
}

function shapeOf(live: LiveFingerprints, footprint: Footprint): string {
  const tables = allOf(footprint).map((table) => live.tables.get(tableId(table)));
  return digest(
    tables.map((table) => (table?.kind === 'partitioned' ? [table.engine, table.definition] : table?.statement)),
  );
}
