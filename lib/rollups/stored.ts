import { isCodedError } from '@/lib/core/errors';
import { getManagedView, type ManagedView } from '@/lib/refresh/managed-views';
import type { Rollup as RollupRow } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import type { Layout } from './layout';
import type { Rollup } from './schema';
import type { Alignment } from './sources';

/** What differs between two versions of a rollup. */
export interface Version {
  definition: Rollup;
  layout: Layout & { alignment: Alignment | null };
  specDigest: string;
  version: number;
}

export type StoredRollup = Omit<RollupRow, keyof Version> & Version;

/** As it was last saved. */
export function latestRollup(row: RollupRow): StoredRollup {
  return row as unknown as StoredRollup;
}

/** The version that answers queries. A new priority does not wait for the switch. */
export function servingRollup(row: RollupRow): StoredRollup {
  const latest = latestRollup(row);
  if (row.successorKey === null) return latest;
  const previous = row.previous as unknown as Version;
  const definition = { ...previous.definition, priority: latest.definition.priority };
  return { ...latest, ...previous, definition, datasetName: definition.dataset };
}

/** The serving version of each. */
export async function rollupsOf(datasetName: string): Promise<StoredRollup[]> {
  // An edit can move a rollup to another dataset.
  const where = { OR: [{ datasetName }, { successorKey: { not: null } }] };
  const rows = await store().rollup.findMany({ where, orderBy: { name: 'asc' } });
  return rows.map(servingRollup).filter((rollup) => rollup.datasetName === datasetName);
}

/** Null if a deletion got no further than the view. */
export async function viewOf({ viewKey }: StoredRollup): Promise<ManagedView | null> {
  try {
    return await getManagedView(viewKey);
  } catch (error) {
    if (isCodedError(error, 'NOT_FOUND')) return null;
    throw error;
  }
}
