import { CodedError } from '@/lib/core/errors';
import type { Endpoint } from './warehouse';

const FORM =
  'Write it as http(s)://user:password@host:port, with any special characters in the password percent-encoded.';

/** Splits `http(s)://user:password@host:port`. No message repeats the text, as it may hold a password. */
export function parseAddress(text: string): Endpoint {
  const refuse = (cause: string): CodedError => new CodedError('BAD_REQUEST', `${cause} ${FORM}`);
  if (!/^https?:\/\//i.test(text.trim())) throw refuse('The ClickHouse address must start with http:// or https://.');
  if (!URL.canParse(text.trim())) throw refuse('The ClickHouse address is not a valid URL.');
  const url = new URL(text.trim());
  if (url.search || url.hash || url.pathname.includes('@')) {
    throw refuse('The ClickHouse address has a "?", "#" or "/" where none belongs.');
  }
  try {
    return {
      url: url.origin + url.pathname.replace(/\/+$/, ''),
      username: decodeURIComponent(url.username) || 'default',
      password: decodeURIComponent(url.password),
    };
  } catch {
    throw refuse('The user or password has a "%" that starts no escape; a percent sign itself is %25.');
  }
}
