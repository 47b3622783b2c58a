'use client';

import { skipToken, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { CircleCheck, CircleHelp, Lock, Play, RotateCw, TriangleAlert } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { ON_DEMAND } from '@/components/api/on-demand';
import { formatNumber } from '@/components/format/numbers';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { cn } from '@/components/ui/cn';
import { SkeletonRows } from '@/components/ui/skeleton';
import { EmptyState, ErrorState, Notice } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import type { Dataset, DatasetPreview, JoinReport } from '@/lib/datasets/schema';
import type { Join } from './draft-graph';
import { effectsOf } from './join-effects';

interface Preview {
  /** The draft as it was when the preview ran. */
  asked: Dataset | null;
  query: UseQueryResult<DatasetPreview>;
  isOutdated: boolean;
  /** Runs it unless it has run on this draft. */
  show: () => void;
  cancel: () => void;
}

/** It reads rows, so it runs when asked and not as the draft is typed. */
export function usePreview(dataset: Dataset, atOnce: boolean): Preview {
  const [asked, setAsked] = useState(atOnce ? dataset : null);
  const query = useQuery(api.datasets.preview.queryOptions({ input: asked ?? skipToken, retry: false, ...ON_DEMAND }));
  const isOutdated = JSON.stringify(asked) !== JSON.stringify(dataset);
  return { asked, query, isOutdated, show: () => setAsked(dataset), cancel: () => setAsked(null) };
}

export function DataPreview({ preview, denial }: { preview: Preview; denial: string | null }): ReactNode {
  const { asked, query, isOutdated, show, cancel } = preview;
  const run = (): void => (isOutdated ? show() : void query.refetch());
  if (denial) {
    return (
      <EmptyState icon={Lock} title="Only engineers can see raw rows">
        {denial}
      </EmptyState>
    );
  }
  return (
    <>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <p role="status" className={cn('text-xs', asked && isOutdated ? 'font-medium text-warn' : 'text-muted')}>
          {query.isFetching
            ? 'Reading sample rows and the keys of each join…'
            : asked && isOutdated
              ? 'The draft has changed since this preview.'
              : 'Of the draft, saved or not. Nothing here is stored.'}
        </p>
        <Button
          size="sm"
          icon={query.isFetching ? undefined : asked ? RotateCw : Play}
          onClick={query.isFetching ? cancel : run}
        >
          {query.isFetching ? 'Cancel' : asked ? 'Run again' : 'Run preview'}
        </Button>
      </div>
      {query.error ? (
        <ErrorState error={query.error} title="The draft cannot be previewed" />
      ) : query.data ? (
        <>
          <div className="grid gap-4 empty:hidden lg:grid-cols-2">
            {query.data.joins.map((report, index) => (
              <JoinCard key={report.alias} report={report} join={asked?.joins[index]} />
            ))}
          </div>
          <SampleRows sample={query.data.sample} zone={asked?.timezone} />
        </>
      ) : asked ? (
        <SkeletonRows />
      ) : (
        <EmptyState title="No preview yet">Run it to see sample rows, and what each join does to them.</EmptyState>
      )}
    </>
  );
}

const KEY_LOOKS = {
  unique: { tone: 'good', icon: CircleCheck, children: 'Key is unique' },
  repeated: { tone: 'warn', icon: TriangleAlert, children: 'Key is not unique' },
  unknown: { tone: 'neutral', icon: CircleHelp, children: 'Not known' },
} as const;

function JoinCard({ report, join }: { report: JoinReport; join: Join | undefined }): ReactNode {
  const { alias, key } = report;
  const keys = join?.on.map((pair) => pair.join(' = ')) ?? [];
  return (
    <Card
      title={`Join ${alias}`}
      description={
        <span className="font-mono wrap-anywhere">{`${join?.table ?? 'SQL'} on ${keys.join(' and ')}`}</span>
      }
      actions={<Badge {...KEY_LOOKS[key.state]} />}
    >
      <ul className="flex flex-col gap-1">
        {effectsOf(report).map(({ isWarning, text }) => (
          <li key={text} className={cn('wrap-anywhere', !isWarning && 'text-muted')}>
            {text}
          </li>
        ))}
      </ul>
      {key.state === 'repeated' && (
        <>
          <Table label={`Repeated keys of ${alias}`} frameClassName="my-3 rounded-md border">
            <thead>
              <tr>
                <Th>Most repeated keys</Th>
                <Th numeric>Rows</Th>
              </tr>
            </thead>
            <tbody>
              {key.examples.map(({ values, rows }, index) => (
                <Tr key={index}>
                  <Td className="py-1 font-mono text-xs wrap-anywhere">
                    {values.map((value) => value || "''").join(', ')}
                  </Td>
                  <Td numeric className="py-1">
                    {formatNumber(rows)}
                  </Td>
                </Tr>
              ))}
            </tbody>
          </Table>
          <p className="text-xs text-muted">
            If that is not meant, add a key, or join a SELECT with one row for each key.
          </p>
        </>
      )}
    </Card>
  );
}

function SampleRows({ sample, zone }: { sample: DatasetPreview['sample']; zone?: string }): ReactNode {
  if (sample.state === 'unknown') {
    return (
      <Notice tone="warn" title="The sample rows could not be read">
        {sample.reason}
      </Notice>
    );
  }
  const { columns, rows } = sample;
  return (
    <Card
      flush
      title="Sample rows"
      description={`The dimensions, then what the measures aggregate. Times are in ${zone}.`}
    >
      {rows.length === 0 ? (
        <EmptyState title="No rows to show">
          {columns.length === 0
            ? 'Add a dimension.'
            : 'The fact table is empty, or an inner join leaves none of its rows.'}
        </EmptyState>
      ) : (
        <Table label="Sample rows">
          <thead>
            <tr>
              {columns.map(({ name, numeric }, index) => (
                <Th key={index} numeric={numeric}>
                  {name}
                </Th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells, row) => (
              <Tr key={row}>
                {cells.map((cell, index) => (
                  <Td
                    key={index}
                    numeric={columns[index]?.numeric}
                    title={cell ?? undefined}
                    className="max-w-64 truncate py-1.5"
                  >
                    {cell ?? <span className="text-muted italic">NULL</span>}
                  </Td>
                ))}
              </Tr>
            ))}
          </tbody>
        </Table>
      )}
    </Card>
  );
}
