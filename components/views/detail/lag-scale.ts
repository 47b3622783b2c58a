import { durationTicks } from '@/components/plot/scales';

/** A target this many times the worst lag would flatten the line to nothing. */
const FAR = 20;

/** The value axis of a lag chart, and where on it the target goes. */
export function lagScale(
  lags: readonly (number | null)[],
  target: number,
): { ticks: number[]; line: number; isOffScale: boolean } {
  const peak = Math.max(0, ...lags.map((lag) => lag ?? 0));
  const isOffScale = peak > 0 && target > peak * FAR;
  const ticks = durationTicks(isOffScale ? peak * 1.25 : Math.max(peak, target * 1.1));
  return { ticks, line: isOffScale ? Math.max(...ticks) : target, isOffScale };
}
