'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { formatCount, formatShare } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { Button } from '@/components/ui/button';
import { Progress } from '@/components/ui/progress';
import { ViewLink } from '@/components/views/view-link';
import { refreshContract } from '@/lib/api/contract/refresh';
import type { Run } from '@/lib/monitor/runs/schema';
import { describeRun } from './describe-run';
import { RunBadge } from './run-status';

const POLL_MS = 1500;
const LIMIT = 100;

/** What is running, then what waits, the longest wait first. Undefined until both are known. */
export function useQueue(view: string | undefined): Run[] | undefined {
  const input = { connection: useConnection().id, view, limit: LIMIT };
  const options = { refetchInterval: POLL_MS };
  const running = useQuery(api.runs.list.queryOptions({ input: { ...input, status: 'running' }, ...options })).data;
  const queued = useQuery(api.runs.list.queryOptions({ input: { ...input, status: 'queued' }, ...options })).data;
  if (!running || !queued) return undefined;
  // A run that starts between the two answers is in both.
  const started = new Set(running.runs.map((run) => run.id));
  return [...running.runs, ...queued.runs.filter((run) => !started.has(run.id)).reverse()];
}

export function RunQueue({ runs }: { runs: readonly Run[] }): ReactNode {
  return (
    <ul aria-label="Running and queued" className="divide-y">
      {runs.map((run) => (
        <QueuedRun key={run.id} run={run} />
      ))}
    </ul>
  );
}

function QueuedRun({ run }: { run: Run }): ReactNode {
  const connection = useConnection().id;
  const queryClient = useQueryClient();
  const roleDenial = useRoleDenial(refreshContract.cancel);
  const cancel = useMutation(
    api.refresh.cancel.mutationOptions({
      onError: (error) => toast.error('The run was not cancelled', { description: error.message }),
      onSettled: () => queryClient.invalidateQueries({ queryKey: api.runs.key() }),
    }),
  );
  const isOurs = run.trigger !== 'server' && run.trigger !== 'insert';

  return (
    <li className="flex flex-wrap items-center gap-x-3 gap-y-1.5 px-4 py-2.5">
      <RunBadge status={run.status} />
      <div className="min-w-0 flex-1 basis-40">
        <ViewLink id={run.view} tab="runs" className="block truncate" />
        <div className="text-xs text-muted">
          {describeRun(run)}
          {run.partitions && ` · ${formatCount(run.partitions.length, 'partition')}`} ·{' '}
          <RelativeTime at={run.startedAt} />
        </div>
      </div>
      {run.status === 'running' && (
        <div className="flex items-center gap-2 text-xs text-muted tabular-nums">
          <Progress label={`Progress of ${run.view}`} share={run.progress} className="w-40" />
          <span className="w-8">{run.progress !== null && formatShare(run.progress)}</span>
        </div>
      )}
      <Button
        size="sm"
        busy={cancel.isPending}
        disabledReason={
          isOurs ? roleDenial : 'ClickHouse runs this one. Viewkeeper cancels only the runs of managed views.'
        }
        onClick={() => cancel.mutate({ connection, runId: run.id })}
      >
        Cancel run
      </Button>
    </li>
  );
}
