import { DAY_SECONDS, HOUR_SECONDS } from './time';

const UNITS = [
  ['day', DAY_SECONDS],
  ['hour', HOUR_SECONDS],
  ['minute', 60],
] as const;

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** "a, b, and c", or with `most` at 2, "a, b, and 1 more". */
export function listed(items: readonly string[], most = Infinity): string {
  const rest = items.length > most ? [`${items.length - most} more`] : [];
  return new Intl.ListFormat('en').format([...items.slice(0, most), ...rest]);
}

/** In the largest unit that it is a whole number of, or at least two of. */
export function inWords(seconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => seconds >= 2 * size || seconds === size) ?? ['second', 1];
  return counted(Math.round(seconds / size), unit);
}
