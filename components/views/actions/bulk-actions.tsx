'use client';

import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { client } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { useRoleDenial } from '@/components/api/session';
import { formatCount } from '@/components/format/numbers';
import { OwnerPicker } from '@/components/owners/owner-picker';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Statements, Warnings } from '@/components/ui/plan-parts';
import { Remedy } from '@/components/ui/remedy';
import { SkeletonRows } from '@/components/ui/skeleton';
import { Notice } from '@/components/ui/states';
import { BULK_ACTIONS, MAX_BULK_VIEWS, type BulkAction, type BulkAnswer } from '@/lib/actions/schema';
import { actionsContract } from '@/lib/api/contract/actions';
import { unique } from '@/lib/core/collections';
import { ViewLink } from '../view-link';
import { ACTION_LOOKS, canConfirm, STATUS_LOOKS } from './looks';

type Result = BulkAnswer['results'][number];

/** Stays mounted without a selection, since an action can take its views out of the filter while its outcome is shown. */
export function BulkActions({ ids, onClear }: { ids: string[]; onClear: () => void }): ReactNode {
  const [opened, setOpened] = useState<{ action: BulkAction; ids: string[] } | null>(null);
  const roleDenial = useRoleDenial(actionsContract.bulk);
  const denial = roleDenial ?? (ids.length > MAX_BULK_VIEWS ? `Select at most ${MAX_BULK_VIEWS} views.` : null);
  return (
    <>
      {ids.length > 0 && (
        // It floats, so that ticking a row does not move the table under the pointer.
        <div
          role="group"
          aria-label="Selected views"
          className="floating fixed bottom-4 left-1/2 z-30 flex w-max max-w-[calc(100vw-1.5rem)] -translate-x-1/2 flex-wrap items-center gap-2 px-3 py-2"
        >
          <span className="text-xs font-medium tabular-nums">{ids.length} selected</span>
          {BULK_ACTIONS.map((action) => (
            <Button
              key={action}
              size="sm"
              icon={ACTION_LOOKS[action].icon}
              disabledReason={denial}
              onClick={() => setOpened({ action, ids })}
            >
              {ACTION_LOOKS[action].title}
            </Button>
          ))}
          <OwnerPicker ids={ids} />
          <Button size="sm" variant="ghost" onClick={onClear}>
            Clear
          </Button>
        </div>
      )}
      {opened && <BulkDialog {...opened} onClose={() => setOpened(null)} />}
    </>
  );
}

function BulkDialog({ action, ids, onClose }: { action: BulkAction; ids: string[]; onClose: () => void }): ReactNode {
  const input = { connection: useConnection().id, action, ids };
  const queryClient = useQueryClient();
  const plan = useQuery({
    queryKey: ['bulk-plan', input],
    queryFn: () => client.actions.bulk(input),
    gcTime: 0,
    staleTime: 'static',
    retry: false,
  });
  const runnable = plan.data?.results.filter(canConfirm) ?? [];
  // Only the views whose plan was shown: another may have come to apply since.
  const run = useMutation({
    mutationFn: () => client.actions.bulk({ ...input, ids: runnable.map(({ id }) => id), confirm: true }),
    onSettled: () => void queryClient.invalidateQueries(),
  });
  const outcomes = new Map(run.data?.results.map((result) => [result.id, result]));
  const { title } = ACTION_LOOKS[action];
  const error = run.error ?? plan.error;
  const isOpen = runnable.length > 0 && !run.data;

  return (
    <Dialog
      open
      wide
      onOpenChange={onClose}
      title={`${title} ${formatCount(ids.length, 'view')}`}
      footer={
        <>
          <Button onClick={onClose}>Close</Button>
          {isOpen && (
            <Button variant="primary" busy={run.isPending} onClick={() => run.mutate()}>
              {title} {formatCount(runnable.length, 'view')}
            </Button>
          )}
        </>
      }
    >
      {plan.isPending && <SkeletonRows rows={3} className="p-0" />}
      {plan.data && (
        <ul aria-label="Views" aria-live="polite" className="max-h-72 divide-y overflow-y-auto rounded-md border">
          {plan.data.results.map((result) => (
            <Row key={result.id} result={outcomes.get(result.id) ?? result} />
          ))}
        </ul>
      )}
      {isOpen && <Statements sql={runnable.flatMap(({ sql }) => sql)} />}
      {isOpen && <Warnings warnings={unique(runnable.flatMap(({ warnings }) => warnings))} />}
      {error && (
        <Notice tone="bad" title="This could not be done">
          <Remedy text={error.message} />
        </Notice>
      )}
    </Dialog>
  );
}

function Row({ result }: { result: Result }): ReactNode {
  const isSkipped = result.status === 'planned' && !canConfirm(result);
  const { tone, label } = isSkipped ? ({ tone: 'warn', label: 'Skipped' } as const) : STATUS_LOOKS[result.status];
  return (
    <li className="flex items-start gap-3 px-3 py-2">
      <div className="min-w-0 flex-1 wrap-anywhere">
        <ViewLink id={result.id} />
        <div className="text-xs text-muted">
          <Remedy text={result.error ?? result.message} />
        </div>
      </div>
      <Badge tone={tone}>{label}</Badge>
    </li>
  );
}
