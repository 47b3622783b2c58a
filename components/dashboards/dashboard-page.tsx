'use client';

import { useQuery } from '@tanstack/react-query';
import { Pencil, Plus, Zap } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api, client } from '@/components/api/client';
import { useRoleDenial } from '@/components/api/session';
import { ChartTile } from '@/components/charts/chart-tile';
import { ALL_DASHBOARDS, configuratorHref, dashboardHref, newChartHref } from '@/components/charts/hrefs';
import { describeRange } from '@/components/charts/prepare/time-range';
import { RangePicker, RefreshButton, useRangeInUrl } from '@/components/charts/range-picker';
import { useCharts, useDatasets } from '@/components/charts/saved';
import { SharedFilters, useFiltersInUrl } from '@/components/charts/shared-filters';
import { usePending } from '@/components/requests/queries';
import { RequestButton, RequestedBadge } from '@/components/requests/request-button';
import { isMissing, MissingPage } from '@/components/shell/missing-page';
import { AllLoaded } from '@/components/ui/all-loaded';
import { ButtonLink } from '@/components/ui/button';
import { ConfirmDelete } from '@/components/ui/confirm-delete';
import { PageHeader } from '@/components/ui/page-header';
import { contract } from '@/lib/api/contract/contract';
import type { SavedChart, SavedDashboard } from '@/lib/charts/schema';
import { unique } from '@/lib/core/collections';
import type { SavedDataset } from '@/lib/datasets/schema';
import { heightClass, TILE_GRID, TileCell } from './tile-cell';

export function DashboardPage({ name }: { name: string }): ReactNode {
  const dashboard = useQuery(api.dashboards.get.queryOptions({ input: { name } }));
  const queries = { dashboard, charts: useCharts(), datasets: useDatasets() };
  if (isMissing(dashboard)) return <MissingPage noun="dashboard" name={name} parent={ALL_DASHBOARDS} />;
  return (
    <AllLoaded fresh queries={queries}>
      {(loaded) => <Loaded {...loaded} />}
    </AllLoaded>
  );
}

function Loaded({
  dashboard,
  charts,
  datasets,
}: {
  dashboard: SavedDashboard;
  charts: SavedChart[];
  datasets: SavedDataset[];
}): ReactNode {
  const router = useRouter();
  const [range, setRange] = useRangeInUrl();
  const shownRange = range ?? dashboard.timeRange ?? null;
  const filters = useFiltersInUrl();
  const editDenial = useRoleDenial(contract.dashboards.save);
  const removeDenial = useRoleDenial(contract.dashboards.remove);
  const buildDenial = useRoleDenial(contract.rollups.save);
  const request = usePending()?.dashboards.find((entry) => entry.dashboard === dashboard.name)?.request;
  const tiles = dashboard.charts.flatMap((tile) => {
    const chart = charts.find(({ name }) => name === tile.chart);
    return chart ? { chart, tile } : [];
  });
  const savedRanges = unique(
    tiles.flatMap(({ chart: { query } }) => (query.time ? describeRange(dashboard.timeRange ?? query.time) : [])),
  );
  const first = tiles[0]?.chart;
  const ofFirstDataset = tiles
    .filter(({ chart }) => chart.query.dataset === first?.query.dataset)
    .map(({ chart }) => chart.name);

  return (
    <>
      <PageHeader
        title={dashboard.title}
        parent={ALL_DASHBOARDS}
        badges={<RequestedBadge request={request} />}
        description={dashboard.description}
        actions={
          <>
            <RequestButton target={{ kind: 'dashboard', name: dashboard.name, title: dashboard.title }} />
            {first && (
              <ButtonLink
                href={configuratorHref({ connection: first.connection, charts: ofFirstDataset, request })}
                icon={Zap}
                disabledReason={buildDenial}
              >
                Materialize
              </ButtonLink>
            )}
            <ButtonLink
              href={newChartHref({ dashboard: dashboard.name, dataset: first?.query.dataset })}
              icon={Plus}
              disabledReason={editDenial}
            >
              Add chart
            </ButtonLink>
            <ButtonLink href={`${dashboardHref(dashboard.name)}/edit`} icon={Pencil} disabledReason={editDenial}>
              Edit
            </ButtonLink>
            <ConfirmDelete
              what={`the dashboard "${dashboard.title}"`}
              disabledReason={removeDenial}
              remove={() => client.dashboards.remove({ name: dashboard.name })}
              onGone={() => router.push('/dashboards')}
            >
              Its charts stay, and are listed under Dashboards.
            </ConfirmDelete>
          </>
        }
      />
      <SharedFilters filters={filters} range={shownRange} charts={tiles.map(({ chart }) => chart)} datasets={datasets}>
        <RangePicker
          value={range}
          onChange={setRange}
          defaultLabel={savedRanges.length === 1 ? `${savedRanges.join()} (as saved)` : "Each chart's own range"}
          disabledReason={savedRanges.length === 0 ? 'No chart here has a time field.' : null}
        />
        <RefreshButton />
      </SharedFilters>
      <div className={TILE_GRID}>
        {tiles.map(({ chart, tile }, index) => (
          <TileCell key={`${index} ${chart.name}`} width={tile.width}>
            <ChartTile
              dashboard={dashboard.name}
              chart={chart}
              datasets={datasets}
              range={shownRange}
              filters={filters.settled}
              className={heightClass(tile)}
            />
          </TileCell>
        ))}
      </div>
    </>
  );
}
