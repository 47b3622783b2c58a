import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { CodedError } from '@/lib/core/errors';
import { storeSecret } from '@/lib/store/store';

const FORMAT = 'v1';

function key(secret = storeSecret()): Buffer {
  return Buffer.from(hkdfSync('sha256', secret, '', 'viewkeeper credentials', 32));
}

/** AES-256-GCM. The address is authenticated too, so editing it in the store cannot send the password elsewhere. */
export function sealPassword(password: string, url: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', key(), nonce).setAAD(Buffer.from(url));
  const sealed = Buffer.concat([cipher.update(password, 'utf8'), cipher.final()]);
  return [FORMAT, ...[nonce, cipher.getAuthTag(), sealed].map((part) => part.toString('base64url'))].join('.');
}

export function unsealPassword(text: string, url: string, secret?: string): string {
  const [, nonce = '', tag = '', sealed = ''] = text.split('.');
  try {
    const decipher = createDecipheriv('aes-256-gcm', key(secret), Buffer.from(nonce, 'base64url'), {
      authTagLength: 16,
    });
    decipher.setAAD(Buffer.from(url)).setAuthTag(Buffer.from(tag, 'base64url'));
    return decipher.update(sealed, 'base64url', 'utf8') + decipher.final('utf8');
  } catch {
    throw new CodedError(
      'WAREHOUSE_LOGIN_FAILED',
      `The stored password for ${url} was encrypted with another secret. Restore VIEWKEEPER_SECRET or secret.key, or enter the password again in Settings.`,
    );
  }
}
