'use client';

import { useQuery } from '@tanstack/react-query';
import { Pencil } from 'lucide-react';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api, client } from '@/components/api/client';
import { LIVE_MS } from '@/components/api/live';
import { useRoleDenial } from '@/components/api/session';
import { formatMs, formatNumber, formatShare } from '@/components/format/numbers';
import { ChartTrouble } from '@/components/impact/trouble-notices';
import { isMissing, MissingPage } from '@/components/shell/missing-page';
import { AllLoaded } from '@/components/ui/all-loaded';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { ConfirmDelete } from '@/components/ui/confirm-delete';
import { PageHeader } from '@/components/ui/page-header';
import { Stat } from '@/components/ui/stat';
import { contract } from '@/lib/api/contract/contract';
import { HEAT_DAYS, type Heat, type SavedChart, type SavedDashboard } from '@/lib/charts/schema';
import type { SavedDataset } from '@/lib/datasets/schema';
import { AnswerCard } from './answer-card';
import { ExactNumbers } from './exact-numbers';
import { ALL_DASHBOARDS, dashboardHref, datasetHref, editChartHref } from './hrefs';
import { describeRange } from './prepare/time-range';
import { RangePicker, RefreshButton, useRangeInUrl } from './range-picker';
import { RouteDetails } from './route-details';
import { useDashboards, useDatasets } from './saved';
import { applyScope } from './scope';
import { SharedFilters, useFiltersInUrl } from './shared-filters';
import { useAnswer } from './use-answer';

export function ChartPage({ name }: { name: string }): ReactNode {
  const chart = useQuery(
    api.charts.get.queryOptions({ input: { name }, refetchInterval: ({ state }) => state.data && LIVE_MS }),
  );
  const queries = { chart, datasets: useDatasets(), dashboards: useDashboards() };
  if (isMissing(chart)) return <MissingPage noun="chart" name={name} parent={ALL_DASHBOARDS} />;
  return (
    <AllLoaded fresh queries={queries}>
      {({ chart, datasets, dashboards }) => {
        const dataset = datasets.find(({ name }) => name === chart.query.dataset);
        const homes = dashboards.filter(({ charts }) => charts.some((tile) => tile.chart === chart.name));
        return dataset && <Loaded chart={chart} dataset={dataset} homes={homes} />;
      }}
    </AllLoaded>
  );
}

interface LoadedProps {
  chart: SavedChart;
  dataset: SavedDataset;
  /** The dashboards that show it. */
  homes: SavedDashboard[];
}

function Loaded({ chart, dataset, homes }: LoadedProps): ReactNode {
  const router = useRouter();
  const [range, setRange] = useRangeInUrl();
  const filters = useFiltersInUrl();
  const { query, notes } = applyScope(chart.query, dataset.fields, { range, filters: filters.settled });
  const answer = useAnswer(query, chart.name);
  const editDenial = useRoleDenial(contract.charts.save);
  const removeDenial = useRoleDenial(contract.charts.remove);
  const [home] = homes;
  const data = answer.isPlaceholderData ? undefined : answer.data;

  return (
    <>
      <PageHeader
        title={chart.title}
        parent={home ? { label: home.title, href: dashboardHref(home.name) } : ALL_DASHBOARDS}
        description={
          <>
            {chart.description} From the dataset{' '}
            <Link href={datasetHref(dataset.name)} className="link">
              {dataset.title ?? dataset.name}
            </Link>
            .
          </>
        }
        actions={
          <>
            <ButtonLink href={editChartHref(chart.name)} icon={Pencil} disabledReason={editDenial}>
              Edit
            </ButtonLink>
            <ConfirmDelete
              what={`the chart "${chart.title}"`}
              disabledReason={
                removeDenial ?? (home ? `It is on the dashboard "${home.title}". Take it off under Edit first.` : null)
              }
              remove={() => client.charts.remove({ name: chart.name })}
              onGone={() => router.push('/dashboards')}
            >
              Its dataset and any rollups stay.
            </ConfirmDelete>
          </>
        }
      />
      <ChartTrouble chart={chart} />
      <SharedFilters filters={filters} range={range} charts={[chart]} datasets={[dataset]}>
        <RangePicker
          value={range}
          onChange={setRange}
          defaultLabel={`${describeRange(chart.query.time ?? {})} (as saved)`}
          disabledReason={query.time ? null : 'This chart has no time field.'}
        />
        <RefreshButton />
      </SharedFilters>
      <AnswerCard
        notes={notes}
        large
        heading="Chart"
        chart={{ ...chart, query }}
        dataset={dataset}
        answer={answer}
        saved={chart}
      />
      <div className="grid items-start gap-4 lg:grid-cols-2">
        {data && <ExactNumbers answer={data} tableClassName="max-h-104" />}
        <div className="flex min-w-0 flex-col gap-4">
          {data && (
            <Card title="Route">
              <RouteDetails chart={{ ...chart, query }} answer={data} saved={chart} />
            </Card>
          )}
          <HeatCard heat={chart.heat} />
        </div>
      </div>
    </>
  );
}

function HeatCard({ heat }: { heat: Heat }): ReactNode {
  return (
    <Card title="Heat" description={`Its queries of the last ${HEAT_DAYS} days`}>
      <div className="grid grid-cols-2 gap-4 sm:grid-cols-4">
        <Stat label="Queries" value={formatNumber(heat.queries)} />
        <Stat label="Hit rate" value={formatShare(heat.hitRate)} />
        <Stat label="Mean, source" value={formatMs(heat.sourceMs)} />
        <Stat label="Mean, rollup" value={formatMs(heat.rollupMs)} />
      </div>
    </Card>
  );
}
