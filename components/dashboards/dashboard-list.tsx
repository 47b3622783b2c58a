'use client';

import { LayoutDashboard, Plus } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { ChartList } from '@/components/charts/chart-list';
import { shows } from '@/components/charts/edit/placement';
import { dashboardHref, NEW_DASHBOARD_HREF, newChartHref } from '@/components/charts/hrefs';
import { useCharts, useDashboards } from '@/components/charts/saved';
import { formatCount, formatShare } from '@/components/format/numbers';
import { AllLoaded } from '@/components/ui/all-loaded';
import { ButtonLink } from '@/components/ui/button';
import { PageHeader } from '@/components/ui/page-header';
import { EmptyState } from '@/components/ui/states';
import { contract } from '@/lib/api/contract/contract';
import type { SavedChart, SavedDashboard } from '@/lib/charts/schema';
import { sumBy } from '@/lib/core/collections';

export function DashboardList(): ReactNode {
  const { id } = useConnection();
  const actions = (
    <>
      <ButtonLink href={NEW_DASHBOARD_HREF} icon={Plus} disabledReason={useRoleDenial(contract.dashboards.save)}>
        New dashboard
      </ButtonLink>
      <ButtonLink
        href={newChartHref()}
        variant="primary"
        icon={Plus}
        disabledReason={useRoleDenial(contract.charts.save)}
      >
        New chart
      </ButtonLink>
    </>
  );
  return (
    <>
      <PageHeader
        title="Dashboards"
        description="Every chart says what answered it, and how to make it faster."
        actions={actions}
      />
      <AllLoaded queries={{ dashboards: useDashboards(), charts: useCharts() }}>
        {(all) => {
          const charts = all.charts.filter(({ connection }) => connection === id);
          if (charts.length === 0) {
            return (
              <EmptyState
                icon={LayoutDashboard}
                title="No charts on this connection yet"
                className="py-24"
                action={<ButtonLink href="/datasets">Go to datasets</ButtonLink>}
              >
                Describe a table as a dataset, then draw a chart from it. A dashboard begins when you put a chart on it.
              </EmptyState>
            );
          }
          return (
            <>
              <div className="grid gap-4 empty:hidden sm:grid-cols-2 2xl:grid-cols-3">
                {all.dashboards
                  .filter(({ connections }) => connections.includes(id))
                  .map((dashboard) => (
                    <DashboardCard
                      key={dashboard.name}
                      dashboard={dashboard}
                      charts={all.charts.filter(({ name }) => shows(dashboard, name))}
                    />
                  ))}
              </div>
              <ChartList charts={charts} />
            </>
          );
        }}
      </AllLoaded>
    </>
  );
}

function DashboardCard({ dashboard, charts }: { dashboard: SavedDashboard; charts: SavedChart[] }): ReactNode {
  const queries = sumBy(charts, ({ heat }) => heat.queries);
  const hits = sumBy(charts, ({ heat }) => heat.queries * (heat.hitRate ?? 0));
  return (
    <div className="relative flex min-w-0 flex-col gap-1 rounded-lg border bg-surface px-4 py-3 hover:border-line-strong">
      <h2 className="flex items-center gap-2 font-semibold">
        <LayoutDashboard aria-hidden className="size-3.5 shrink-0 text-muted" />
        <Link href={dashboardHref(dashboard.name)} className="truncate after:absolute after:inset-0">
          {dashboard.title}
        </Link>
      </h2>
      <p className="line-clamp-2 flex-1 text-muted">{dashboard.description}</p>
      <p className="mt-2 text-xs text-muted">
        {formatCount(charts.length, 'chart')} · {formatCount(queries, 'query', 'queries')}
        {queries > 0 && ` · ${formatShare(hits / queries)} from rollups`}
      </p>
    </div>
  );
}
