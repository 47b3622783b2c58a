import { CodedError, messageOf } from '@/lib/core/errors';
import { storeDown } from '../outage';

/** What the adapter makes of a driver's error that it knows. It throws the others as they are. */
interface Cause {
  kind?: string;
  originalCode?: string;
}

const SOCKET_KINDS = ['DatabaseNotReachable', 'ConnectionClosed', 'SocketTimeout', 'TlsConnectionError'];
/** SQLSTATEs: the connection failed, the server is stopping or starting, or it ended an idle transaction. */
const LOST = /^(08|57P0|25P03)/;
/** The login no longer works, the server is short of disk or connections, it is read-only, or the lock stayed taken. */
const REFUSING = /^(28|3D000|53|25006|55P03)/;
const TOO_LONG = '54000';

const AWAY = "Viewkeeper's store in PostgreSQL is unavailable. Try again shortly. The cause is in the server's log.";
const CAUSES = new Map([
  ['53100', "Viewkeeper's store is full, so nothing can be saved. Make room on PostgreSQL's disk."],
  [
    '55P03',
    "Viewkeeper's store is locked by another session, so nothing can be saved. Find it in PostgreSQL's pg_locks.",
  ],
]);

const causeOf = (error: unknown): Cause => (error as { cause?: Cause }).cause ?? {};

export function isConnectionLost(error: unknown): boolean {
  const { kind = '', originalCode = '' } = causeOf(error);
  return SOCKET_KINDS.includes(kind) || LOST.test(originalCode) || isFromDriver(error);
}

function isFromDriver(error: unknown): boolean {
  return (
    error instanceof AggregateError ||
    (error instanceof Error && 'syscall' in error) ||
    /^(Connection terminated|Client has encountered a connection error|timeout exceeded when)/.test(messageOf(error))
  );
}

/** Gives an outage one code, whatever its form. */
export function rethrowForStore(error: unknown): never {
  const { originalCode = '' } = causeOf(error);
  if (!isConnectionLost(error) && !REFUSING.test(originalCode)) throw error;
  throw storeDown(CAUSES.get(originalCode) ?? AWAY, messageOf(error));
}

/** For errors as the client throws them, since it would wrap one from the adapter. */
export function rethrowLongKey(error: unknown): never {
  const { meta } = error as { meta?: { driverAdapterError?: Error } };
  if (causeOf(meta?.driverAdapterError ?? {}).originalCode !== TOO_LONG) throw error;
  const message = 'A name is too long for the store: a key in PostgreSQL holds about 2,700 bytes. Use a shorter one.';
  throw new CodedError('TOO_LARGE', message);
}
