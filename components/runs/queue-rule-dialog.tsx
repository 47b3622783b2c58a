'use client';

import { keepPreviousData, useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api, client } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Select } from '@/components/ui/input';
import { NumberField } from '@/components/ui/number-field';
import { Statements, Warnings } from '@/components/ui/plan-parts';
import { Remedy } from '@/components/ui/remedy';
import { Notice } from '@/components/ui/states';
import { useDebounced } from '@/components/ui/use-debounced';
import { canConfirm, STATUS_LOOKS } from '@/components/views/actions/looks';
import {
  queueRuleInput,
  QUEUES,
  RULE_DEFAULTS,
  type QueueRule,
  type QueueRuleChange,
} from '@/lib/actions/queue-rule-schema';

interface QueueRuleDialogProps {
  computeGroup: string;
  rule: QueueRule | null;
  onClose: () => void;
}

const LIMITS = { maxConcurrency: 'Refreshes at a time', queueSize: 'Refreshes that may wait' } as const;

export function QueueRuleDialog({ computeGroup, rule, onClose }: QueueRuleDialogProps): ReactNode {
  const [connection, queryClient] = [useConnection().id, useQueryClient()];
  const [change, setChange] = useState<QueueRuleChange>({
    computeGroup,
    ...(rule
      ? { maxConcurrency: rule.maxConcurrency ?? undefined, queueSize: rule.queueSize ?? undefined }
      : RULE_DEFAULTS),
  });
  const problemOf = (limit: keyof typeof LIMITS): string | null =>
    queueRuleInput[limit].safeParse(change[limit]).success ? null : 'Give a whole number from 1 to a million.';
  const problem = problemOf('maxConcurrency') ?? problemOf('queueSize');

  const run = useMutation(
    api.actions.saveQueueRule.mutationOptions({
      onSettled: () => queryClient.invalidateQueries({ queryKey: api.actions.queueRules.key() }),
    }),
  );
  const [settled, isTyping] = useDebounced(change);
  const planning = useQuery({
    queryKey: ['queue-rule-plan', connection, settled],
    queryFn: () => client.actions.saveQueueRule({ connection, ...settled, confirm: false }),
    enabled: run.isIdle && !problem && !isTyping,
    placeholderData: keepPreviousData,
    gcTime: 0,
    retry: false,
  });
  const plan = problem || planning.error ? undefined : planning.data;
  const [answer, error] = [run.data, run.error ?? planning.error];

  return (
    <Dialog
      open
      wide
      onOpenChange={onClose}
      title={`Refresh queue rule of ${computeGroup}`}
      footer={
        <>
          <Button onClick={onClose}>Close</Button>
          {!answer && (
            <Button
              variant="primary"
              busy={run.isPending}
              disabled={!plan || !canConfirm(plan) || isTyping || planning.isFetching}
              disabledReason={problem ?? (plan?.status === 'unchanged' ? plan.message : null)}
              onClick={() => run.mutate({ connection, ...change, confirm: true })}
            >
              Save rule
            </Button>
          )}
        </>
      }
    >
      {run.isIdle && (
        <div className="grid gap-4 sm:grid-cols-3">
          <Field label="Queue" hint={rule && 'A rule cannot be moved'}>
            <Select
              disabled={rule !== null}
              value={change.queue ?? rule?.queue}
              onChange={({ target }) => setChange({ ...change, queue: QUEUES.find((name) => name === target.value) })}
            >
              {(rule ? [rule.queue] : QUEUES).map((name) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </Field>
          {(['maxConcurrency', 'queueSize'] as const).map((limit) => (
            <NumberField
              key={limit}
              label={LIMITS[limit]}
              placeholder="Unchanged"
              error={problemOf(limit)}
              value={change[limit]}
              onChange={(value) => setChange({ ...change, [limit]: value })}
            />
          ))}
        </div>
      )}
      {!answer && plan?.status === 'planned' && (
        <>
          <p className="wrap-anywhere">{plan.message}</p>
          <Statements sql={plan.sql} />
          <Warnings warnings={plan.warnings} />
        </>
      )}
      {answer && (
        <Notice tone={STATUS_LOOKS[answer.status].tone} title={STATUS_LOOKS[answer.status].label}>
          <Remedy text={answer.error ?? answer.message} />
        </Notice>
      )}
      {answer?.sql[0] && <Statements sql={answer.sql} />}
      {error && (
        <Notice tone="bad" title={run.error ? 'The rule was not saved' : 'This cannot be done'}>
          <Remedy text={error.message} />
        </Notice>
      )}
    </Dialog>
  );
}
