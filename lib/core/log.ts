import { destination, pino, stdTimeFunctions, type Logger } from 'pino';
import { shared } from './shared';

const MAX_WAITING_BYTES = 4 * 1024 ** 2;

/** Writes to standard error, which keeps standard output free for a command's result. */
export function log(): Logger {
  return shared('log', () =>
    pino(
      {
        level: process.env.VIEWKEEPER_LOG_LEVEL ?? 'warn',
        base: undefined,
        timestamp: stdTimeFunctions.isoTime,
        formatters: { level: (level) => ({ level }) },
      },
      // A log on a full disk must not fail the work that it tells of. Lines wait for room, and beyond the limit are lost.
      destination({ dest: 2, sync: true, maxLength: MAX_WAITING_BYTES }).on('error', () => undefined),
    ),
  );
}
