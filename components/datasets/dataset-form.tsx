'use client';

import { keepPreviousData, skipToken, useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { ChartLine } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { api, client } from '@/components/api/client';
import { ON_DEMAND } from '@/components/api/on-demand';
import { useRoleDenial } from '@/components/api/session';
import { datasetHref, NEW_DATASET_HREF, newChartHref } from '@/components/charts/hrefs';
import { formatCount } from '@/components/format/numbers';
import { Badge } from '@/components/ui/badge';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { ConfirmDelete } from '@/components/ui/confirm-delete';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { PageHeader } from '@/components/ui/page-header';
import { Remedy } from '@/components/ui/remedy';
import { Notice } from '@/components/ui/states';
import { useDebounced } from '@/components/ui/use-debounced';
import { contract } from '@/lib/api/contract/contract';
import { nameSchema, type Dataset, type Field as TypedField } from '@/lib/datasets/schema';
import { datasetOf, draftOf, nextFieldId, timeZoneProblem, unfinishedFields, type Draft } from './draft';
import { DimensionRows, MeasureRows, type Verdicts } from './field-rows';
import { Sources } from './sources';

interface DatasetFormProps {
  name: string;
  /** 0 for a new dataset. */
  version: number;
  start: Dataset;
  /** The types known before the first check. */
  fields: TypedField[];
}

export function DatasetForm({ start, fields, ...opened }: DatasetFormProps): ReactNode {
  const router = useRouter();
  const queryClient = useQueryClient();
  const denial = useRoleDenial(contract.datasets.save);
  const chartDenial = useRoleDenial(contract.charts.save);
  const isNew = opened.version === 0;
  const [name, setName] = useState(opened.name);
  const [draft, setDraft] = useState(() => draftOf(start));
  const [stored, setStored] = useState({ version: opened.version, content: JSON.stringify(datasetOf(draft)) });
  const change = (part: Partial<Draft>): void => setDraft({ ...draft, ...part });

  const dataset = datasetOf(draft);
  const isUnsaved = isNew || JSON.stringify(dataset) !== stored.content;
  const { verdicts, general, count, isChecking } = useCheck(draft, fields, !denial);
  const nameError = nameSchema.safeParse(name).error?.issues[0]?.message;
  const zoneError = timeZoneProblem(draft.timezone);

  const save = useMutation({
    mutationFn: (sent: Dataset) => client.datasets.save({ ...sent, name, version: stored.version }),
    onSuccess: ({ version }, sent) => {
      setStored({ version, content: JSON.stringify(sent) });
      toast.success(`Saved the dataset ${name}`);
      void queryClient.invalidateQueries({ queryKey: api.datasets.list.key() });
      if (isNew) router.replace(datasetHref(name));
    },
  });

  return (
    <>
      <PageHeader
        title={isNew ? 'New dataset' : (draft.title ?? name)}
        parent={{ label: 'Datasets', href: '/datasets' }}
        badges={
          <span role="status" className="flex gap-2">
            {!isNew && isUnsaved && <Badge tone="info">Unsaved changes</Badge>}
            {count > 0 && <Badge tone="bad">{formatCount(count, 'problem')}</Badge>}
            {isChecking && <Badge>Checking</Badge>}
          </span>
        }
        description={denial && `You can read this dataset, but not change it. ${denial}`}
        actions={
          <>
            {isNew ? (
              <ButtonLink href={NEW_DATASET_HREF}>Pick another table</ButtonLink>
            ) : (
              <>
                <ConfirmDelete
                  what={`the dataset ${name}`}
                  disabledReason={denial}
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
              busy={save.isPending || (isNew && save.isSuccess)}
              disabledReason={
                denial ??
                nameError ??
                zoneError ??
                (unfinishedFields(draft).size > 0
                  ? 'Finish or remove the marked fields.'
                  : isUnsaved
                    ? null
                    : 'Nothing has changed.')
              }
              onClick={() => save.mutate(dataset)}
            >
              Save dataset
            </Button>
          </>
        }
      />
      {save.error && (
        <Notice tone="bad" title="It was not saved">
          <Remedy text={save.error.message} />
        </Notice>
      )}
      {general.map((message) => (
        <Notice key={message} tone="warn">
          <Remedy text={message} />
        </Notice>
      ))}
      <fieldset disabled={Boolean(denial)} className="grid min-w-0 grid-cols-1 gap-4 lg:grid-cols-2">
        <Card title="About">
          <div className="grid gap-3 sm:grid-cols-3">
            <Field label="Name" error={nameError}>
              <Input value={name} disabled={!isNew} onChange={(event) => setName(event.target.value)} />
            </Field>
            <Field label="Title">
              <Input
                value={draft.title ?? ''}
                placeholder={name}
                maxLength={200}
                onChange={({ target }) => change({ title: target.value || undefined })}
              />
            </Field>
            <Field label="Time zone" error={zoneError}>
              <Input
                value={draft.timezone}
                list="time-zones"
                onChange={({ target }) => change({ timezone: target.value })}
              />
              <datalist id="time-zones">
                {Intl.supportedValuesOf('timeZone').map((zone) => (
                  <option key={zone} value={zone} />
                ))}
              </datalist>
            </Field>
            <Field label="Description" className="sm:col-span-3">
              <Input
                value={draft.description ?? ''}
                maxLength={2000}
                onChange={({ target }) => change({ description: target.value || undefined })}
              />
            </Field>
          </div>
        </Card>
        <Sources dataset={dataset} />
        <DimensionRows
          value={draft.dimensions}
          nextId={nextFieldId(draft)}
          verdicts={verdicts}
          onChange={(dimensions) => change({ dimensions })}
        />
        <MeasureRows
          value={draft.measures}
          nextId={nextFieldId(draft)}
          verdicts={verdicts}
          onChange={(measures) => change({ measures })}
        />
      </fieldset>
    </>
  );
}

interface Checked {
  verdicts: Verdicts;
  /** The problems that belong to no one field. */
  general: string[];
  count: number;
  isChecking: boolean;
}

/** Asks the warehouse about the fields that are finished, as they are typed. */
function useCheck(draft: Draft, savedTypes: TypedField[], mayCheck: boolean): Checked {
  const unfinished = unfinishedFields(draft);
  const isFinished = ({ id }: { id: number }): boolean => !unfinished.has(id);
  const finished = { dimensions: draft.dimensions.filter(isFinished), measures: draft.measures.filter(isFinished) };
  const [input] = useDebounced(datasetOf({ ...draft, ...finished, title: undefined, description: undefined }));
  const check = useQuery(
    api.datasets.check.queryOptions({
      input: mayCheck && !timeZoneProblem(input.timezone) ? input : skipToken,
      placeholderData: keepPreviousData,
      ...ON_DEMAND,
    }),
  );

  // A draft with one problem has no types at all, so the last known ones stay.
  const [types, setTypes] = useState(savedTypes);
  if (check.data?.fields.length && check.data.fields !== types) setTypes(check.data.fields);

  const problems = check.data?.problems ?? [];
  const isOfField = (field: string | null): boolean =>
    field !== null && (Object.hasOwn(input.dimensions, field) || Object.hasOwn(input.measures, field));
  return {
    verdicts: ({ id, name }) => ({
      problem: unfinished.get(id) ?? problems.find(({ field }) => field === name)?.message,
      type: types.find((field) => field.name === name)?.type,
    }),
    general: check.error
      ? [check.error.message]
      : check.isPlaceholderData
        ? []
        : problems.filter(({ field }) => !isOfField(field)).map(({ message }) => message),
    count: unfinished.size + problems.length,
    isChecking: check.isFetching,
  };
}
