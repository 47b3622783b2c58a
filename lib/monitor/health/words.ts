const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** In the largest unit that it is a whole number of, or at least two of. */
export function inWords(seconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => seconds >= 2 * size || seconds === size) ?? ['second', 1];
  return counted(Math.round(seconds / size), unit);
}

/** A clause that began a sentence, for use within one. */
export function asClause(text: string): string {
  return text.replace(/^[A-Z](?=[a-z]* )/, (initial) => initial.toLowerCase()).replace(/\.$/, '');
}

const ERROR_LENGTH = 240;

/** The start of a server's error, which may go on to print the whole query. */
export function errorGist(error: string): string {
  const [gist = ''] = error.split(/: while (?:executing|pushing)|: In scope |\n/i);
  return gist.length > ERROR_LENGTH ? `${gist.slice(0, ERROR_LENGTH)}…` : gist.replace(/[.\s]+$/, '');
}
