import { CodedError, isCodedError, messageOf } from '@/lib/core/errors';
import { hasUnusableValue, markUnusableValue } from '@/lib/core/unusable-value';
import { maskSecrets } from '@/lib/sql/mask';
import { quoteIdentifier } from '@/lib/sql/template';
import type { Endpoint } from '../warehouse';

const READONLY = 164;
const ACCESS_DENIED = 497;
// UNKNOWN_USER, WRONG_PASSWORD, REQUIRED_PASSWORD, IP_ADDRESS_NOT_ALLOWED, AUTHENTICATION_FAILED
const LOGIN_FAILURES = [192, 193, 194, 195, 516];
/** Text that cannot be parsed as a number, date, UUID, address or element of an enum, and a value out of its type's range. */
const QUOTES_VALUES = new Set([6, 25, 26, 27, 38, 41, 72, 117, 130, 321, 376, 467, 675, 676, 691]);
/** Bad arguments, casts and patterns. These are about a row only once a function is being executed. */
const MAY_QUOTE_VALUES = new Set([36, 69, 70, 407, 427]);

/** The server has no room for another query, whichever it is. */
const OVERLOADS = {
  QUOTA_EXCEEDED: 201,
  TOO_MANY_SIMULTANEOUS_QUERIES: 202,
  CANNOT_SCHEDULE_TASK: 439,
  SERVER_OVERLOADED: 745,
};
/** It gave up on a query that it may well answer another time. */
const GIVING_UP = {
  TIMEOUT_EXCEEDED: 159,
  CANNOT_ALLOCATE_MEMORY: 173,
  ABORTED: 236,
  MEMORY_LIMIT_EXCEEDED: 241,
  NOT_ENOUGH_SPACE: 243,
  QUERY_WAS_CANCELLED: 394,
  DEADLOCK_AVOIDED: 473,
};

const isAmong = (codes: Record<string, number>, error: unknown): boolean =>
  Object.values(codes).includes(serverCodeOf(error) ?? 0);

export const isOverloaded = (error: unknown): boolean => isAmong(OVERLOADS, error);

export const isOutOfMemory = (error: unknown): boolean => serverCodeOf(error) === GIVING_UP.MEMORY_LIMIT_EXCEEDED;

/** A failure that says nothing about the statement, so nothing may be concluded from it. */
export const isServerTrouble = (error: unknown): boolean => isOverloaded(error) || isAmong(GIVING_UP, error);

/** Whether the server refused a query for what it says. */
export function isRefusal(error: unknown): error is CodedError {
  return isCodedError(error, 'WAREHOUSE_ERROR') && !isServerTrouble(error);
}

/** By the server's text, which is all that a stored run has: an expression cannot take a row's value, or a time zone. */
export function failedOnData(message: string): boolean {
  if (/memory limit|timeout exceeded|was cancelled/i.test(message)) return false;
  return hasUnusableValue(message) || /while executing 'FUNCTION |Cannot load time zone/.test(message);
}

/** For an answer that had begun well. */
export function cutOff(url: string, queryId: string, cause: unknown): CodedError {
  const message = `The answer from ${url} was cut off, so none of it was used. Either the connection dropped, or ClickHouse failed after it had begun to answer: look for query ${queryId} in system.query_log.`;
  return new CodedError('WAREHOUSE_UNREACHABLE', message, { cause });
}

/** ClickHouse's numeric code for a failure that `explainFailure` wrapped, if the server gave one. */
export function serverCodeOf(error: unknown): number | null {
  return codeOf(isCodedError(error) ? error.cause : error);
}

function codeOf(error: unknown): number | null {
  const code = String((error as { code?: unknown } | null | undefined)?.code);
  // ClickHouse 21.8 and its forks give an error no name, and without one the client does not recognise it.
  const digits = /^\d+$/.test(code) ? code : /^Code: (\d+)[.,] [^]*Exception: /.exec(messageOf(error))?.[1];
  return digits === undefined ? null : Number(digits);
}

