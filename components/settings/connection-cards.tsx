'use client';

import { skipToken, useQuery } from '@tanstack/react-query';
import { Lock, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { ON_DEMAND } from '@/components/api/on-demand';
import { useRoleDenial } from '@/components/api/session';
import { formatBytes, formatMs, formatNumber } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { QueryState } from '@/components/ui/query-state';
import { Remedy } from '@/components/ui/remedy';
import { EmptyState } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { contract } from '@/lib/api/contract/contract';
import type { Cost } from '@/lib/connections/check-schema';
import { CheckReport } from './check-report';
import { ClusterReport } from './cluster-report';

export function CapabilitiesCard({ connection }: { connection: string }): ReactNode {
  const denial = useRoleDenial(contract.capabilities.check);
  const check = useQuery(
    api.capabilities.check.queryOptions({ input: denial ? skipToken : { connection }, ...ON_DEMAND }),
  );
  return (
    <Card
      title={`What works on ${connection}`}
      description={
        check.data ? (
          <>
            Checked <RelativeTime at={check.data.checkedAt} />
          </>
        ) : (
          'Its grants and log tables'
        )
      }
      actions={
        <Button
          size="sm"
          icon={RotateCw}
          busy={check.isFetching}
          disabledReason={denial}
          onClick={() => void check.refetch()}
        >
          Check again
        </Button>
      }
    >
      {denial ? (
        <EmptyState icon={Lock} title="Only engineers can run the checks">
          {denial}
        </EmptyState>
      ) : (
        <QueryState query={check}>
          {(data) => (
            <>
              <ClusterReport cluster={data.cluster} />
              <CheckReport check={data} />
            </>
          )}
        </QueryState>
      )}
    </Card>
  );
}

export function CostCard({ connection }: { connection: string }): ReactNode {
  const denial = useRoleDenial(contract.capabilities.cost);
  const cost = useQuery(
    api.capabilities.cost.queryOptions({ input: denial ? skipToken : { connection }, ...ON_DEMAND }),
  );
  return (
    <Card
      flush
      title={`What Viewkeeper costs on ${connection}`}
      description={
        cost.data?.from ? (
          <>
            Its own queries in the last hour; the first ran <RelativeTime at={cost.data.from} />
          </>
        ) : (
          'Its own queries in the last hour'
        )
      }
    >
      {denial ? (
        <EmptyState icon={Lock} title="Only engineers can see the cost">
          {denial}
        </EmptyState>
      ) : (
        <QueryState query={cost}>{(data) => <CostTable cost={data} />}</QueryState>
      )}
    </Card>
  );
}

function CostTable({ cost: { total, purposes, notice } }: { cost: Cost }): ReactNode {
  if (notice) {
    return (
      <div className="flex flex-col gap-1 p-4">
        <p className="font-medium wrap-anywhere">{notice.message}</p>
        <Remedy text={notice.remedy} />
      </div>
    );
  }
  if (!total || purposes.length === 0)
    return <EmptyState title="No queries logged yet">ClickHouse writes its query log every few seconds.</EmptyState>;
  return (
    <Table label="Cost by purpose">
      <thead>
        <tr>
          <Th>Purpose</Th>
          <Th numeric>Queries</Th>
          <Th numeric>Time</Th>
          <Th numeric>Read</Th>
        </tr>
      </thead>
      <tbody>
        {[...purposes, { ...total, purpose: 'total' }].map(({ purpose, queries, durationMs, readBytes }) => (
          <Tr key={purpose} className="last:font-medium">
            <Td className="capitalize">{purpose}</Td>
            <Td numeric>{formatNumber(queries)}</Td>
            <Td numeric>{formatMs(durationMs)}</Td>
            <Td numeric>{formatBytes(readBytes)}</Td>
          </Tr>
        ))}
      </tbody>
    </Table>
  );
}
