import { log } from '@/lib/core/log';
import { shared } from '@/lib/core/shared';

/** The `code` of every error that means that the store is away, locked or full. */
const STORE_DOWN = 'STORE_DOWN';
const WARN_EVERY_MS = 10_000;

const state = (): { current: string | null; warnedAt: number } =>
  shared('store-outage', () => ({ current: null, warnedAt: -Infinity }));

/**
 * `message` is for any caller, and `detail` for the log alone. It is no `CodedError`, which callers take for a verdict
 * on their subject.
 */
export function storeDown(message: string, detail: string): Error {
  const own = state();
  own.current = message;
  // In an outage every job fails every second.
  if (performance.now() - own.warnedAt >= WARN_EVERY_MS) {
    own.warnedAt = performance.now();
    log().warn({ detail }, message);
  }
  return Object.assign(new Error(message), { code: STORE_DOWN });
}

export function noteStoreWritten(): void {
  state().current = null;
}

/** Why the store has taken no write since it last failed; null while it works. */
export const currentOutage = (): string | null => state().current;

/** The message of an outage, also under another error, as better-auth wraps what it catches. */
export function outageIn(error: unknown): string | null {
  if (!(error instanceof Error)) return null;
  if ((error as { code?: unknown }).code !== STORE_DOWN) return outageIn(error.cause);
  // Prisma puts the call that failed, and lines of its source, in front.
  return error.message.slice(error.message.lastIndexOf('\n') + 1);
}

export const isStoreDown = (error: unknown): boolean => outageIn(error) !== null;

/** For a write on the side of a read, which must still be answered while the store takes no writes. */
export function unlessStoreDown(error: unknown): void {
  if (!isStoreDown(error)) throw error;
}
