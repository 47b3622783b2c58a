'use client';

import { Database } from 'lucide-react';
import { useQueryStates } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { CONFIGURATOR_PARAMS, configuratorHref, NEW_DATASET_HREF } from '@/components/charts/hrefs';
import { useCharts, useDashboards, useDatasets, useRollups } from '@/components/charts/saved';
import { ServedRequest } from '@/components/requests/served-request';
import { AllLoaded } from '@/components/ui/all-loaded';
import { ButtonLink } from '@/components/ui/button';
import { PageHeader } from '@/components/ui/page-header';
import { EmptyState, Notice } from '@/components/ui/states';
import { contract } from '@/lib/api/contract/contract';
import type { SavedChart, SavedDashboard } from '@/lib/charts/schema';
import type { SavedDataset } from '@/lib/datasets/schema';
import type { SavedRollup } from '@/lib/rollups/schema';
import { Build } from './build';
import { ChartPicker } from './chart-picker';
import { parseDraft } from './draft';
import { Start } from './start';
import { Workbench } from './workbench';

export function ConfiguratorPage(): ReactNode {
  const { id } = useConnection();
  const [{ charts, dataset, rollup, build, draft, request }] = useQueryStates(CONFIGURATOR_PARAMS);
  const denial = useRoleDenial(contract.rollups.save);
  const hasBegun = charts.length > 0 || (dataset ?? rollup ?? build ?? draft) !== null;
  return (
    <>
      <PageHeader
        title="Configurator"
        description={
          denial
            ? `You can look around, but not preview or save a rollup. ${denial}`
            : 'Design a rollup for slow charts, and see what it would hold before anything is built.'
        }
        actions={hasBegun && <ButtonLink href={configuratorHref({ connection: id })}>All rollups</ButtonLink>}
      />
      {request !== null && <ServedRequest id={request} />}
      <AllLoaded
        fresh
        queries={{ datasets: useDatasets(), charts: useCharts(), dashboards: useDashboards(), rollups: useRollups() }}
      >
        {(loaded) => <Loaded {...loaded} />}
      </AllLoaded>
    </>
  );
}

interface LoadedProps {
  datasets: SavedDataset[];
  charts: SavedChart[];
  dashboards: SavedDashboard[];
  rollups: SavedRollup[];
}

function Loaded(all: LoadedProps): ReactNode {
  const { id } = useConnection();
  const [params, setParams] = useQueryStates(CONFIGURATOR_PARAMS);
  const datasetDenial = useRoleDenial(contract.datasets.save);
  const isHere = ({ connection }: { connection: string }): boolean => connection === id;
  const [datasets, charts, rollups] = [
    all.datasets.filter(isHere),
    all.charts.filter(isHere),
    all.rollups.filter(isHere),
  ];

  // A rollup that somebody deletes stays open, with the edits made to it.
  const listed = rollups.find(({ name }) => name === params.rollup);
  const [opened, setOpened] = useState(listed);
  const saved = listed ?? (opened?.name === params.rollup ? opened : undefined);
  if (saved !== opened) setOpened(saved);

  if (datasets.length === 0) {
    const action = (
      <ButtonLink href={NEW_DATASET_HREF} variant="primary" disabledReason={datasetDenial}>
        New dataset
      </ButtonLink>
    );
    return (
      <EmptyState icon={Database} title="A rollup is built from a dataset" action={action} className="py-24">
        This connection has none yet. Pick a table, and Viewkeeper proposes its dimensions and measures.
      </EmptyState>
    );
  }

  const named = params.charts.flatMap((name) => charts.find((chart) => chart.name === name) ?? []);
  const built = rollups.find(({ name }) => name === params.build);
  if (built) return <Build rollup={built} request={params.request ?? undefined} charts={named} datasets={datasets} />;

  const drafted = params.draft === null ? undefined : parseDraft(params.draft);
  const given = datasets.some(({ name }) => name === drafted?.dataset) ? drafted : undefined;
  const datasetName = given?.dataset ?? saved?.dataset ?? named[0]?.query.dataset ?? params.dataset;
  const dataset = datasets.find(({ name }) => name === datasetName);
  const ofDataset = charts.filter(({ query }) => query.dataset === dataset?.name);
  const picked = named.filter((chart) => ofDataset.includes(chart)).map(({ name }) => name);
  const ignored = [
    ...params.charts.filter((name) => !picked.includes(name)),
    saved ? null : params.rollup,
    params.build,
    params.draft !== null && !given && 'the proposed rollup',
  ].filter(Boolean);

  return (
    <>
      {ignored.length > 0 && (
        <Notice tone="warn" title={`Left out: ${ignored.join(', ')}`}>
          The address names something that was deleted, or that belongs to another connection or dataset.
        </Notice>
      )}
      <div className="grid grid-cols-1 items-start gap-4 md:grid-cols-2 xl:grid-cols-[minmax(0,26fr)_minmax(0,29fr)_minmax(0,45fr)]">
        <ChartPicker
          charts={saved ? ofDataset : charts}
          dashboards={all.dashboards}
          value={picked}
          onChange={(charts) =>
            void setParams({ charts, rollup: saved?.name ?? null, build: null, draft: null, name: null })
          }
        />
        {dataset ? (
          <Workbench
            key={`${dataset.name}/${saved?.name ?? ''}`}
            dataset={dataset}
            saved={saved}
            given={given}
            givenName={params.name ?? undefined}
            picked={picked}
            charts={ofDataset}
            rollups={all.rollups}
            onSaved={(build) =>
              void setParams(
                { build, charts: picked, rollup: null, dataset: null, draft: null, name: null },
                { history: 'push' },
              )
            }
          />
        ) : (
          <Start datasets={datasets} rollups={rollups} />
        )}
      </div>
    </>
  );
}
