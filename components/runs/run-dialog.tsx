'use client';

import type { ReactNode } from 'react';
import { formatInstant } from '@/components/format/instants';
import { formatBytes, formatMs, formatNumber, formatSeconds } from '@/components/format/numbers';
import { CopyButton } from '@/components/ui/copy-button';
import { Dialog } from '@/components/ui/dialog';
import { Facts } from '@/components/ui/facts';
import { Notice } from '@/components/ui/states';
import type { Run } from '@/lib/monitor/runs/schema';
import { describeRun } from './describe-run';
import { RunBadge } from './run-status';

const MAX_PARTITIONS = 100;

function listPartitions(partitions: readonly string[]): string {
  const rest = partitions.length - MAX_PARTITIONS;
  return partitions.slice(0, MAX_PARTITIONS).join(', ') + (rest > 0 ? ` and ${formatNumber(rest)} more` : '');
}

export function RunDialog({ run, onClose }: { run: Run; onClose: () => void }): ReactNode {
  const bucket = run.bucketSeconds === null ? '' : ` within ${formatSeconds(run.bucketSeconds)}`;
  return (
    <Dialog open onOpenChange={onClose} title={`Run of ${run.view}`} wide>
      {run.error && <Notice tone="bad">{run.error}</Notice>}
      <Facts
        facts={{
          Status: <RunBadge status={run.status} />,
          Run: describeRun(run) + bucket,
          [run.status === 'queued' ? 'Queued' : 'Started']: formatInstant(run.startedAt),
          Duration: formatMs(run.durationMs),
          'Rows read': formatNumber(run.readRows),
          'Rows written': formatNumber(run.writtenRows),
          'Peak memory': formatBytes(run.memoryBytes),
          Partitions: run.partitions && (listPartitions(run.partitions) || 'None'),
          'Query id': run.queryId && (
            <span className="flex items-center gap-1 font-mono text-xs">
              {run.queryId}
              <CopyButton text={run.queryId} label="Copy query id" className="-my-1" />
            </span>
          ),
        }}
      />
    </Dialog>
  );
}
