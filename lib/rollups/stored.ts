import { isCodedError } from '@/lib/core/errors';
import { getManagedView, type ManagedView } from '@/lib/refresh/managed-views';
import type { Rollup as RollupRow } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import type { Layout } from './layout';
import type { Rollup } from './schema';
import type { Alignment } from './sources';

export interface StoredRollup extends Omit<RollupRow, 'definition' | 'layout'> {
  definition: Rollup;
  layout: Layout & { alignment: Alignment | null };
}

export function storedRollup(row: RollupRow): StoredRollup {
  return row as unknown as StoredRollup;
}

export async function rollupsOf(datasetName: string): Promise<StoredRollup[]> {
  return (await store().rollup.findMany({ where: { datasetName }, orderBy: { name: 'asc' } })).map(storedRollup);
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
