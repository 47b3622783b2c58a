export interface Page<T> {
  items: T[];
  nextCursor: string | null;
}

/** One page of a list, in the order of its unique keys. The cursor is the last key, so a changing list repeats nothing. */
export function paginate<T>(
  all: readonly T[],
  page: { limit: number; cursor?: string },
  keyOf: (item: T) => string,
): Page<T> {
  const { cursor, limit } = page;
  const rest = all
    .map((item) => ({ item, key: keyOf(item) }))
    .filter(({ key }) => cursor === undefined || key > cursor)
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  return {
    items: rest.slice(0, limit).map(({ item }) => item),
    nextCursor: rest.length > limit ? (rest[limit - 1]?.key ?? null) : null,
  };
}
