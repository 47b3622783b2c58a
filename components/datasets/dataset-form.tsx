'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { ChartLine } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import { useMemo, useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { BlockedNotice, RestrictionBadge } from '@/components/access/access-signs';
import { useDeleteDenial } from '@/components/access/use-access';
import { api, client, errorCodeOf } from '@/components/api/client';
import { useRoleDenial } from '@/components/api/session';
import { datasetHref, newChartHref } from '@/components/charts/hrefs';
import { formatCount } from '@/components/format/numbers';
import { ConfirmImpact, DatasetForecast } from '@/components/impact/dataset-forecast';
import { DatasetTrouble } from '@/components/impact/dataset-trouble';
import { useForecast } from '@/components/impact/forecasts';
import { isHarmless } from '@/components/impact/impact-lists';
import { useRebuild } from '@/components/impact/use-trouble';
import { Badge } from '@/components/ui/badge';
import { Button, ButtonLink } from '@/components/ui/button';
import { ConfirmDelete } from '@/components/ui/confirm-delete';
import { PageHeader } from '@/components/ui/page-header';
import { Remedy } from '@/components/ui/remedy';
import { Notice } from '@/components/ui/states';
import { Tabs } from '@/components/ui/tabs';
import { useLeaveWarning } from '@/components/ui/use-leave-warning';
import { contract } from '@/lib/api/contract/contract';
import { nameSchema, type Dataset, type Field } from '@/lib/datasets/schema';
import type { Impact } from '@/lib/impact/schema';
import { AboutCard } from './about-card';
import { ConflictNotice, type Stored } from './conflict-notice';
import { DataPreview, usePreview } from './data-preview';
import { askable, datasetOf, draftOf, nextFieldId, stalenessProblem, timeZoneProblem, unfinishedFields } from './draft';
import { DimensionRows, MeasureRows } from './field-rows';
import { contentOf } from './merge';
import { TablesEditor } from './tables-editor';
import { completionsOf, useCheck } from './use-check';

const TAB = parseAsStringLiteral(['fields', 'preview']).withDefault('fields');

interface DatasetFormProps {
  name: string;
  /** 0 for a new dataset. */
  version: number;
  start: Dataset;
  /** The types known before the first check. */
  fields: Field[];
  /** Starts over from the stored dataset. */
  onReload?: () => unknown;
}

