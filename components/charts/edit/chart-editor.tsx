'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { api, client } from '@/components/api/client';
import { useRoleDenial } from '@/components/api/session';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Checkbox } from '@/components/ui/checkbox';
import { Field } from '@/components/ui/field';
import { Fieldset } from '@/components/ui/fieldset';
import { Input, Select } from '@/components/ui/input';
import { PageHeader } from '@/components/ui/page-header';
import { Segmented } from '@/components/ui/segmented';
import { EmptyState, Notice } from '@/components/ui/states';
import { useDebounced } from '@/components/ui/use-debounced';
import { contract } from '@/lib/api/contract/contract';
import { CHART_TYPES, type Chart, type SavedChart, type SavedDashboard } from '@/lib/charts/schema';
import type { SavedDataset } from '@/lib/datasets/schema';
import { AnswerCard } from '../answer-card';
import { CHART_LOOKS } from '../chart-types';
import { freeName } from '../free-name';
import { chartHref } from '../hrefs';
import { useAnswer } from '../use-answer';
import { isComplete } from './filters';
import { planPlacement, shows, type Placement } from './placement';
import { fitToType, startingChart, suggestTitle, unfinished } from './query-draft';
import { QueryEditor } from './query-editor';

interface ChartEditorProps {
  saved: SavedChart | undefined;
  start: { dataset: SavedDataset; dashboard: string | null };
  charts: SavedChart[];
  datasets: SavedDataset[];
  dashboards: SavedDashboard[];
}

export function ChartEditor({ saved, start, charts, datasets, dashboards }: ChartEditorProps): ReactNode {
  const router = useRouter();
  const queryClient = useQueryClient();
  const denial = useRoleDenial(contract.charts.save);
  // Kept from the first save too, so that trying again after a dashboard refused it makes no second chart.
  const [stored, setStored] = useState(saved);
  const [draft, setDraft] = useState<Chart>(() =>
    saved
      ? { title: saved.title, description: saved.description, type: saved.type, query: saved.query }
      : { title: '', ...startingChart(start.dataset) },
  );
  const [placement, setPlacement] = useState<Placement>(() => ({
    dashboards: dashboards
      .filter((one) => shows(one, saved?.name) || one.name === start.dashboard)
      .map(({ name }) => name),
    newTitle: '',
  }));

  const dataset = datasets.find(({ name }) => name === draft.query.dataset) ?? start.dataset;
  const title = draft.title.trim() || suggestTitle(draft.query, dataset.fields);

  const save = useMutation({
    mutationFn: async () => {
      const name = stored?.name ?? freeName(title, charts);
      const chart = await client.charts.save({ ...draft, title, name, version: stored?.version ?? 0 });
      setStored(chart);
      for (const dashboard of planPlacement(chart, placement, dashboards)) await client.dashboards.save(dashboard);
      return chart;
    },
    onSuccess: (chart) => router.push(chartHref(chart.name)),
    onSettled: () =>
      Promise.all(
        [api.charts.list.key(), api.charts.get.key(), api.dashboards.key()].map((queryKey) =>
          queryClient.invalidateQueries({ queryKey }),
        ),
      ),
  });

  return (
    <>
      <PageHeader
        title={saved ? 'Edit chart' : 'New chart'}
        parent={
          saved ? { label: saved.title, href: chartHref(saved.name) } : { label: 'Dashboards', href: '/dashboards' }
        }
        actions={
          <>
            <ButtonLink href={saved ? chartHref(saved.name) : '/dashboards'}>Cancel</ButtonLink>
            <Button
              variant="primary"
              busy={save.isPending || save.isSuccess}
              disabledReason={denial ?? unfinished(draft.query)}
              onClick={() => save.mutate()}
            >
              Save chart
            </Button>
          </>
        }
      />
      {save.error && <Notice tone="bad">{save.error.message}</Notice>}
      <div className="grid items-start gap-4 md:grid-cols-[23rem_1fr]">
        <Card title="Query">
          <div className="flex flex-col gap-4">
            <Field label="Dataset">
              <Select
                value={dataset.name}
                onChange={({ target }) =>
                  setDraft({
                    ...draft,
                    ...startingChart(datasets.find(({ name }) => name === target.value) ?? dataset),
                  })
                }
              >
                {datasets.map(({ name, title }) => (
                  <option key={name} value={name}>
                    {title ?? name}
                  </option>
                ))}
              </Select>
            </Field>
            <QueryEditor
              key={dataset.name}
              fields={dataset.fields}
              value={draft.query}
              onChange={(query) => setDraft({ ...draft, query })}
            />
          </div>
        </Card>
        <div className="flex min-w-0 flex-col gap-4">
          <div className="flex">
            <Segmented
              label="Chart type"
              value={draft.type}
              onChange={(type) => setDraft({ ...draft, type, query: fitToType(draft.query, type) })}
              options={CHART_TYPES.map((value) => {
                const { label, icon: Icon } = CHART_LOOKS[value];
                return {
                  value,
                  label: (
                    <>
                      <Icon aria-hidden className="size-3.5 max-sm:hidden" />
                      {label}
                    </>
                  ),
                };
              })}
            />
          </div>
          <Preview key={dataset.name} chart={{ ...draft, title }} dataset={dataset} />
          <Card>
            <div className="grid gap-4 lg:grid-cols-2">
              <Field label="Title">
                <Input
                  value={draft.title}
                  placeholder={title}
                  maxLength={200}
                  onChange={(event) => setDraft({ ...draft, title: event.target.value })}
                />
              </Field>
              <PlacementFields
                chart={stored?.name}
                dashboards={dashboards.filter(({ connections }) => connections.includes(dataset.connection))}
                value={placement}
                onChange={setPlacement}
              />
            </div>
          </Card>
        </div>
      </div>
    </>
  );
}

function Preview({ chart, dataset }: { chart: Chart; dataset: SavedDataset }): ReactNode {
  const [query] = useDebounced({ ...chart.query, filters: chart.query.filters.filter(isComplete) });
  const missing = unfinished(query);
  const answer = useAnswer(missing ? null : query);
  if (!missing) return <AnswerCard heading="Preview" chart={{ ...chart, query }} dataset={dataset} answer={answer} />;
  return (
    <Card title="Preview" className="h-94">
      <EmptyState title={missing} className="h-full" />
    </Card>
  );
}

interface PlacementFieldsProps {
  chart: string | undefined;
  dashboards: SavedDashboard[];
  value: Placement;
  onChange: (placement: Placement) => void;
}

function PlacementFields({ chart, dashboards, value, onChange }: PlacementFieldsProps): ReactNode {
  return (
    <Fieldset label="Show on dashboards">
      {dashboards.map((dashboard) => {
        const isOnlyChart = dashboard.charts.length === 1 && shows(dashboard, chart);
        const others = value.dashboards.filter((name) => name !== dashboard.name);
        return (
          <Checkbox
            key={dashboard.name}
            label={dashboard.title}
            hint={isOnlyChart && 'Its only chart. To take it off, delete the dashboard.'}
            disabled={isOnlyChart}
            checked={value.dashboards.includes(dashboard.name)}
            onCheckedChange={(checked) =>
              onChange({ ...value, dashboards: checked ? [...others, dashboard.name] : others })
            }
          />
        );
      })}
      <Input
        aria-label="Title of a new dashboard"
        placeholder="Title of a new dashboard"
        maxLength={200}
        value={value.newTitle}
        onChange={(event) => onChange({ ...value, newTitle: event.target.value })}
      />
    </Fieldset>
  );
}
