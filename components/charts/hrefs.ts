import { createSerializer, parseAsArrayOf, parseAsInteger, parseAsString, parseAsStringLiteral } from 'nuqs/server';
import { CHART_TYPES, type Chart } from '@/lib/charts/schema';
import type { QueryInput } from '@/lib/datasets/query-schema';
import { rollupSchema, type RollupInput } from '@/lib/rollups/schema';
import { encodeRange } from './prepare/time-range';
import { filtersParser, type Scope } from './scope';

// No name can be "-", so these never hide a dashboard or a dataset.
export const NEW_DASHBOARD_HREF = '/dashboards/-/new';
export const NEW_DATASET_HREF = '/datasets/-/new';

export const CONFIGURATOR_PARAMS = {
  charts: parseAsArrayOf(parseAsString).withDefault([]),
  dataset: parseAsString,
  /** The rollup being edited. */
  rollup: parseAsString,
  /** The rollup whose build is being watched. */
  build: parseAsString,
  /** A definition to start from, as JSON, and the name proposed for it. */
  draft: parseAsString,
  name: parseAsString,
  /** The request that it is opened for. */
  request: parseAsInteger,
};

export const EXPLORE_PARAMS = {
  /** The draft, as the JSON that POST /query takes. */
  query: parseAsString,
  type: parseAsStringLiteral(CHART_TYPES),
  title: parseAsString,
  /** The saved chart that the draft is a change of, and the version that the change began from. */
  chart: parseAsString,
  version: parseAsInteger,
  /** Where a new draft starts, and the dashboard that it is meant for. */
  dataset: parseAsString,
  dashboard: parseAsString,
};

const withConfigurator = createSerializer({ connection: parseAsString, ...CONFIGURATOR_PARAMS });
const withExplore = createSerializer(EXPLORE_PARAMS);
const withScope = createSerializer({ range: parseAsString, filters: filtersParser });

interface ConfiguratorStart {
  connection: string;
  charts?: string[];
  dataset?: string;
  rollup?: string;
  build?: string;
  /** With `rollup`, an edit of that one. */
  draft?: RollupInput;
  name?: string;
  request?: number;
}

export function configuratorHref({ draft, ...start }: ConfiguratorStart): string {
  const definition = draft && Object.fromEntries(Object.entries(draft).filter(([key]) => key in rollupSchema.shape));
  return withConfigurator('/configurator', { ...start, draft: definition && JSON.stringify(definition) });
}

export function newChartHref(start: { dataset?: string; dashboard?: string } = {}): string {
  return withExplore('/explore', start);
}

export function editChartHref(chart: string, dashboard: string | null = null): string {
  return withExplore('/explore', { chart, dashboard });
}

/** Opens a query in Explore, as a draft that is saved nowhere. */
export function exploreHref({ query, ...rest }: { query: QueryInput; type?: Chart['type']; title?: string }): string {
  return withExplore('/explore', { ...rest, query: JSON.stringify(query) });
}

export function chartHref(name: string, { range, filters }: Partial<Scope> = {}): string {
  return withScope(`/charts/${encodeURIComponent(name)}`, { range: range && encodeRange(range), filters });
}

export function dashboardHref(name: string): string {
  return `/dashboards/${encodeURIComponent(name)}`;
}

export function datasetHref(name: string): string {
  return `/datasets/${encodeURIComponent(name)}`;
}

export const ALL_DASHBOARDS = { label: 'Dashboards', href: '/dashboards' };
