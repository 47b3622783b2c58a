export const SERIES_COLOUR_COUNT = 8;

export function seriesColour(index: number): string {
  return `var(--series-${(index % SERIES_COLOUR_COUNT) + 1})`;
}

const AXIS = { tickLine: false, axisLine: false, tick: { fill: 'var(--muted)', fontSize: 11 } } as const;

export const X_AXIS = { ...AXIS, tickMargin: 8, minTickGap: 32, height: 26 } as const;
export const Y_AXIS = { ...AXIS, tickMargin: 4, width: 'auto' } as const;
export const GRID = { vertical: false, stroke: 'var(--line)' } as const;
export const MARGIN = { top: 8, right: 8, bottom: 0, left: 0 } as const;

/** Marks do not animate: data refreshes in place, and movement would draw the eye each time. */
export const LINE = {
  dot: false,
  strokeWidth: 1.5,
  isAnimationActive: false,
  activeDot: { r: 3, strokeWidth: 0 },
} as const;
export const BAR = { isAnimationActive: false, maxBarSize: 28 } as const;

export const LINE_TOOLTIP = { cursor: { stroke: 'var(--line-strong)' }, isAnimationActive: false } as const;
export const BAR_TOOLTIP = { cursor: { fill: 'var(--subtle)' }, isAnimationActive: false } as const;
