'use client';

import { BookMarked, FileInput } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { useRoleDenial } from '@/components/api/session';
import { ChartChooser } from '@/components/charts/chart-chooser';
import { CHART_LOOKS } from '@/components/charts/chart-types';
import { shows } from '@/components/charts/edit/placement';
import { fitToType, startingChart, suggestTitle } from '@/components/charts/edit/query-draft';
import { chartHref, editChartHref } from '@/components/charts/hrefs';
import { RefreshButton } from '@/components/charts/range-picker';
import { ChartForecast, useForecast } from '@/components/impact/forecasts';
import { IMPORT_HREF } from '@/components/shell/sections';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Field } from '@/components/ui/field';
import { Select } from '@/components/ui/input';
import { PageHeader } from '@/components/ui/page-header';
import { Segmented } from '@/components/ui/segmented';
import { Notice } from '@/components/ui/states';
import { confirmLeaving, useLeaveWarning } from '@/components/ui/use-leave-warning';
import { contract } from '@/lib/api/contract/contract';
import { CHART_TYPES, type Chart, type SavedChart, type SavedDashboard } from '@/lib/charts/schema';
import type { SavedDataset } from '@/lib/datasets/schema';
import { QueryEditor } from './query-editor';
import { Result, unfinishedChart } from './result';
import { SaveDialog } from './save-dialog';

type Draft = Pick<Chart, 'type' | 'query'>;

interface WorkspaceProps {
  draft: Draft;
  title: string | null;
  dataset: SavedDataset;
  /** The chart that the draft is a change of, with the version that the change began from. */
  saved: SavedChart | undefined;
  /** The dashboard that the draft is meant for. */
  home: string | null;
  /** What was wrong with the address. */
  problems: string[];
  charts: SavedChart[];
  datasets: SavedDataset[];
  dashboards: SavedDashboard[];
  onChange: (draft: Draft) => void;
}

const TYPE_OPTIONS = CHART_TYPES.map((value) => {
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
});

export function Workspace(props: WorkspaceProps): ReactNode {
  const { draft, title, dataset, saved, home, problems, charts, datasets, dashboards, onChange } = props;
  const router = useRouter();
  const [saving, setSaving] = useState<'changes' | 'new' | null>(null);
  const importDenial = useRoleDenial(contract.imports.plan);
  const blocker = useRoleDenial(contract.charts.save) ?? unfinishedChart(draft);
  const isEdited =
    saved !== undefined && JSON.stringify([saved.type, saved.query]) !== JSON.stringify([draft.type, draft.query]);
  useLeaveWarning(isEdited);

  const { connection } = dataset;
  const fresh: Chart = { ...draft, title: title ?? suggestTitle(draft.query, dataset.fields) };
  const chart = saved
    ? { ...draft, title: saved.title, description: saved.description, columns: saved.columns }
    : fresh;
  const forecast = useForecast('chart', isEdited && !blocker ? { ...chart, name: saved.name } : null);
  const templates = charts.filter(
    (one) => one.connection === connection && !dashboards.some((dashboard) => shows(dashboard, one.name)),
  );

  return (
    <>
      <PageHeader
        title="Explore"
        parent={saved && { label: saved.title, href: chartHref(saved.name) }}
        actions={
          <>
            <ButtonLink href={IMPORT_HREF} icon={FileInput} disabledReason={importDenial}>
              Import a SELECT
            </ButtonLink>
            <ChartChooser
              trigger={<Button icon={BookMarked}>Templates</Button>}
              label="Templates"
              charts={templates}
              empty="No templates yet. Save a query without putting it on a dashboard, and it is listed here."
              onChoose={({ name }) => confirmLeaving() && router.push(editChartHref(name, home))}
            />
            <RefreshButton />
            <Button variant={saved ? 'secondary' : 'primary'} disabledReason={blocker} onClick={() => setSaving('new')}>
              {saved ? 'Save as new' : 'Save'}
            </Button>
            {saved && (
              <Button variant="primary" disabledReason={blocker} onClick={() => setSaving('changes')}>
                Save changes
              </Button>
            )}
          </>
        }
      />
      {problems.length > 0 && <Notice tone="warn">{problems.join(' ')}</Notice>}
      <div className="grid grid-cols-1 items-start gap-4 md:grid-cols-[23rem_1fr]">
        <Card title="Query">
          <div className="flex flex-col gap-4">
            <Field label="Dataset">
              <Select
                value={dataset.name}
                onChange={({ target }) =>
                  onChange(startingChart(datasets.find(({ name }) => name === target.value) ?? dataset))
                }
              >
                {datasets.map((one) => (
                  <option key={one.name} value={one.name}>
                    {one.title ?? one.name}
                    {one.connection !== connection && ` (${one.connection})`}
                  </option>
                ))}
              </Select>
            </Field>
            <QueryEditor
              key={dataset.name}
              dataset={dataset}
              value={draft.query}
              onChange={(query) => onChange({ ...draft, query })}
            />
          </div>
        </Card>
        <div className="flex min-w-0 flex-col gap-4 max-md:contents max-md:*:-order-1 md:sticky md:top-16">
          <div className="flex">
            <Segmented
              label="Chart type"
              value={draft.type}
              onChange={(type) => onChange({ type, query: fitToType(draft.query, type) })}
              options={TYPE_OPTIONS}
            />
          </div>
          <ChartForecast forecast={forecast} />
          <Result key={dataset.name} chart={chart} dataset={dataset} />
        </div>
      </div>
      {saving && (
        <SaveDialog
          draft={saving === 'changes' ? chart : fresh}
          connection={connection}
          replaces={saving === 'changes' && saved ? saved : null}
          home={home}
          charts={charts}
          dashboards={dashboards}
          onClose={() => setSaving(null)}
        />
      )}
    </>
  );
}
