import { isDeepStrictEqual } from 'node:util';
import { unique } from '@/lib/core/collections';
import { HIDDEN, maskSecrets } from '@/lib/sql/mask';
import type { Change } from './schema';

const MAX_CHANGES = 50;
const MAX_VALUE = 1000;
const CONTEXT = 100;
const MAX_FIELD = 200;
const BOOKKEEPING = ['version', 'updatedAt', 'createdAt'];

export function isSecretName(name: string): boolean {
  return /(password|passphrase|secret|token|credentials?|certificate|hash|(api|access|private)_?key)$/i.test(name);
}

/** Masked before it is cut, because half a secret is no longer recognised as one. */
export function keptText(text: string, limit: number): string {
  return cut(maskSecrets(text), limit);
}

/** A store refuses NUL, and half of a surrogate pair, which the trip through UTF-8 replaces. */
function cut(text: string, limit: number): string {
  const short = text.length > limit ? `${text.slice(0, limit - 1)}…` : text;
  return Buffer.from(short.replaceAll('\0', '')).toString();
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

function textOf(value: unknown, name: string): string | null {
  if (value === undefined || value === null) return null;
  if (isSecretName(name) && typeof value === 'string') return HIDDEN;
  if (typeof value === 'string') return maskSecrets(value);
  return JSON.stringify(value, (key, item: unknown) => {
    if (typeof item !== 'string') return item;
    return isSecretName(key) ? HIDDEN : maskSecrets(item);
  });
}

/** Texts that are too long to keep are shown from just before their first difference. */
function excerpts(before: string | null, after: string | null): Pick<Change, 'before' | 'after'> {
  let same = 0;
  while (before && after && same < before.length && before[same] === after[same]) same++;
  const isLong = Math.max(before?.length ?? 0, after?.length ?? 0) > MAX_VALUE;
  const skipped = isLong ? Math.max(0, same - CONTEXT) : 0;
  const excerpt = (text: string | null): string | null =>
    text && cut(skipped > 0 ? `…${text.slice(skipped)}` : text, MAX_VALUE);
  return { before: excerpt(before), after: excerpt(after) };
}

function differences(before: unknown, after: unknown, path: string[]): Change[] {
  if (isDeepStrictEqual(before ?? null, after ?? null)) return [];
  const [old, fresh] = [before ?? {}, after ?? {}];
  if (!isRecord(old) || !isRecord(fresh)) {
    const name = path.at(-1) ?? '';
    return [{ field: keptText(path.join('.'), MAX_FIELD), ...excerpts(textOf(before, name), textOf(after, name)) }];
  }
  const [olds, freshes] = [new Map(Object.entries(old)), new Map(Object.entries(fresh))];
  return unique([...olds.keys(), ...freshes.keys()])
    .filter((key) => path.length > 0 || !BOOKKEEPING.includes(key))
    .flatMap((key) => differences(olds.get(key), freshes.get(key), [...path, key]));
}

/** Field by field, without secrets, and of bounded size. Null stands for an object that does not exist. */
export function changesBetween(before: unknown, after: unknown): Change[] {
  const all = differences(before, after, []);
  if (all.length <= MAX_CHANGES) return all;
  return [...all.slice(0, MAX_CHANGES), { field: `and ${all.length - MAX_CHANGES} more`, before: null, after: null }];
}
