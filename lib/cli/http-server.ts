import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { admit, LOCAL_VISITOR_HEADER } from '@/lib/accounts/request-origin';
import { CodedError, messageOf } from '@/lib/core/errors';
import { log } from '@/lib/core/log';
import { packageRoot } from '@/lib/core/package-root';

export interface HttpServer {
  /** The address to print, and to build links from. */
  baseUrl: string;
  /** Until this has settled, every request is answered with 503. */
  open: () => Promise<void>;
  close: () => void;
}

export interface HttpOptions {
  host: string;
  port: number;
  publicUrl?: string;
  dev: boolean;
}

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

const SECURITY_HEADERS = {
  'content-security-policy': "frame-ancestors 'none'; base-uri 'none'; object-src 'none'",
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

/** Viewkeeper's own server in front of Next, whose handlers cannot see the socket that a request came in on. */
export async function listen({ host, port, publicUrl, dev }: HttpOptions): Promise<HttpServer> {
  const server = createServer().listen(port, host);
  await once(server, 'listening').catch((error: unknown) => {
    const taken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const cause = taken ? 'another program is using that port. Choose another with --port' : messageOf(error);
    throw new CodedError('UNAVAILABLE', `Cannot listen on ${host}:${port}: ${cause}.`);
  });
  const boundPort = (server.address() as AddressInfo).port;
  const baseUrl = publicUrl ?? `http://${reachableHost(host)}:${boundPort}`;
  let handle: Handler = stillStarting;

  server.on('request', (request, response) => {
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) response.setHeader(name, value);
    const { headers, url: path = '/', socket } = request;
    const admission = admit({ headers, path, peerAddress: socket.remoteAddress }, baseUrl);
    if (!admission.admitted) {
      refuse(response, 403, 'FORBIDDEN', admission.message);
      return;
    }
    if (admission.localVisitor) headers[LOCAL_VISITOR_HEADER] = '1';
    else Reflect.deleteProperty(headers, LOCAL_VISITOR_HEADER);
    handle(request, response).catch((error: unknown) => {
      log().error({ err: error }, 'A request failed unexpectedly');
      response.destroy();
    });
  });

  return {
    baseUrl,
    open: async () => {
      Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: '1', NODE_ENV: dev ? 'development' : 'production' });
      const { default: next } = await import('next');
      const app = next({ dir: packageRoot(), dev, hostname: reachableHost(host), port: boundPort, quiet: !dev });
      await app.prepare();
      handle = app.getRequestHandler();
    },
    close: () => server.close().closeAllConnections(),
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

function refuse(response: ServerResponse, status: number, code: string, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ defined: false, status, code, message }));
}
