import { once } from 'node:events';
import { request as plainRequest, type IncomingMessage } from 'node:http';
import { createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { toNodeHandler } from 'better-auth/node';
import { describe, expect, onTestFinished, test } from 'vitest';
import { issueAdminLink } from '@/lib/accounts/admin-link';
import { configureAuth } from '@/lib/accounts/auth';
import { CLIENT_ADDRESS_HEADER, LOCAL_VISITOR_HEADER } from '@/lib/accounts/request-origin';
import { handleApi } from '@/lib/api/handler';
import { store } from '@/lib/store/store';
import { useStore } from '@/testing/store';
import { selfSigned } from '@/testing/tls';
import { withApi } from './api-listener';
import { listen } from './http-server';
import { readOidcFlags } from './oidc-flags';

useStore();
const { key, cert } = selfSigned();

/** Viewkeeper behind an https proxy that, like nginx, rewrites Host and appends its client to X-Forwarded-For. */
async function behindProxy(trustedProxies?: string) {
  const client = { address: '192.0.2.1' };
  const proxy = createServer({ key, cert }, (incoming, outgoing) => {
    const { method, url: path, headers } = incoming;
    const forwardedFor = [headers['x-forwarded-for'], client.address].filter(Boolean).join(', ');
    const forwarded = { ...headers, host: `127.0.0.1:${http.bound.port}`, 'x-forwarded-for': forwardedFor };
    const upstream = plainRequest({ ...http.bound, method, path, headers: forwarded }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(upstream);
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  const url = `https://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const http = await listen({ host: '127.0.0.1', port: 0, publicUrl: url, trustedProxies, dev: false });
  configureAuth({ baseUrl: http.baseUrl });
  http.open(toNodeHandler(handleApi));
  onTestFinished(() => {
    proxy.close().closeAllConnections();
    return http.close();
  });

  async function call(path: string, headers: Record<string, string> = {}, body?: object) {
    const options = {
      ca: cert,
      method: body ? 'POST' : 'GET',
      headers: { 'content-type': 'application/json', ...headers },
    };
    const [answer] = (await once(request(new URL(path, url), options).end(JSON.stringify(body)), 'response')) as [
      IncomingMessage,
    ];
    const [setCookie = ''] = answer.headers['set-cookie'] ?? [];
    const json = JSON.parse((await text(answer)) || 'null');
    return {
      status: answer.statusCode,
      headers: answer.headers,
      setCookie,
      cookie: setCookie.split(';')[0],
      body: json,
    };
  }
  const guess = async (headers = {}) =>
    (await call('/api/auth/sign-in', headers, { email: 'nobody@example.com', password: 'a guess' })).status;
  return { url, client, call, guess };
}

describe('behind a TLS proxy', () => {
  test('a member is invited and signs in, with a secure cookie that no other site can use', async () => {
    const { url, call } = await behindProxy('127.0.0.1');
    const { cookie } = await call(await issueAdminLink(url));
    const invite = (origin: string) =>
      call('/api/v1/invitations', { cookie, origin }, { email: 'ada@example.com', role: 'viewer' });
    expect((await invite('https://other.example')).status).toBe(403);
    const link = new URL((await invite(url)).body.link);
    expect(link.origin + link.pathname + link.search).toBe(`${url}/invitation`);

    const password = 'a long enough one';
    await call('/api/auth/invitation/accept', { origin: url }, { secret: link.hash.slice(1), name: 'Ada', password });
    const signIn = (origin: string) => call('/api/auth/sign-in', { origin }, { email: 'ada@example.com', password });
    expect((await signIn('https://other.example')).status).toBe(403);
    const ada = await signIn(url);

    expect(ada.cookie).toMatch(/^__Secure-viewkeeper\./);
    expect(ada.setCookie.split('; ')).toEqual(expect.arrayContaining(['HttpOnly', 'Secure', 'SameSite=Lax']));
    expect((await call('/api/v1/session', { cookie: ada.cookie })).body).toMatchObject({ name: 'Ada', role: 'viewer' });
    expect(await store().auditEntry.findMany({ distinct: 'address', select: { address: true } })).toEqual([
      { address: '192.0.2.1' },
    ]);
  });

  test('nobody is a guest, and every answer has HSTS and a policy with a fresh nonce', async () => {
    const { call } = await behindProxy('127.0.0.1');
    const [one, two] = [await call('/api/v1/session', { [LOCAL_VISITOR_HEADER]: '1' }), await call('/api/health')];

    expect(one.status).toBe(401);
    expect(one.headers).toMatchObject({
      'strict-transport-security': 'max-age=31536000',
      'content-security-policy': expect.stringMatching(/script-src 'self' 'nonce-[^']+';.*frame-ancestors 'none'/),
    });
    expect(two.headers['content-security-policy']).not.toBe(one.headers['content-security-policy']);
  });

  test.each([
    ['a trusted proxy lets its other clients in', '127.0.0.1', 401],
    ['an untrusted one counts as one client', undefined, 429],
  ])('headers that a client sets do not evade the limit, and %s', async (_, trustedProxies, forAnother) => {
    const { client, guess } = await behindProxy(trustedProxies);
    const claims = [1, 2, 3, 4, 5, 6].map((i) => `198.51.100.${i}`);
    const statuses = await Promise.all(
      claims.map((claim) => guess({ 'x-forwarded-for': claim, [CLIENT_ADDRESS_HEADER]: claim })),
    );
    expect(statuses.sort()).toEqual([401, 401, 401, 401, 401, 429]);

    client.address = '192.0.2.2';
    expect(await guess()).toBe(forAnother);
  });
});

test.each([
  [{ oidcClientSecret: 'shh' }, 'needs both'],
  [{ oidcIssuer: 'http://login.example', oidcClientId: 'a' }, 'is an https address'],
  [{ oidcIssuer: 'https://login.example/.well-known/openid-configuration', oidcClientId: 'a' }, 'without /.well-known'],
])('the single sign-on flags %j are refused', (flags, cause) => {
  expect(() => readOidcFlags(flags)).toThrow(cause);
});

test('a client that sends too much gets its refusal over the socket, and the next request its answer', async () => {
  const http = await listen({ host: '127.0.0.1', port: 0, dev: false });
  onTestFinished(() => void http.close());
  configureAuth({ baseUrl: http.baseUrl, adminToken: 'the-admin-token' });
  http.open(withApi(() => Promise.reject(new Error('No page was asked for'))));
  const send = (path: string, body: string) =>
    fetch(`${http.baseUrl}/api/v1${path}`, {
      method: 'POST',
      headers: { authorization: 'Bearer the-admin-token' },
      body,
    });

  const large = await send('/query', ' '.repeat(8 * 2 ** 20));
  expect([large.status, await large.json()]).toMatchObject([413, { code: 'TOO_LARGE' }]);
  expect((await send('/datasets/references', '{"expressions": []}')).status).toBe(200);
  expect((await send(`/query?${'a'.repeat(17_000)}`, '{}')).status).toBe(431);
});
