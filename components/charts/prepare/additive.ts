import type { Dataset } from '@/lib/datasets/schema';

/** The measures whose groups add up to their total. Only these may be stacked or shown as shares. */
export function additiveMeasures({ measures }: Pick<Dataset, 'measures'>): Set<string> {
  return new Set(Object.entries(measures).flatMap(([name, { agg }]) => (agg === 'count' || agg === 'sum' ? name : [])));
}
