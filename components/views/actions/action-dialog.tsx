'use client';

import { focusManager, keepPreviousData, useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { useEffect, useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { useConnection } from '@/components/api/connection';
import { formatCount } from '@/components/format/numbers';
import { RunQueue, useQueue } from '@/components/runs/run-queue';
import { Button } from '@/components/ui/button';
import { Checkbox } from '@/components/ui/checkbox';
import { Dialog } from '@/components/ui/dialog';
import { Statements, Warnings } from '@/components/ui/plan-parts';
import { Progress } from '@/components/ui/progress';
import { Remedy } from '@/components/ui/remedy';
import { SkeletonRows } from '@/components/ui/skeleton';
import { Notice } from '@/components/ui/states';
import { useDebounced } from '@/components/ui/use-debounced';
import { useMounted } from '@/components/ui/use-mounted';
import type { Action, ActionAnswer } from '@/lib/actions/schema';
import { Dependents } from './dependents';
import { ACTION_LOOKS, canConfirm, outcomeTitle, STATUS_LOOKS } from './looks';
import { sendAction, type ActionRequest } from './send';

interface ActionDialogProps {
  /** The view's id. */
  view: string;
  request: ActionRequest;
  onClose: () => void;
  /** A form that edits the request. The plan follows it. */
  children?: ReactNode;
  /** Why the form cannot be planned as it is. */
  problem?: string | null;
}

/** The plan, and after its confirmation the outcome. Mount it only while it is open. */
export function ActionDialog({ view, request, onClose, children, problem }: ActionDialogProps): ReactNode {
  const { action } = request;
  const looks = ACTION_LOOKS[action];
  const target = { connection: useConnection().id, id: view };
  const [acknowledged, setAcknowledged] = useState(false);
  const run = useRun(target, action);

  const [settled, isTyping] = useDebounced(request);
  const planning = useQuery({
    queryKey: ['action-plan', target, settled],
    queryFn: () => sendAction({ ...target, confirm: false }, settled),
    enabled: run.isIdle && !problem && !isTyping,
    placeholderData: keepPreviousData,
    gcTime: 0,
    staleTime: 'static',
    retry: false,
  });
  const plan = problem || planning.error ? undefined : planning.data;
  const isCurrent = !isTyping && !planning.isFetching;
  const broken = plan?.dependents.filter(({ breaks }) => breaks).map(({ id }) => id) ?? [];
  const isRunnable = plan !== undefined && canConfirm(plan);
  const isOver = run.isSuccess || run.isError;
  const isUntouched = children !== undefined && plan?.status === 'unchanged';
  const error = run.error ?? (problem ? null : planning.error);
  const unacknowledged = broken.length > 0 && !acknowledged ? 'Acknowledge what breaks first.' : null;

  return (
    <Dialog
      open
      onOpenChange={onClose}
      title={`${looks.title} ${view}`}
      wide={(plan?.sql.length ?? 0) > 1 || children !== undefined || action === 'force'}
      footer={
        <>
          {children && run.isError && <Button onClick={() => run.reset()}>Back</Button>}
          <Button onClick={onClose}>Close</Button>
          {!isOver && (isRunnable || children) && (
            <Button
              variant={action === 'drop' ? 'danger' : 'primary'}
              busy={run.isPending}
              disabled={!isRunnable || !isCurrent}
              disabledReason={problem ?? (isUntouched ? plan.message : unacknowledged)}
              onClick={() => run.mutate({ request, acknowledge: broken })}
            >
              {looks.confirm}
            </Button>
          )}
        </>
      }
    >
      {run.isIdle && children}
      {planning.isLoading && <SkeletonRows rows={2} className="p-0" />}
      {plan && !isOver && !isUntouched && <Plan action={action} plan={plan} />}
      {isRunnable && run.isIdle && broken.length > 0 && (
        <Checkbox
          label={`I accept that this breaks ${formatCount(broken.length, 'dependent')}`}
          checked={acknowledged}
          onCheckedChange={setAcknowledged}
        />
      )}
      {run.isPending && (action === 'refresh' || action === 'force') && <Underway view={view} />}
      {run.data && <Outcome action={action} answer={run.data} />}
      {error && (
        <Notice tone="bad" title={run.error ? looks.failed : 'This cannot be done'}>
          <Remedy text={error.message} />
        </Notice>
      )}
    </Dialog>
  );
}

type Run = ReturnType<typeof useMutation<ActionAnswer, Error, { request: ActionRequest; acknowledge: string[] }>>;

function useRun(target: { connection: string; id: string }, action: Action): Run {
  const [queryClient, router] = [useQueryClient(), useRouter()];
  const isOpen = useMounted();
  const hasDropped = (answer?: ActionAnswer): boolean => action === 'drop' && answer?.status === 'succeeded';
  const run: Run = useMutation({
    mutationFn: ({ request, acknowledge }) => sendAction({ ...target, confirm: true }, request, acknowledge),
    // Whoever closed the dialog, or lost its page, still hears how it ended.
    onSuccess: (answer) => {
      const { status, message, error } = answer;
      const isDropped = hasDropped(answer);
      if (isOpen.current && isDropped) router.push('/views');
      if (isOpen.current && !isDropped) return;
      (status === 'failed' ? toast.error : toast)(message, { description: error });
    },
    onError: ({ message }) => {
      if (!isOpen.current) toast.error(`${target.id}: ${ACTION_LOOKS[action].failed}`, { description: message });
    },
    // A dropped view's page is still there, and would ask for what is gone.
    onSettled: (answer) => void queryClient.invalidateQueries({ refetchType: hasDropped(answer) ? 'none' : 'active' }),
  });
  // Polling stops while the page counts as unfocused. It would otherwise find the view gone before the drop has answered.
  const isLeaving = (action === 'drop' && run.isPending) || hasDropped(run.data);
  useEffect(() => {
    if (!isLeaving) return;
    focusManager.setFocused(false);
    return () => focusManager.setFocused(undefined);
  }, [isLeaving]);
  return run;
}

function Plan({ action, plan }: { action: Action; plan: ActionAnswer }): ReactNode {
  if (plan.status !== 'planned') return <Outcome action={action} answer={plan} />;
  return (
    <>
      {plan.message !== plan.error && <p className="wrap-anywhere">{plan.message}</p>}
      {action === 'drop' && <Dependents dependents={plan.dependents} />}
      {plan.error !== null ? (
        <Notice tone="bad" title="This cannot be done">
          <Remedy text={plan.error} />
        </Notice>
      ) : (
        <Statements sql={plan.sql} />
      )}
      <Warnings warnings={plan.warnings} />
    </>
  );
}

function Underway({ view }: { view: string }): ReactNode {
  const queue = useQueue(view) ?? [];
  return (
    <div className="flex flex-col gap-2">
      {queue.length > 0 ? (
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

function Outcome({ action, answer }: { action: Action; answer: ActionAnswer }): ReactNode {
  return (
    <>
      <Notice tone={STATUS_LOOKS[answer.status].tone} title={outcomeTitle(action, answer.status)}>
        <Remedy text={answer.error ?? answer.message} />
      </Notice>
      {answer.sql.length > 0 && <Statements sql={answer.sql} />}
    </>
  );
}
