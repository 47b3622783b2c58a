'use client';

import { useMutation } from '@tanstack/react-query';
import { LayoutDashboard, Plus } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { client, errorCodeOf } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { ChartChooser } from '@/components/charts/chart-chooser';
import { newTile } from '@/components/charts/edit/placement';
import { freeName } from '@/components/charts/free-name';
import { ALL_DASHBOARDS, dashboardHref } from '@/components/charts/hrefs';
import { RangePicker } from '@/components/charts/range-picker';
import { useCharts, useDashboards, useDatasets, useReloadSaved } from '@/components/charts/saved';
import { LossForecast, useForecast } from '@/components/impact/forecasts';
import { MissingPage } from '@/components/shell/missing-page';
import { AllLoaded } from '@/components/ui/all-loaded';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Field } from '@/components/ui/field';
import { Fieldset } from '@/components/ui/fieldset';
import { Input } from '@/components/ui/input';
import { PageHeader } from '@/components/ui/page-header';
import { EmptyState, Notice } from '@/components/ui/states';
import { useLeaveWarning } from '@/components/ui/use-leave-warning';
import { contract } from '@/lib/api/contract/contract';
import type { SavedChart, SavedDashboard } from '@/lib/charts/schema';
import type { TimeRange } from '@/lib/datasets/query-schema';
import type { SavedDataset } from '@/lib/datasets/schema';
import { TilesEditor, type KeyedTile } from './tiles-editor';

interface Draft {
  title: string;
  description: string;
  range: TimeRange | null;
  tiles: KeyedTile[];
}

interface EditorProps {
  name: string | undefined;
  dashboards: SavedDashboard[];
  charts: SavedChart[];
  datasets: SavedDataset[];
}

/** Without a name, it makes a new dashboard. */
export function DashboardEditorPage({ name }: { name?: string }): ReactNode {
  return (
    <AllLoaded fresh queries={{ dashboards: useDashboards(), charts: useCharts(), datasets: useDatasets() }}>
      {(all) => <Editor name={name} {...all} />}
    </AllLoaded>
  );
}

function draftOf(dashboard: SavedDashboard | undefined): Draft {
  const { title = '', description = '', timeRange = null, charts = [] } = dashboard ?? {};
  return { title, description, range: timeRange, tiles: charts.map((tile, key) => ({ ...tile, key })) };
}

function Editor({ name, dashboards, charts, datasets }: EditorProps): ReactNode {
  const router = useRouter();
  const reload = useReloadSaved();
  const { id } = useConnection();
  const denial = useRoleDenial(contract.dashboards.save);
  const latest = dashboards.find((dashboard) => dashboard.name === name);
  const [base, setBase] = useState(latest);
  const [draft, setDraft] = useState(() => draftOf(base));
  const change = (part: Partial<Draft>): void => setDraft({ ...draft, ...part });

  const dashboard = {
    name: base?.name ?? freeName(draft.title, dashboards),
    title: draft.title.trim(),
    description: draft.description.trim() || undefined,
    timeRange: draft.range ?? undefined,
    charts: draft.tiles.map(({ key, ...tile }) => tile),
  };
  const isEdited = JSON.stringify(draft) !== JSON.stringify(draftOf(base));
  const isComplete = dashboard.title !== '' && draft.tiles.length > 0;
  const forecast = useForecast('dashboard', isEdited && isComplete && !denial ? dashboard : null);

  const save = useMutation({
    mutationFn: (version: number) => client.dashboards.save({ ...dashboard, version }),
    onSuccess: (saved) => router.push(dashboardHref(saved.name)),
    onSettled: reload,
  });
  useLeaveWarning(!save.isSuccess && isEdited);

  if (name !== undefined && !base) return <MissingPage noun="dashboard" name={name} parent={ALL_DASHBOARDS} />;

  const parent = base ? { label: base.title, href: dashboardHref(base.name) } : ALL_DASHBOARDS;
  const blocker =
    denial ?? (draft.title.trim() === '' ? 'Give it a title.' : draft.tiles.length === 0 ? 'Add a chart.' : null);
  const addable = charts.filter(
    (chart) =>
      (base?.connections ?? [id]).includes(chart.connection) && !draft.tiles.some((tile) => tile.chart === chart.name),
  );

  function add(chart: SavedChart): void {
    const key = Math.max(-1, ...draft.tiles.map((tile) => tile.key)) + 1;
    change({ tiles: [...draft.tiles, { ...newTile(chart), key }] });
  }

  /** A click that came before the forecast saves only if that has nothing to say. */
  async function saveOnceTold(): Promise<void> {
    if (await forecast.holdsNoNews()) save.mutate(base?.version ?? 0);
  }

  function takeTheirs(): void {
    setBase(latest);
    setDraft(draftOf(latest));
    save.reset();
  }

  return (
    <>
      <PageHeader
        title={base ? 'Edit dashboard' : 'New dashboard'}
        parent={parent}
        description={denial && `You can try changes, but not save them. ${denial}`}
        actions={
          <>
            <ChartChooser
              trigger={<Button icon={Plus}>Add a saved chart</Button>}
              label="Charts"
              charts={addable}
              empty="There is no other chart to add. Make one in Explore."
              onChoose={add}
            />
            <ButtonLink href={parent.href}>Cancel</ButtonLink>
            <Button
              variant="primary"
              busy={save.isPending || save.isSuccess}
              disabledReason={blocker}
              onClick={() => void saveOnceTold()}
            >
              Save dashboard
            </Button>
          </>
        }
      />
      {base && errorCodeOf(save.error) === 'CONFLICT' ? (
        <Notice
          tone="bad"
          title={`Somebody ${latest ? 'changed' : 'deleted'} this dashboard after you began`}
          action={
            <div className="flex flex-wrap gap-2">
              {latest && <Button onClick={takeTheirs}>Discard mine and load theirs</Button>}
              <Button variant="danger" disabledReason={blocker} onClick={() => save.mutate(latest?.version ?? 0)}>
                {latest ? 'Save mine over theirs' : 'Save it again'}
              </Button>
            </div>
          }
        >
          Your edits are still here, and are not saved.
        </Notice>
      ) : (
        save.error && <Notice tone="bad">{save.error.message}</Notice>
      )}
      <LossForecast impact={forecast.impact} />
      <Card>
        <div className="grid gap-4 md:grid-cols-[1fr_2fr_14rem]">
          <Field label="Title">
            <Input value={draft.title} maxLength={200} onChange={({ target }) => change({ title: target.value })} />
          </Field>
          <Field label="Description">
            <Input
              value={draft.description}
              maxLength={2000}
              onChange={({ target }) => change({ description: target.value })}
            />
          </Field>
          <Fieldset label="Default range">
            <RangePicker value={draft.range} onChange={(range) => change({ range })} defaultLabel="Each chart's own" />
          </Fieldset>
        </div>
      </Card>
      <TilesEditor
        value={draft.tiles}
        onChange={(tiles) => change({ tiles })}
        range={draft.range}
        charts={charts}
        datasets={datasets}
      />
      {draft.tiles.length === 0 && (
        <EmptyState icon={LayoutDashboard} title="No charts yet" className="py-16">
          Add a saved chart to begin. New ones are made in Explore.
        </EmptyState>
      )}
    </>
  );
}
