'use client';

import { useMutation, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';
import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { formatCount } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { Button, ButtonLink } from '@/components/ui/button';
import { Progress } from '@/components/ui/progress';
import { useSteadyRows } from '@/components/ui/use-steady-rows';
import { viewHref } from '@/components/views/view-href';
import { ViewLink } from '@/components/views/view-link';
import { refreshContract } from '@/lib/api/contract/refresh';
import type { Queue, Wait } from '@/lib/refresh/queue-schema';
import { describeTrigger } from './describe-run';
import { queueEntries, type QueueEntry } from './queue-entries';
import { RunDialog } from './run-dialog';
import { RunBadge } from './run-status';

export const QUEUE_POLL_MS = 1500;
const LIMIT = 100;

export function useManagedQueue(view: string | undefined): UseQueryResult<Queue> {
  const input = { connection: useConnection().id, view };
  return useQuery(api.refresh.queue.queryOptions({ input, refetchInterval: QUEUE_POLL_MS }));
}

/** What is running, ClickHouse's own refreshes included, and then what waits. Undefined until it is known. */
export function useQueue(view: string | undefined): QueueEntry[] | undefined {
  const input = { connection: useConnection().id, view, status: 'running', limit: LIMIT } as const;
  const running = useQuery(api.runs.list.queryOptions({ input, refetchInterval: QUEUE_POLL_MS })).data;
  const queue = useManagedQueue(view).data;
  return queue && queueEntries(queue.runs, running?.runs ?? []);
}

export function RunQueue({ runs }: { runs: readonly QueueEntry[] }): ReactNode {
  const [opened, setOpened] = useState<QueueEntry | null>(null);
  const { rows, handlers } = useSteadyRows(runs, (run) => run.runId);
  return (
    <>
      <ul {...handlers} aria-label="Running and queued" className="divide-y empty:hidden">
        {rows.map((run) => (
          <QueuedRun key={run.runId} run={run} onOpen={() => setOpened(run)} />
        ))}
      </ul>
      {opened && <RunDialog runId={opened.runId} view={opened.view} onClose={() => setOpened(null)} />}
    </>
  );
}

export function WaitReason({ wait }: { wait: Wait }): ReactNode {
  return (
    <>
      {wait.message}
      {wait.until && (
        <span className="text-muted">
          {' '}
          (<RelativeTime at={wait.until} upcoming />)
        </span>
      )}
    </>
  );
}

export function ProgressShare({ label, share }: { label: string; share: number | null }): ReactNode {
  return (
    <div className="flex items-center gap-2 text-xs text-muted tabular-nums">
      <Progress label={label} share={share} className="w-32 sm:w-40" />
      <span className="w-8">{share !== null && `${Math.floor(share * 100)}%`}</span>
    </div>
  );
}

function QueuedRun({ run, onOpen }: { run: QueueEntry; onOpen: () => void }): ReactNode {
  const facts = [
    describeTrigger(run),
    run.partitions && formatCount(run.partitions.length, 'partition'),
    run.status !== 'running' &&
      (run.requested ? 'asked for, so it goes first' : run.priority !== null && `priority ${run.priority}`),
  ];
  return (
    <li className="flex flex-wrap items-center gap-x-3 gap-y-1.5 py-2.5 pr-2 pl-4">
      <div className="w-20">
        <RunBadge status={run.status} />
      </div>
      <div className="min-w-0 flex-1 basis-48">
        <ViewLink id={run.view} tab="runs" className="block truncate" />
        <div className="text-xs text-muted">
          {facts.filter(Boolean).join(' · ')} · <RelativeTime at={run.since} />
        </div>
      </div>
      {run.status === 'running' ? (
        <ProgressShare label={`Progress of ${run.view}`} share={run.progress} />
      ) : (
        <p className="min-w-0 text-xs wrap-anywhere">
          {run.waiting ? <WaitReason wait={run.waiting} /> : 'It starts next.'}
        </p>
      )}
      <div className="ml-auto flex gap-1">
        <CancelButton run={run} />
        <Button variant="ghost" size="sm" icon={ChevronRight} aria-label="Run details" onClick={onOpen} />
      </div>
    </li>
  );
}

function CancelButton({ run }: { run: QueueEntry }): ReactNode {
  const connection = useConnection().id;
  const queryClient = useQueryClient();
  const denial = useRoleDenial(refreshContract.cancel);
  const cancel = useMutation(
    api.refresh.cancel.mutationOptions({
      onError: (error) => toast.error('The run was not cancelled', { description: error.message }),
      onSettled: () =>
        Promise.all([api.runs.key(), api.refresh.key()].map((queryKey) => queryClient.invalidateQueries({ queryKey }))),
    }),
  );
  // ClickHouse's own refresh is stopped by a statement, which the view's action shows first.
  if (run.priority === null) {
    return (
      <ButtonLink size="sm" disabledReason={denial} href={`${viewHref(connection, run.view, 'runs')}&action=cancel`}>
        Cancel run
      </ButtonLink>
    );
  }
  return (
    <Button
      size="sm"
      busy={cancel.isPending}
      disabledReason={denial}
      onClick={() => cancel.mutate({ connection, runId: run.runId })}
    >
      Cancel run
    </Button>
  );
}
