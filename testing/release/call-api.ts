import { handleApi } from '@/lib/api/handler';

export const BASE_URL = 'http://localhost';

/** Such as `GET /charts`, through the handler that the server uses. Gives the JSON answer, with any `cookie` that it set. */
export async function callApi(line: string, headers: Record<string, string>, body?: unknown) {
  const [method, route] = line.split(' ');
  const url = BASE_URL + (route.startsWith('/api/') ? route : `/api/v1${route}`);
  const init = { method, headers: { 'content-type': 'application/json', ...headers }, body: JSON.stringify(body) };
  const response = await handleApi(new Request(url, init));
  const text = await response.text();
  if (!response.ok) throw new Error(`${line}: ${response.status} ${text}`);
  const isJson = response.headers.get('content-type')?.includes('json');
  return { ...(isJson ? JSON.parse(text) : { text }), cookie: response.headers.getSetCookie()[0]?.split(';')[0] };
}
