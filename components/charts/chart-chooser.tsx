'use client';

import { useState, type ReactElement, type ReactNode } from 'react';
import { ChoiceList } from '@/components/ui/choice-list';
import { SearchInput } from '@/components/ui/input';
import { Popover } from '@/components/ui/popover';
import { matchesSearch } from '@/components/ui/search';
import type { SavedChart } from '@/lib/charts/schema';
import { CHART_LOOKS } from './chart-types';

interface ChartChooserProps {
  trigger: ReactElement;
  /** What the charts are, in the plural. */
  label: string;
  charts: SavedChart[];
  /** What to do when there is none. */
  empty: string;
  onChoose: (chart: SavedChart) => void;
}

export function ChartChooser({ trigger, label, charts, empty, onChoose }: ChartChooserProps): ReactNode {
  const [open, setOpen] = useState(false);
  const [search, setSearch] = useState('');
  const found = charts.filter(({ title, query }) => matchesSearch(search, [title, query.dataset]));
  return (
    <Popover trigger={trigger} label={label} align="end" open={open} onOpenChange={setOpen} className="p-1">
      {charts.length > 0 && (
        <SearchInput
          aria-label={`Search ${label.toLowerCase()}`}
          className="m-1"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      <ChoiceList
        value={undefined}
        choices={found.map(({ name, title, type, query }) => ({
          value: name,
          label: title,
          hint: `${CHART_LOOKS[type].label} · ${query.dataset}`,
        }))}
        onChoose={(name) => {
          const chosen = found.find((chart) => chart.name === name);
          if (chosen) onChoose(chosen);
          setOpen(false);
        }}
      />
      {found.length === 0 && (
        <p className="p-2 text-muted">{charts.length > 0 ? `None matches "${search}".` : empty}</p>
      )}
    </Popover>
  );
}
