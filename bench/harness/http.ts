import { once } from 'node:events';
import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';

// Idle sockets are closed here before a server would close them under a request.
const agent = new http.Agent({ keepAlive: true, timeout: 2000 });

/** Both sides of a pair are called through this, so that neither pays more for its client. */
export async function send(method: string, url: URL, headers: OutgoingHttpHeaders, body?: string): Promise<string> {
  const request = http.request(url, { method, headers, agent });
  const [response] = (await once(request.end(body), 'response')) as [IncomingMessage];
  const content = await text(response);
  if (response.statusCode === 200) return content;
  throw new Error(`${method} ${url.pathname} answered ${response.statusCode}: ${content.slice(0, 2000)}`);
}
