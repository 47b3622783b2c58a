import { listChartReads, type ChartReads } from '@/lib/charts/chart-reads';
import { groupBy } from '@/lib/core/collections';
import { CodedError } from '@/lib/core/errors';
import { instant } from '@/lib/core/time';
import type { SeenTable } from './scan-memory';
import type { EdgeKind, Lineage, LineageEdge, LineageNode } from './schema';
import { loadViews, type StoredView, type StoredViews } from './stored-view';
import { reachable } from './view-status';

type Edge = Omit<LineageEdge, 'causesLag'>;

const BLANK = { database: null, engine: null, missing: false, rows: null, lastWriteAt: null, chart: null, view: null };
const TYPES: Readonly<Record<string, LineageNode['type']>> = { View: 'plainView', Dictionary: 'dictionary' };

export async function lineageOf(
  connectionId: string,
  focus?: string,
  hidden?: Record<'charts' | 'views', ReadonlySet<string>>,
): Promise<Lineage> {
  const stored = await loadViews(connectionId);
  const charts = (await listChartReads(connectionId)).filter(({ name }) => !hidden?.charts.has(name));
  const isShown = (id: string): boolean => !hidden?.views.has(id);
  const edges = edgesOf(stored, charts).filter(({ from, to }) => isShown(from) && isShown(to));
  const nodes = nodesOf(stored, charts, edges).filter(({ id }) => isShown(id));
  const { above, below } = walker(edges);
  if (focus !== undefined && !nodes.some(({ id }) => id === focus)) {
    throw new CodedError(
      'NOT_FOUND',
      `The lineage of "${connectionId}" has no "${focus}". Leave out the focus to see all of it.`,
    );
  }
  const kept = focus === undefined ? null : new Set([...above([focus]), ...below([focus])]);
  const isKept = (id: string): boolean => kept?.has(id) ?? true;

  const lagging = [...stored.views.values()].map(({ status }) => status).filter((view) => view.upstreamCause !== null);
  const paths = [...groupBy(lagging, ({ upstreamCause }) => upstreamCause ?? '')].map(([cause, views]) => ({
    fromCause: below([cause]),
    toViews: above(views.map(({ id }) => id)),
  }));
  return {
    nodes: nodes.filter(({ id }) => isKept(id)),
    edges: edges
      .filter(({ from, to }) => isKept(from) && isKept(to))
      .map((edge) => ({
        ...edge,
        causesLag: paths.some(({ fromCause, toViews }) => fromCause.has(edge.from) && toViews.has(edge.to)),
      })),
    scan: stored.scan,
  };
}

function walker(edges: readonly Edge[]): Record<'above' | 'below', (ids: string[]) => Set<string>> {
  const [into, outOf] = [groupBy(edges, ({ to }) => to), groupBy(edges, ({ from }) => from)];
  return {
    above: (ids) => reachable(ids, (id) => into.get(id)?.map(({ from }) => from) ?? []),
    below: (ids) => reachable(ids, (id) => outOf.get(id)?.map(({ to }) => to) ?? []),
  };
}

function edgesOf({ views }: StoredViews, charts: readonly ChartReads[]): Edge[] {
  const profiles = [...views.values()].map(({ profile }) => profile);
  // A view and its inner table are one node.
  const owners = new Map(profiles.flatMap(({ id, target, ownsTarget }) => (ownsTarget ? [[target, id] as const] : [])));
  const edges = new Map<string, Edge>();
  function add(source: string, to: string, kind: EdgeKind): void {
    const from = owners.get(source) ?? source;
    const key = JSON.stringify([from, to]);
    if (from !== to && !edges.has(key)) edges.set(key, { from, to, kind });
  }
  for (const { id, links, target, ownsTarget, dependsOn } of profiles) {
    for (const { from, to, role } of links) add(from, to, role);
    for (const dependency of dependsOn) add(dependency, id, 'dependsOn');
    if (target !== null && !ownsTarget) add(id, target, 'target');
  }
  for (const { name, tables, rollups } of charts) {
    const built = rollups.filter((id) => views.has(id));
    for (const from of built.length > 0 ? built : tables) add(from, `chart:${name}`, 'chart');
  }
  return [...edges.values()];
}

function nodesOf({ views, tables }: StoredViews, charts: readonly ChartReads[], edges: readonly Edge[]): LineageNode[] {
  const nodes = new Map<string, LineageNode>();
  for (const [id, view] of views) {
    nodes.set(id, viewNode(view, tables));
    for (const name of view.profile.externals) nodes.set(name, { ...BLANK, id: name, type: 'external', label: name });
  }
  for (const { name, title } of charts) {
    nodes.set(`chart:${name}`, { ...BLANK, id: `chart:${name}`, type: 'chart', label: title, chart: name });
  }
  for (const id of edges.flatMap(({ from, to }) => [from, to])) {
    if (!nodes.has(id)) nodes.set(id, tableNode(id, tables.get(id)));
  }
  return [...nodes.values()];
}

function viewNode({ status, profile }: StoredView, tables: StoredViews['tables']): LineageNode {
  const { id, name, database, rows, kind, health, reason, lagSeconds, upstreamCause } = status;
  const engine = (profile.target === null ? null : tables.get(profile.target)?.engine) ?? null;
  return {
    ...BLANK,
    id,
    type: 'view',
    label: name,
    database,
    engine,
    rows,
    view: { kind, ...(profile.async && { asyncMode: profile.async.mode }), health, reason, lagSeconds, upstreamCause },
  };
}

/** Scans know nothing of a table that only charts read. */
function tableNode(id: string, table: SeenTable | undefined): LineageNode {
  const dot = id.indexOf('.');
  if (!table) return { ...BLANK, id, type: 'table', label: id.slice(dot + 1), database: id.slice(0, Math.max(0, dot)) };
  const { name, database, engine, missing, rows, lastWriteAt } = table;
  return {
    ...BLANK,
    id,
    type: TYPES[engine ?? ''] ?? 'table',
    label: name,
    database,
    engine,
    missing,
    rows,
    lastWriteAt: instant(lastWriteAt),
  };
}
