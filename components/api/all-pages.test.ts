import { expect, test } from 'vitest';
import { allPages } from './all-pages';

test('each page is read with the cursor of the one before', async () => {
  const next = { first: 'second', second: 'third', third: null };
  const pages = await allPages(async (cursor = 'first') => ({ cursor, nextCursor: next[cursor] }));
  expect(pages.map(({ cursor }) => cursor)).toEqual(['first', 'second', 'third']);
});
