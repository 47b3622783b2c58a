import { expect, test } from 'vitest';
import { chooseConnection } from './choose-connection';

const connections = [{ id: 'demo' }, { id: 'prod' }, { id: 'staging' }];

test.each([
  ['the address wins', 'demo', 'staging', 'demo'],
  ['then the one used last', null, 'staging', 'staging'],
  ['then a real one before the demo', null, 'removed', 'prod'],
])('%s', (_, named, remembered, id) => {
  expect(chooseConnection(connections, named, remembered)).toEqual({ id });
});

test('the demo is chosen when it is alone, and nothing when there is none', () => {
  expect(chooseConnection([{ id: 'demo' }], null, null)).toEqual({ id: 'demo' });
  expect(chooseConnection([], 'prod', null)).toBeNull();
});
