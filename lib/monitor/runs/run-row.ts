import { createHash } from 'node:crypto';
import type { Prisma } from '@/lib/store/generated/client';

export type NewRun = Prisma.RunCreateManyInput & { id: string; startedAt: Date };

/** The most that the store's integer column holds. */
const MAX_DURATION_MS = 2 ** 31 - 1;

export const storableDuration = (ms: number): number => Math.min(Math.round(ms), MAX_DURATION_MS);

/** The same run gets the same id from every harvest. */
export function runId(connectionId: string, viewId: string, key: string | number): string {
  return createHash('sha256')
    .update(JSON.stringify([connectionId, viewId, key]))
    .digest('base64url')
    .slice(0, 22);
}
