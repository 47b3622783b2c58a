import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount, formatNumber } from '@/components/format/numbers';
import { Button } from './button';
import { SearchInput, Select } from './input';
import { EmptyState } from './states';

interface FilterBarProps {
  /** What is listed, in the singular. */
  noun: string;
  search: { label: string; placeholder: string; value: string; onChange: (value: string) => void };
  matching: number;
  total: number;
  /** Drawn at the right, before the count. */
  actions?: ReactNode;
  /** The other filters. */
  children: ReactNode;
}

export function FilterBar({ noun, search, matching, total, actions, children }: FilterBarProps): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-2">
      <SearchInput
        aria-label={search.label}
        placeholder={search.placeholder}
        value={search.value}
        onChange={(event) => search.onChange(event.target.value)}
        className="w-full sm:w-64"
      />
      {children}
      <div className="ml-auto flex flex-wrap items-center justify-end gap-2">
        {actions}
        <span role="status" className="text-xs text-muted tabular-nums">
          {matching < total && `${formatNumber(matching)} of `}
          {formatCount(total, noun)}
        </span>
      </div>
    </div>
  );
}

interface FilterSelectProps<T> {
  label: string;
  /** Null lets everything through. */
  value: T | null;
  options: readonly T[];
  labelOf?: (option: T) => string;
  onChange: (value: T | null) => void;
}

export function FilterSelect<T extends string>(props: FilterSelectProps<T>): ReactNode {
  const { label, value, options, labelOf = String, onChange } = props;
  return (
    <Select
      aria-label={label}
      value={value ?? ''}
      onChange={({ target }) => onChange(options.find((option) => option === target.value) ?? null)}
    >
      <option value="">Any {label.toLowerCase()}</option>
      {options.map((option) => (
        <option key={option} value={option}>
          {labelOf(option)}
        </option>
      ))}
    </Select>
  );
}

export function NoMatch({ noun, onClear }: { noun: string; onClear: () => void }): ReactNode {
  return (
    <EmptyState icon={SearchX} title={`No ${noun} matches`} action={<Button onClick={onClear}>Clear filters</Button>} />
  );
}
