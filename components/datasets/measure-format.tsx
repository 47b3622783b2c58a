'use client';

import { Hash } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import { Popover } from '@/components/ui/popover';
import { FORMATS, type Measure } from '@/lib/datasets/schema';
import type { DraftField } from './draft';

interface MeasureFormatProps {
  measure: DraftField<Measure>;
  onChange: (measure: DraftField<Measure>) => void;
}

export function MeasureFormat({ measure, onChange }: MeasureFormatProps): ReactNode {
  const label = `Format of ${measure.name || 'new measure'}`;
  const isSet = Boolean(measure.format ?? measure.unit);
  return (
    <Popover
      label={label}
      align="end"
      className="grid grid-cols-2 gap-3"
      trigger={<Button variant={isSet ? 'secondary' : 'ghost'} size="sm" icon={Hash} aria-label={label} />}
    >
      <Field label="Format">
        <Select
          className="*:capitalize"
          value={measure.format ?? 'number'}
          onChange={({ target }) => onChange({ ...measure, format: FORMATS.find((format) => format === target.value) })}
        >
          {FORMATS.map((format) => (
            <option key={format}>{format}</option>
          ))}
        </Select>
      </Field>
      <Field label="Unit" hint={measure.format === 'currency' ? 'An ISO code, such as EUR' : undefined}>
        <Input
          maxLength={20}
          value={measure.unit ?? ''}
          onChange={({ target }) => onChange({ ...measure, unit: target.value || undefined })}
        />
      </Field>
    </Popover>
  );
}
