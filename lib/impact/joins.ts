import { warehouseOf } from '@/lib/connections/pool';
import type { Model } from '@/lib/datasets/model';
import type { JoinedNode } from '@/lib/datasets/relation';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import { isAsyncDialect } from '@/lib/engines/dialect-schema';
import { readFootprint } from '@/lib/rollups/footprint';
import { uniquenessOf } from '@/lib/rollups/prune';

/** The keys of the chosen LEFT joins that the router would not leave out, because they may repeat rows. */
export async function repeatingJoins(
  { connection, relation }: Model,
  isChosen: (join: JoinedNode) => boolean,
): Promise<string[]> {
  const joins = relation.joins.filter((join) => join.type === 'left' && isChosen(join));
  if (joins.length === 0) return [];
  const warehouse = await warehouseOf({ id: connection });
  // No join is ever left out of a query there.
  if (isAsyncDialect(await warehouse.dialect())) return [];
  const footprint = await readFootprint(warehouse, relation);
  const live = await readFingerprints(warehouse, [...footprint.tables, ...footprint.views]);
  const keys: string[] = [];
  for (const join of joins) {
    if ((await uniquenessOf({ warehouse, footprint, live }, relation, join)) !== 'unique') keys.push(join.key);
  }
  return keys;
}
