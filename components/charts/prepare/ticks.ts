import { sumBy } from '@/lib/core/collections';
import type { SeriesPlot } from './series';

const MAX_STEPS = 5;

/** Round values that take in zero and all that is drawn against one axis, with less than a step to spare. */
export function valueTicks({ points, series, isStacked }: SeriesPlot, axis: number): number[] {
  const reached = points.flatMap(({ positions }) => {
    const own = positions.filter((_, index) => series[index]?.axis === axis).map((position) => position ?? 0);
    return isStacked ? [sumBy(own, (value) => Math.max(value, 0)), sumBy(own, (value) => Math.min(value, 0))] : own;
  });
  const [low, high] = [withoutDust(Math.min(0, ...reached)), withoutDust(Math.max(0, ...reached))];
  if (low === high) return [0, 1];

  const least = high / MAX_STEPS - low / MAX_STEPS;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 2.5, 5].find((multiple) => multiple * power >= least) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, index) => withoutDust((first + index) * step));
}

/** Binary fractions leave some, as in 3 × 0.1, or shares that add up to just over 1. */
function withoutDust(value: number): number {
  return Number(value.toPrecision(12));
}
