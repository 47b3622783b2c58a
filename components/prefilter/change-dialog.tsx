'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { api, client } from '@/components/api/client';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Statements, Warnings } from '@/components/ui/plan-parts';
import { Remedy } from '@/components/ui/remedy';
import { SkeletonRows } from '@/components/ui/skeleton';
import { Notice } from '@/components/ui/states';
import type { ChangeAnswer, ChosenBounds } from '@/lib/doctor/prefilter/schema';
import type { Target } from './target';

/** What is applied is the plan whose diff the page showed. */
export type ChangeRequest = { kind: 'apply'; bounds: ChosenBounds; plan: ChangeAnswer } | { kind: 'undo' };

interface ChangeDialogProps {
  target: Target;
  request: ChangeRequest;
  onDone: () => void;
  onClose: () => void;
}

export function ChangeDialog({ target, request, onDone, onClose }: ChangeDialogProps): ReactNode {
  const queryClient = useQueryClient();
  const isUndo = request.kind === 'undo';
  const undoing = useQuery(
    api.prefilter.undo.queryOptions({ input: target, enabled: isUndo, gcTime: 0, staleTime: 'static', retry: false }),
  );
  const plan = isUndo ? undoing.data : request.plan;
  const run = useMutation({
    mutationFn: ({ basedOn }: ChangeAnswer) => {
      const input = { ...target, basedOn, confirm: true };
      return isUndo ? client.prefilter.undo(input) : client.prefilter.apply({ ...input, bounds: request.bounds });
    },
    onSuccess: ({ status, message }) => {
      if (status === 'failed') return;
      toast(message);
      onDone();
      onClose();
    },
    onSettled: () => void queryClient.invalidateQueries(),
  });
  const error = run.error?.message ?? run.data?.error ?? undoing.error?.message;

  return (
    <Dialog
      open
      wide
      onOpenChange={onClose}
      title={`${isUndo ? 'Undo the pre-filter of' : 'Pre-filter'} ${target.id}`}
      footer={
        <>
          <Button onClick={onClose}>Close</Button>
          {plan?.status === 'planned' && !error && (
            <Button variant="primary" busy={run.isPending} onClick={() => run.mutate(plan)}>
              {isUndo ? 'Undo' : 'Apply'}
            </Button>
          )}
        </>
      }
    >
      {undoing.isLoading && <SkeletonRows rows={3} className="p-0" />}
      {plan && <p className="wrap-anywhere">{plan.message}</p>}
      {plan?.status === 'planned' && <Statements sql={plan.sql} />}
      {plan && <Warnings warnings={plan.warnings} />}
      {error && (
        <Notice tone="bad" title="This did not go through">
          <Remedy text={error} />
        </Notice>
      )}
    </Dialog>
  );
}
