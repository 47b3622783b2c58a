import { createRequestListener } from '@remix-run/node-fetch-server';
import { handleApi } from '@/lib/api/handler';
import { compressed } from './compress';
import { refuse, type Handler } from './http-server';

const API_PATH = /^\/(api(\/|\?|$)|metrics(\?|$))/;
/** What makes no `Request`: the method TRACE, or a backslash in the path. */
const UNFIT = /^TRACE |^[^?]*\\/;

/** Answers /api and /metrics without Next, which would load the server's code a second time and slow every call. */
export function withApi(pages: Handler): Handler {
  const api = createRequestListener(async (request) => compressed(request, await handleApi(request)));
  return async (request, response) => {
    const { method = 'GET', url = '' } = request;
    if (!API_PATH.test(url)) return pages(request, response);
    if (UNFIT.test(`${method} ${url}`)) {
      refuse(response, 400, 'BAD_REQUEST', 'The API takes neither TRACE nor a backslash in a path.');
      return;
    }
    // The unread rest of a refused body would hold up the connection's next request.
    response.once('finish', () => request.removeAllListeners('data').resume());
    api(request, response);
  };
}
