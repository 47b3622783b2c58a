'use client';

import { useMutation } from '@tanstack/react-query';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useRoleDenial } from '@/components/api/session';
import { chartHref, dashboardHref } from '@/components/charts/hrefs';
import { RelativeTime } from '@/components/format/relative-time';
import { isMissing, MissingPage } from '@/components/shell/missing-page';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Dialog } from '@/components/ui/dialog';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { SqlBlock } from '@/components/ui/sql-block';
import { Notice } from '@/components/ui/states';
import { contract } from '@/lib/api/contract/contract';
import type { RequestDetail } from '@/lib/requests/schema';
import { REQUESTS_HREF } from './hrefs';
import { NextStep } from './next-step';
import { useReloadRequests, useRequest } from './queries';
import { RequestCharts } from './request-charts';
import { StatusBadge } from './status';
import { TextDialog } from './text-dialog';
import { Timeline } from './timeline';

const ALL_REQUESTS = { label: 'Requests', href: REQUESTS_HREF };

export function RequestPage({ id }: { id: number }): ReactNode {
  const query = useRequest(id);
  if (isMissing(query)) return <MissingPage noun="request" name={`#${id}`} parent={ALL_REQUESTS} />;
  return <QueryState query={query}>{(request) => <Loaded request={request} />}</QueryState>;
}

function Loaded({ request }: { request: RequestDetail }): ReactNode {
  const { id, title, status, askedBy, createdAt, closedAt, sql } = request;
  return (
    <>
      <PageHeader
        title={title}
        parent={ALL_REQUESTS}
        badges={<StatusBadge status={status} />}
        description={
          <span className="wrap-anywhere">
            #{id} · {askedBy.join(', ')} asked for <Subject request={request} /> <RelativeTime at={createdAt} />
          </span>
        }
        actions={
          closedAt === null && (
            <>
              <Withdraw request={request} />
              <Decline id={id} />
            </>
          )
        }
      />
      <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_21rem]">
        <div className="flex min-w-0 flex-col gap-4">
          <NextStep request={request} />
          <RequestCharts request={request} />
          {sql !== null && (
            <Card title="The SELECT that was pasted">
              <SqlBlock sql={sql} label="pasted SQL" className="max-h-72" />
            </Card>
          )}
        </div>
        <Timeline request={request} />
      </div>
    </>
  );
}

function Subject({ request: { kind, dashboard, items } }: { request: RequestDetail }): ReactNode {
  const chart = items.find(({ state }) => state !== 'gone')?.name;
  const href = dashboard === null ? chart && chartHref(chart) : dashboardHref(dashboard);
  if (!href) return kind === 'sql' ? 'a pasted SELECT' : 'a chart';
  return (
    <Link href={href} className="link">
      this {kind}
    </Link>
  );
}

function Withdraw({ request: { id, mine, askedBy } }: { request: RequestDetail }): ReactNode {
  const [open, setOpen] = useState(false);
  const reload = useReloadRequests();
  const denial = useRoleDenial(contract.requests.withdraw);
  const withdrawal = useMutation(
    api.requests.withdraw.mutationOptions({ onSuccess: () => reload().then(() => setOpen(false)) }),
  );
  const footer = (
    <>
      <Button onClick={() => setOpen(false)}>Cancel</Button>
      <Button variant="danger" busy={withdrawal.isPending} onClick={() => withdrawal.mutate({ id })}>
        Withdraw
      </Button>
    </>
  );
  return (
    <>
      <Button
        disabledReason={denial ?? (mine ? null : 'Only somebody who asked can withdraw it.')}
        onClick={() => setOpen(true)}
      >
        Withdraw
      </Button>
      <Dialog
        open={open}
        onOpenChange={setOpen}
        title="Withdraw your request?"
        description={
          askedBy.length > 1 ? 'It stays open for the others who asked.' : 'It closes, and the engineers are told.'
        }
        footer={footer}
      >
        {withdrawal.error && <Notice tone="bad">{withdrawal.error.message}</Notice>}
      </Dialog>
    </>
  );
}

function Decline({ id }: { id: number }): ReactNode {
  const [open, setOpen] = useState(false);
  const denial = useRoleDenial(contract.requests.decline);
  const declining = useMutation(api.requests.decline.mutationOptions({ onSuccess: useReloadRequests() }));
  return (
    <>
      <Button disabledReason={denial} onClick={() => setOpen(true)}>
        Decline
      </Button>
      {open && (
        <TextDialog
          required
          title="Decline this request?"
          description="It closes, and those who asked get your reason."
          label="Reason"
          placeholder="Why not, and what could they do instead?"
          action="Decline"
          sending={declining}
          onSend={(reason) => declining.mutate({ id, reason })}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
