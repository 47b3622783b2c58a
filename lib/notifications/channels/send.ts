import { auth } from '@/lib/accounts/auth';
import { isCodedError, messageOf } from '@/lib/core/errors';
import { inWords } from '@/lib/core/words';
import type { Message } from '../schema';
import { oneLine } from '../text';
import type { Attempt, Line } from './attempt';
import type { StoredChannel } from './channels';
import { slackPost, webhookPost, type Outgoing } from './formats';
import type { Destination } from './schema';
import { unsealSecret, withoutSecret } from './secret';
import { sendPost } from './send-http';
import { sendMail } from './send-mail';
import { wholeUrl } from './webhook-query';

const TIMEOUT_MS = 15_000;
const MAX_OUTCOME = 400;

export interface Parcel {
  id: string;
  message: Message;
  /** In place of a mail channel's fixed recipients. */
  mailTo?: string;
}

export interface SendOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
}

const CAUSES: Partial<Record<string, string>> = {
  ECONNREFUSED: 'Nothing listens at that address. Check the host and the port.',
  ENOTFOUND: 'The host name is not known. Check its spelling.',
  EAI_AGAIN: 'The host name could not be looked up.',
  ECONNRESET: 'The receiver closed the connection without an answer.',
};

function causeOf(error: unknown): string {
  const message = messageOf(error);
  if (isCodedError(error)) return message;
  if (/self[- ]signed|unable to (verify|get local issuer)/i.test(message)) {
    return "The receiver's certificate is not trusted. Give its authority as the CA certificate.";
  }
  if (/wrong version number|packet length too long/i.test(message))
    return 'The receiver does not speak TLS on that port.';
  const code = String((error as { code?: unknown }).code);
  return CAUSES[code] ?? `It could not be sent: ${message || code}`;
}

function dispatch(destination: Destination, secret: string, parcel: Parcel, line: Line): Promise<Attempt> {
  const { link, ...said } = parcel.message;
  const outgoing: Outgoing = { id: parcel.id, ...said, url: new URL(link, auth().baseUrl).href };
  switch (destination.kind) {
    case 'webhook':
      return sendPost(destination.url, webhookPost(outgoing, secret, Date.now()), line);
    case 'slack':
      return sendPost(secret, slackPost(outgoing), line);
    case 'smtp':
      return sendMail({ ...destination, to: parcel.mailTo ? [parcel.mailTo] : destination.to }, secret, outgoing, line);
  }
}

/** One attempt. It never throws, and its outcome holds no secret. */
export async function send(channel: StoredChannel, parcel: Parcel, options: SendOptions = {}): Promise<Attempt> {
  const { signal, timeoutMs = TIMEOUT_MS } = options;
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const timer = setTimeout(end, timeoutMs);
  signal?.addEventListener('abort', end);
  let { destination } = channel;
  let secret: string | undefined;
  let attempt: Attempt;
  try {
    secret = unsealSecret(channel);
    if (destination.kind === 'webhook')
      destination = { ...destination, url: wholeUrl(destination.url, channel.sealedQuery) };
    attempt = await dispatch(destination, secret, parcel, {
      caCertificate: channel.caCertificate,
      signal: ending.signal,
    });
  } catch (error) {
    const outcome = ending.signal.aborted ? `There was no answer within ${inWords(timeoutMs / 1000)}.` : causeOf(error);
    attempt = { ok: false, refused: false, outcome };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', end);
  }
  const told = secret ? withoutSecret(attempt.outcome, destination, secret) : attempt.outcome;
  return { ...attempt, outcome: oneLine(told, MAX_OUTCOME) };
}
