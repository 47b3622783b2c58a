'use client';

import { Database } from 'lucide-react';
import { useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { startingChart } from '@/components/charts/edit/query-draft';
import { EXPLORE_PARAMS, NEW_DATASET_HREF } from '@/components/charts/hrefs';
import { useCharts, useDashboards, useDatasets } from '@/components/charts/saved';
import { IMPORT_HREF } from '@/components/shell/sections';
import { AllLoaded } from '@/components/ui/all-loaded';
import { ButtonLink } from '@/components/ui/button';
import { PageHeader } from '@/components/ui/page-header';
import { EmptyState } from '@/components/ui/states';
import { contract } from '@/lib/api/contract/contract';
import { readDraft, typeFor } from './read-draft';
import { Workspace } from './workspace';

/** The address holds the whole draft. Where it says nothing, the saved chart or the dataset gives the start. */
export function ExplorePage(): ReactNode {
  const { id } = useConnection();
  const [params, setParams] = useQueryStates(EXPLORE_PARAMS);
  return (
    <AllLoaded fresh queries={{ charts: useCharts(), datasets: useDatasets(), dashboards: useDashboards() }}>
      {(all) => {
        const saved = all.charts.find(({ name }) => name === params.chart);
        const linked = params.query === null ? null : readDraft(params.query);
        const asked = linked ?? saved?.query;
        const wanted = asked?.dataset ?? params.dataset;
        const named = all.datasets.find(({ name }) => name === wanted);
        const dataset = named ?? all.datasets.find(({ connection }) => connection === id);
        if (!dataset) return <NoDataset />;

        const start = asked && named ? { query: asked, type: saved?.type ?? typeFor(asked) } : startingChart(dataset);
        const type = params.type ?? start.type;
        const base = saved && { ...saved, version: params.version ?? saved.version };
        const problems = [
          params.chart !== null && !saved && `There is no chart "${params.chart}". It may have been deleted.`,
          params.query !== null &&
            !linked &&
            'The query in this address cannot be read. The link may have been cut short.',
          wanted !== null && !named && `There is no dataset "${wanted}", so this starts from another.`,
        ];
        return (
          <Workspace
            {...all}
            dataset={dataset}
            draft={{ query: start.query, type }}
            title={params.title}
            saved={base}
            home={params.dashboard}
            problems={problems.filter((problem) => problem !== false)}
            onChange={({ query, type }) =>
              void setParams({
                query: JSON.stringify(query),
                type,
                version: base?.version ?? null,
                dataset: null,
                ...(query.dataset !== dataset.name && { title: null }),
              })
            }
          />
        );
      }}
    </AllLoaded>
  );
}

function NoDataset(): ReactNode {
  const datasetDenial = useRoleDenial(contract.datasets.save);
  const importDenial = useRoleDenial(contract.imports.plan);
  return (
    <>
      <PageHeader title="Explore" />
      <EmptyState
        icon={Database}
        title="A chart needs a dataset"
        className="py-24"
        action={
          <>
            <ButtonLink href={NEW_DATASET_HREF} variant="primary" disabledReason={datasetDenial}>
              New dataset
            </ButtonLink>
            <ButtonLink href={IMPORT_HREF} disabledReason={importDenial}>
              Import a SELECT
            </ButtonLink>
          </>
        }
      >
        Pick a table or paste a SELECT, and Viewkeeper proposes its dimensions and measures.
      </EmptyState>
    </>
  );
}
