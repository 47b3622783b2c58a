import { beforeAll, describe, expect, test } from 'vitest';
import { issueAdminLink } from '@/lib/accounts/admin-link';
import { configureAuth } from '@/lib/accounts/auth';
import { LOCAL_VISITOR_HEADER } from '@/lib/accounts/request-origin';
import { GUEST_ROLE_COOKIE, ROLES } from '@/lib/accounts/roles';
import { pruneAuditLog } from '@/lib/audit/entries';
import { saveConnection } from '@/lib/connections/connections';
import { store } from '@/lib/store/store';
import { ROUTE_TABLE } from '@/testing/route-table';
import { useStore } from '@/testing/store';
import { handleApi } from './handler';
import { router } from './router';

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

const routes = ROLES.flatMap((role) =>
  Object.entries(ROUTE_TABLE[role]).flatMap(([effect, lines]) =>
    lines.map((line) => {
      const [method, pattern] = line.split(' ');
      const on = (connection: string) => pattern.replace('{connection}', connection).replaceAll(/\{\w+\}/g, 'x');
      return { line, role, effect, method, path: on('production'), on };
    }),
  ),
);

const guestAs = (role: string) => ({ ...GUEST, cookie: `${GUEST_ROLE_COOKIE}=${role}` });

test('testing/route-table.ts has every route of the router, once', () => {
  const served = Object.values(router).flatMap((area) =>
    Object.values(area).map(({ '~orpc': { route } }) => `${route.method} ${route.path}`),
  );
  expect(routes.map(({ line }) => line).sort()).toEqual(served.sort());
});

// The store has no connection "demo", so a call that gets through finds nothing to act on.
describe.each(routes)('$line', ({ method, on, role, effect }) => {
  test(`is open from the ${role} role up, and closed to strangers`, async () => {
    expect((await call(method, on('demo'))).status).toBe(401);
    const least = ROLES.indexOf(role);
    for (const lesser of ROLES.slice(0, least)) {
      expect(await call(method, on('demo'), guestAs(lesser))).toMatchObject({
        status: 403,
        body: { code: 'FORBIDDEN', message: `This needs the ${role} role, and yours is ${lesser}.` },
      });
    }
    expect([200, 400, 401, 404]).toContain((await call(method, on('demo'), guestAs(role))).status);
  });

  if (method === 'GET') return;
  test(`is audited as one that ${effect}`, async () => {
    const entriesFor = async (body: string) => {
      const before = await store().auditEntry.count();
      await call(method, on('demo'), TOKEN, body);
      return (await store().auditEntry.count()) - before;
    };
    const expected = { reads: [0, 0], plansThenChanges: [0, 1], changes: [1, 1] }[effect];
    expect([await entriesFor('{}'), await entriesFor('{"confirm": true}')]).toEqual(expected);
  });
});

