'use client';

import type { ReactNode } from 'react';
import { formatCompact, formatNumber, formatShare } from '@/components/format/numbers';
import { Swatch } from '@/components/plot/legend';
import { seriesColour } from '@/components/plot/style';
import { TimePlot, type Series } from '@/components/plot/time-plot';
import { Disclosure } from '@/components/ui/disclosure';
import { Remedy } from '@/components/ui/remedy';
import { Notice } from '@/components/ui/states';
import { HIT_RATE_DEFINITION, type ConnectionUsage, type UsageFigures } from '@/lib/monitor/usage/schema';
import { describeCoverage } from './coverage';

const SERIES: Series<UsageFigures>[] = [
  { label: 'Hits', colour: seriesColour(0), read: ({ hits }) => hits },
  { label: 'Misses', colour: seriesColour(2), read: ({ misses }) => misses },
];

/** The rate, hits and misses over time, and what exactly was counted. */
export function HitRate({ usage, height }: { usage: Omit<ConnectionUsage, 'views'>; height: number }): ReactNode {
  const { notice } = usage.coverage;
  const warning = notice && (
    <Notice tone="warn" title={notice.message}>
      <Remedy text={notice.remedy} />
    </Notice>
  );
  if (warning && usage.hits === null) return warning;
  return (
    <div className="flex flex-col gap-2">
      {warning}
      <div className="flex flex-wrap items-baseline gap-x-3">
        <span className="mr-auto text-2xl font-semibold tracking-tight tabular-nums">{formatShare(usage.hitRate)}</span>
        {SERIES.map(({ label, colour, read }) => (
          <span key={label} className="flex items-center gap-1.5 text-xs text-muted">
            <Swatch colour={colour} />
            {label} <span className="font-medium text-fg tabular-nums">{formatNumber(read(usage))}</span>
          </span>
        ))}
      </div>
      <TimePlot
        label="Hits and misses over time"
        history={usage}
        series={SERIES}
        mark="bars"
        format={formatCompact}
        height={height}
      />
      <p className="text-xs text-muted">{describeCoverage(usage.coverage)}</p>
      <Disclosure label="What counts as a hit">
        <p className="text-xs text-muted">{HIT_RATE_DEFINITION}</p>
      </Disclosure>
    </div>
  );
}
