import { CodedError } from '@/lib/core/errors';

const LISTED = 20;

export function badRequest(message: string): CodedError {
  return new CodedError('BAD_REQUEST', message);
}

/** Names for a message, quoted, and cut short when there are many. */
export function listed(names: Iterable<string>): string {
  const all = [...names].map((name) => `"${name}"`);
  const rest = all.length > LISTED ? ` and ${all.length - LISTED} more` : '';
  return all.length === 0 ? 'none' : all.slice(0, LISTED).join(', ') + rest;
}

export function assertDistinct(names: readonly string[], place: string): void {
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated !== undefined) throw badRequest(`"${repeated}" is named twice in ${place}. Name it once.`);
}
