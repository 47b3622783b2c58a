'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { client } from '@/components/api/client';
import { useConnection, writeDenial } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { RunQueue, useQueue } from '@/components/runs/run-queue';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Progress } from '@/components/ui/progress';
import { Remedy } from '@/components/ui/remedy';
import { SkeletonRows } from '@/components/ui/skeleton';
import { SqlBlock } from '@/components/ui/sql-block';
import { Notice } from '@/components/ui/states';
import { refreshContract, type RefreshAnswer } from '@/lib/api/contract/refresh';
import type { ViewDetail } from '@/lib/api/contract/views';

const OUTCOMES = {
  upToDate: { tone: 'good', title: 'Already up to date' },
  started: { tone: 'info', title: 'The refresh has started' },
  succeeded: { tone: 'good', title: 'The refresh succeeded' },
  failed: { tone: 'bad', title: 'The refresh failed' },
  cancelled: { tone: 'warn', title: 'The refresh was cancelled' },
} as const;

const NO_REFRESH = 'An incremental view has no refresh: ClickHouse feeds it each insert into its source.';

export function RefreshButton({ view }: { view: ViewDetail }): ReactNode {
  const target = { connection: view.connection, id: view.id };
  const queryClient = useQueryClient();
  const connection = useConnection();
  const roleDenial = useRoleDenial(refreshContract.view);
  const [open, setOpen] = useState(false);

  const plan = useMutation({ mutationFn: () => client.refresh.view(target) });
  const run = useMutation({
    mutationFn: () => client.refresh.view({ ...target, confirm: true, wait: true }),
    // Whoever closed the dialog still hears how it ended.
    onSuccess: (answer) => {
      if (open || answer.status === 'planned') return;
      const { tone, title } = OUTCOMES[answer.status];
      (tone === 'bad' ? toast.error : toast)(`${view.id}: ${title}`, { description: answer.error });
    },
    onError: (error) => !open && toast.error(`${view.id} was not refreshed`, { description: error.message }),
    onSettled: () => void rescan(),
  });

  async function rescan(): Promise<void> {
    // A scan that fails is reported by the page's own notice.
    await client.views.scan({ connection: view.connection }).catch(() => null);
    await queryClient.invalidateQueries();
  }

  function begin(): void {
    setOpen(true);
    if (run.isPending) return;
    run.reset();
    plan.mutate();
  }

  const answer = run.data ?? plan.data;
  const error = run.error ?? plan.error;
  const canConfirm = answer?.status === 'planned' && !error;

  return (
    <>
      <Button
        variant="primary"
        icon={Play}
        disabledReason={view.kind === 'incremental' ? NO_REFRESH : (roleDenial ?? writeDenial(connection))}
        onClick={begin}
      >
        Refresh now
      </Button>
      <Dialog
        open={open}
        onOpenChange={setOpen}
        title={`Refresh ${view.id}`}
        description={plan.data?.status === 'planned' && plan.data.message}
        wide={view.kind === 'managed'}
        footer={
          <>
            <Button onClick={() => setOpen(false)}>{canConfirm && run.isIdle ? 'Cancel' : 'Close'}</Button>
            {canConfirm && (
              <Button variant="primary" busy={run.isPending} onClick={() => run.mutate()}>
                Run refresh
              </Button>
            )}
          </>
        }
      >
        {plan.isPending && <SkeletonRows rows={2} className="p-0" />}
        {plan.data && plan.data.sql.length > 0 && <SqlBlock sql={plan.data.sql.join(';\n\n')} className="max-h-64" />}
        {run.isPending && <Underway view={view} />}
        {answer && <Outcome answer={answer} />}
        {error && (
          <Notice tone="bad" title="It could not be refreshed">
            <Remedy text={error.message} />
          </Notice>
        )}
      </Dialog>
    </>
  );
}

function Underway({ view }: { view: ViewDetail }): ReactNode {
  const queue = useQueue(view.id) ?? [];
  return (
    <div className="flex flex-col gap-2">
      {view.kind === 'managed' && queue.length > 0 ? (
        <div className="rounded-md border">
          <RunQueue runs={queue} />
        </div>
      ) : (
        <Progress label="Refreshing" share={null} />
      )}
      <p className="text-xs text-muted">The refresh goes on if you close this.</p>
    </div>
  );
}

function Outcome({ answer }: { answer: RefreshAnswer }): ReactNode {
  if (answer.status === 'planned') return null;
  return <Notice {...OUTCOMES[answer.status]}>{answer.error ?? answer.message}</Notice>;
}
