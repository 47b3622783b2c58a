import { unique } from '@/lib/core/collections';
import { CodedError } from '@/lib/core/errors';
import { UTC } from '@/lib/datasets/calendar';
import { savedFieldsOf, type Versioned } from '@/lib/datasets/datasets';
import { badRequest, listed } from '@/lib/datasets/problems';
import { resolveRange } from '@/lib/datasets/resolve-query';
import { store } from '@/lib/store/store';
import { assertVersion } from '@/lib/store/version';
import { dashboardSchema, TILE_HEIGHTS, type Dashboard, type DashboardInput, type SavedDashboard } from './schema';

/** Removing a connection takes its charts along, and a dashboard left with none counts as gone. */
const HAS_CHARTS = { tiles: { some: {} } };

/** All of them, or the one of that name. */
export async function listDashboards(name?: string): Promise<SavedDashboard[]> {
  const rows = await store().dashboard.findMany({
    where: { name, ...HAS_CHARTS },
    include: {
      tiles: {
        orderBy: { position: 'asc' },
        include: { chart: { select: { dataset: { select: { connectionId: true } } } } },
      },
    },
  });
  return rows.map((row) => ({
    ...(row.definition as Omit<Dashboard, 'charts'>),
    ...savedFieldsOf(row),
    charts: row.tiles.map(({ chartName, width, height }) => ({
      chart: chartName,
      width,
      height: TILE_HEIGHTS.find((known) => known === height),
    })),
    connections: unique(row.tiles.map(({ chart }) => chart.dataset.connectionId)),
  }));
}

export async function getDashboard(name: string): Promise<SavedDashboard> {
  const [dashboard] = await listDashboards(name);
  if (!dashboard) throw new CodedError('NOT_FOUND', `There is no dashboard "${name}". GET /dashboards lists them.`);
  return dashboard;
}

export async function saveDashboard(
  name: string,
  { version, ...input }: DashboardInput & Versioned,
): Promise<SavedDashboard> {
  const { charts, ...definition } = dashboardSchema.parse(input);
  resolveRange(definition.timeRange ?? {}, UTC, Date.now());
  const names = unique(charts.map(({ chart }) => chart));
  await store().$transaction(async (transaction) => {
    const stored = await transaction.dashboard.findFirst({ where: { name, ...HAS_CHARTS }, select: { version: true } });
    assertVersion(`Dashboard "${name}"`, stored?.version, version);
    const existing = await transaction.chart.findMany({ where: { name: { in: names } }, select: { name: true } });
    const unknown = names.filter((chart) => !existing.some((row) => row.name === chart));
    if (unknown.length > 0) throw badRequest(`There is no chart ${listed(unknown)}. Save it first, or leave it out.`);

    const data = { definition, version: (stored?.version ?? 0) + 1 };
    await transaction.dashboard.upsert({ where: { name }, create: { name, ...data }, update: data });
    await transaction.tile.deleteMany({ where: { dashboardName: name } });
    await transaction.tile.createMany({
      data: charts.map(({ chart, ...size }, position) => ({
        dashboardName: name,
        position,
        chartName: chart,
        ...size,
      })),
    });
  });
  return getDashboard(name);
}

export async function deleteDashboard(name: string): Promise<void> {
  await getDashboard(name);
  await store().dashboard.deleteMany({ where: { name } });
}
