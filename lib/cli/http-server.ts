import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { clientAddress, isTrusted, parseTrustedProxies } from '@/lib/accounts/client-address';
import { admit, CLIENT_ADDRESS_HEADER, LOCAL_VISITOR_HEADER } from '@/lib/accounts/request-origin';
import { CodedError, messageOf } from '@/lib/core/errors';
import { log } from '@/lib/core/log';
import { drainable } from './drain';
import { POLICY_HEADER, securityHeaders } from './security-headers';

export interface HttpServer {
  /** The address to print, and to build links from. */
  baseUrl: string;
  bound: { hostname: string; port: number };
  /** Until this is called, every request is answered with 503. */
  open: (handler: Handler) => void;
  /** Stops accepting, waits up to `limitMs` for the requests in flight, and gives the number that it cut off. */
  close: (limitMs?: number) => Promise<number>;
}

export interface HttpOptions {
  host: string;
  port: number;
  publicUrl?: string;
  trustedProxies?: string;
  dev: boolean;
}

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

const UNTRUSTED_PROXY =
  'X-Forwarded-For was ignored. If this peer is your proxy, name it in --trusted-proxies, or all its clients share one limit on failed sign-ins';

/** Viewkeeper's own server in front of Next, whose handlers cannot see the socket that a request came in on. */
export async function listen({ host, port, publicUrl, trustedProxies, dev }: HttpOptions): Promise<HttpServer> {
  const proxies = parseTrustedProxies(trustedProxies);
  const server = createServer().listen(port, host);
  await once(server, 'listening').catch((error: unknown) => {
    const taken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const cause = taken ? 'another program is using that port. Choose another with --port' : messageOf(error);
    throw new CodedError('UNAVAILABLE', `Cannot listen on ${host}:${port}: ${cause}.`);
  });
  const boundPort = (server.address() as AddressInfo).port;
  const baseUrl = publicUrl ?? `http://${reachableHost(host)}:${boundPort}`;
  const drain = drainable(server);
  let handle: Handler = stillStarting;
  let hasWarned = false;

  server.on('request', (request, response) => {
    const guards = securityHeaders(baseUrl, dev);
    for (const [name, value] of Object.entries(guards)) response.setHeader(name, value);
    const { headers, url: path = '/', socket } = request;
    const admission = admit({ headers, path, peerAddress: socket.remoteAddress }, baseUrl);
    if (!admission.admitted) {
      refuse(response, 403, 'FORBIDDEN', admission.message);
      return;
    }
    if (admission.localVisitor) headers[LOCAL_VISITOR_HEADER] = '1';
    else Reflect.deleteProperty(headers, LOCAL_VISITOR_HEADER);
    const forwardedFor = String(headers['x-forwarded-for'] ?? '');
    headers[CLIENT_ADDRESS_HEADER] = clientAddress(socket.remoteAddress, forwardedFor, proxies) ?? 'unknown';
    headers[POLICY_HEADER] = guards[POLICY_HEADER];
    if (forwardedFor && !hasWarned && !isTrusted(proxies, socket.remoteAddress)) {
      hasWarned = true;
      log().warn({ peer: socket.remoteAddress }, UNTRUSTED_PROXY);
    }
    handle(request, response).catch((error: unknown) => {
      log().error({ err: error }, 'A request failed unexpectedly');
      response.destroy();
    });
  });

  return {
    baseUrl,
    bound: { hostname: reachableHost(host), port: boundPort },
    open: (handler) => void (handle = handler),
    close: (limitMs = 0) => drain(limitMs),
  };
}

function stillStarting(_request: IncomingMessage, response: ServerResponse): Promise<void> {
  refuse(response, 503, 'UNAVAILABLE', 'Viewkeeper is still starting. Try again in a moment.');
  return Promise.resolve();
}

function reachableHost(host: string): string {
  if (host === '0.0.0.0' || host === '::') return '127.0.0.1';
  return host.includes(':') ? `[${host}]` : host;
}

export function refuse(response: ServerResponse, status: number, code: string, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ defined: false, status, code, message }));
}
