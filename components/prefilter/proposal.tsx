'use client';

import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { FlaskConical, Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useRoleDenial } from '@/components/api/session';
import { formatBytes, formatCount, formatMs, formatNumber } from '@/components/format/numbers';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { CopyButton } from '@/components/ui/copy-button';
import { Warnings } from '@/components/ui/plan-parts';
import { Remedy } from '@/components/ui/remedy';
import { SkeletonRows } from '@/components/ui/skeleton';
import { EmptyState, Notice } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { prefilterContract } from '@/lib/api/contract/prefilter';
import type { ChangeAnswer, ChosenBounds, Comparison } from '@/lib/doctor/prefilter/schema';
import { LineDiff } from './line-diff';
import { useChangeDenial, type Target } from './target';

const VERDICTS = {
  equal: { tone: 'good', title: 'The same rows' },
  different: { tone: 'warn', title: 'The rows differ' },
  unknown: { tone: 'neutral', title: 'Nothing to compare' },
} as const;

interface ProposalProps {
  target: Target;
  bounds: ChosenBounds;
  onApply: (plan: ChangeAnswer) => void;
}

export function Proposal({ target, bounds, onApply }: ProposalProps): ReactNode {
  const [roleDenial, changeDenial] = [useRoleDenial(prefilterContract.apply), useChangeDenial()];
  const input = { ...target, bounds };
  const planning = useQuery(
    api.prefilter.apply.queryOptions({ input, enabled: !roleDenial, placeholderData: keepPreviousData, retry: false }),
  );
  const trial = useMutation(api.prefilter.compare.mutationOptions());
  if (roleDenial) {
    return (
      <Card title="Proposed rewrite">
        <EmptyState icon={Lock} title="An engineer can try and apply the rewrite">
          {roleDenial}
        </EmptyState>
      </Card>
    );
  }
  const plan = planning.error ? undefined : planning.data;
  const isReady = plan?.status === 'planned' && !planning.isPlaceholderData;
  const isTried = JSON.stringify(trial.variables) === JSON.stringify(input);
  const error = planning.error?.message ?? plan?.error;
  const actions = (
    <>
      {plan?.sql[0] && <CopyButton text={plan.sql[0]} label="Copy the ALTER statement" />}
      <Button icon={FlaskConical} busy={trial.isPending} disabled={!isReady} onClick={() => trial.mutate(input)}>
        Compare on a sample block
      </Button>
      <Button
        variant="primary"
        disabled={!isReady}
        disabledReason={changeDenial ?? error}
        onClick={() => plan && onApply(plan)}
      >
        Apply…
      </Button>
    </>
  );
  const description = bounds.length > 0 ? 'The key filter, and your time bound' : 'The key filter changes no result';

  return (
    <Card title="Proposed rewrite" description={description} actions={actions}>
      <div className="flex flex-col gap-3">
        {planning.isLoading && <SkeletonRows rows={4} className="p-0" />}
        {error && (
          <Notice tone="bad" title="This cannot be applied">
            <Remedy text={error} />
          </Notice>
        )}
        {isTried && trial.isPending && (
          <Notice>Running both versions. The current one takes as long as an insert.</Notice>
        )}
        {isTried && trial.error && (
          <Notice tone="bad" title="The versions could not be compared">
            <Remedy text={trial.error.message} />
          </Notice>
        )}
        {isTried && trial.data && <Trials comparison={trial.data} />}
        {plan?.status === 'unchanged' && <p className="text-muted">{plan.message}</p>}
        {plan?.status === 'planned' && <LineDiff before={plan.before} after={plan.after} />}
        {plan && <Warnings warnings={plan.warnings} />}
      </div>
    </Card>
  );
}

function Trials({ comparison }: { comparison: Comparison }): ReactNode {
  const { result, message, skippedColumns, blockRows, before, after } = comparison;
  return (
    <>
      <Notice {...VERDICTS[result]}>
        {message}
        {skippedColumns.length > 0 && ` Not compared, since no two runs agree on them: ${skippedColumns.join(', ')}.`}
      </Notice>
      <Table label="Both versions on the sample block" frameClassName="max-w-xl rounded-md border">
        <thead>
          <tr>
            <Th>A block of {formatCount(blockRows, 'row')}</Th>
            <Th numeric>Rows read</Th>
            <Th numeric>Time</Th>
            <Th numeric>Memory</Th>
          </tr>
        </thead>
        <tbody>
          {Object.entries({ Now: before, Rewritten: after }).map(([name, { readRows, durationMs, memoryBytes }]) => (
            <Tr key={name}>
              <Td>{name}</Td>
              <Td numeric>{formatNumber(readRows)}</Td>
              <Td numeric>{formatMs(durationMs)}</Td>
              <Td numeric>{formatBytes(memoryBytes)}</Td>
            </Tr>
          ))}
        </tbody>
      </Table>
    </>
  );
}
