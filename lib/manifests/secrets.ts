import { HIDDEN, lacksSecret, maskSecrets } from '@/lib/sql/mask';
import { mapTexts, textsIn, valueAt } from './leaves';
import { mistake, refuseAny } from './mistakes';
import type { Path } from './schema';

export const SQL_FIELDS = ['sql', 'where', 'formula', 'on', 'partitionBy', 'orderBy'];

/** Nothing else is masked: a title or a filter's value that looks like a secret must survive. */
function isSql(path: Path): boolean {
  return SQL_FIELDS.includes(path.findLast((step) => typeof step === 'string') ?? '');
}

export function withoutSecrets<T>(body: T): T {
  return mapTexts(body, (text, path) => (isSql(path) ? maskSecrets(text) : text));
}

export function hasSecrets(body: unknown): boolean {
  return textsIn(body).some(({ text, path }) => isSql(path) && maskSecrets(text) !== text);
}

/** SQL that is as it was exported gets its secrets back from what is stored. Any other must spell them out. */
export function withSecrets<T>(body: T, stored: unknown): T {
  const restored = mapTexts(body, (text, path) => {
    const known = valueAt(stored, path);
    return isSql(path) && lacksSecret(text) && typeof known === 'string' && maskSecrets(known) === text ? known : text;
  });
  const message = `The export left a secret out here, as ${HIDDEN}, and this server does not have the same SQL to take it from. Write the secret in its place.`;
  refuseAny(
    textsIn(restored)
      .filter(({ text, path }) => isSql(path) && lacksSecret(text) && text !== valueAt(stored, path))
      .map(({ text, path }) => mistake(path, message, text.slice(0, text.indexOf(HIDDEN)).split('\n').length)),
  );
  return restored;
}
