import { expect, test } from 'vitest';
import { exploreHref } from '@/components/charts/hrefs';
import { readDraft } from './read-draft';

test('a draft comes back from its address as it was, mistakes and odd characters included', () => {
  const query = {
    dataset: 'a&b',
    dimensions: [],
    measures: ['n'],
    time: { field: 'at', last: 'soon', timezone: 'Europe/Ber' },
    filters: [{ field: 'k', op: 'in', values: ['50% + #1 "ü" %20', '', '9007199254740993'] }],
    orderBy: [],
    limit: -1,
    use: 'source',
  };
  const address = new URL(exploreHref({ query }), 'http://localhost');
  expect(readDraft(address.searchParams.get('query'))).toEqual(query);
});

test.each(['{"dataset":"d","meas', '[]', '{"dataset":"d"}'])('%s is no draft', (text) => {
  expect(readDraft(text)).toBeNull();
});
