'use client';

import { X } from 'lucide-react';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Select } from '@/components/ui/input';
import { unique } from '@/lib/core/collections';
import type { Filter, Operator } from '@/lib/datasets/query-schema';
import type { Field } from '@/lib/datasets/schema';
import { FieldOptions } from './field-picker';
import { describeOperand, newFilter, operandOf, OPERATOR_LOOKS, OPERATORS_BY_KIND, withOperator } from './filters';
import { ListEditor } from './list-editor';
import { ValueInput, type ValueScope } from './value-input';

interface FilterEditorProps {
  fields: Field[];
  value: Filter[];
  onChange: (filters: Filter[]) => void;
  hint?: string;
  /** Where to look for the values to suggest for a dimension. */
  scopeOf?: (field: string) => ValueScope | undefined;
}

export function FilterEditor({ fields, scopeOf, ...list }: FilterEditorProps): ReactNode {
  const first = fields.find(({ kind }) => kind !== 'time') ?? fields[0];
  return (
    <ListEditor<Filter>
      label="Filters"
      noun="Filter"
      next={first ? newFilter(first) : 'The dataset has no field to filter on.'}
      {...list}
    >
      {(filter, change) => {
        const { kind = 'string', role } = fields.find(({ name }) => name === filter.field) ?? {};
        const scope = role === 'dimension' && kind !== 'time' ? scopeOf?.(filter.field) : undefined;
        return {
          controls: (
            <>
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
            </>
          ),
          below: (
            <Operands
              key={filter.field}
              filter={filter}
              kind={kind}
              source={scope && { ...scope, field: filter.field }}
              onChange={(values) => change({ ...filter, values })}
            />
          ),
        };
      }}
    </ListEditor>
  );
}

interface OperandsProps {
  filter: Filter;
  kind: Field['kind'];
  source: ComponentProps<typeof ValueInput>['source'];
  onChange: (values: Filter['values']) => void;
}

function Operands(props: OperandsProps): ReactNode {
  const { filter, kind, source, onChange } = props;
  const { operands } = OPERATOR_LOOKS[filter.op];
  if (operands === 'none') return null;
  if (operands === 'many') return <OperandList {...props} />;
  const control = {
    'aria-label': 'Value',
    value: String(filter.values[0] ?? ''),
    onChange: ({ target }: { target: { value: string } }) =>
      onChange(target.value === '' ? [] : [operandOf(target.value, kind)]),
  };
  if (kind !== 'boolean') {
    const placeholder =
      filter.values[0] === '' ? describeOperand('') : kind === 'time' ? 'YYYY-MM-DD HH:MM:SS' : 'Value';
    return <ValueInput {...control} source={source} placeholder={placeholder} onPick={(value) => onChange([value])} />;
  }
  return (
    <Select {...control}>
      <option value="">Choose</option>
      <option>true</option>
      <option>false</option>
    </Select>
  );
}

/** One at a time, since any separator could be part of a value. */
function OperandList({ filter: { values }, kind, source, onChange }: OperandsProps): ReactNode {
  const [text, setText] = useState('');

  function add(): void {
    if (text !== '') onChange(unique([...values, operandOf(text, kind)]));
    setText('');
  }

  return (
    <div className="flex flex-wrap gap-1">
      <ValueInput
        source={source}
        onPick={(value) => {
          onChange(unique([...values, value]));
          setText('');
        }}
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
          aria-label={`Remove ${describeOperand(value)}`}
          className="h-6 max-w-full"
          onClick={() => onChange(values.toSpliced(index, 1))}
        >
          <span className="truncate">{describeOperand(value)}</span>
          <X aria-hidden className="size-3 shrink-0 text-muted" />
        </Button>
      ))}
    </div>
  );
}
