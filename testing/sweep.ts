import { handleApi } from '@/lib/api/handler';
import { ROUTE_TABLE } from './route-table';

const GET_PATHS = Object.values(ROUTE_TABLE)
  .flatMap(({ reads }) => reads)
  .flatMap((line) => (line.startsWith('GET ') ? line.slice(4) : []));

/** Calls the API as the HTTP server does. `path` is under /api/v1, apart from /metrics. */
export function callerWith(token: string) {
  return async (method: string, path: string, body?: unknown) => {
    const url = `http://127.0.0.1:3000${path === '/metrics' ? '' : '/api/v1'}${path}`;
    const headers = { authorization: `Bearer ${token}` };
    const response = await handleApi(new Request(url, { method, headers, body: JSON.stringify(body) }));
    const text = await response.text();
    const json = response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : null;
    return { line: `${method} ${path}`, status: response.status, headers: [...response.headers].join(), text, json };
  };
}

/** Every GET route, with each value of its parameters. A parameter is named with the segment before it: `views/{id}`. */
export function everyGetPath(values: Record<string, readonly string[]>) {
  const expand = (path: string): string[] => {
    const [slot, segment] = /([\w-]+)\/\{\w+\}/.exec(path) ?? [];
    if (slot === undefined) return [path];
    if (!values[slot]?.length) throw new Error(`Give the sweep a value for ${slot}`);
    return values[slot].flatMap((value) => expand(path.replace(slot, () => `${segment}/${encodeURIComponent(value)}`)));
  };
  return GET_PATHS.flatMap(expand);
}
