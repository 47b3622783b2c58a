import { expect, test } from 'vitest';
import { allItems, allPages } from './all-pages';

test('each page is read with the cursor of the one before', async () => {
  const next = { first: 'second', second: 'third', third: null };
  const pages = await allPages(async (cursor = 'first') => ({ cursor, nextCursor: next[cursor] }));
  expect(pages.map(({ cursor }) => cursor)).toEqual(['first', 'second', 'third']);
});

test('the items of all pages come in order', async () => {
  const read = async (cursor?: string) =>
    cursor ? { ids: [3], nextCursor: null } : { ids: [1, 2], nextCursor: 'more' };
  expect(await allItems('ids', read)).toEqual([1, 2, 3]);
});
