import { createRequestListener } from '@remix-run/node-fetch-server';
import { handleApi } from '@/lib/api/handler';
import { compressed } from './compress';
import type { Handler } from './http-server';

const API_PATH = /^\/(api(\/|\?|$)|metrics(\?|$))/;

/** Answers /api and /metrics without Next, which would load the server's code a second time and slow every call. */
export function withApi(pages: Handler): Handler {
  const api = createRequestListener(async (request) => compressed(request, await handleApi(request)));
  return async (request, response) => {
    if (API_PATH.test(request.url ?? '')) api(request, response);
    else await pages(request, response);
  };
}
