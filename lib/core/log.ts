import { destination, pino, stdTimeFunctions, type Logger } from 'pino';
import { shared } from './shared';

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
      destination({ dest: 2, sync: true }),
    ),
  );
}