describe('the audit log', () => {
  const entries = async (query: string, as: Record<string, string> = TOKEN) =>
    (await call('GET', `/audit?${query}`, as)).body;
  const save = (body: object, as: Record<string, string> = TOKEN) =>
    call('PUT', '/connections/logged', as, JSON.stringify({ url: 'https://db.example', paused: true, ...body }));

  test('says who tried what, how it ended and what changed, and holds no password', async () => {
    await save({ url: 'https://me:hunter2@db.example' });
    await save({ password: 'hunter3', scanIntervalSeconds: 5 });
    await save({ pasword: 'hunter4' });
    await save({ password: 'hunter5' }, guestAs('analyst'));

    expect((await entries('search=LOGGED')).entries).toMatchObject([
      { outcome: 'refused', actor: { kind: 'guest', role: 'analyst' }, error: expect.stringContaining('admin role') },
      { outcome: 'failed', error: expect.stringContaining('Unrecognized key') },
      {
        outcome: 'succeeded',
        actor: { kind: 'token', id: 'admin-token' },
        action: 'Add or change a connection',
        object: 'logged',
        changes: [
          { field: 'scanIntervalSeconds', before: '30', after: '5' },
          { field: 'password', before: '[HIDDEN]', after: '[HIDDEN]' },
        ],
      },
      { outcome: 'succeeded' },
    ]);
    expect(JSON.stringify(await store().auditEntry.findMany())).not.toContain('hunter');
    await call('DELETE', '/connections/logged', TOKEN);
  });

  test("is read in pages, and shows a guest only guests' entries", async () => {
    const outcomes = ({ entries }: { entries: { outcome: string }[] }) => entries.map(({ outcome }) => outcome);
    const first = await entries('connection=logged&limit=3');
    const rest = await entries(`connection=logged&cursor=${first.nextCursor}`);
    expect([outcomes(first), outcomes(rest), rest.nextCursor]).toEqual([
      ['succeeded', 'refused', 'failed'],
      ['succeeded', 'succeeded'],
      null,
    ]);
    expect(outcomes(await entries('search=logged', GUEST))).toEqual(['refused']);
    expect(outcomes(await entries('connection=logged&to=2001-01-01T00:00:00Z'))).toEqual([]);
  });

  test('lets no change through that it cannot record', async () => {
    await store().$executeRaw`ALTER TABLE "AuditEntry" RENAME TO "Away"`;
    const answer = await save({});
    await store().$executeRaw`ALTER TABLE "Away" RENAME TO "AuditEntry"`;
    expect(answer).toMatchObject({ status: 503, body: { message: expect.stringContaining('Nothing was changed') } });
    expect(await store().connection.count({ where: { id: 'logged' } })).toBe(0);
  });

  test('keeps entries for the days that are set, and for at least 30', async () => {
    const keep = (retentionDays: number) => call('PUT', '/audit/settings', TOKEN, JSON.stringify({ retentionDays }));
    expect([(await keep(29)).status, (await keep(40)).status]).toEqual([400, 200]);
    const leftAfter = async (days: number) => {
      await pruneAuditLog(Date.now() + days * 86_400_000);
      return store().auditEntry.count({ where: { connectionId: 'logged' } });
    };
    expect([await leftAfter(39), await leftAfter(41)]).toEqual([5, 0]);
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
  [`{"id": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`, 400, 'nested more than 32 levels'],
  [`{"url": "https://db.example", "databases": [${'"d",'.repeat(1000)}"d"]}`, 400, '<=1000 items'],
  [`{"url": "https://db.example", "${'k'.repeat(100_000)}": 1}`, 400, 'kkk…'],
])('bad body %# is refused with its cause', async (body, status, cause) => {
  const answer = await call('PUT', '/connections/new', TOKEN, body);

  expect(answer).toMatchObject({ status, body: { message: expect.stringContaining(cause) } });
  expect(answer.body.message).not.toContain('hunter2');
});

test.each(['sign-in', 'sso', 'invitation', 'invitation/accept', 'reset', 'reset/accept'])(
  'a stranger who sends an endless body to /api/auth/%s is refused at the limit',
  async (route) => {
    const body = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(65_536)) });
    const request = new Request(`${BASE}/api/auth/${route}`, { method: 'POST', body, duplex: 'half' } as RequestInit);
    expect((await handleApi(request)).status).toBe(413);
  },
);

test('a connection can be sent back as it was listed', async () => {
  const [listed] = (await call('GET', '/connections', TOKEN)).body.connections;
  const { body } = await call('PUT', '/connections/production', TOKEN, JSON.stringify(listed));
  expect(body).toEqual({ ...listed, version: listed.version + 1 });
});

test('an unknown route points to the list of routes, which needs no login', async () => {
  expect(await call('GET', '/nothing', TOKEN)).toMatchObject({ status: 404, body: { code: 'NOT_FOUND' } });
  expect(Object.keys((await call('GET', '/openapi.json')).body.paths)).toContain('/rollups/{name}/refresh');
});
