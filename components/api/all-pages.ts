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
