import { beforeAll, describe, expect, test } from 'vitest';
import { issueAdminLink } from '@/lib/accounts/admin-link';
import { configureAuth } from '@/lib/accounts/auth';
import { LOCAL_VISITOR_HEADER } from '@/lib/accounts/request-origin';
import { GUEST_ROLE_COOKIE, ROLES } from '@/lib/accounts/roles';
import { saveConnection } from '@/lib/connections/connections';
import { useStore } from '@/testing/store';
import { contract } from './contract/contract';
import { handleApi } from './handler';

const BASE = 'http://127.0.0.1:3000';
const TOKEN = { authorization: 'Bearer the-admin-token' };
const GUEST = { [LOCAL_VISITOR_HEADER]: '1' };

useStore();
beforeAll(async () => {
  configureAuth({ baseUrl: BASE, adminToken: 'the-admin-token' });
  await saveConnection('production', { url: 'https://db.example', password: 'hunter2', paused: true });
});

async function call(method: string, path: string, headers: Record<string, string> = {}, body?: string) {
  const response = await handleApi(new Request(`${BASE}/api/v1${path}`, { method, headers, body }));
  return { status: response.status, body: await response.json() };
}

const routes = Object.values(contract).flatMap((area) =>
  Object.values(area).map(({ '~orpc': { route, meta } }) => ({
    method: route.method,
    path: route.path.replace('{connection}', 'production').replaceAll(/\{\w+\}/g, 'x'),
    role: meta.role,
  })),
);

describe.each(routes)('$method $path', ({ method, path, role }) => {
  test('is closed to strangers and to lesser roles', async () => {
    expect((await call(method, path)).status).toBe(401);
    for (const lesser of ROLES.slice(0, ROLES.indexOf(role))) {
      expect(await call(method, path, { ...GUEST, cookie: `${GUEST_ROLE_COOKIE}=${lesser}` })).toMatchObject({
        status: 403,
        body: { code: 'FORBIDDEN', message: `This needs the ${role} role, and yours is ${lesser}.` },
      });
    }
  });
});

test.each(routes.filter(({ path }) => path.includes('/production')))(
  'a guest cannot reach a real connection by $method $path',
  async ({ method, path }) => {
    const decoy = method === 'GET' ? undefined : '{"connection": "demo"}';
    expect((await call(method, `${path}?connection=demo`, GUEST, decoy)).body.code).toBe('UNAUTHORIZED');
  },
);

test('a guest sees no real connection, and nobody sees a password', async () => {
  expect((await call('GET', '/connections', GUEST)).body.connections).toEqual([]);

  const { body } = await call('GET', '/connections', TOKEN);
  expect(body.connections).toMatchObject([{ id: 'production' }]);
  expect(JSON.stringify(body)).not.toMatch(/hunter2|password/i);
});

test('a wrong token is refused, even on loopback', async () => {
  expect((await call('GET', '/session', { ...GUEST, authorization: 'Bearer other' })).status).toBe(401);
});

test('the sign-in link works once, and a newer one replaces it', async () => {
  const follow = (link: string) => handleApi(new Request(link));
  const [replaced, link] = [await issueAdminLink(BASE), await issueAdminLink(BASE)];

  const first = await follow(link);
  const cookie = first.headers.getSetCookie()[0].split(';')[0];
  expect((await call('GET', '/session', { cookie })).body).toEqual({ kind: 'member', name: 'Admin', role: 'admin' });
  for (const spent of [link, replaced])
    expect((await follow(spent)).headers.get('location')).toBe('/sign-in?link=used');

  await handleApi(new Request(`${BASE}/api/auth/sign-out`, { method: 'POST', headers: { cookie } }));
  expect((await call('GET', '/session', { cookie })).status).toBe(401);
});

test.each([
  ['{"url": "http://a:hunter2@b', 400, 'The body is not valid JSON'],
  ['[]', 400, 'The body must be a JSON object.'],
  ['{"url": "https://db.example", "scanIntervalSeconds": 0}', 400, 'scanIntervalSeconds: Too small'],
  ['{"url": "https://db.example", "pasword": "hunter2"}', 400, 'Unrecognized key: "pasword"'],
  [' '.repeat(2 ** 20 + 1), 413, 'over the limit of 1 MiB'],
])('bad body %# is refused with its cause', async (body, status, cause) => {
  const answer = await call('PUT', '/connections/new', TOKEN, body);

  expect(answer).toMatchObject({ status, body: { message: expect.stringContaining(cause) } });
  expect(answer.body.message).not.toContain('hunter2');
});

test('an unknown route points to the list of routes, which needs no login', async () => {
  expect(await call('GET', '/nothing', TOKEN)).toMatchObject({ status: 404, body: { code: 'NOT_FOUND' } });
  expect(Object.keys((await call('GET', '/openapi.json')).body.paths)).toContain('/rollups/{name}/refresh');
});
