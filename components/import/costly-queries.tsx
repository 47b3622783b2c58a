'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { ScrollText } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { ON_DEMAND } from '@/components/api/on-demand';
import { useRoleDenial } from '@/components/api/session';
import { formatBytes, formatCount, formatMs, formatNumber } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { QueryState } from '@/components/ui/query-state';
import { Remedy } from '@/components/ui/remedy';
import { Segmented } from '@/components/ui/segmented';
import { EmptyState, Notice } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { contract } from '@/lib/api/contract/contract';
import type { CostlyQueries as Listing, LoggedQuery } from '@/lib/charts/import/schema';

const RANGES = [
  { value: '3600', label: '1 hour' },
  { value: '86400', label: '24 hours' },
  { value: '604800', label: '7 days' },
] as const;

export function CostlyQueries({
  connection,
  onPick,
}: {
  connection: string;
  onPick: (query: LoggedQuery) => void;
}): ReactNode {
  const [range, setRange] = useState<(typeof RANGES)[number]['value']>('86400');
  const scope = { connection, rangeSeconds: Number(range) };
  const listing = useQuery(api.imports.costly.queryOptions({ input: scope, ...ON_DEMAND }));
  const pick = useMutation(api.imports.logged.mutationOptions({ onSuccess: onPick, gcTime: 0 }));
  const denial = useRoleDenial(contract.imports.logged);

  const rowOf = ({
    hash,
    text,
    count,
    totalMs,
    meanMs,
    readBytes,
    users,
    userCount,
    lastAt,
  }: Listing['shapes'][number]): ReactNode => (
    <Tr key={hash}>
      <Td className="w-full min-w-56">
        <code title={text} className="line-clamp-3 font-mono text-xs wrap-anywhere [font-variant-ligatures:none]">
          {text}
        </code>
        <div className="mt-0.5 text-xs text-muted">
          {users.join(', ')}
          {userCount > users.length && ` and ${formatCount(userCount - users.length, 'other')}`} ·{' '}
          <RelativeTime at={lastAt} />
        </div>
      </Td>
      <Td>
        <Button
          size="sm"
          disabledReason={denial}
          busy={pick.isPending && pick.variables.hash === hash}
          onClick={() => pick.mutate({ ...scope, hash })}
        >
          Import
        </Button>
      </Td>
      <Td numeric className="font-medium">
        {formatMs(totalMs)}
      </Td>
      <Td numeric>{formatNumber(count)}</Td>
      <Td numeric>{formatMs(meanMs)}</Td>
      <Td numeric>{formatBytes(readBytes)}</Td>
    </Tr>
  );

  return (
    <Card
      flush
      title="Aggregating queries, by total time"
      description="From system.query_log, without Viewkeeper's own. Queries that differ only in their values are one shape."
      actions={<Segmented label="Period" value={range} onChange={setRange} options={RANGES} />}
    >
      {pick.error && (
        <Notice tone="bad" className="m-4">
          {pick.error.message}
        </Notice>
      )}
      <QueryState query={listing}>
        {({ shapes, notice }) =>
          notice ? (
            <Notice tone="warn" title={notice.message} className="m-4">
              <Remedy text={notice.remedy} />
            </Notice>
          ) : shapes.length === 0 ? (
            <EmptyState icon={ScrollText} title="No aggregating query was logged in this time">
              Choose a longer period, or paste a SELECT.
            </EmptyState>
          ) : (
            <Table label="Costliest queries">
              <thead>
                <tr>
                  <Th>Shape and users</Th>
                  <Th>
                    <span className="sr-only">Action</span>
                  </Th>
                  <Th numeric>Total time</Th>
                  <Th numeric>Runs</Th>
                  <Th numeric>Mean</Th>
                  <Th numeric>Read</Th>
                </tr>
              </thead>
              <tbody>{shapes.map(rowOf)}</tbody>
            </Table>
          )
        }
      </QueryState>
    </Card>
  );
}
