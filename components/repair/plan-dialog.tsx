'use client';

import { keepPreviousData, useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Statements, Warnings } from '@/components/ui/plan-parts';
import { Progress } from '@/components/ui/progress';
import { Remedy } from '@/components/ui/remedy';
import { Notice } from '@/components/ui/states';
import { useMounted } from '@/components/ui/use-mounted';
import type { RepairAnswer } from '@/lib/doctor/repair/schema';
import { DownstreamList } from './downstream-list';
import { PartitionTable } from './partition-table';

interface PlanDialogProps {
  title: string;
  words: { planning: string; confirm: string; running: string; failed: string };
  danger?: boolean;
  /** The plan is made again when this changes. */
  planKey: readonly unknown[];
  plan: (signal: AbortSignal) => Promise<RepairAnswer>;
  carryOut: (plan: RepairAnswer) => Promise<RepairAnswer>;
  /** Controls that change the plan. */
  options?: (plan: RepairAnswer) => ReactNode;
  onNext?: (view: string) => void;
  onClose: () => void;
}

/** The plan of a repair, an undo or a discard, and after its confirmation the outcome. Mount it only while it is open. */
export function PlanDialog(props: PlanDialogProps): ReactNode {
  const { title, words, danger, options, onNext, onClose } = props;
  const queryClient = useQueryClient();
  const isOpen = useMounted();
  const run = useMutation({
    mutationFn: props.carryOut,
    // Whoever closed the dialog still hears how it ended.
    onSuccess: ({ message }) => {
      if (!isOpen.current) toast(message);
    },
    onError: ({ message }) => {
      if (!isOpen.current) toast.error(words.failed, { description: message });
    },
    onSettled: () => void queryClient.invalidateQueries(),
  });
  const planning = useQuery({
    queryKey: ['repair-plan', ...props.planKey],
    queryFn: ({ signal }) => props.plan(signal),
    enabled: run.isIdle,
    placeholderData: keepPreviousData,
    gcTime: 0,
    staleTime: 'static',
    retry: false,
  });
  const isOver = run.isSuccess || run.isError;
  const plan = isOver || planning.error ? undefined : planning.data;
  const error = run.error ?? planning.error;
  const planAgain = (): void => {
    run.reset();
    void planning.refetch();
  };

  return (
    <Dialog
      open
      wide
      onOpenChange={onClose}
      title={title}
      footer={
        <>
          {error && <Button onClick={planAgain}>Plan again</Button>}
          <Button onClick={onClose}>Close</Button>
          {plan?.status === 'planned' && (
            <Button
              variant={danger ? 'danger' : 'primary'}
              busy={run.isPending}
              disabled={planning.isFetching}
              onClick={() => run.mutate(plan)}
            >
              {words.confirm}
            </Button>
          )}
        </>
      }
    >
      {planning.isFetching && <Underway label={words.planning} />}
      {run.isPending && <Underway label={words.running} note="It goes on if you close this." />}
      {plan && <Plan plan={plan}>{run.isIdle && options?.(plan)}</Plan>}
      {run.data && (
        <>
          <Notice tone={run.data.status === 'partial' ? 'warn' : 'good'}>{run.data.message}</Notice>
          <PartitionTable partitions={run.data.partitions} />
          <DownstreamList views={run.data.downstream} onNext={onNext} />
        </>
      )}
      {error && (
        <Notice tone="bad" title={run.error ? words.failed : 'This cannot be done'}>
          <Remedy text={error.message} />
        </Notice>
      )}
    </Dialog>
  );
}

function Underway({ label, note }: { label: string; note?: string }): ReactNode {
  return (
    <div className="flex flex-col gap-2">
      <Progress label={label} share={null} />
      <p className="text-xs text-muted">
        {label}. {note}
      </p>
    </div>
  );
}

function Plan({ plan, children }: { plan: RepairAnswer; children: ReactNode }): ReactNode {
  const { status, message, partitions, warnings, downstream, sql } = plan;
  return (
    <>
      {status === 'planned' && <p className="wrap-anywhere">{message}</p>}
      {status === 'unchanged' && <Notice tone="good">{message}</Notice>}
      {status === 'refused' && (
        <Notice tone="bad" title="This cannot be done">
          <Remedy text={message} />
        </Notice>
      )}
      <PartitionTable partitions={partitions} isPlan />
      {children}
      <Warnings warnings={warnings} />
      <DownstreamList views={downstream} />
      {sql.length > 0 && <Statements sql={sql} />}
    </>
  );
}
