import type { Viewkeeper } from '../../harness/viewkeeper';

export const DATASET = 'orders';

/** A dataset over one team's orders, and a rollup that follows its changes and has all its measures but `largest`. */
export async function saveOrders({ api }: Viewkeeper, team: string): Promise<void> {
  await api.datasets.save({
    name: DATASET,
    connection: 'default',
    source: { alias: 'o', table: `${team}.orders` },
    dimensions: { day: { sql: 'o.day' }, shop: { sql: 'o.shop' } },
    measures: {
      orders: { agg: 'count' },
      revenue: { agg: 'sum', sql: 'o.amount' },
      buyers: { agg: 'countDistinct', sql: 'o.user' },
      largest: { agg: 'max', sql: 'o.amount' },
    },
  });
  const time = { field: 'day', grain: 'day' } as const;
  const measures = ['orders', 'revenue', 'buyers'];
  await api.rollups.save({ name: DATASET, dataset: DATASET, dimensions: ['shop'], time, measures });
  await api.rollups.refresh({ name: DATASET, wait: true });
}
