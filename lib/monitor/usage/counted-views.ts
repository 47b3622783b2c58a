import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { groupBy } from '@/lib/core/collections';
import { store } from '@/lib/store/store';
import { replaceRows } from '../logs/replace-rows';

export interface CountedView {
  viewId: string;
  countedFrom: number;
  lastReadAt: number | null;
  downstream: string[];
  missesUnknown: string | null;
}

export async function loadCountedViews(connectionId: string, viewId?: string): Promise<Map<string, CountedView>> {
  const rows = await store().countedView.findMany({ where: { connectionId, viewId }, orderBy: { viewId: 'asc' } });
  return new Map(
    rows.map((row) => [
      row.viewId,
      {
        viewId: row.viewId,
        countedFrom: row.countedFrom.getTime(),
        lastReadAt: row.lastReadAt?.getTime() ?? null,
        downstream: z.array(z.string()).parse(row.downstream),
        missesUnknown: row.missesUnknown,
      },
    ]),
  );
}

/** Writes only what differs from `before`. */
export function saveCountedViews(
  connectionId: string,
  before: ReadonlyMap<string, CountedView>,
  after: ReadonlyMap<string, CountedView>,
): Promise<void> {
  const changed = [...after.values()]
    .filter((view) => !isDeepStrictEqual(view, before.get(view.viewId)))
    .map((view) => ({
      ...view,
      connectionId,
      countedFrom: new Date(view.countedFrom),
      lastReadAt: view.lastReadAt === null ? null : new Date(view.lastReadAt),
    }));
  const rows = groupBy(changed, ({ viewId }) => viewId);
  for (const id of before.keys()) if (!after.has(id)) rows.set(id, []);
  return replaceRows(rows, {
    remove: (tx, ids) => tx.countedView.deleteMany({ where: { connectionId, viewId: { in: ids } } }),
    create: (tx, data) => tx.countedView.createMany({ data }),
  });
}
