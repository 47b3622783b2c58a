/** Follows `nextCursor` to the end of a list. */
export async function allPages<Page extends { nextCursor: string | null }>(
  read: (cursor: string | undefined) => Promise<Page>,
): Promise<[Page, ...Page[]]> {
  let page = await read(undefined);
  const pages: [Page, ...Page[]] = [page];
  while (page.nextCursor !== null) {
    page = await read(page.nextCursor);
    pages.push(page);
  }
  return pages;
}

/** The whole of a list, which each page has under `key`. */
export async function allItems<Key extends string, Page extends Record<Key, unknown[]> & { nextCursor: string | null }>(
  key: Key,
  read: (cursor: string | undefined) => Promise<Page>,
): Promise<Page[Key][number][]> {
  return (await allPages(read)).flatMap((page) => page[key]);
}
