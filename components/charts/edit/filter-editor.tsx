'use client';

import { Plus, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Fieldset } from '@/components/ui/fieldset';
import { Input, Select } from '@/components/ui/input';
import { unique } from '@/lib/core/collections';
import type { Filter, Operator } from '@/lib/datasets/query-schema';
import type { Field } from '@/lib/datasets/schema';
import { FieldOptions } from './field-picker';
import { newFilter, operandOf, OPERATOR_LOOKS, OPERATORS_BY_KIND, withOperator } from './filters';

interface FilterEditorProps {
  fields: Field[];
  value: Filter[];
  onChange: (filters: Filter[]) => void;
  hint?: string;
}

export function FilterEditor({ fields, value, onChange, hint }: FilterEditorProps): ReactNode {
  const first = fields.find(({ kind }) => kind !== 'time') ?? fields[0];
  return (
    <Fieldset label="Filters" hint={value.length > 0 && hint}>
      {value.map((filter, index) => {
        const kind = fields.find(({ name }) => name === filter.field)?.kind ?? 'string';
        const change = (next: Filter): void => onChange(value.with(index, next));
        return (
          <div
            key={index}
            role="group"
            aria-label={`Filter ${index + 1}`}
            className="grid grid-cols-[3fr_2fr_auto] items-center gap-1.5 rounded-md border bg-canvas p-1.5"
          >
            <Select
              aria-label="Field"
              value={filter.field}
              onChange={(event) =>
                change(
                  newFilter(fields.find(({ name }) => name === event.target.value) ?? { name: filter.field, kind }),
                )
              }
            >
              <FieldOptions fields={fields} chosen={filter.field} />
            </Select>
            <Select
              aria-label="Operator"
              value={filter.op}
              onChange={(event) => change(withOperator(filter, event.target.value as Operator))}
            >
              {unique([...OPERATORS_BY_KIND[kind], filter.op]).map((op) => (
                <option key={op} value={op}>
                  {OPERATOR_LOOKS[op].label}
                </option>
              ))}
            </Select>
            <Button
              variant="ghost"
              size="sm"
              icon={X}
              aria-label="Remove filter"
              onClick={() => onChange(value.toSpliced(index, 1))}
            />
            <div className="col-span-3 empty:hidden">
              <Operands filter={filter} kind={kind} onChange={(values) => change({ ...filter, values })} />
            </div>
          </div>
        );
      })}
      <Button
        size="sm"
        icon={Plus}
        className="self-start"
        disabledReason={first ? null : 'The dataset has no field to filter on.'}
        onClick={() => first && onChange([...value, newFilter(first)])}
      >
        Add filter
      </Button>
    </Fieldset>
  );
}

interface OperandsProps {
  filter: Filter;
  kind: Field['kind'];
  onChange: (values: Filter['values']) => void;
}

function Operands({ filter, kind, onChange }: OperandsProps): ReactNode {
  const { operands } = OPERATOR_LOOKS[filter.op];
  if (operands === 'none') return null;
  if (operands === 'many') return <OperandList filter={filter} kind={kind} onChange={onChange} />;
  const control = {
    'aria-label': 'Value',
    value: String(filter.values[0] ?? ''),
    onChange: ({ target }: { target: { value: string } }) =>
      onChange(target.value === '' ? [] : [operandOf(target.value, kind)]),
  };
  if (kind !== 'boolean') return <Input {...control} placeholder={kind === 'time' ? 'YYYY-MM-DD HH:MM:SS' : 'Value'} />;
  return (
    <Select {...control}>
      <option value="">Choose</option>
      <option>true</option>
      <option>false</option>
    </Select>
  );
}

/** One at a time, since any separator could be part of a value. */
function OperandList({ filter: { values }, kind, onChange }: OperandsProps): ReactNode {
  const [text, setText] = useState('');

  function add(): void {
    if (text !== '') onChange(unique([...values, operandOf(text, kind)]));
    setText('');
  }

  return (
    <div className="flex flex-wrap gap-1">
      <Input
        aria-label="Add a value"
        placeholder="Type a value, then Enter"
        value={text}
        onChange={(event) => setText(event.target.value)}
        onBlur={add}
        onKeyDown={(event) => event.key === 'Enter' && add()}
      />
      {values.map((value, index) => (
        <Button
          key={index}
          size="sm"
          aria-label={`Remove ${String(value)}`}
          className="h-6 max-w-full"
          onClick={() => onChange(values.toSpliced(index, 1))}
        >
          <span className="truncate">{String(value)}</span>
          <X aria-hidden className="size-3 shrink-0 text-muted" />
        </Button>
      ))}
    </div>
  );
}
