import type { ReactNode } from 'react';
import { seriesColour } from './style';

const [WIDTH, HEIGHT] = [40, 16];
/** A short history is a few thin bars, not one block. */
const MIN_SLOTS = 8;

/** Counts as tiny bars, beside the figure that they add up to. Zero keeps a baseline; null leaves a gap. */
export function Sparkline({ values }: { values: readonly (number | null)[] }): ReactNode {
  const peak = Math.max(1, ...values.map((value) => value ?? 0));
  const step = WIDTH / Math.max(MIN_SLOTS, values.length);
  return (
    <svg aria-hidden width={WIDTH} height={HEIGHT} className="shrink-0">
      {values.map((value, index) => {
        if (value === null) return null;
        const height = value === 0 ? 1 : Math.max(2, (value / peak) * HEIGHT);
        const fill = value === 0 ? 'var(--line-strong)' : seriesColour(0);
        return <rect key={index} x={index * step} y={HEIGHT - height} width={step * 0.7} height={height} fill={fill} />;
      })}
    </svg>
  );
}
