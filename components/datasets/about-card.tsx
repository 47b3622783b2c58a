'use client';

import { useId, type ReactNode } from 'react';
import { formatSeconds } from '@/components/format/numbers';
import { Card } from '@/components/ui/card';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { stalenessProblem, timeZoneProblem, type Draft } from './draft';

interface AboutCardProps {
  name: string;
  nameError: string | undefined;
  /** Only a new dataset can be named. */
  onName?: (name: string) => void;
  draft: Draft;
  onChange: (draft: Draft) => void;
  readOnly: boolean;
}

const ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone').filter((zone) => zone !== 'UTC')].map((zone) => (
  <option key={zone} value={zone} />
));

export function AboutCard({ name, nameError, onName, draft, onChange, readOnly }: AboutCardProps): ReactNode {
  const zonesId = useId();
  const change = (part: Partial<Draft>): void => onChange({ ...draft, ...part });
  const staleness = draft.maxStalenessSeconds;
  return (
    <Card title="About">
      <fieldset disabled={readOnly} className="grid min-w-0 grid-cols-2 gap-3">
        <Field label="Name" error={nameError}>
          <Input value={name} disabled={!onName} onChange={({ target }) => onName?.(target.value)} />
        </Field>
        <Field label="Title">
          <Input
            value={draft.title ?? ''}
            placeholder={name}
            maxLength={200}
            onChange={({ target }) => change({ title: target.value || undefined })}
          />
        </Field>
        <Field label="Description" className="col-span-2">
          <Input
            value={draft.description ?? ''}
            maxLength={2000}
            onChange={({ target }) => change({ description: target.value || undefined })}
          />
        </Field>
        <Field label="Time zone" error={timeZoneProblem(draft.timezone)} hint="Where days begin and end">
          <Input value={draft.timezone} list={zonesId} onChange={({ target }) => change({ timezone: target.value })} />
          <datalist id={zonesId}>{ZONES}</datalist>
        </Field>
        <Field
          label="Staleness, seconds"
          error={stalenessProblem(staleness)}
          hint={staleness ? `May lack the last ${formatSeconds(staleness)}` : 'Answers are current'}
        >
          <Input
            type="number"
            min={0}
            placeholder="0"
            value={staleness ?? ''}
            onChange={({ target }) =>
              change({ maxStalenessSeconds: target.value === '' ? undefined : target.valueAsNumber })
            }
          />
        </Field>
      </fieldset>
    </Card>
  );
}