/** A server's error as a person should read it: no code prefix, stack trace, version or secret. */
export function cleanServerError(text: string, code: number | null = null): string {
  const [message = ''] = text.split(/,? Stack trace \(when copying|\n+Stack trace:/);
  const cleaned = maskSecrets(message)
    .replace(/^(Code: \d+[.,] )?(e\.displayText\(\) = )?DB::\w*Exception: /, '')
    .replace(/\(version \d[^\n]*\)\s*$/, '')
    .trim()
    .slice(0, 2000);
  // One server's error can wrap another's.
  const codes = [code ?? 0, ...[...message.matchAll(/\bCode: (\d+)/g)].map(([, digits]) => Number(digits))];
  const isOfRow = (each: number): boolean =>
    QUOTES_VALUES.has(each) || (MAY_QUOTE_VALUES.has(each) && /while executing/i.test(message));
  return codes.some(isOfRow) ? markUnusableValue(cleaned) : cleaned;
}

/** The statement that gives `username` what an ACCESS_DENIED message asks for. */
export function grantFor(message: string, username: string): string | null {
  const wanted = /necessary to have (?:the )?grant (.+?)(?:\.\s*\(|\.\s*$|\s*\(Missing|$)/m.exec(message)?.[1];
  if (wanted === undefined) return null;
  // A grant on the listed columns alone would be outgrown by the next query.
  const privilege = wanted.replace(/^(\w+)(\(.*\)| for at least one column) ON /i, '$1 ON ');
  return `GRANT ${privilege} TO ${quoteIdentifier(username)}`;
}

export function explainFailure(error: unknown, endpoint: Endpoint): CodedError {
  if (isCodedError(error)) return error;
  const code = codeOf(error);
  if (code === null) {
    return new CodedError('WAREHOUSE_UNREACHABLE', explainTransport(error, endpoint.url), { cause: error });
  }
  const message = cleanServerError(messageOf(error), code);
  const user = `"${endpoint.username}"`;
  if (LOGIN_FAILURES.includes(code)) {
    const text = `${endpoint.url} refused the login of user ${user}. Check the user name and the password, and that the user may connect from this host.`;
    return new CodedError('WAREHOUSE_LOGIN_FAILED', text, { cause: error });
  }
  if (code === ACCESS_DENIED) {
    const grant = grantFor(message, endpoint.username);
    const text = `User ${user} lacks a privilege. ${grant ? `As a ClickHouse admin, run: ${grant}` : message}`;
    return new CodedError('WAREHOUSE_DENIED', text, { cause: error });
  }
  if (code === READONLY) {
    const text = `User ${user} is read-only in ClickHouse, so it can monitor but not do this. Connect as a user with readonly = 0.`;
    return new CodedError('WAREHOUSE_READONLY', text, { cause: error });
  }
  return new CodedError('WAREHOUSE_ERROR', message, { cause: error });
}

function explainTransport(error: unknown, url: string): string {
  const code = String((error as { code?: unknown }).code);
  const message = messageOf(error);
  if (code === 'ECONNREFUSED') {
    return `Nothing is listening at ${url}. Check that ClickHouse is running, and that this is its HTTP port (usually 8123, or 8443 with TLS).`;
  }
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN')
    return `The host name in ${url} does not resolve. Check its spelling.`;
  if (code === 'EPROTO') return `${url} does not speak TLS. Use http://, or the server's HTTPS port (usually 8443).`;
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return `The certificate of ${url} was issued for another host name. Use the name that is in the certificate.`;
  }
  if (code === 'CERT_HAS_EXPIRED') return `The certificate of ${url} has expired. Renew it on the server.`;
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
    return `The certificate of ${url} is not trusted (${message}). Add its CA certificate to the connection, or name it in NODE_EXTRA_CA_CERTS.`;
  }
  if (message.includes('is for clickhouse-client')) {
    return `${url} is ClickHouse's native port. Use its HTTP port (usually 8123, or 8443 with TLS).`;
  }
  if (code === 'ECONNRESET' || code === 'EPIPE') {
    return `${url} closed the connection before it finished answering. Check that ClickHouse is running, and whether it expects https://.`;
  }
  if (code === 'ETIMEDOUT' || code === 'EHOSTUNREACH' || code === 'ENETUNREACH') {
    return `${url} cannot be reached from this machine. Check the address and any firewall between them.`;
  }
  // The body is left out: it may be any server's page.
  return `${url} did not answer as ClickHouse does. Check that this is its HTTP port, and any proxy in front of it.`;
}
