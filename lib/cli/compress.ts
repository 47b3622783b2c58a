import { promisify } from 'node:util';
import { constants, gzip } from 'node:zlib';

/** Anything smaller goes out in the first round trip as it is. */
const LEAST_BYTES = 12_000;

const compress = promisify(gzip);

function acceptsGzip(request: Request): boolean {
  const offers = request.headers.get('accept-encoding')?.split(',') ?? [];
  return offers.some((offer) => /^\s*gzip\s*(;(?!\s*q=0(\.0*)?\s*$)|$)/i.test(offer));
}

/** Gzips a large answer for a client that accepts it. The API's answers are whole before they are sent. */
export async function compressed(request: Request, response: Response): Promise<Response> {
  if (response.body === null || !acceptsGzip(request)) return response;
  const body = new Uint8Array(await response.arrayBuffer());
  const isLarge = body.length >= LEAST_BYTES;
  const sent = isLarge ? new Uint8Array(await compress(body, { level: constants.Z_BEST_SPEED })) : body;
  const answer = new Response(sent, response);
  answer.headers.set('content-length', String(sent.length));
  if (isLarge) {
    answer.headers.set('content-encoding', 'gzip');
    answer.headers.append('vary', 'accept-encoding');
  }
  return answer;
}
