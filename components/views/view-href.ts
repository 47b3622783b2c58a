import type { Action } from '@/lib/actions/schema';

export const VIEW_TABS = [
  'freshness',
  'partitions',
  'verification',
  'runs',
  'usage',
  'lineage',
  'findings',
  'joins',
  'definition',
] as const;

export type ViewTab = (typeof VIEW_TABS)[number];

export function viewHref(connection: string, id: string, tab?: ViewTab): string {
  const path = `/views/${encodeURIComponent(connection)}/${encodeURIComponent(id)}`;
  return tab ? `${path}?tab=${tab}` : path;
}

/** The view's page, with the plan of an action open. */
export function actionHref(connection: string, id: string, action: Action): string {
  return `${viewHref(connection, id)}?action=${action}`;
}

export const ALL_VIEWS = { label: 'Views', href: '/views' };
