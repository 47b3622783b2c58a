'use client';

import { ListFilter, X } from 'lucide-react';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Popover } from '@/components/ui/popover';
import { useDebounced } from '@/components/ui/use-debounced';
import { withRange, type SavedChart } from '@/lib/charts/schema';
import type { Filter, TimeRange } from '@/lib/datasets/query-schema';
import type { SavedDataset } from '@/lib/datasets/schema';
import { FilterEditor } from './edit/filter-editor';
import { describeFilter, isComplete } from './edit/filters';
import { filtersParser, reaches } from './scope';

interface FiltersInUrl {
  value: Filter[];
  /** As they were at the last pause in typing. */
  settled: Filter[];
  onChange: (filters: Filter[]) => void;
}

export function useFiltersInUrl(): FiltersInUrl {
  const [value, setValue] = useQueryState('filters', filtersParser);
  const [settled] = useDebounced(value);
  return { value, settled, onChange: (filters) => void setValue(filters) };
}

interface SharedFiltersProps {
  filters: FiltersInUrl;
  /** The one that replaces the charts' own. Values are suggested from within it. */
  range: TimeRange | null;
  charts: Pick<SavedChart, 'query'>[];
  datasets: SavedDataset[];
  /** What else chooses the rows, such as the time range. Drawn first. */
  children: ReactNode;
}

/** Filters over saved charts, each with how many of them it reaches. */
export function SharedFilters({
  filters: { value, onChange },
  range,
  charts,
  datasets,
  children,
}: SharedFiltersProps): ReactNode {
  const used = charts.flatMap(({ query }) => datasets.find(({ name }) => name === query.dataset) ?? []);
  const all = used.flatMap(({ fields }) => fields).filter(({ role }) => role === 'dimension');
  const fields = [...new Map(all.map((field) => [field.name, field])).values()];

  return (
    <div role="group" aria-label="Shared filters" className="flex flex-wrap items-center gap-2">
      {children}
      <Popover trigger={<Button icon={ListFilter}>Filter</Button>} label="Edit filters" className="w-96">
        <FilterEditor
          fields={fields}
          value={value}
          onChange={onChange}
          scopeOf={(field) => {
            const owner = used.find((dataset) => reaches({ field }, dataset.fields));
            const query = charts.find((chart) => chart.query.dataset === owner?.name)?.query;
            return query && { dataset: query.dataset, time: withRange(query, range).time };
          }}
          hint="They are kept in the address, and change no saved chart."
        />
      </Popover>
      {value.map((filter, index) => {
        const text = describeFilter(filter, fields);
        const reached = used.filter((dataset) => reaches(filter, dataset.fields)).length;
        return (
          <span key={index} className="flex h-8 max-w-full items-center gap-1.5 rounded-md bg-subtle pl-2 text-xs">
            <span className="truncate font-medium" title={text}>
              {text}
            </span>
            <span className="whitespace-nowrap text-muted empty:hidden">
              {!isComplete(filter)
                ? 'needs a value'
                : reached < used.length && `on ${reached} of ${used.length} charts`}
            </span>
            <Button
              variant="ghost"
              size="sm"
              icon={X}
              aria-label={`Remove the filter ${text}`}
              onClick={() => onChange(value.toSpliced(index, 1))}
            />
          </span>
        );
      })}
    </div>
  );
}
