'use client';

import type { ReactNode } from 'react';
import { FindingsCell } from '@/components/findings/findings-cell';
import {
  formatBytes,
  formatCompact,
  formatMs,
  formatNumber,
  formatSeconds,
  UNKNOWN,
} from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { Sparkline } from '@/components/plot/sparkline';
import { Checkbox } from '@/components/ui/checkbox';
import { cn } from '@/components/ui/cn';
import { Tooltip } from '@/components/ui/tooltip';
import { VirtualTable, type Column } from '@/components/ui/virtual-table';
import type { ListedView } from '@/lib/api/contract/views';
import { countStale, isDescending, lagShare, type SortKey, type ViewRow } from './arrange';
import { kindLook } from './kinds';
import { ViewHealth } from './view-health';
import { ViewLink } from './view-link';

function Lines({ below, children }: { below: ReactNode; children: ReactNode }): ReactNode {
  return (
    <>
      <div className="truncate">{children}</div>
      <div className="truncate text-xs text-muted">{below}</div>
    </>
  );
}

function LastRun({ view: { lastRun, running } }: { view: ListedView }): ReactNode {
  if (running) return <span className="text-info">Running</span>;
  if (!lastRun) return <span className="text-muted">None seen</span>;
  const outcome = lastRun.status === 'succeeded' ? `took ${formatMs(lastRun.durationMs)}` : lastRun.status;
  return (
    <Lines below={<span className={cn(lastRun.status === 'failed' && 'text-bad')}>{outcome}</span>}>
      <RelativeTime at={lastRun.startedAt} />
    </Lines>
  );
}

function NextRun({ view }: { view: ListedView }): ReactNode {
  if (view.nextRunAt === null) {
    const when = view.kind === 'incremental' ? 'on insert' : view.schedule;
    return (
      <span title={when ?? undefined} className="line-clamp-2 text-xs whitespace-normal text-muted">
        {view.health === 'paused' || view.halted ? 'not scheduled' : (when ?? UNKNOWN)}
      </span>
    );
  }
  return (
    <Lines below={<span title={view.schedule ?? undefined}>{view.schedule}</span>}>
      <RelativeTime at={view.nextRunAt} upcoming />
    </Lines>
  );
}

function columnsFor(unused: ReadonlySet<string>): Column<ViewRow, SortKey>[] {
  return [
    {
      key: 'name',
      header: 'View',
      cell: (view) => (
        <Lines
          below={[
            kindLook(view).label,
            view.halted && 'halted',
            view.routingStopped && 'not routed',
            unused.has(view.id) && 'unused',
          ]
            .filter(Boolean)
            .join(' · ')}
        >
          <ViewLink id={view.id} oneLine className="-outline-offset-2" />
        </Lines>
      ),
    },
    {
      key: 'health',
      header: 'Health',
      className: 'w-24',
      cell: (view) => (
        <Tooltip content={view.reason}>
          <div className="w-fit">
            <ViewHealth view={view} />
          </div>
        </Tooltip>
      ),
    },
    {
      key: 'lag',
      header: 'Lag',
      hint: 'The age of the oldest source change that it lacks. Sorts by its share of the target',
      className: 'w-23',
      numeric: true,
      cell: (view) => (
        <Lines below={`target ${formatSeconds(view.targetLagSeconds)}`}>
          <span className={cn((lagShare(view) ?? 0) > 1 && 'font-medium text-warn')}>
            {formatSeconds(view.lagSeconds)}
          </span>
        </Lines>
      ),
    },
    {
      key: 'partitions',
      header: 'Stale',
      hint: 'Source partitions that have changed since it was built from them',
      className: 'w-15',
      numeric: true,
      cell: (view) => (
        <Lines below={`of ${formatNumber(view.totalPartitions)}`}>{formatNumber(countStale(view))}</Lines>
      ),
    },
    { key: 'lastRun', header: 'Last run', className: 'w-23', cell: (view) => <LastRun view={view} /> },
    { key: 'nextRun', header: 'Next run', className: 'w-28', cell: (view) => <NextRun view={view} /> },
    {
      key: 'size',
      header: 'Size',
      className: 'w-20',
      numeric: true,
      cell: (view) => (
        <Lines below={view.rows !== null && `${formatCompact(view.rows)} ${view.rows === 1 ? 'row' : 'rows'}`}>
          {formatBytes(view.bytes)}
        </Lines>
      ),
    },
    {
      key: 'reads',
      header: 'Reads',
      hint: 'In the last 24 hours, or in as much query log as there is',
      className: 'w-23',
      numeric: true,
      cell: (view) => (
        <span className="flex items-center justify-end gap-2">
          {formatCompact(view.reads)}
          <Sparkline values={view.readsSparkline} />
        </span>
      ),
    },
    {
      key: 'findings',
      header: 'Findings',
      hint: 'Faults of its definition that are not dismissed. Sorts by the worst',
      className: 'w-20',
      cell: ({ id, findings }) => <FindingsCell view={id} counts={findings} />,
    },
    {
      key: 'owner',
      header: 'Owner',
      className: 'w-20',
      cell: ({ owner }) =>
        owner ? <span title={owner.name}>{owner.name}</span> : <span className="text-muted">Nobody</span>,
    },
  ];
}

interface ViewsTableProps {
  views: readonly ViewRow[];
  unused: ReadonlySet<string>;
  selected: ReadonlySet<string>;
  onSelect: (ids: ReadonlySet<string>) => void;
  sort: SortKey;
  reversed: boolean;
  onSort: (key: SortKey) => void;
}

function selectionColumn({ views, selected, onSelect }: ViewsTableProps): Column<ViewRow, 'select'> {
  return {
    key: 'select',
    header: 'Select',
    className: 'w-9',
    control: (
      <>
        <span className="sr-only">Select</span>
        <Checkbox
          aria-label="Select all views"
          checked={selected.size === views.length || (selected.size > 0 && 'indeterminate')}
          onCheckedChange={(checked) => onSelect(new Set(checked ? views.map(({ id }) => id) : []))}
        />
      </>
    ),
    cell: ({ id }) => (
      <Checkbox
        aria-label={`Select ${id}`}
        checked={selected.has(id)}
        onCheckedChange={(checked) =>
          onSelect(new Set(checked ? [...selected, id] : [...selected].filter((other) => other !== id)))
        }
      />
    ),
  };
}

export function ViewsTable(props: ViewsTableProps): ReactNode {
  const { views, unused, sort, reversed, onSort } = props;
  return (
    <VirtualTable<ViewRow, SortKey | 'select'>
      label="Views"
      columns={[selectionColumn(props), ...columnsFor(unused)]}
      rows={views}
      keyOf={(view) => view.id}
      rowHeight={48}
      sorting={{
        key: sort,
        descending: isDescending(sort, reversed),
        onSort: (key) => key !== 'select' && onSort(key),
      }}
      className="min-w-246 [&_tr>*:not(:first-child)]:px-2"
      frameClassName="max-h-[max(20rem,calc(100dvh-10.5rem))]"
    />
  );
}
