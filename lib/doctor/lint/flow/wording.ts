import { listed } from '@/lib/core/words';
import type { Span } from '@/lib/sql/ast';
import type { Subject } from '../subject';

const NAMED_AT_MOST = 6;
const QUOTE_LENGTH = 60;

/** `"a", "b", and "c"` */
export function quotedNames(items: readonly { name: string }[]): string {
  const names = items.map(({ name }) => `"${name}"`);
  return listed(names, NAMED_AT_MOST);
}

/** A piece of the view's SQL, on one line. */
export function excerpt({ view }: Subject, { start, end }: Span): string {
  const text = view.text.slice(start, end).replaceAll(/\s+/g, ' ');
  return text.length > QUOTE_LENGTH ? `${text.slice(0, QUOTE_LENGTH)}…` : text;
}

export const USE_REFRESH = 'make the view refreshable (REFRESH EVERY ...), so that it sees whole tables';
