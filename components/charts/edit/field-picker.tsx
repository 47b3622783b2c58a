'use client';

import { Check, Plus } from 'lucide-react';
import { Checkbox } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { Fieldset } from '@/components/ui/fieldset';
import { SearchInput } from '@/components/ui/input';
import { matchesSearch } from '@/components/ui/search';
import type { Field } from '@/lib/datasets/schema';

const MAX_IN_SIGHT = 14;

type Choice = Pick<Field, 'name' | 'label'>;

/** With those chosen that are not on offer, such as a field that the dataset has lost, so that they can be dropped. */
function withChosen(fields: readonly Choice[], chosen: readonly string[]): Choice[] {
  const others = chosen.filter((name) => name !== '' && !fields.some((field) => field.name === name));
  return [...fields, ...others.map((name) => ({ name, label: name }))];
}

interface FieldPickerProps {
  label: string;
  hint?: string;
  fields: readonly Choice[];
  /** In the order of picking. */
  value: string[];
  onChange: (names: string[]) => void;
}

export function FieldPicker({ label, hint, fields, value, onChange }: FieldPickerProps): ReactNode {
  const [search, setSearch] = useState('');
  const all = withChosen(fields, value);
  const found = all.filter((field) => matchesSearch(search, [field.name, field.label]));
  const offered = new Set(found.slice(0, MAX_IN_SIGHT));
  const shown = all.filter((field) => offered.has(field) || value.includes(field.name));
  const hidden = found.filter((field) => !shown.includes(field)).length;

  return (
    <Fieldset label={label} hint={hidden > 0 ? `${hidden} more: search to find them.` : hint}>
      {all.length > MAX_IN_SIGHT && (
        <SearchInput
          aria-label={`Search ${label.toLowerCase()}`}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      <div className="flex flex-wrap gap-1">
        {shown.map(({ name, label }) => {
          const Mark = value.includes(name) ? Check : Plus;
          return (
            <Checkbox.Root
              key={name}
              checked={value.includes(name)}
              onCheckedChange={(checked) =>
                onChange(checked ? [...value, name] : value.filter((other) => other !== name))
              }
              className="flex h-6 max-w-full items-center gap-1 rounded-md border pr-2 pl-1.5 text-xs text-muted hover:border-line-strong data-[state=checked]:border-accent/30 data-[state=checked]:bg-accent-soft data-[state=checked]:text-accent"
            >
              <Mark aria-hidden className="size-3 shrink-0" />
              <span className="truncate">{label}</span>
            </Checkbox.Root>
          );
        })}
        {shown.length === 0 && <span className="text-xs text-muted">None</span>}
      </div>
    </Fieldset>
  );
}

/** The options of a Select. */
export function FieldOptions({ fields, chosen = '' }: { fields: readonly Choice[]; chosen?: string }): ReactNode {
  return withChosen(fields, [chosen]).map(({ name, label }) => (
    <option key={name} value={name}>
      {label}
    </option>
  ));
}
