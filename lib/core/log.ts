import { destination, pino, stdSerializers, stdTimeFunctions, type DestinationStream, type Logger } from 'pino';
import { maskSecrets } from '@/lib/sql/mask';
import { shared } from './shared';

const MAX_WAITING_BYTES = 4 * 1024 ** 2;

/** Only these fields: a library's error may carry its input, and its causes quote SQL as the server gave it. */
function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return maskSecrets(String(error));
  const { type, message, stack } = stdSerializers.err(error);
  // Each cause is masked apart, since SQL that was cut short hides all that follows it.
  const masked = stack.split(/(?=\n {4}at |\ncaused by: )/).map(maskSecrets);
  return { type, code: (error as { code?: unknown }).code, message: maskSecrets(message), stack: masked.join('') };
}

export function createLogger(level: string, stream: DestinationStream): Logger {
  const options = {
    level,
    base: undefined,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
    serializers: { err: describeError, msg: (message: unknown) => maskSecrets(String(message)) },
  };
  return pino(options, stream);
}

/** Writes to standard error, which keeps standard output free for a command's result. */
export function log(): Logger {
  return shared('log', () =>
    createLogger(
      process.env.VIEWKEEPER_LOG_LEVEL ?? 'warn',
      // A log on a full disk must not fail the work that it tells of. Lines wait for room, and beyond the limit are lost.
      destination({ dest: 2, sync: true, maxLength: MAX_WAITING_BYTES }).on('error', () => undefined),
    ),
  );
}
