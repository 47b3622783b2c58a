import { createSerializer, parseAsArrayOf, parseAsString } from 'nuqs/server';
import type { Chart } from '@/lib/charts/schema';
import type { QueryInput } from '@/lib/datasets/query-schema';

// No name can be "-", so these never hide a chart or a dataset.
const NEW_CHART_PATH = '/charts/-/new';
export const NEW_DATASET_HREF = '/datasets/-/new';

export const CONFIGURATOR_PARAMS = {
  charts: parseAsArrayOf(parseAsString).withDefault([]),
  dataset: parseAsString,
  /** The rollup being edited. */
  rollup: parseAsString,
  /** The rollup whose build is being watched. */
  build: parseAsString,
};

export const NEW_CHART_PARAMS = { dataset: parseAsString, dashboard: parseAsString };

const withConfigurator = createSerializer({ connection: parseAsString, ...CONFIGURATOR_PARAMS });
const withNewChart = createSerializer(NEW_CHART_PARAMS);
const withExplore = createSerializer({ query: parseAsString, type: parseAsString, title: parseAsString });
const withRange = createSerializer({ range: parseAsString });

export function configuratorHref(start: {
  connection: string;
  charts?: string[];
  dataset?: string;
  rollup?: string;
  build?: string;
}): string {
  return withConfigurator('/configurator', start);
}

export function newChartHref(start: { dataset?: string; dashboard?: string } = {}): string {
  return withNewChart(NEW_CHART_PATH, start);
}

/** Opens a query in Explore, as a draft that is saved nowhere. */
export function exploreHref({ query, ...rest }: { query: QueryInput; type?: Chart['type']; title?: string }): string {
  return withExplore('/explore', { ...rest, query: JSON.stringify(query) });
}

export function chartHref(name: string, range: string | null = null): string {
  return withRange(`/charts/${encodeURIComponent(name)}`, { range });
}

export function dashboardHref(name: string): string {
  return `/dashboards/${encodeURIComponent(name)}`;
}

export function datasetHref(name: string): string {
  return `/datasets/${encodeURIComponent(name)}`;
}
