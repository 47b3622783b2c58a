import { expect, it } from 'vitest';
import { ByteCache } from './byte-cache';

const keys = [...'abcdefghij'];
const heldBy = (cache: ByteCache<string>) => keys.filter((key) => cache.get(key)).join('');

it('forgets the least recently used values once it is full', () => {
  const cache = new ByteCache<string>(80);
  for (const key of keys.slice(0, 8)) cache.set(key, key, 10);
  cache.get('a');
  cache.set('h', 'again', 10);
  cache.set('i', 'i', 10);
  cache.set('j', 'j', 1);
  expect(heldBy(cache)).toBe('adefghij');
});

it('does not let one large value push out the rest', () => {
  const cache = new ByteCache<string>(80);
  cache.set('a', 'small', 10);
  cache.set('b', 'large', 11);
  expect(heldBy(cache)).toBe('a');
});
