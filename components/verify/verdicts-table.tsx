'use client';

import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { formatCount, formatNumber } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { Segmented } from '@/components/ui/segmented';
import { useTickBoxes } from '@/components/ui/tick-boxes';
import { VirtualTable, type Column } from '@/components/ui/virtual-table';
import type { ViewDetail } from '@/lib/api/contract/views';
import { groupBy } from '@/lib/core/collections';
import type { StoredVerdict } from '@/lib/doctor/verifications/schema';
import { AcceptedBy } from './accepted-by';
import { MendButtons } from './mend-buttons';
import { detailOf, idsIn, partitionName, STANDING_LOOKS, standingOf, STANDINGS } from './standing';
import { VerifyButton } from './verify-button';

function Detail({ verdict }: { verdict: StoredVerdict }): ReactNode {
  if (verdict.accepted) return <AcceptedBy acceptance={verdict.accepted} />;
  const detail = detailOf(verdict);
  return (
    <span title={detail ?? undefined} className="line-clamp-2 text-xs whitespace-normal">
      {detail}
    </span>
  );
}

const COLUMNS: Column<StoredVerdict>[] = [
  {
    key: 'partition',
    header: 'Partition',
    className: 'w-36',
    cell: ({ partitionId }) => (
      <span title={partitionId} className="font-medium tabular-nums">
        {partitionName(partitionId)}
      </span>
    ),
  },
  {
    key: 'result',
    header: 'Result',
    className: 'w-28',
    cell: (verdict) => {
      const { tone, label } = STANDING_LOOKS[standingOf(verdict)];
      return <Badge tone={tone}>{label}</Badge>;
    },
  },
  { key: 'reason', header: 'Why', cell: (verdict) => <Detail verdict={verdict} /> },
  { key: 'at', header: 'Verified', className: 'w-28', cell: ({ verifiedAt }) => <RelativeTime at={verifiedAt} /> },
];

const keyOf = ({ partitionId }: StoredVerdict): string => partitionId;
const filterParser = parseAsStringLiteral(['all', ...STANDINGS] as const).withDefault('all');

export function VerdictsTable({ view, verdicts }: { view: ViewDetail; verdicts: StoredVerdict[] }): ReactNode {
  const [wanted, setFilter] = useQueryState('result', filterParser);
  const groups = groupBy(verdicts, standingOf);
  const present = STANDINGS.filter((standing) => groups.has(standing));
  const filter = wanted !== 'all' && groups.has(wanted) ? wanted : 'all';
  const rows = present.filter((each) => filter === 'all' || each === filter).flatMap((each) => groups.get(each) ?? []);
  const { column, selected } = useTickBoxes(rows, keyOf, keyOf);
  const options = present.map((value) => ({
    value,
    label: `${STANDING_LOOKS[value].label} ${formatNumber(groups.get(value)?.length)}`,
  }));
  return (
    <Card
      flush
      title="Verdicts by partition"
      actions={
        <>
          {selected.length > 0 && (
            <VerifyButton partitions={selected.map(keyOf)}>
              Verify {formatCount(selected.length, 'partition')}
            </VerifyButton>
          )}
          <MendButtons view={view} drifted={idsIn(selected, 'drift')} />
          {present.length > 1 && (
            <Segmented
              label="Results to list"
              value={filter}
              onChange={(next) => void setFilter(next)}
              options={[{ value: 'all', label: 'All' }, ...options]}
            />
          )}
        </>
      }
    >
      <VirtualTable
        label="Verdicts"
        columns={[column, ...COLUMNS]}
        rows={rows}
        keyOf={keyOf}
        rowHeight={40}
        className="min-w-176"
        frameClassName="max-h-96"
      />
    </Card>
  );
}
