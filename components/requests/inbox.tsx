'use client';

import { useQuery } from '@tanstack/react-query';
import { FileInput, Inbox } from 'lucide-react';
import Link from 'next/link';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { allItems } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { formatCount, formatNumber } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { IMPORT_HREF } from '@/components/shell/sections';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { EmptyState } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Tabs } from '@/components/ui/tabs';
import { contract } from '@/lib/api/contract/contract';
import { HEAT_DAYS } from '@/lib/charts/schema';
import { sumBy } from '@/lib/core/collections';
import { REQUEST_BOXES, type RequestBox, type RequestSummary } from '@/lib/requests/schema';
import { requestHref } from './hrefs';
import { BeforeAndAfter, sourceMsOf, StatusBadge } from './status';

const POLL_MS = 5000;

const BOXES: Record<RequestBox, { label: string; empty: string }> = {
  open: { label: 'Open', empty: 'No request is open' },
  mine: { label: 'Mine', empty: 'You have not asked for anything' },
  closed: { label: 'Closed', empty: 'No request has closed yet' },
};

export function RequestsPage(): ReactNode {
  const { id: connection } = useConnection();
  const [box, setBox] = useQueryState('box', parseAsStringLiteral(REQUEST_BOXES).withDefault('open'));
  const denial = useRoleDenial(contract.requests.forSql);
  const requests = useQuery({
    queryKey: api.requests.list.key({ input: { connection, box } }),
    queryFn: () => allItems('requests', (cursor) => client.requests.list({ connection, box, cursor })),
    refetchInterval: POLL_MS,
  });
  return (
    <>
      <PageHeader
        title="Requests"
        description="Slow charts that somebody wants materialized. Each closes itself once a rollup answers it."
        actions={
          <ButtonLink href={IMPORT_HREF} icon={FileInput} disabledReason={denial}>
            Paste SQL from another tool
          </ButtonLink>
        }
      />
      <Tabs
        label="Which requests"
        value={box}
        onChange={(next) => void setBox(next)}
        tabs={REQUEST_BOXES.map((value) => ({ value, label: BOXES[value].label }))}
      >
        <Card flush>
          <QueryState query={requests}>
            {(all) => (all.length > 0 ? <RequestTable requests={all} /> : <NoRequests box={box} />)}
          </QueryState>
        </Card>
      </Tabs>
    </>
  );
}

function NoRequests({ box }: { box: RequestBox }): ReactNode {
  const action = <ButtonLink href="/dashboards">Open dashboards</ButtonLink>;
  return (
    <EmptyState icon={Inbox} title={BOXES[box].empty} action={action} className="py-16">
      On a slow chart, open its badge and choose “Request materialization”. A note is all that it takes.
    </EmptyState>
  );
}

function subjectOf({ kind, items }: RequestSummary): string {
  if (kind !== 'dashboard') return kind === 'sql' ? 'Pasted SQL' : 'Chart';
  const kept = items.filter(({ state }) => state !== 'gone');
  return `Dashboard, ${kept.filter(({ state }) => state === 'hit').length} of ${formatCount(kept.length, 'chart')} hit`;
}

function RequestTable({ requests }: { requests: RequestSummary[] }): ReactNode {
  return (
    <Table label="Requests">
      <thead>
        <tr>
          <Th>Request</Th>
          <Th>Status</Th>
          <Th>Asked by</Th>
          <Th numeric>Queries, {HEAT_DAYS} days</Th>
          <Th numeric title="Of its slowest chart">
            Latency
          </Th>
          <Th>Updated</Th>
        </tr>
      </thead>
      <tbody>
        {requests.map((request) => {
          const { id, kind, title, status, askedBy, items, updatedAt } = request;
          const [slowest] = items.toSorted((a, b) => (sourceMsOf(b) ?? 0) - (sourceMsOf(a) ?? 0));
          return (
            <Tr key={id}>
              <Td className="min-w-48">
                <Link href={requestHref(id)} className="font-medium wrap-anywhere hover:underline">
                  {title}
                </Link>
                <div className="text-xs text-muted">
                  #{id} · {subjectOf(request)}
                </div>
              </Td>
              <Td>
                <StatusBadge status={status} />
              </Td>
              <Td className="max-w-48 truncate">{askedBy.join(', ')}</Td>
              <Td numeric>{formatNumber(kind === 'sql' ? null : sumBy(items, ({ heat }) => heat?.queries ?? 0))}</Td>
              <Td numeric>
                <BeforeAndAfter item={slowest} />
              </Td>
              <Td className="text-muted">
                <RelativeTime at={updatedAt} />
              </Td>
            </Tr>
          );
        })}
      </tbody>
    </Table>
  );
}
