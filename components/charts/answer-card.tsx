'use client';

import type { UseQueryResult } from '@tanstack/react-query';
import { useId, type ReactNode } from 'react';
import { formatNumber } from '@/components/format/numbers';
import { RelativeTime } from '@/components/format/relative-time';
import { cn } from '@/components/ui/cn';
import { Skeleton } from '@/components/ui/skeleton';
import { ErrorState, Notice } from '@/components/ui/states';
import type { Chart } from '@/lib/charts/schema';
import type { SavedDataset } from '@/lib/datasets/schema';
import type { Answer } from '@/lib/rollups/schema';
import { Drawing } from './draw/drawing';
import { Notes } from './draw/notes';
import { describeFilter } from './edit/filters';
import { openBucketNote } from './prepare/buckets';
import { describeRange } from './prepare/time-range';
import { RouteButton } from './route-badge';
import { RouteDetails } from './route-details';

interface AnswerCardProps {
  heading: ReactNode;
  chart: Chart;
  dataset: SavedDataset;
  answer: UseQueryResult<Answer>;
  materializeHref?: string;
  large?: boolean;
  className?: string;
}

/** A chart in its frame. The frame's height is fixed, so nothing moves when the answer arrives. */
export function AnswerCard({
  heading,
  chart,
  dataset,
  answer,
  materializeHref,
  large,
  className,
}: AnswerCardProps): ReactNode {
  const headingId = useId();
  const { data, error } = answer;
  const { time, filters } = chart.query;
  const scope = [
    describeRange(time ?? {}) + (time?.grain ? `, by ${time.grain}${data ? ` (${data.timezone})` : ''}` : ''),
    ...filters.map((filter) => describeFilter(filter, dataset.fields)),
    ...(data?.columns.some(({ approximate }) => approximate) ? ['Approximate'] : []),
  ].join(' · ');

  return (
    <section
      aria-labelledby={headingId}
      aria-busy={answer.isFetching}
      className={cn(
        'flex min-w-0 flex-col gap-2 rounded-lg border bg-surface px-4 pt-2.5 pb-3',
        chart.type === 'number' ? 'min-h-26' : large ? 'h-104' : 'h-94',
        className,
      )}
    >
      <div>
        <div className="flex h-6 items-center justify-between gap-3">
          <h2 id={headingId} className="truncate font-semibold">
            {heading}
          </h2>
          {data && !answer.isPlaceholderData && (
            <RouteButton answer={data}>
              <RouteDetails answer={data} materializeHref={materializeHref} />
            </RouteButton>
          )}
        </div>
        <p title={scope} className="truncate text-xs text-muted">
          {scope}
        </p>
      </div>
      {data && error && (
        <Notice tone="warn" className="text-xs">
          {error.message} This answer came <RelativeTime at={answer.dataUpdatedAt} />.
        </Notice>
      )}
      {data && (
        <div className={cn('flex min-h-0 flex-1 flex-col gap-2 transition-opacity', answer.isFetching && 'opacity-50')}>
          <Drawing type={chart.type} title={chart.title} answer={data} dataset={dataset} />
          <Notes notes={cautions(data, answer.dataUpdatedAt)} />
        </div>
      )}
      {!data && !error && <Skeleton className="flex-1" />}
      {!data && error && (
        <div className="grid min-h-0 flex-1 items-center overflow-y-auto">
          <ErrorState title="The query failed" error={error} onRetry={answer.refetch} className="py-2" />
        </div>
      )}
    </section>
  );
}

function cautions(answer: Answer, answeredAt: number): string[] {
  const cut = `The answer was cut at ${formatNumber(answer.rows.length)} rows. Narrow the range or add a filter.`;
  return [answer.truncated ? cut : null, openBucketNote(answer, answeredAt)].filter((note) => note !== null);
}
