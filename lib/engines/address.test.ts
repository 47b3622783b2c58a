import { expect, test } from 'vitest';
import { parseAddress } from './address';

test.each([
  ['http://localhost:8123', { url: 'http://localhost:8123', username: 'default', password: '' }],
  [' HTTPS://ann:s%40%2F%25@db.example:8443/ ', { url: 'https://db.example:8443', username: 'ann', password: 's@/%' }],
  ['http://ann:p@ss@[::1]:8123', { url: 'http://[::1]:8123', username: 'ann', password: 'p@ss' }],
  ['https://gate.example/clickhouse/', { url: 'https://gate.example/clickhouse', username: 'default', password: '' }],
])('splits %s', (text, endpoint) => {
  expect(parseAddress(text)).toEqual(endpoint);
});

test.each([
  ['ann:hunter2@db.example:8123', 'must start with http'],
  ['clickhouse://ann:hunter2@db.example:9000', 'must start with http'],
  ['http://ann:hunter2@db.example:port', 'not a valid URL'],
  ['http://ann:12#hunter2@db.example', '"?", "#" or "/"'],
  ['http://ann:12/hunter2@db.example', '"?", "#" or "/"'],
  ['http://db.example/?password=hunter2', '"?", "#" or "/"'],
  ['http://ann:hunter2%@db.example', '%25'],
])('refuses %s, without repeating the password', (text, cause) => {
  expect(() => parseAddress(text)).toThrow(cause);
  expect(() => parseAddress(text)).not.toThrow('hunter2');
});
