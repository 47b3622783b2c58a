import { CodedError } from '@/lib/core/errors';

/** Refuses a save that was based on another version than the stored one. A save that names none always goes through. */
export function assertVersion(what: string, stored: number | undefined, expected: number | undefined): void {
  if (expected === undefined || expected === (stored ?? 0)) return;
  const state =
    stored === undefined
      ? 'no longer exists'
      : expected === 0
        ? 'already exists'
        : `is now at version ${stored}, not ${expected}`;
  throw new CodedError('CONFLICT', `${what} ${state}. Load it again and repeat your change, or use another name.`);
}
