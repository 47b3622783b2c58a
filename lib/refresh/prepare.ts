import type { Ledger } from '@/lib/catalog/ledger';
import { idsOf, liveTableOf, redefinedViews, vouch } from '@/lib/catalog/vouch';
import { vouchKeyed, type VouchedTarget } from '@/lib/catalog/vouch-keyed';
import { CodedError } from '@/lib/core/errors';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { describeSelect, hasDatabase, type Column } from '@/lib/engines/clickhouse/managed-tables';
import { readManagedPlacement, type Placement } from '@/lib/engines/clickhouse/placement';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import { assertShardsAnswer } from '@/lib/engines/sharded-table';
import type { QueryOptions, Warehouse } from '@/lib/engines/warehouse';
import { tableId } from '@/lib/sql/table-ref';
import { encodingsHold } from './encodings';
import { assertHoldsNoHistory, assertMayRedefine, historyAtRisk } from './history';
import { loadLedger } from './ledger-store';
import { getManagedView, sourcesOf, tablesOf, type ManagedView } from './managed-views';
import { describeKeys, mapPartitions, type TypedKeys } from './map-partitions';
import { assertNotForeign, inspectTable, runOptions, shapeOf, type Inspection } from './own-table';
import { planRefresh, type RefreshPlan } from './plan';
import { planKeyed, type KeyedPlan } from './plan-keyed';
import { needsRefresh, type Scope } from './scope';
import { selectOf } from './spec';
import type { BuildSpec, KeyedSpec } from './spec-schema';

/** What a refresh is decided on. */
interface Grounds {
  view: ManagedView;
  inspection: Inspection;
  columns: Column[];
  /** Null unless the run begins by creating an empty table. */
  create: { database: boolean } | null;
  placement: Placement;
  ledger: Ledger;
  /** Read before anything is mapped or built, so the ledger never claims a write that the build missed. */
  live: LiveFingerprints;
}

export interface PackedPreparation extends Grounds, RefreshPlan {
  layout: 'packed';
}

export interface KeyedPreparation extends Grounds, KeyedPlan {
  layout: 'keyed';
  spec: KeyedSpec;
  keys: TypedKeys;
  targets: VouchedTarget[];
  /** Everything is staged, and then takes the place of the table. */
  isWhole: boolean;
  /** The table does not have the columns or keys that it should. */
  isReshaped: boolean;
}

/** All that a refresh would do, and what that was decided on. */
export type Preparation = PackedPreparation | KeyedPreparation;

/** Writes nothing. For a view with a key of its own, it reads the key's columns in the source partitions that changed. */
export async function prepareRefresh(
  warehouse: Warehouse,
  view: ManagedView,
  scope: Scope,
  signal?: AbortSignal,
): Promise<Preparation> {
  const { spec, table } = view;
  // In this order, a table or a type that changes in between is caught by its fingerprint.
  const live = await readFingerprints(warehouse, tablesOf(view));
  const inspection = await inspectTable(warehouse, view);
  assertNotForeign(inspection, table);
  if (inspection.owner === 'earlier' && view.tableShape !== null && view.outgoingKey === null) {
    const message = `Another Viewkeeper has taken over ${view.id}. Give each its own database in the connection's settings. If instead this store was restored from a backup, rename or drop that table, and refresh.`;
    throw new CodedError('CONFLICT', message);
  }
  assertFollowable(spec, live);
  if (view.replacesKey !== null) await assertMayRedefine(warehouse, await getManagedView(view.replacesKey), spec);
  const columns = await describeSelect(warehouse, selectOf(spec), spec.settings);

  const options = runOptions(view, signal);
  const stays =
    inspection.owner === 'this' &&
    view.tableShape === shapeOf(spec, columns, liveTableOf(live, table)) &&
    (await encodingsHold(warehouse, view, options));
  // Others read a keyed table directly, so one that exists is exchanged for a full one and never emptied.
  const startsEmpty = !stays && (spec.layout === 'packed' || inspection.owner === 'nobody');
  const create = startsEmpty ? { database: !(await hasDatabase(warehouse, table.database)) } : null;
  const ledger = startsEmpty ? [] : await loadLedger(view);
  const placement = await readManagedPlacement(warehouse, table.database);
  const grounds = { view, inspection, columns, create, placement, ledger, live };
  if (spec.layout === 'keyed') return prepareKeyed({ warehouse, spec, options }, grounds, scope, stays);

  const vouching = vouch(table, spec, ledger, live, view.retentionDays);
  return {
    ...grounds,
    ...(stays ? planRefresh(vouching, scope) : planRefresh({ ...vouching, damagedPacks: [] }, 'all')),
    layout: 'packed',
  };
}

async function prepareKeyed(
  reading: { warehouse: Warehouse; spec: KeyedSpec; options: QueryOptions },
  grounds: Grounds,
  scope: Scope,
  stays: boolean,
): Promise<KeyedPreparation> {
  const { warehouse, spec } = reading;
  const { view, ledger, live, create, inspection } = grounds;
  const asItIs = vouchKeyed(view.table, spec, ledger, live);
  const isReshaped = !stays && create === null;
  const isUnforeseeable = spec.alignedSource === null && spec.partitionBy.length > 0;
  const isWhole = isReshaped || (isUnforeseeable && needsRefresh(asItIs, scope));
  if (isWhole) assertHoldsNoHistory(view, ledger, live);

  const vouching = isWhole ? { ...vouchKeyed(view.table, spec, [], live), targets: [] } : asItIs;
  const keys = await describeKeys(warehouse, spec);
  const plan = planKeyed(
    vouching,
    await mapPartitions({ ...reading, keys, live }, vouching.unmapped),
    stays && !isWhole ? scope : 'all',
  );
  if (spec.keepExpired && inspection.owner === 'earlier') {
    // No ledger tells of that table, so a partition that nothing feeds is the one sign of history.
    const fed = new Set(plan.mapping.map(({ target }) => target));
    const orphan = idsOf(liveTableOf(live, view.table)).find((id) => !fed.has(id));
    if (orphan !== undefined && view.outgoingKey === null) throw historyAtRisk(view.id, orphan);
  }
  return { ...grounds, ...plan, layout: 'keyed', spec, keys, targets: vouching.targets, isWhole, isReshaped };
}

export function hasWork(preparation: Preparation): boolean {
  const { create, batches, view } = preparation;
  if (create !== null || batches.length > 0 || view.refreshedAt === null || view.outgoingKey !== null) return true;
  if (preparation.layout === 'packed') return false;
  const { isWhole, withheld, targets } = preparation;
  return isWhole || withheld.length > 0 || targets.some(({ hasNewHistory }) => hasNewHistory);
}

export function assertFollowable(spec: BuildSpec, live: LiveFingerprints): void {
  const denied = live.notices.find(({ code }) => code === 'parts-denied');
  if (denied)
    throw new CodedError('WAREHOUSE_DENIED', `${denied.message} As a ClickHouse admin, run: ${denied.remedy}`);
  assertShardsAnswer(live, sourcesOf(spec));
  const [redefined] = redefinedViews(spec, live);
  if (redefined) throw new CodedError('CONFLICT', `${redefined}. Save this view again.`);
  const aligned = spec.alignedSource && liveTableOf(live, spec.alignedSource);
  if (!aligned || aligned.kind === 'partitioned') return;
  const remedy = `Restore ${tableId(aligned.table)} as a MergeTree table, or save this view again with another source`;
  throw new CodedError('CONFLICT', `${aligned.reason}. ${remedy}.`);
}
