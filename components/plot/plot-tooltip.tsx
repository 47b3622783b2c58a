import type { ReactNode } from 'react';
import { Swatch } from './legend';

interface PlotTooltipProps {
  title: ReactNode;
  rows: readonly { label: string; value: ReactNode; colour?: string; dashed?: boolean }[];
}

export function PlotTooltip({ title, rows }: PlotTooltipProps): ReactNode {
  return (
    <div className="floating max-w-72 min-w-36 px-2.5 py-2 text-xs">
      <div className="mb-1 text-muted">{title}</div>
      {rows.map((row) => (
        <div key={row.label} className="flex items-center gap-1.5 py-px">
          {row.colour && <Swatch colour={row.colour} dashed={row.dashed} />}
          <span className="truncate">{row.label}</span>
          <span className="ml-auto pl-4 font-medium whitespace-nowrap tabular-nums">{row.value}</span>
        </div>
      ))}
    </div>
  );
}
