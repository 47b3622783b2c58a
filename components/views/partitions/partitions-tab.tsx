'use client';

import { CircleCheck, Grid3x3 } from 'lucide-react';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { formatNumber, UNKNOWN } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { QueryState } from '@/components/ui/query-state';
import { Segmented } from '@/components/ui/segmented';
import { EmptyState } from '@/components/ui/states';
import { useTickBoxes } from '@/components/ui/tick-boxes';
import { VirtualTable, type Column } from '@/components/ui/virtual-table';
import { AcceptedBy } from '@/components/verify/accepted-by';
import { STANDING_LOOKS } from '@/components/verify/standing';
import type { ViewDetail } from '@/lib/api/contract/views';
import type { PartitionDiff } from '@/lib/monitor/schema';
import { useAllPartitions } from '../queries';
import { HeatmapLegend, Heatmaps } from './heatmap';
import { sortPartitions } from './heatmap-layout';
import { PARTITION_LOOKS } from './partition-looks';
import { PartitionActions } from './partition-actions';
import { VersionCell } from './version-cell';

export function PartitionsTab({ view }: { view: ViewDetail }): ReactNode {
  return (
    <QueryState query={useAllPartitions(view)}>
      {(partitions) =>
        partitions.length === 0 ? (
          <Card>
            <EmptyState icon={Grid3x3} title="There are no partitions to compare">
              {view.kind === 'async'
                ? `The engine lists none for this view. ${view.health === 'fresh' ? '' : view.reason}`
                : 'Its sources are empty, or are not MergeTree tables that this connection can see.'}
            </EmptyState>
          </Card>
        ) : (
          <>
            <Card title="Source partitions" actions={<HeatmapLegend partitions={partitions} />}>
              <Heatmaps partitions={partitions} />
            </Card>
            <Differences view={view} partitions={partitions} />
          </>
        )
      }
    </QueryState>
  );
}

function keyOf({ table, partitionId }: PartitionDiff): string {
  return `${partitionId} ${table}`;
}

function Affected({ partition: { state, targetPartitions } }: { partition: PartitionDiff }): ReactNode {
  if (state === 'fresh' && targetPartitions === null) return UNKNOWN;
  const text = targetPartitions?.map((id) => (id === 'all' ? 'whole table' : id)).join(', ') ?? 'any';
  return <span title={text}>{text || 'none'}</span>;
}

const COLUMNS: Column<PartitionDiff>[] = [
  {
    key: 'partition',
    header: 'Partition',
    className: 'w-36',
    cell: ({ table, partitionId, versions }) => (
      <div title={`${versions?.partition ?? partitionId} of ${table}`} className="*:truncate">
        <div className="font-medium tabular-nums">{partitionId}</div>
        <div className="text-xs text-muted">{table}</div>
      </div>
    ),
  },
  {
    key: 'state',
    header: 'State',
    className: 'w-24',
    cell: ({ state, drifted, accepted }) => {
      const { tone, label } = drifted
        ? STANDING_LOOKS.drift
        : accepted
          ? STANDING_LOOKS.accepted
          : PARTITION_LOOKS[state];
      return <Badge tone={tone}>{label}</Badge>;
    },
  },
  {
    key: 'reason',
    header: 'Why',
    cell: ({ reason, accepted }) =>
      accepted ? (
        <AcceptedBy acceptance={accepted} />
      ) : (
        <span title={reason ?? undefined} className="line-clamp-2 text-xs whitespace-normal">
          {reason}
        </span>
      ),
  },
  { key: 'then', header: 'Rows then', className: 'w-27', numeric: true, cell: (row) => formatNumber(row.rowsThen) },
  { key: 'now', header: 'Rows now', className: 'w-27', numeric: true, cell: (row) => formatNumber(row.rowsNow) },
  { key: 'since', header: 'Since', className: 'w-26', cell: (row) => <RelativeTime at={row.since} /> },
  { key: 'affects', header: 'Target partitions', className: 'w-34', cell: (row) => <Affected partition={row} /> },
];

const VERSION_COLUMNS: Column<PartitionDiff>[] = [
  {
    key: 'then',
    header: 'Version then',
    className: 'w-40',
    cell: (row) => <VersionCell version={row.versions?.before} />,
  },
  { key: 'now', header: 'Version now', className: 'w-40', cell: (row) => <VersionCell version={row.versions?.now} /> },
];

/** The engine gives versions instead of rows. */
const ASYNC_COLUMNS = COLUMNS.map((column) => VERSION_COLUMNS.find(({ key }) => key === column.key) ?? column);

const SCOPES = [
  { value: 'differing', label: 'Not fresh' },
  { value: 'all', label: 'All' },
] as const;
const scopeParser = parseAsStringLiteral(SCOPES.map(({ value }) => value)).withDefault('differing');

function Differences({ view, partitions }: { view: ViewDetail; partitions: PartitionDiff[] }): ReactNode {
  const [scope, setScope] = useQueryState('show', scopeParser);
  const rows = sortPartitions(
    partitions.filter(({ state, accepted }) => scope === 'all' || state !== 'fresh' || accepted),
  );
  const { column, selected } = useTickBoxes(rows, keyOf, ({ table, partitionId }) => `${partitionId} of ${table}`);
  const isAsync = view.kind === 'async';

  return (
    <Card
      title="Differences"
      description={
        isAsync
          ? "The engine's version of each partition at the last refresh, and now"
          : 'Source rows when the view last had all of them, and now'
      }
      actions={
        <>
          {!isAsync && <PartitionActions view={view} partitions={partitions} selected={selected} />}
          <Segmented
            label="Partitions to list"
            value={scope}
            onChange={(next) => void setScope(next)}
            options={SCOPES}
          />
        </>
      }
      flush
    >
      {rows.length === 0 ? (
        <EmptyState icon={CircleCheck} title="No source partition differs">
          List all of them to{' '}
          {isAsync ? 'see their versions' : `verify ${view.kind === 'managed' ? 'or rebuild ' : ''}some anyway`}.
        </EmptyState>
      ) : (
        <VirtualTable
          label="Partitions"
          columns={isAsync ? ASYNC_COLUMNS : [column, ...COLUMNS]}
          rows={rows}
          keyOf={keyOf}
          rowHeight={46}
          className="min-w-232"
          frameClassName="max-h-128"
        />
      )}
    </Card>
  );
}
