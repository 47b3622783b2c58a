import { once } from 'node:events';
import { Agent, request, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { configureAuth } from '@/lib/accounts/auth';
import { useStore } from '@/testing/store';
import { withApi } from './api-listener';
import { listen } from './http-server';

useStore();
const TOKEN = 'the-admin-token-of-this-test-0123456789';

/** Calls go one after the other over one connection, as a proxy's do. */
async function connect() {
  const http = await listen({ host: '127.0.0.1', port: 0, dev: false });
  configureAuth({ baseUrl: http.baseUrl, adminToken: TOKEN });
  http.open(withApi(() => Promise.reject(new Error('No page was asked for'))));
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  onTestFinished(async () => {
    agent.destroy();
    await http.close();
  });
  return async (method: string, path: string, token = TOKEN, body?: string) => {
    const headers = { authorization: `Bearer ${token}` };
    const sent = request({ ...http.bound, agent, method, path, headers }).end(body);
    const [answer] = (await once(sent, 'response')) as [IncomingMessage];
    return { status: answer.statusCode, body: JSON.parse(await text(answer)) };
  };
}

test.each([
  ['was never read', 'a wrong token', 500_000, 401],
  ['was too large', TOKEN, 2_000_000, 413],
])('a connection serves the next request after a body that %s', async (_, token, bytes, status) => {
  const call = await connect();
  const refused = await call('POST', '/api/v1/query', token, ' '.repeat(bytes));
  expect(refused.status).toBe(status);
  expect(await call('GET', '/api/health')).toEqual({ status: 200, body: { status: 'ok' } });
});

test.each([
  ['TRACE', '/api/health'],
  ['GET', '/api/v1\\session'],
])('%s %s is refused in the shape of every other error', async (method, path) => {
  const { status, body } = await (await connect())(method, path);
  expect([status, body.code]).toEqual([400, 'BAD_REQUEST']);
});
