'use client';

import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { CircleCheck, CircleMinus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { ON_DEMAND } from '@/components/api/on-demand';
import { useRoleDenial } from '@/components/api/session';
import { RowsTable } from '@/components/charts/draw/rows-table';
import { isComplete } from '@/components/charts/edit/filters';
import { Reasons } from '@/components/charts/route-details';
import { formatBytes, formatCompact, formatCount, formatNumber, formatShare } from '@/components/format/numbers';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { cn } from '@/components/ui/cn';
import { Disclosure } from '@/components/ui/disclosure';
import { QueryState } from '@/components/ui/query-state';
import { SkeletonRows } from '@/components/ui/skeleton';
import { SqlBlock } from '@/components/ui/sql-block';
import { Stat } from '@/components/ui/stat';
import { EmptyState, Notice } from '@/components/ui/states';
import { useDebounced } from '@/components/ui/use-debounced';
import { contract } from '@/lib/api/contract/contract';
import type { SavedChart } from '@/lib/charts/schema';
import type { Field } from '@/lib/datasets/schema';
import type { Coverage, Fix, Preview } from '@/lib/rollups/schema';
import { shapeProblem, type Shape } from './draft';
import { DimensionCosts, Misses } from './preview-details';

const UNITS = { partition: 'partition', slice: 'time slice', row: 'source row' };

interface PreviewPanelProps {
  shape: Shape;
  retentionDays: number | undefined;
  /** The name of the rollup being edited. */
  editing: string | undefined;
  picked: string[];
  charts: SavedChart[];
  fields: Field[];
  onFix: (fix: Fix) => void;
}

export function PreviewPanel({
  shape,
  retentionDays,
  editing,
  picked,
  charts,
  fields,
  onFix,
}: PreviewPanelProps): ReactNode {
  const denial = useRoleDenial(contract.rollups.preview);
  const [input, isChanging] = useDebounced({
    ...shape,
    filters: shape.filters.filter(isComplete),
    retentionDays,
    name: editing,
  });
  const obstacle = denial ?? shapeProblem(input);
  const estimate = useQuery(
    api.rollups.preview.queryOptions({
      input: obstacle ? skipToken : input,
      placeholderData: keepPreviousData,
      ...ON_DEMAND,
    }),
  );

  // Changing the draft, like cancelling, leaves the count without an observer, which aborts it.
  const [counted, setCounted] = useState<typeof input>();
  const exact = useQuery(
    api.rollups.preview.queryOptions({
      input: counted === input ? { ...input, exact: true } : skipToken,
      ...ON_DEMAND,
    }),
  );
  const isOutdated = isChanging || estimate.isPlaceholderData;

  const countButton = exact.isFetching ? (
    <span className="flex items-center gap-1">
      <Button size="sm" busy>
        Counting
      </Button>
      <Button size="sm" variant="ghost" onClick={() => setCounted(undefined)}>
        Cancel
      </Button>
    </span>
  ) : (
    <Button size="sm" disabled={isOutdated} onClick={() => (exact.error ? void exact.refetch() : setCounted(input))}>
      Count exactly
    </Button>
  );

  return (
    <Card flush title="Preview" description="Nothing is written until you save" className="md:max-xl:col-span-2">
      {obstacle ? (
        <EmptyState title={denial ? 'Only engineers can preview a rollup' : obstacle} className="py-20">
          {denial ?? 'The row count, sample rows and SQL appear here.'}
        </EmptyState>
      ) : (
        <QueryState query={estimate} loading={<SkeletonRows rows={10} />}>
          {(estimated) => {
            const preview = exact.data ?? estimated;
            return (
              <div aria-busy={isOutdated} className={cn('divide-y transition-opacity', isOutdated && 'opacity-50')}>
                <div className="flex flex-col gap-4 p-4">
                  <Size preview={preview} action={!preview.exact && countButton} />
                  {exact.error && (
                    <Notice tone="bad" title="The exact count failed">
                      {exact.error.message}
                    </Notice>
                  )}
                  {preview.warnings.map(({ message }) => (
                    <Notice key={message} tone="warn">
                      {message}
                    </Notice>
                  ))}
                </div>
                <DimensionCosts preview={preview} fields={fields} />
                <Covered coverage={preview.charts} picked={picked} charts={charts} fields={fields} />
                <Misses preview={preview} fields={fields} onFix={isOutdated ? undefined : onFix} />
                <div className="pt-3">
                  <h3 className="px-4 text-xs font-medium">Sample rows</h3>
                  {preview.sample.rows.length > 0 ? (
                    <RowsTable
                      label="Sample rows"
                      {...preview.sample}
                      precision="rounded"
                      className="max-h-44 text-xs whitespace-nowrap"
                    />
                  ) : (
                    <p className="px-4 pt-1 pb-3 text-muted">None: no row that was sampled passes the filters.</p>
                  )}
                </div>
                <div className="flex flex-col gap-2 px-4 pt-3 pb-4">
                  <h3 className="text-xs font-medium">SQL</h3>
                  <SqlBlock sql={preview.sql} className="max-h-64" />
                </div>
              </div>
            );
          }}
        </QueryState>
      )}
    </Card>
  );
}

function Size({ preview, action }: { preview: Preview; action: ReactNode }): ReactNode {
  const about = preview.exact ? '' : '≈ ';
  return (
    <>
      <div className="flex flex-wrap items-start justify-between gap-2">
        <div role="group" aria-label="Row count" aria-live="polite">
          <div className="flex items-center gap-2 text-xs text-muted">
            Row count <Badge tone={preview.exact ? 'good' : 'neutral'}>{preview.exact ? 'Exact' : 'Estimate'}</Badge>
          </div>
          <div className="mt-1 text-3xl font-semibold tracking-tight tabular-nums">
            {about}
            {formatNumber(Math.round(preview.rows))}
          </div>
          <div className="mt-0.5 text-xs text-muted">
            {preview.exact ? 'Counted over' : `From ${formatNumber(preview.basis.read)} of`}{' '}
            {formatCount(preview.basis.total, UNITS[preview.basis.unit])}
            {preview.expiredPartitions > 0 && `, leaving out ${formatNumber(preview.expiredPartitions)} past retention`}
          </div>
        </div>
        {action}
      </div>
      <div className="grid grid-cols-3 gap-3">
        <Stat
          label="Share of source"
          value={formatShare(preview.share)}
          hint={`of ${formatCompact(preview.sourceRows)} rows`}
        />
        <Stat
          label="Size"
          value={`${preview.bytes === null ? '' : '≈ '}${formatBytes(preview.bytes)}`}
          hint="before compression"
        />
        <Stat
          label="Hit rate"
          value={formatShare(preview.hitRate)}
          hint={
            preview.replayedQueries > 0
              ? `of ${formatCount(preview.replayedQueries, 'past query', 'past queries')}`
              : 'no queries to replay'
          }
        />
      </div>
    </>
  );
}

function Covered({
  coverage,
  picked,
  charts,
  fields,
}: {
  coverage: Coverage[];
  picked: string[];
  charts: SavedChart[];
  fields: Field[];
}): ReactNode {
  if (coverage.length === 0) return null;
  const titleOf = (name: string): string => charts.find((chart) => chart.name === name)?.title ?? name;
  const covered = coverage.filter((chart) => chart.covered);
  const missed = coverage.filter((chart) => !chart.covered);
  const [wanted, others] = [true, false].map((isPicked) =>
    missed.filter(({ chart }) => picked.includes(chart) === isPicked),
  );

  const missList = (label: string, misses: Coverage[], tone: string): ReactNode => (
    <ul aria-label={label} className="flex flex-col gap-1.5">
      {misses.map(({ chart, reasons }) => (
        <li key={chart} className="flex gap-1.5">
          <CircleMinus aria-hidden className={cn('mt-0.75 size-3.5 shrink-0', tone)} />
          <div className="min-w-0 wrap-anywhere">
            {titleOf(chart)}
            <Reasons reasons={reasons} fields={fields} />
          </div>
        </li>
      ))}
    </ul>
  );

  return (
    <div className="flex flex-col gap-2 px-4 py-3">
      <h3 className="text-xs font-medium">
        Charts covered: {formatNumber(covered.length)} of {formatNumber(coverage.length)}
      </h3>
      <ul aria-label="Charts covered" className="flex flex-wrap gap-x-4 gap-y-1 empty:hidden">
        {covered.map(({ chart }) => (
          <li key={chart} className="flex items-center gap-1.5 wrap-anywhere">
            <CircleCheck aria-hidden className="size-3.5 shrink-0 text-good" />
            {titleOf(chart)}
          </li>
        ))}
      </ul>
      {wanted?.[0] && missList('Picked charts missed', wanted, 'text-bad')}
      {others?.[0] && (
        <Disclosure label={`Why it misses ${formatCount(others.length, 'other chart')}`}>
          {missList('Other charts missed', others, 'text-muted')}
        </Disclosure>
      )}
    </div>
  );
}
