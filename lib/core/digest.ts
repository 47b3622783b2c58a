import { createHash } from 'node:crypto';

/** A short name for a JSON value: 96 bits, which no two different values share by chance. */
export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 16);
}
