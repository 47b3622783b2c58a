'use client';

import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { LIVE_MS } from '@/components/api/live';
import { formatInstant } from '@/components/format/instants';
import { formatBytes, formatCount, formatMs, formatNumber, formatSeconds } from '@/components/format/numbers';
import { CopyButton } from '@/components/ui/copy-button';
import { Dialog } from '@/components/ui/dialog';
import { Disclosure } from '@/components/ui/disclosure';
import { Facts } from '@/components/ui/facts';
import { SkeletonRows } from '@/components/ui/skeleton';
import { SqlBlock } from '@/components/ui/sql-block';
import { Notice } from '@/components/ui/states';
import { MappingPicture } from '@/components/views/partitions/mapping-picture';
import type { Run, RunDetail } from '@/lib/monitor/runs/schema';
import { describeRun } from './describe-run';
import { RunBadge } from './run-status';

const MAX_PARTITIONS = 100;

function listPartitions(partitions: readonly string[]): string {
  const rest = partitions.length - MAX_PARTITIONS;
  return partitions.slice(0, MAX_PARTITIONS).join(', ') + (rest > 0 ? ` and ${formatNumber(rest)} more` : '');
}

interface RunDialogProps {
  runId: string;
  view: string;
  /** Its line in the log, which is drawn until the whole run has arrived. */
  known?: Run;
  onClose: () => void;
}

export function RunDialog({ runId, view, known, onClose }: RunDialogProps): ReactNode {
  const input = { connection: useConnection().id, runId };
  const { data: detail, error } = useQuery(api.runs.get.queryOptions({ input, refetchInterval: LIVE_MS }));
  const run = detail ?? known;
  return (
    <Dialog open onOpenChange={onClose} title={`Run of ${view}`} wide>
      {run?.error && <Notice tone="bad">{run.error}</Notice>}
      {run && <RunFacts run={run} />}
      {error && <Notice tone="warn">{error.message}</Notice>}
      {!run && !error && <SkeletonRows className="p-0" />}
      {detail?.mapping?.[0] && <Mapping mapping={detail.mapping} />}
      {detail?.rawMapping && (
        <Notice tone="warn" title="Its partition map is not in the documented format, so its partitions are unknown">
          <pre className="font-mono text-xs wrap-anywhere whitespace-pre-wrap">{detail.rawMapping}</pre>
        </Notice>
      )}
      {detail?.statements[0] && <Statements statements={detail.statements} />}
    </Dialog>
  );
}

function RunFacts({ run }: { run: Run }): ReactNode {
  const bucket = run.bucketSeconds === null ? '' : ` within ${formatSeconds(run.bucketSeconds)}`;
  return (
    <Facts
      facts={{
        Status: <RunBadge status={run.status} />,
        Run: describeRun(run) + bucket + (run.forced ? ', fresh partitions included' : ''),
        [run.status === 'queued' ? 'Queued' : 'Started']: formatInstant(run.startedAt),
        Duration: formatMs(run.durationMs),
        'Rows read': formatNumber(run.readRows),
        'Rows written': formatNumber(run.writtenRows),
        'Peak memory': formatBytes(run.memoryBytes),
        Partitions: run.partitions && (listPartitions(run.partitions) || 'None'),
        'Query id': run.queryId && <QueryId id={run.queryId} />,
      }}
    />
  );
}

function QueryId({ id }: { id: string }): ReactNode {
  return (
    <span className="flex items-center gap-1 font-mono text-xs wrap-anywhere">
      {id}
      <CopyButton text={id} label="Copy query id" className="-my-1" />
    </span>
  );
}

function Mapping({ mapping }: { mapping: NonNullable<RunDetail['mapping']> }): ReactNode {
  const pairs = mapping.flatMap(({ target, sources }) => sources.map((source) => ({ source, target })));
  const lines = mapping.map(
    ({ target, sources }) => [target, listPartitions(sources) || 'No source partition'] as const,
  );
  return (
    <section aria-label="Partition mapping" className="flex flex-col gap-2 border-t pt-3">
      <h3 className="font-medium">Partition mapping</h3>
      {pairs.length > 0 && <MappingPicture pairs={pairs} />}
      <Disclosure label={`List of ${formatCount(mapping.length, 'target partition')} with their sources`}>
        <div className="font-mono text-xs">
          <Facts facts={Object.fromEntries(lines)} />
        </div>
      </Disclosure>
    </section>
  );
}

function Statements({ statements }: Pick<RunDetail, 'statements'>): ReactNode {
  return (
    <section aria-label="Statements" className="flex flex-col gap-2 border-t pt-3">
      <h3 className="font-medium">SQL, as it was sent</h3>
      <ol className="flex flex-col gap-3">
        {statements.map(({ sql, queryId, durationMs, readRows, writtenRows, memoryBytes, error }, index) => {
          const costs = [
            durationMs !== null && formatMs(durationMs),
            readRows && `${formatCount(readRows, 'row')} read`,
            writtenRows && `${formatNumber(writtenRows)} written`,
            memoryBytes && formatBytes(memoryBytes),
          ];
          return (
            <li key={index} className="flex flex-col gap-1">
              <SqlBlock sql={sql} label={`statement ${index + 1}`} className="max-h-40" />
              <div className="flex flex-wrap items-center justify-between gap-x-4 text-xs text-muted">
                <span className="tabular-nums">{costs.filter(Boolean).join(' · ')}</span>
                <QueryId id={queryId} />
              </div>
              {error && <p className="text-xs wrap-anywhere text-bad">{error}</p>}
            </li>
          );
        })}
      </ol>
    </section>
  );
}
