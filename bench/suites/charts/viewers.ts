import { randomBytes } from 'node:crypto';
import { send } from '../../harness/http';
import type { Viewkeeper } from '../../harness/viewkeeper';

/** Calls a route under /api/v1 with a session's cookie, as a browser does. */
export type Viewer = <T>(method: string, route: string, body?: unknown) => Promise<T>;

export async function signInViewer({ api, url }: Viewkeeper, name: string): Promise<Viewer> {
  const { link } = await api.invitations.create({ email: `${name}@bench.example`, role: 'viewer' });
  const secret = /[\w-]+$/.exec(link)?.[0];
  const body = JSON.stringify({ secret, name, password: randomBytes(16).toString('hex') });
  const response = await fetch(`${url}/api/auth/invitation/accept`, { method: 'POST', body });
  if (!response.ok) throw new Error(`${name} could not join: ${await response.text()}`);
  const cookie = response.headers
    .getSetCookie()
    .map((line) => line.split(';')[0])
    .join('; ');
  const headers = { cookie, 'content-type': 'application/json' };
  return async <T>(method: string, route: string, sent?: unknown): Promise<T> =>
    JSON.parse(await send(method, new URL(`/api/v1${route}`, url), headers, JSON.stringify(sent))) as T;
}
