'use client';

import { ChartLine, Database } from 'lucide-react';
import { useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useConnection } from '@/components/api/connection';
import { ButtonLink } from '@/components/ui/button';
import { PageHeader } from '@/components/ui/page-header';
import { EmptyState } from '@/components/ui/states';
import { AllLoaded } from '../all-loaded';
import { NEW_CHART_PARAMS, NEW_DATASET_HREF } from '../hrefs';
import { useCharts, useDashboards, useDatasets } from '../saved';
import { ChartEditor } from './chart-editor';

/** Without a name, it makes a new chart. */
export function ChartEditorPage({ name }: { name?: string }): ReactNode {
  const current = useConnection();
  const [start] = useQueryStates(NEW_CHART_PARAMS);
  return (
    <AllLoaded fresh queries={{ charts: useCharts(), datasets: useDatasets(), dashboards: useDashboards() }}>
      {({ charts, datasets, dashboards }) => {
        const saved = charts.find((chart) => chart.name === name);
        const dataset =
          datasets.find((dataset) => dataset.name === (saved?.query.dataset ?? start.dataset)) ??
          datasets.find(({ connection }) => connection === current.id);
        const isLost = name !== undefined && !saved;
        if (dataset && !isLost) {
          return (
            <ChartEditor
              saved={saved}
              start={{ dataset, dashboard: start.dashboard }}
              charts={charts}
              datasets={datasets.filter(({ connection }) => connection === dataset.connection)}
              dashboards={dashboards}
            />
          );
        }
        return (
          <>
            <PageHeader
              title={isLost ? 'Edit chart' : 'New chart'}
              parent={{ label: 'Dashboards', href: '/dashboards' }}
            />
            {isLost ? (
              <EmptyState icon={ChartLine} title={`There is no chart "${name}"`} className="py-24">
                It may have been deleted. Dashboards lists the charts that there are.
              </EmptyState>
            ) : (
              <EmptyState
                icon={Database}
                title="A chart needs a dataset"
                className="py-24"
                action={
                  <ButtonLink href={NEW_DATASET_HREF} variant="primary">
                    New dataset
                  </ButtonLink>
                }
              >
                Pick a table, and Viewkeeper proposes its dimensions and measures.
              </EmptyState>
            )}
          </>
        );
      }}
    </AllLoaded>
  );
}
