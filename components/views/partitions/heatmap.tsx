import type { ReactNode } from 'react';
import { formatCount, formatNumber } from '@/components/format/numbers';
import { cn } from '@/components/ui/cn';
import { TONE_SOFT, TONE_TEXT } from '@/components/ui/tone';
import { groupBy } from '@/lib/core/collections';
import type { PartitionDiff, PartitionState } from '@/lib/monitor/schema';
import { layOutHeatmaps, WORST_FIRST, type CalendarMonth } from './heatmap-layout';
import { PARTITION_LOOKS } from './partition-looks';

const MAX_LABELLED = 60;
const MAX_ROOMY_MONTHS = 3;
const CELL = 'grid h-4.5 min-w-4.5 place-items-center rounded-[3px] text-[11px] leading-none';
const monthName = new Intl.DateTimeFormat('en-GB', { month: 'short', year: 'numeric', timeZone: 'UTC' });

function cellClasses(state: PartitionState): string {
  const { tone } = PARTITION_LOOKS[state];
  if (state === 'unknown') return cn(CELL, 'bg-subtle text-muted');
  return state === 'fresh'
    ? cn(CELL, 'bg-good-fill/20')
    : cn(CELL, 'border border-current font-bold', TONE_SOFT[tone], TONE_TEXT[tone]);
}

function describe({ partitionId, state, rowsNow, reason }: PartitionDiff): string {
  const rows = rowsNow === null ? '' : `, ${formatCount(rowsNow, 'row')}`;
  return `${partitionId}: ${state}${rows}${reason ? `. ${reason}` : ''}`;
}

export function HeatmapLegend({ partitions }: { partitions: readonly PartitionDiff[] }): ReactNode {
  const byState = groupBy(partitions, ({ state }) => state);
  return (
    <ul aria-label="Partitions by state" className="flex flex-wrap gap-x-4 gap-y-1 text-xs">
      {WORST_FIRST.filter((state) => byState.has(state)).map((state) => (
        <li key={state} className="flex items-center gap-1.5">
          <span aria-hidden className={cellClasses(state)}>
            {PARTITION_LOOKS[state].sign}
          </span>
          {formatNumber(byState.get(state)?.length)} {state}
        </li>
      ))}
    </ul>
  );
}

export function Heatmaps({ partitions }: { partitions: readonly PartitionDiff[] }): ReactNode {
  return (
    <div className="flex flex-col gap-4">
      {layOutHeatmaps(partitions).map((heatmap) => (
        <div key={heatmap.table} className="flex flex-col gap-2">
          <h3 className="text-xs font-medium wrap-anywhere">{heatmap.table}</h3>
          <div role="img" aria-label={`The partitions of ${heatmap.table}, which the table below lists`}>
            {heatmap.shape === 'grid' ? <Grid partitions={heatmap.partitions} /> : <Calendar months={heatmap.months} />}
          </div>
          {heatmap.omitted > 0 && (
            <p className="text-xs text-muted">
              {formatNumber(heatmap.omitted)} more are listed only in the table below.
            </p>
          )}
        </div>
      ))}
    </div>
  );
}

function Grid({ partitions }: { partitions: readonly PartitionDiff[] }): ReactNode {
  const isLabelled = partitions.length <= MAX_LABELLED;
  return (
    <div className="flex flex-wrap gap-0.5">
      {partitions.map((partition) => (
        <span
          key={partition.partitionId}
          title={describe(partition)}
          className={cn(cellClasses(partition.state), isLabelled && 'h-6 px-2')}
        >
          {PARTITION_LOOKS[partition.state].sign}{' '}
          {isLabelled && (partition.partitionId === 'all' ? 'whole table' : partition.partitionId)}
        </span>
      ))}
    </div>
  );
}

function Calendar({ months }: { months: readonly CalendarMonth[] }): ReactNode {
  const isRoomy = months.length <= MAX_ROOMY_MONTHS;
  return (
    <div className="flex flex-wrap gap-x-5 gap-y-3">
      {months.map(({ month, weekday, days }) => (
        <div key={month}>
          <div className="mb-1 text-[11px] text-muted">{monthName.format(new Date(`${month}-01`))}</div>
          <div className="grid grid-cols-7 gap-0.5">
            {days.map(({ day, partitions }) => {
              const state = partitions[0]?.state;
              const sign = state ? PARTITION_LOOKS[state].sign : '';
              return (
                <span
                  key={day}
                  title={partitions.slice(0, 5).map(describe).join('\n') || 'No partition'}
                  style={day === 1 ? { gridColumnStart: weekday + 1 } : undefined}
                  className={cn(
                    state ? cellClasses(state) : [CELL, 'text-muted'],
                    isRoomy ? 'h-6 w-10' : !sign && 'text-[9px]',
                  )}
                >
                  {isRoomy ? `${day} ${sign}` : sign || day}
                </span>
              );
            })}
          </div>
        </div>
      ))}
    </div>
  );
}
