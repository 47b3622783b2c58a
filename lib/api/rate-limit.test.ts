import { beforeAll, expect, test } from 'vitest';
import { configureAuth } from '@/lib/accounts/auth';
import { CLIENT_ADDRESS_HEADER, LOCAL_VISITOR_HEADER } from '@/lib/accounts/request-origin';
import { useStore } from '@/testing/store';
import { handleApi } from './handler';
import { DEFAULT_RATE_LIMIT, MAX_PACED_KEYS, Pacer } from './pacer';
import { configureRateLimit } from './rate-limit';

const BASE = 'http://127.0.0.1:3000';
const TOKEN = { authorization: 'Bearer the-admin-token' };

useStore();
beforeAll(() => configureAuth({ baseUrl: BASE, adminToken: 'the-admin-token' }));

const takeMany = (pacer: Pacer, count: number, now = 0) => Array.from({ length: count }, () => pacer.take('a', now));

test('by default 2,000 requests pass at once, 1,000 more wait, and the next is refused', () => {
  const pacer = new Pacer(DEFAULT_RATE_LIMIT);
  const turns = takeMany(pacer, 3001);
  expect(turns.filter(({ waitMs }) => waitMs === 0)).toHaveLength(2000);
  expect(turns.slice(-2)).toEqual([
    { admitted: true, waitMs: 2000 },
    { admitted: false, waitMs: 2002 },
  ]);
  expect(pacer.take('b', 0)).toEqual({ admitted: true, waitMs: 0 });
  expect(pacer.take('a', 2002)).toEqual({ admitted: true, waitMs: 0 });
});

test.each([
  ['one after another, at the lowest limit', 1, 1],
  ['for 20 dashboards of 30 charts with one token, round after round', DEFAULT_RATE_LIMIT, 600],
])('requests %s are slowed to the limit, and never refused', (_, perSecond, atOnce) => {
  const pacer = new Pacer(perSecond);
  let now = 0;
  for (let round = 0; round < 50; round++) {
    const turns = takeMany(pacer, atOnce, now);
    expect(turns.every(({ admitted }) => admitted)).toBe(true);
    now += turns.at(-1)!.waitMs;
  }
  expect(now / 1000).toBeCloseTo((50 * atOnce) / perSecond - 4);
});

test('only so many callers are remembered', () => {
  const pacer = new Pacer(1);
  takeMany(pacer, 6);
  for (let i = 1; i < MAX_PACED_KEYS; i++) pacer.take(`other ${i}`, 0);
  expect(pacer.take('a', 0).admitted).toBe(false);
  pacer.take('one more', 0);
  expect(pacer.take('a', 0).admitted).toBe(true);
});

const get = (path: string, headers: Record<string, string>, address = '192.0.2.1') =>
  handleApi(new Request(BASE + path, { headers: { ...headers, [CLIENT_ADDRESS_HEADER]: address } }));

/** The first refusal of a flood. What was admitted is left to wait. */
async function flood(path: string, headers: Record<string, string>) {
  const answers = Array.from({ length: 40 }, () => get(path, headers));
  const refusal = await Promise.any(
    answers.map(async (answer) => ((await answer).status === 429 ? answer : Promise.reject(new Error('Admitted')))),
  );
  expect(refusal.headers.get('retry-after')).toBe('3');
  return { body: await refusal.json(), rest: Promise.all(answers) };
}

test('a flood is refused with the limit and the time to wait, and nobody else is', async () => {
  configureRateLimit(1);
  const wrong = await flood('/api/v1/session', { authorization: 'Bearer wrong' });
  expect(wrong.body.message).toContain('1 a second for one address without a valid token or login');
  expect((await get('/api/v1/session', TOKEN)).status).toBe(200);
  expect((await get('/api/auth/methods', {})).status).toBe(200);
  expect((await get('/api/v1/session', { authorization: 'Bearer wrong' }, '192.0.2.2')).status).toBe(401);

  const valid = await flood('/api/v1/session', TOKEN);
  expect(valid.body).toMatchObject({ code: 'TOO_MANY_REQUESTS', message: expect.stringContaining('for one token') });
  expect((await get('/api/v1/session', { [LOCAL_VISITOR_HEADER]: '1' })).status).toBe(200);

  const visiting = await flood('/api/auth/methods', {});
  expect(visiting.body.message).toContain('before signing in');
  expect((await get('/api/health', {})).status).toBe(200);

  configureRateLimit(0);
  expect((await get('/api/v1/session', TOKEN)).status).toBe(200);
  await Promise.all([wrong.rest, valid.rest, visiting.rest]);
});
