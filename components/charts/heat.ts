import type { Heat } from '@/lib/charts/schema';

/** How long people have waited for a chart, all together. */
export function waitedMs({ queries, meanMs }: Heat): number {
  return queries * (meanMs ?? 0);
}

export function hottestFirst<T extends { heat: Heat }>(charts: readonly T[]): T[] {
  return charts.toSorted((a, b) => waitedMs(b.heat) - waitedMs(a.heat));
}
