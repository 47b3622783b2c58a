'use client';

import type { ReactNode } from 'react';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import { MAX_LIMIT, type Query } from '@/lib/datasets/query-schema';
import type { Field as DatasetField } from '@/lib/datasets/schema';
import { withRange } from '../prepare/time-range';
import { RangePicker } from '../range-picker';
import { FieldOptions, FieldPicker } from './field-picker';
import { FilterEditor } from './filter-editor';
import { labelOf } from './filters';
import { changeQuery, outputsOf } from './query-draft';
import { TimeFields } from './time-fields';

interface QueryEditorProps {
  fields: DatasetField[];
  value: Query;
  onChange: (query: Query) => void;
}

export function QueryEditor({ fields, value, onChange }: QueryEditorProps): ReactNode {
  const change = (part: Partial<Query>): void => onChange(changeQuery(value, part));
  const measureFields = fields.filter(({ role }) => role === 'measure');
  const [order, ...laterOrders] = value.orderBy;

  return (
    <>
      <FieldPicker
        label="Measures"
        fields={measureFields}
        value={value.measures}
        onChange={(measures) => change({ measures })}
      />
      <div className="flex flex-col gap-2">
        <TimeFields
          fields={fields}
          value={value.time}
          noGrainLabel="Only filter"
          onChange={(time) => change({ time: time && { ...value.time, ...time } })}
        />
        {value.time && <RangePicker value={value.time} onChange={(range) => onChange(withRange(value, range))} />}
      </div>
      <FieldPicker
        label="Dimensions"
        fields={fields.filter(({ role, name }) => role === 'dimension' && name !== value.time?.field)}
        value={value.dimensions}
        onChange={(dimensions) => change({ dimensions })}
      />
      <FilterEditor
        fields={fields}
        value={value.filters}
        onChange={(filters) => change({ filters })}
        hint={
          value.filters.some(({ field }) => measureFields.some(({ name }) => name === field))
            ? 'A filter on a measure applies after aggregation.'
            : undefined
        }
      />
      <div className="grid grid-cols-[5fr_5fr_3fr] gap-2">
        <Field label="Order by">
          <Select
            value={order?.field ?? ''}
            onChange={({ target: { value: field } }) =>
              change({
                orderBy: field
                  ? [
                      { field, direction: order?.direction ?? 'desc' },
                      ...laterOrders.filter((later) => later.field !== field),
                    ]
                  : [],
              })
            }
          >
            <option value="">Default</option>
            <FieldOptions fields={outputsOf(value).map((name) => ({ name, label: labelOf(name, fields) }))} />
          </Select>
        </Field>
        <Field label="Direction">
          <Select
            disabled={!order}
            value={order?.direction ?? 'asc'}
            onChange={({ target }) =>
              order &&
              change({ orderBy: [{ ...order, direction: target.value === 'asc' ? 'asc' : 'desc' }, ...laterOrders] })
            }
          >
            <option value="asc">Ascending</option>
            <option value="desc">Descending</option>
          </Select>
        </Field>
        <Field label="Limit">
          <Input
            type="number"
            min={1}
            max={MAX_LIMIT}
            placeholder="None"
            value={value.limit ?? ''}
            onChange={({ target }) => change({ limit: target.value === '' ? undefined : target.valueAsNumber })}
          />
        </Field>
      </div>
    </>
  );
}
