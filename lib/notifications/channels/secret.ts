import { randomBytes } from 'node:crypto';
import { sealPassword, unsealPassword } from '@/lib/connections/seal';
import { CodedError } from '@/lib/core/errors';
import { assertPermittedHost, receiverUrl } from './address';
import { MIN_SIGNING_KEY_LENGTH, type ChannelInput, type Destination } from './schema';

export interface Sealed {
  destination: Destination;
  sealedSecret: string;
}

const SECRET_NAMES = { webhook: 'signing key', slack: 'webhook URL', smtp: 'password' };

/** All that decides who gets to see the secret. It is sealed to this. */
function scopeOf(destination: Destination): string {
  if (destination.kind === 'slack') return 'slack';
  if (destination.kind === 'webhook') return `webhook ${destination.url}`;
  const { host, port, tls, username } = destination;
  return `smtp ${host} ${port} ${tls} ${username ?? ''}`;
}

export function unsealSecret({ destination, sealedSecret }: Sealed, secret?: string): string {
  try {
    return unsealPassword(sealedSecret, scopeOf(destination), secret);
  } catch {
    throw new CodedError(
      'CONFLICT',
      `The stored ${SECRET_NAMES[destination.kind]} was encrypted with another secret. Restore VIEWKEEPER_SECRET or secret.key, or enter it again.`,
    );
  }
}

/** Checks the address and the secret of a save. `generated` is a new signing key, to be shown once. */
export function sealSecret(
  input: ChannelInput,
  stored: Sealed | null,
): { sealedSecret: string; generated: string | null } {
  const { destination, secret, generateSecret } = input;
  const scope = scopeOf(destination);
  const sealed = (text: string): string => sealPassword(text, scope);
  if (destination.kind === 'webhook') receiverUrl(destination.url);
  if (destination.kind === 'smtp') assertPermittedHost(destination.host);

  if (generateSecret && (destination.kind !== 'webhook' || secret !== undefined)) {
    throw new CodedError('BAD_REQUEST', 'generateSecret is for a webhook that is given no secret. Leave one out.');
  }
  if (secret !== undefined) {
    assertUsable(destination, secret);
    return { sealedSecret: sealed(secret), generated: null };
  }
  if (destination.kind === 'webhook' && (generateSecret || stored?.destination.kind !== 'webhook')) {
    const generated = `vksig_${randomBytes(32).toString('base64url')}`;
    return { sealedSecret: sealed(generated), generated };
  }
  if (destination.kind === 'smtp' && destination.username === null)
    return { sealedSecret: sealed(''), generated: null };
  if (stored && scopeOf(stored.destination) === scope) return { sealedSecret: stored.sealedSecret, generated: null };

  const name = SECRET_NAMES[destination.kind];
  const other = destination.kind === 'webhook' ? ', or generate a new one' : '';
  throw new CodedError(
    'BAD_REQUEST',
    stored?.destination.kind === destination.kind
      ? `The address has changed, and the stored ${name} is not used for another. Enter the ${name} again${other}.`
      : `Give the ${name}, as "secret".`,
  );
}

function assertUsable(destination: Destination, secret: string): void {
  if (destination.kind === 'slack') receiverUrl(secret);
  if (destination.kind === 'webhook' && secret.length < MIN_SIGNING_KEY_LENGTH) {
    const message = `A signing key needs at least ${MIN_SIGNING_KEY_LENGTH} characters. Give a longer one, or generate one.`;
    throw new CodedError('BAD_REQUEST', message);
  }
  if (destination.kind === 'smtp' && destination.username === null) {
    throw new CodedError('BAD_REQUEST', 'A password needs a username. Give both, or neither.');
  }
}

/** A receiver may repeat in its answer what it was sent. */
export function withoutSecret(text: string, destination: Destination, secret: string): string {
  const base64 = (plain: string): string => Buffer.from(plain).toString('base64');
  const forms = [secret];
  if (destination.kind === 'smtp') forms.push(base64(secret), base64(`\0${destination.username ?? ''}\0${secret}`));
  else {
    const { pathname, search } = new URL(destination.kind === 'slack' ? secret : destination.url);
    const hidden = destination.kind === 'slack' ? pathname + search : search;
    forms.push(...hidden.split(/[/?&=]/).filter((part) => part.length >= 6));
  }
  return forms
    .filter((form) => form !== '')
    .sort((a, b) => b.length - a.length)
    .reduce((rest, form) => rest.replaceAll(form, '[HIDDEN]'), text);
}
