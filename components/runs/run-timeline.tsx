'use client';

import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useConnection } from '@/components/api/connection';
import { LIVE } from '@/components/api/live';
import { formatInstant } from '@/components/format/instants';
import { formatNumber } from '@/components/format/numbers';
import { Legend } from '@/components/plot/legend';
import { RangePicker, useRangeSeconds } from '@/components/plot/range';
import { describeSpan, formatTick, timeTicks } from '@/components/plot/scales';
import { Card } from '@/components/ui/card';
import { cn } from '@/components/ui/cn';
import { QueryState } from '@/components/ui/query-state';
import { EmptyState } from '@/components/ui/states';
import { toneFill } from '@/components/ui/tone';
import { useSteadyRows } from '@/components/ui/use-steady-rows';
import { ViewLink } from '@/components/views/view-link';
import type { RunTimeline } from '@/lib/monitor/runs/schema';
import { describeCounts, failuresOf, outcomeOf, type StepOutcome } from './describe-run';

const MAX_LANES = 20;

/** Heights differ too, so that colour is not the only sign. */
const MARKS: Record<StepOutcome, { label: string; colour: string; height: number }> = {
  succeeded: { label: 'Refreshed', colour: toneFill('good'), height: 10 },
  inserts: { label: 'Inserts', colour: toneFill('info'), height: 4 },
  failed: { label: 'Failed', colour: toneFill('bad'), height: 18 },
  running: { label: 'Running', colour: toneFill('violet'), height: 14 },
  cancelled: { label: 'Cancelled', colour: toneFill('neutral'), height: 7 },
};

export function RunTimelineCard({ view }: { view?: string }): ReactNode {
  const rangeSeconds = useRangeSeconds();
  const input = { connection: useConnection().id, view, rangeSeconds };
  const timeline = useQuery(api.runs.timeline.queryOptions({ input, ...LIVE }));
  const { data } = timeline;
  return (
    <Card
      title="Timeline"
      description={data?.views[0] && `${describeCounts(data.totals)} in ${describeSpan(data, rangeSeconds)}`}
      actions={<RangePicker />}
    >
      <QueryState query={timeline}>
        {(loaded) =>
          loaded.views.length > 0 ? (
            <Lanes timeline={loaded} />
          ) : (
            <EmptyState title="Nothing ran in this period" className="py-4">
              {loaded.notices[0]?.message ?? 'Choose a longer one to look further back.'}
            </EmptyState>
          )
        }
      </QueryState>
    </Card>
  );
}

const LANE = 'grid grid-cols-[8rem_1fr] items-center gap-x-3 text-xs md:grid-cols-[13rem_1fr_10rem]';

function Lanes({ timeline }: { timeline: RunTimeline }): ReactNode {
  const { rows, handlers } = useSteadyRows(timeline.views.slice(0, MAX_LANES), (lane) => lane.view);
  const step = timeline.stepSeconds * 1000;
  const from = Date.parse(timeline.points[0]?.at ?? timeline.from);
  const span = Math.max(1, timeline.points.length) * step;
  const ticks = timeTicks(from, from + span, 6);
  const percent = (ms: number): string => `${(ms / span) * 100}%`;

  return (
    <div className="flex flex-col gap-2">
      <ul {...handlers} aria-label="Runs by view">
        {rows.map(({ view, totals, points }) => (
          <li key={view} className={cn(LANE, 'hover:bg-subtle/50')}>
            <ViewLink id={view} tab="runs" className="truncate leading-6 font-normal" />
            <div role="img" aria-label={describeCounts(totals)} className="relative h-6 overflow-hidden">
              {ticks.map((tick) => (
                <span key={tick} className="absolute inset-y-0 border-l" style={{ left: percent(tick - from) }} />
              ))}
              {points.map((point) => {
                const { colour, height } = MARKS[outcomeOf(point)];
                return (
                  <span
                    key={point.at}
                    title={`${formatInstant(point.at)}: ${describeCounts(point)}`}
                    className="absolute inset-y-0 flex items-center justify-center pr-px"
                    style={{ left: percent(Date.parse(point.at) - from), width: percent(step) }}
                  >
                    <span className="w-full max-w-3 min-w-0.5 rounded-xs" style={{ height, background: colour }} />
                  </span>
                );
              })}
            </div>
            <span
              aria-hidden
              className={cn(
                'truncate text-right tabular-nums max-md:hidden',
                failuresOf(totals) > 0 ? 'text-bad' : 'text-muted',
              )}
            >
              {describeCounts(totals)}
            </span>
          </li>
        ))}
      </ul>
      <div aria-hidden className={cn(LANE, '-mt-1')}>
        <div className="relative col-start-2 h-4 text-[11px] text-muted max-md:overflow-hidden max-md:*:odd:hidden">
          {ticks.map((tick) => (
            <span
              key={tick}
              className="absolute -translate-x-1/2 whitespace-nowrap"
              style={{ left: percent(tick - from) }}
            >
              {formatTick(tick, ticks)}
            </span>
          ))}
        </div>
      </div>
      <div className="flex flex-wrap justify-between gap-2 text-xs text-muted">
        <Legend items={Object.values(MARKS)} />
        {timeline.views.length > MAX_LANES &&
          `The ${MAX_LANES} of ${formatNumber(timeline.views.length)} views with the most failures. Choose a view to see another.`}
      </div>
    </div>
  );
}
