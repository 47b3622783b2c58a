import type { ReactNode } from 'react';
import { Field } from '@/components/ui/field';
import { Select } from '@/components/ui/input';
import { GRAINS, type Grain } from '@/lib/datasets/query-schema';
import type { Field as DatasetField } from '@/lib/datasets/schema';
import { FieldOptions } from './field-picker';

interface Time {
  field: string;
  grain?: Grain;
}

interface TimeFieldsProps {
  fields: DatasetField[];
  value: Time | undefined;
  onChange: (time: Time | undefined) => void;
  /** What having no grain is called. Without it, a grain is required. */
  noGrainLabel?: string;
}

export function TimeFields({ fields, value, onChange, noGrainLabel }: TimeFieldsProps): ReactNode {
  return (
    <div className="grid grid-cols-2 gap-2">
      <Field label="Time field">
        <Select
          value={value?.field ?? ''}
          onChange={({ target }) =>
            onChange(target.value ? { field: target.value, grain: value ? value.grain : 'day' } : undefined)
          }
        >
          <option value="">None</option>
          <FieldOptions
            fields={fields.filter(({ role, kind }) => role === 'dimension' && kind === 'time')}
            chosen={value?.field}
          />
        </Select>
      </Field>
      <Field label="Grain">
        <Select
          disabled={!value}
          value={value?.grain ?? ''}
          onChange={({ target }) =>
            value && onChange({ field: value.field, grain: GRAINS.find((grain) => grain === target.value) })
          }
        >
          {(!value || noGrainLabel) && <option value="">{value ? noGrainLabel : 'Needs a time field'}</option>}
          {GRAINS.map((grain) => (
            <option key={grain} value={grain}>
              By {grain}
            </option>
          ))}
        </Select>
      </Field>
    </div>
  );
}
