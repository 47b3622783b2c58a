import { formatSeconds } from './numbers';

const exact = new Intl.DateTimeFormat('en-GB', {
  day: 'numeric',
  month: 'short',
  year: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  timeZoneName: 'short',
});

/** In the browser's time zone, which it names. */
export function formatInstant(instant: string | number): string {
  return exact.format(new Date(instant));
}

/** For something that is yet to happen. It is known only as of the last scan, so its time may have come. */
export function formatUpcoming(instant: string | number, now: number): string {
  return new Date(instant).getTime() - now < 2000 ? 'due now' : formatRelative(instant, now);
}

export function formatRelative(instant: string | number, now: number): string {
  const seconds = (now - new Date(instant).getTime()) / 1000;
  if (Math.abs(seconds) < 2) return 'just now';
  const span = formatSeconds(Math.abs(seconds), 1);
  return seconds > 0 ? `${span} ago` : `in ${span}`;
}
