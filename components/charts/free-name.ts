const MAX_LENGTH = 56;

/** A name for an address, made from a title, that none of `taken` has. */
export function freeName(title: string, taken: readonly { name: string }[], separator: '-' | '_' = '-'): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? ['untitled'];
  const stem = Array.from(words.join(separator)).slice(0, MAX_LENGTH).join('');
  const names = new Set(taken.map(({ name }) => name));
  let name = stem;
  for (let copy = 2; names.has(name); copy += 1) name = `${stem}${separator}${copy}`;
  return name;
}
