import { formatSeconds } from '@/components/format/numbers';

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const ROUND_SECONDS = [
  ...[1, 2, 5, 10, 15, 30],
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
];

/** The least round duration that cuts `span` into no more than `parts`. */
function roundStep(span: number, parts: number): number {
  return ROUND_SECONDS.find((step) => step * parts >= span) ?? Math.ceil(span / parts / DAY) * DAY;
}

/** From zero to at least `peak` seconds, in round durations. */
export function durationTicks(peak: number): number[] {
  const step = roundStep(peak, 4);
  return Array.from({ length: Math.max(1, Math.ceil(peak / step)) + 1 }, (_, index) => index * step);
}

const CLOCK = { hour: '2-digit', minute: '2-digit' } as const;
const withSeconds = new Intl.DateTimeFormat('en-GB', { ...CLOCK, second: '2-digit' });
const clock = new Intl.DateTimeFormat('en-GB', CLOCK);
const calendarDay = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short' });

/** Round times of the browser's zone between two instants, in ms. */
export function timeTicks(from: number, to: number, most: number): number[] {
  const step = roundStep((to - from) / 1000, most);
  const tick = new Date(from);
  tick.setHours(0, 0, 0, 0);
  const sinceMidnight = Math.floor((from - tick.getTime()) / 1000 / step) * step;
  if (step < HOUR) tick.setTime(tick.getTime() + sinceMidnight * 1000);
  const ticks: number[] = [];
  while (tick.getTime() <= to) {
    if (tick.getTime() >= from) ticks.push(tick.getTime());
    // Hours and days go by the wall clock, so ticks stay round when daylight saving starts or ends.
    const byWallClock = step < HOUR ? 0 : new Date(tick).setHours(tick.getHours() + step / HOUR);
    tick.setTime(byWallClock > tick.getTime() ? byWallClock : tick.getTime() + step * 1000);
  }
  return ticks;
}

/** Midnight is named by its day, and seconds appear only where some tick needs them. */
export function formatTick(tick: number, ticks: readonly number[]): string {
  if (ticks.some((each) => each % 60_000 !== 0)) return withSeconds.format(tick);
  const time = clock.format(tick);
  return time === '00:00' ? calendarDay.format(tick) : time;
}

/** The period that a chart covers, which is shorter than the one chosen while history is short. */
export function describeSpan({ from, to }: { from: string; to: string }, rangeSeconds: number): string {
  const seconds = (Date.parse(to) - Date.parse(from)) / 1000;
  return seconds < rangeSeconds * 0.95
    ? `the ${formatSeconds(seconds, seconds < HOUR ? 1 : 2)} of history so far`
    : `the last ${rangeSeconds === DAY ? '24 h' : formatSeconds(rangeSeconds)}`;
}

/** A value between two gaps, which a line cannot show. */
export function isIsolated(values: readonly (number | null)[], index: number): boolean {
  return values[index] != null && values[index - 1] == null && values[index + 1] == null;
}
