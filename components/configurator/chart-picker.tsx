'use client';

import { Zap } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { shows } from '@/components/charts/edit/placement';
import { hottestFirst, waitedMs } from '@/components/charts/heat';
import { newChartHref } from '@/components/charts/hrefs';
import { formatCount, formatMs } from '@/components/format/numbers';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Checkbox } from '@/components/ui/checkbox';
import { SearchInput } from '@/components/ui/input';
import { matchesSearch } from '@/components/ui/search';
import { EmptyState } from '@/components/ui/states';
import { HEAT_DAYS, type Heat, type SavedChart, type SavedDashboard } from '@/lib/charts/schema';
import { pick } from './pick';

const MAX_WITHOUT_SEARCH = 16;

interface ChartPickerProps {
  charts: SavedChart[];
  dashboards: SavedDashboard[];
  value: string[];
  onChange: (names: string[]) => void;
}

export function ChartPicker({ charts, dashboards, value, onChange }: ChartPickerProps): ReactNode {
  const [search, setSearch] = useState('');
  // Heat moves with every query, and rows must not move under the cursor.
  const [order] = useState(() => new Map(hottestFirst(charts).map(({ name }, rank) => [name, rank])));
  const rankOf = (chart: SavedChart | undefined): number => (chart && order.get(chart.name)) ?? order.size;
  const ranked = charts.toSorted((a, b) => rankOf(a) - rankOf(b));
  const peak = Math.max(1, ...charts.map(({ heat }) => waitedMs(heat)));
  const isPicked = ({ name }: SavedChart): boolean => value.includes(name);
  const [first] = useState(value[0]);

  const groups = [
    ...dashboards.map((dashboard) => ({ ...dashboard, members: ranked.filter(({ name }) => shows(dashboard, name)) })),
    {
      name: '',
      title: 'Templates',
      members: ranked.filter(({ name }) => !dashboards.some((one) => shows(one, name))),
    },
  ]
    .map(({ name, title, members }) => ({
      name,
      title,
      members: members.filter((chart) => matchesSearch(search, [title, chart.title])),
    }))
    .filter(({ members }) => members.length > 0)
    .map((group) => ({
      ...group,
      rank: group.members.some(({ name }) => name === first) ? -1 : rankOf(group.members[0]),
    }))
    .sort((a, b) => a.rank - b.rank);

  return (
    <Card flush title="Charts" description={`By time taken in the last ${HEAT_DAYS} days`}>
      {charts.length > MAX_WITHOUT_SEARCH && (
        <SearchInput
          aria-label="Search charts"
          className="mx-4 mt-3"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      {charts.length === 0 && (
        <EmptyState title="No charts yet" action={<ButtonLink href={newChartHref()}>New chart</ButtonLink>}>
          A chart tells what a rollup must hold.
        </EmptyState>
      )}
      {charts.length > 0 && groups.length === 0 && <EmptyState title={`No chart matches "${search}"`} />}
      <div className="max-h-72 divide-y overflow-y-auto md:max-h-[calc(100dvh-13.5rem)]">
        {groups.map(({ name, title, members }) => (
          <div key={name} role="group" aria-label={title} className="flex flex-col gap-2 px-4 py-3">
            <Checkbox
              label={title}
              aria-label={`${title}: all charts`}
              className="font-semibold"
              checked={members.every(isPicked) || (members.some(isPicked) && 'indeterminate')}
              onCheckedChange={(checked) => onChange(pick(charts, value, members, checked))}
            />
            {members.map((chart) => (
              <Checkbox
                key={chart.name}
                label={chart.title}
                hint={<HeatLine heat={chart.heat} peak={peak} />}
                className="wrap-anywhere"
                checked={isPicked(chart)}
                onCheckedChange={(checked) => onChange(pick(charts, value, [chart], checked))}
              />
            ))}
          </div>
        ))}
      </div>
    </Card>
  );
}

function HeatLine({ heat, peak }: { heat: Heat; peak: number }): ReactNode {
  if (heat.queries === 0) return 'Not opened lately';
  const isServed = heat.lastRoute === 'rollup' || heat.lastRoute === 'hybrid';
  return (
    <span className="flex items-center gap-1 whitespace-nowrap tabular-nums">
      {formatCount(heat.queries, 'query', 'queries')} · {formatMs(heat.meanMs)}
      {isServed && (
        <span role="img" aria-label="Last answered by a rollup" title="Last answered by a rollup">
          <Zap aria-hidden className="size-3 text-good" />
        </span>
      )}
      <span aria-hidden className="ml-auto h-1 w-10 rounded-full bg-line">
        <span
          className="block h-full min-w-1 rounded-full bg-warn-fill"
          style={{ width: `${(waitedMs(heat) / peak) * 100}%` }}
        />
      </span>
    </span>
  );
}
