'use client';

import { ChevronRight } from 'lucide-react';
import { Fragment, useState, type ReactNode } from 'react';
import { formatBytes, formatCompact, formatMs, formatNumber } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { Button } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { useSteadyRows } from '@/components/ui/use-steady-rows';
import { ViewLink } from '@/components/views/view-link';
import type { Run } from '@/lib/monitor/runs/schema';
import { describeRun } from './describe-run';
import { RunDialog } from './run-dialog';
import { RunBadge } from './run-status';

const COSTS: { header: string; text: (run: Run) => string }[] = [
  { header: 'Rows read', text: (run) => formatCompact(run.readRows) },
  { header: 'Written', text: (run) => formatCompact(run.writtenRows) },
  { header: 'Memory', text: (run) => formatBytes(run.memoryBytes) },
  { header: 'Partitions', text: (run) => formatNumber(run.partitions?.length) },
];

/** Left to the details on a phone. The column stays, without width, since an error's row spans them all. */
const WIDE_ONLY = 'max-sm:invisible max-sm:w-0 max-sm:truncate max-sm:p-0';

interface RunTableProps {
  runs: readonly Run[];
  /** Leaves what each run cost to its details. */
  brief?: boolean;
}

export function RunTable({ runs, brief }: RunTableProps): ReactNode {
  const { rows, handlers } = useSteadyRows(runs, (run) => run.id);
  const [opened, setOpened] = useState<Run | null>(null);
  const costs = brief ? [] : COSTS;

  return (
    <>
      <Table label="Runs" className={cn('table-fixed', brief ? 'sm:min-w-160' : 'sm:min-w-246')}>
        <thead>
          <tr>
            <Th className="w-29 max-sm:w-27">Status</Th>
            <Th>View</Th>
            <Th className={cn(brief ? 'w-29' : 'w-36', WIDE_ONLY)}>Run</Th>
            <Th className="w-23 max-sm:w-18 max-sm:px-0">Started</Th>
            <Th numeric className={cn('w-19', WIDE_ONLY)}>
              Duration
            </Th>
            {costs.map(({ header }) => (
              <Th key={header} numeric className={cn('w-20', WIDE_ONLY)}>
                {header}
              </Th>
            ))}
            <Th className="w-10 max-sm:w-9">
              <span className="sr-only">Details</span>
            </Th>
          </tr>
        </thead>
        <tbody {...handlers}>
          {rows.map((run) => (
            <Fragment key={run.id}>
              <Tr className={cn('h-9 *:py-0', run.error && '*:border-b-0')}>
                <Td>
                  <RunBadge status={run.status} />
                </Td>
                <Td className="truncate">
                  <ViewLink id={run.view} tab="runs" oneLine className="-outline-offset-2" />
                </Td>
                <Td className={cn('truncate text-muted', WIDE_ONLY)}>{describeRun(run)}</Td>
                <Td className="max-sm:px-0">
                  <RelativeTime at={run.startedAt} />
                </Td>
                <Td numeric className={WIDE_ONLY}>
                  {formatMs(run.durationMs)}
                </Td>
                {costs.map(({ header, text }) => (
                  <Td key={header} numeric className={WIDE_ONLY}>
                    {text(run)}
                  </Td>
                ))}
                <Td className="px-1!">
                  <Button
                    variant="ghost"
                    size="sm"
                    icon={ChevronRight}
                    aria-label="Run details"
                    onClick={() => setOpened(run)}
                  />
                </Td>
              </Tr>
              {run.error && (
                <tr>
                  <Td
                    colSpan={6 + costs.length}
                    title={run.error}
                    className="truncate pt-0 text-xs text-bad sm:first:pl-32"
                  >
                    {run.error}
                  </Td>
                </tr>
              )}
            </Fragment>
          ))}
        </tbody>
      </Table>
      {opened && <RunDialog runId={opened.id} view={opened.view} known={opened} onClose={() => setOpened(null)} />}
    </>
  );
}
