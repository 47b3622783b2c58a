import { DAY, HOUR, MINUTE } from '@/lib/core/time';

/** Inserts and reads are kept by the minute for this long, then by the hour. */
export const MINUTES_KEPT = 6 * HOUR;
/** Refreshes are kept one by one for this long, then by the hour. */
export const REFRESHES_KEPT = 2 * DAY;
/** Then everything is kept by the day. */
export const HOURS_KEPT = 36 * DAY;

export function floorTo(at: number, step: number): number {
  return at - (at % step);
}

/** Evenly spaced steps, none of which cuts through a stored bucket. */
export interface Steps {
  from: number;
  to: number;
  step: number;
  starts: number[];
}

const STEPS = [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, DAY];

export function stepsBetween(earliest: number, now: number, maxSteps: number): Steps {
  const span = Math.max(0, now - earliest);
  const finest = span > HOURS_KEPT ? DAY : span > MINUTES_KEPT ? HOUR : MINUTE;
  const step = STEPS.find((candidate) => candidate >= finest && span / candidate <= maxSteps) ?? 7 * DAY;
  const from = floorTo(now - span, Math.min(step, DAY));
  const starts = Array.from({ length: Math.floor((now - from) / step) + 1 }, (_, i) => from + i * step);
  return { from, to: now, step, starts };
}

export function describeSteps({ from, to, step }: Steps): { from: string; to: string; stepSeconds: number } {
  return { from: new Date(from).toISOString(), to: new Date(to).toISOString(), stepSeconds: step / 1000 };
}

/** A filter on a stored time. */
export function during(from: number, to: number): { gte: Date; lt: Date } {
  return { gte: new Date(from), lt: new Date(to) };
}
