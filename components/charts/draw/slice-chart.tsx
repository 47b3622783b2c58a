'use client';

import type { ReactNode } from 'react';
import { Pie, PieChart } from 'recharts';
import { formatShare } from '@/components/format/numbers';
import { Swatch } from '@/components/plot/legend';
import type { Slice } from '../prepare/slices';
import { Notes } from './notes';

/** The list beside the ring holds every figure, so the ring needs no tooltip and no name of its own. */
export function SliceChart({ slices, notes }: { slices: Slice[]; notes: string[] }): ReactNode {
  return (
    <>
      <div className="@container min-h-0 flex-1">
        <div className="flex h-full flex-col justify-center gap-x-8 gap-y-3 @md:flex-row @md:items-center">
          <div aria-hidden className="relative min-h-16 flex-1 self-stretch @md:max-w-72">
            <PieChart responsive accessibilityLayer={false} style={{ position: 'absolute', inset: 0 }}>
              <Pie
                data={slices}
                dataKey="size"
                nameKey="label"
                innerRadius="64%"
                outerRadius="100%"
                startAngle={90}
                endAngle={-270}
                stroke="var(--surface)"
                strokeWidth={2}
                rootTabIndex={-1}
                isAnimationActive={false}
              />
            </PieChart>
          </div>
          <ul aria-label="Slices" className="flex min-w-0 flex-col gap-1 text-xs @md:w-64">
            {slices.map(({ label, text, share, fill }) => (
              <li key={fill} className="flex items-center gap-2 tabular-nums">
                <Swatch colour={fill} />
                <span className="min-w-0 flex-1 truncate" title={label}>
                  {label}
                </span>
                <span className="font-medium">{text}</span>
                {share !== null && <span className="min-w-8 text-right text-muted">{formatShare(share)}</span>}
              </li>
            ))}
          </ul>
        </div>
      </div>
      <Notes notes={notes} />
    </>
  );
}
