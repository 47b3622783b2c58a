// In milliseconds, as Date counts.
export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const HOUR_SECONDS = 3600;
export const DAY_SECONDS = 24 * HOUR_SECONDS;

/** A time in milliseconds as the API gives it. */
export function instant(time: number): string;
export function instant(time: number | null): string | null;
export function instant(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString();
}