export function DatasetForm({ start, fields, onReload, ...opened }: DatasetFormProps): ReactNode {
  const router = useRouter();
  const queryClient = useQueryClient();
  const denial = useRoleDenial(contract.datasets.save);
  const chartDenial = useRoleDenial(contract.charts.save);
  const previewDenial = useRoleDenial(contract.datasets.preview);
  const [tab, setTab] = useQueryState('tab', TAB);
  const [name, setName] = useState(opened.name);
  const [draft, setDraft] = useState(() => draftOf(start));
  const [stored, setStored] = useState<Stored>({ version: opened.version, dataset: datasetOf(draft) });

  const dataset = datasetOf(draft);
  const isNew = stored.version === 0;
  const isUnfinished = unfinishedFields(draft).size > 0;
  const isEdited = isUnfinished || contentOf(dataset) !== contentOf(stored.dataset);
  const isUnsaved = isNew || isEdited;
  // A table's proposal can be had again with one click, which a SELECT cannot.
  useLeaveWarning(isEdited || (isNew && draft.source.sql !== undefined));

  const check = useCheck(draft, fields, !denial);
  const preview = usePreview(askable(draft), tab === 'preview' && !previewDenial);
  const columns = useMemo(() => completionsOf(check.nodes), [check.nodes]);
  const measures = useMemo(
    () =>
      check.fields.flatMap((field) => (field.role === 'measure' ? [{ label: field.name, detail: field.type }] : [])),
    [check.fields],
  );
  const nameError = nameSchema.safeParse(name).error?.issues[0]?.message;
  const problemCount = check.faultyFields + check.general.length;

  const forecast = useForecast(
    'dataset',
    !isNew && isEdited && !denial && problemCount === 0 ? { ...askable(draft), name } : null,
  );
  const [warned, setWarned] = useState<Impact | null>(null);
  const rebuild = useRebuild(name);

  const save = useMutation({
    /** Without `rollups`, which a confirmation gives, it stops at a warning. */
    mutationFn: async ({ sent, rollups }: { sent: Dataset; rollups?: string[] }) => {
      const impact = isNew || rollups ? null : await client.impact.dataset({ ...sent, name });
      if (impact && !isHarmless(impact)) return { impact };
      return { saved: await client.datasets.save({ ...sent, name, version: stored.version }) };
    },
    onSettled: (result) => setWarned(result?.impact ?? null),
    onSuccess: ({ saved }, { sent, rollups = [] }) => {
      if (!saved) return;
      setStored({ version: saved.version, dataset: sent });
      if (rollups.length > 0) rebuild.mutate(rollups);
      void queryClient.invalidateQueries({ queryKey: api.impact.list.key() });
      toast.success(`Saved the dataset ${name}`);
      void queryClient.invalidateQueries({ queryKey: api.datasets.list.key() });
      void queryClient.invalidateQueries({ queryKey: api.access.datasets.key() });
      if (isNew) router.replace(datasetHref(name));
    },
  });
  const saveDenial =
    denial ??
    nameError ??
    timeZoneProblem(draft.timezone) ??
    stalenessProblem(draft.maxStalenessSeconds) ??
    (isUnfinished ? 'Finish or remove the marked fields.' : isUnsaved ? null : 'Nothing has changed.');

  const flagOf = (alias: string): 'problem' | 'repeats' | undefined => {
    if (check.problems.some(({ node }) => node === alias)) return 'problem';
    const joinOf = (side: Dataset | null): unknown => side?.joins.find((join) => join.alias === alias);
    const report = preview.query.data?.joins.find((join) => join.alias === alias);
    const isCurrent = contentOf(joinOf(preview.asked)) === contentOf(joinOf(dataset));
    return isCurrent && report?.key.state === 'repeated' ? 'repeats' : undefined;
  };
  const deleteDenial = useDeleteDenial(name);
  const rows = { nextId: nextFieldId(draft), verdicts: check.verdicts, columns, readOnly: Boolean(denial) };

  return (
    <>
      <PageHeader
        title={isNew ? 'New dataset' : (draft.title ?? name)}
        parent={{ label: 'Datasets', href: '/datasets' }}
        badges={
          <span role="status" className="flex gap-2">
            {!isNew && <RestrictionBadge dataset={name} />}
            {!isNew && isUnsaved && <Badge tone="info">Unsaved changes</Badge>}
            {check.isUnchecked ? (
              <Badge tone="warn">Not checked</Badge>
            ) : (
              problemCount > 0 && <Badge tone="bad">{formatCount(problemCount, 'problem')}</Badge>
            )}
            {check.isChecking && <Badge>Checking</Badge>}
          </span>
        }
        description={denial && `You can read this dataset, but not change it. ${denial}`}
        actions={
          <>
            {!isNew && (
              <>
                <ConfirmDelete
                  what={`the dataset ${name}`}
                  disabledReason={denial ?? deleteDenial}
                  remove={() => client.datasets.remove({ name })}
                  onGone={() => router.push('/datasets')}
                >
                  Its tables are not touched. A dataset that a chart or rollup uses cannot be deleted.
                </ConfirmDelete>
                <ButtonLink
                  href={newChartHref({ dataset: name })}
                  variant={isUnsaved ? 'secondary' : 'primary'}
                  icon={ChartLine}
                  disabledReason={chartDenial ?? (isUnsaved ? 'Save your changes first.' : null)}
                >
                  New chart
                </ButtonLink>
              </>
            )}
            <Button
              variant={isUnsaved ? 'primary' : 'secondary'}
              busy={save.isPending}
              disabledReason={saveDenial}
              onClick={() => save.mutate({ sent: dataset })}
            >
              Save dataset
            </Button>
          </>
        }
      />
      {!isNew && <BlockedNotice dataset={name} />}
      {onReload && (
        <DatasetTrouble connection={stored.dataset.connection} name={name} isEdited={isEdited} onAccepted={onReload} />
      )}
      {warned && (
        <ConfirmImpact
          impact={warned}
          isSaving={save.isPending}
          onSave={(rollups) => save.mutate({ sent: dataset, rollups })}
          onClose={() => setWarned(null)}
        />
      )}
      {save.error &&
        (errorCodeOf(save.error) === 'CONFLICT' && !isNew ? (
          <ConflictNotice
            name={name}
            message={save.error.message}
            stored={stored}
            mine={dataset}
            onResolve={(latest, resolved) => {
              setStored(latest);
              setDraft(draftOf(resolved));
              save.reset();
            }}
          />
        ) : (
          <Notice tone="bad" title="It was not saved">
            <Remedy text={save.error.message} />
          </Notice>
        ))}
      <div className="grid grid-cols-1 gap-4 lg:grid-cols-[minmax(0,1fr)_21rem]">
        <TablesEditor draft={draft} known={check.nodes} flagOf={flagOf} denial={denial} onChange={setDraft} />
        <AboutCard
          name={name}
          nameError={nameError}
          onName={isNew ? setName : undefined}
          draft={draft}
          onChange={setDraft}
          readOnly={rows.readOnly}
        />
      </div>
      <DatasetForecast impact={forecast.impact} />
      {check.general.map((message) => (
        <Notice key={message} tone="warn">
          <Remedy text={message} />
        </Notice>
      ))}
      <Tabs
        label="Dataset"
        value={tab}
        onChange={(next) => {
          if (next === 'preview' && !previewDenial) preview.show();
          void setTab(next);
        }}
        tabs={[
          {
            value: 'fields',
            label: 'Fields',
            badge: check.faultyFields > 0 && <Badge tone="bad">{check.faultyFields}</Badge>,
          },
          { value: 'preview', label: 'Data preview' },
        ]}
      >
        {tab === 'preview' ? (
          <DataPreview preview={preview} denial={previewDenial} />
        ) : (
          <>
            <DimensionRows
              {...rows}
              value={draft.dimensions}
              onChange={(dimensions) => setDraft({ ...draft, dimensions })}
            />
            <MeasureRows
              {...rows}
              measures={measures}
              value={draft.measures}
              onChange={(next) => setDraft({ ...draft, measures: next })}
            />
          </>
        )}
      </Tabs>
    </>
  );
}
