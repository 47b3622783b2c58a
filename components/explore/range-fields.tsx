'use client';

import { useId, useState, type ComponentProps, type ReactNode } from 'react';
import { Disclosure } from '@/components/ui/disclosure';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import type { Query } from '@/lib/datasets/query-schema';

type Time = NonNullable<Query['time']>;

interface RangeFieldsProps {
  value: Time;
  /** The dataset's. */
  zone: string;
  onChange: (time: Time) => void;
}

/** The range as the API takes it, for what the picker's presets and whole days cannot say. */
export function RangeFields({ value, zone, onChange }: RangeFieldsProps): ReactNode {
  const zonesId = useId();
  const [startsOpen] = useState(value.timezone !== undefined);
  const bind = (key: 'from' | 'to' | 'last' | 'timezone', replaced: Partial<Time> = {}): ComponentProps<'input'> => ({
    value: value[key] ?? '',
    autoComplete: 'off',
    onChange: ({ target }) => onChange({ ...value, ...replaced, [key]: target.value || undefined }),
  });
  return (
    <Disclosure label="Exact range and time zone" open={startsOpen}>
      <div className="grid grid-cols-2 gap-2">
        <Field label="From">
          <Input {...bind('from', { last: undefined })} placeholder="YYYY-MM-DD HH:MM" />
        </Field>
        <Field label="To (exclusive)">
          <Input {...bind('to', { last: undefined })} placeholder="YYYY-MM-DD HH:MM" />
        </Field>
        <Field label="Or the last">
          <Input {...bind('last', { from: undefined, to: undefined })} placeholder="90m, 36h or 14d" />
        </Field>
        <Field label="Time zone">
          <Input {...bind('timezone')} list={zonesId} placeholder={zone} />
        </Field>
        <datalist id={zonesId}>
          {Intl.supportedValuesOf('timeZone').map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      </div>
    </Disclosure>
  );
}
