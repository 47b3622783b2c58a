import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { compressed } from './compress';

const LARGE = JSON.stringify(Array.from({ length: 2000 }, (_, i) => ({ id: `shop.größe_${i}` })));

function answer(text: string, accepted?: string) {
  const request = new Request('http://localhost/', { headers: accepted ? { 'accept-encoding': accepted } : {} });
  const headers = [
    ['set-cookie', 'a=1'],
    ['set-cookie', 'b=2'],
  ] as [string, string][];
  return compressed(request, new Response(text, { status: 409, headers }));
}

test.each(['gzip, deflate, br', 'br;q=1, GZIP;q=0.5'])('a large answer is gzipped for "%s"', async (accepted) => {
  const response = await answer(LARGE, accepted);
  const body = Buffer.from(await response.arrayBuffer());

  expect(gunzipSync(body).toString()).toBe(LARGE);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'content-encoding': 'gzip',
    'content-length': String(body.length),
    vary: 'accept-encoding',
  });
  expect([response.status, response.headers.getSetCookie()]).toEqual([409, ['a=1', 'b=2']]);
});

test.each([
  ['small', '{"ok":"ö"}', 'gzip'],
  ['unasked', LARGE, undefined],
  ['refused', LARGE, 'gzip;q=0, identity'],
  ['wanted in another encoding', LARGE, 'br'],
])('an answer stays as it is when it is %s', async (_, text, accepted) => {
  const response = await answer(text, accepted);

  expect([response.headers.get('content-encoding'), await response.text()]).toEqual([null, text]);
});
