import { OpenAPIHandler } from '@orpc/openapi/fetch';
import { ORPCError } from '@orpc/server';
import type { Actor } from '@/lib/accounts/actor';
import { identify } from '@/lib/accounts/identify';
import { CLIENT_ADDRESS_HEADER } from '@/lib/accounts/request-origin';
import { retryAfterOf } from '@/lib/accounts/throttle';
import { CodedError, isCodedError } from '@/lib/core/errors';
import { shared } from '@/lib/core/shared';
import { scrapeMetrics } from '@/lib/metrics/scrape';
import { store } from '@/lib/store/store';
import { customJsonSerializers } from './contract/serializers';
import { failureOf } from './failure';
import type { ApiContext } from './implement';
import { readJsonBody } from './json-body';
import { API_PREFIX, openApiDocument } from './openapi';
import { paceCaller, paceUnidentified, paceVisitor } from './rate-limit';
import { router } from './router';
import { signInRouteOf } from './sign-in-routes';

const procedures = new OpenAPIHandler<ApiContext & { replyHeaders: Headers; body: unknown }>(router, {
  customJsonSerializers,
  rootInterceptors: [
    (call) => call.next({ ...call, request: { ...call.request, body: () => Promise.resolve(call.context.body) } }),
  ],
  interceptors: [
    (call) =>
      call.next().catch((error: unknown) => {
        const { code, ...rest } = failureOf(error);
        advise(call.context.replyHeaders, error);
        throw new ORPCError(code, rest);
      }),
  ],
});

/** Everything under /api, and /metrics. */
export async function handleApi(request: Request): Promise<Response> {
  const replyHeaders = new Headers({ 'cache-control': 'no-store' });
  const response = await dispatch(request, replyHeaders).catch((error: unknown) => {
    advise(replyHeaders, error);
    const failure = failureOf(error);
    // The shape in which oRPC answers, so that its client reads these too.
    return Response.json({ defined: false, ...failure }, { status: failure.status });
  });
  for (const [name, value] of replyHeaders) response.headers.set(name, value);
  return response;
}

function advise(replyHeaders: Headers, error: unknown): void {
  const seconds = retryAfterOf(error);
  if (seconds !== undefined) replyHeaders.set('retry-after', String(seconds));
}

async function dispatch(request: Request, replyHeaders: Headers): Promise<Response> {
  const { pathname } = new URL(request.url);
  const line = `${request.method} ${pathname}`;
  if (line === 'GET /api/health' || line === 'HEAD /api/health') {
    await store().connection.count();
    return Response.json({ status: 'ok' });
  }
  const address = request.headers.get(CLIENT_ADDRESS_HEADER);
  const open = line === `GET ${API_PREFIX}/openapi.json` ? answerOpenApi : signInRouteOf(line);
  if (open) {
    await paceVisitor(address);
    return open({ request, address });
  }

  const actor = await identify(request.headers).catch(async (error: unknown) => {
    if (isCodedError(error, 'UNAUTHORIZED')) await paceUnidentified(address);
    throw error;
  });
  await paceCaller(actor);
  if (line === 'GET /metrics') return answerScrape(actor);
  const context = { actor, replyHeaders, body: await readJsonBody(request) };
  const { response } = await procedures.handle(request, { prefix: API_PREFIX, context });
  if (response) return response;
  throw new CodedError('NOT_FOUND', `There is no route ${line}. ${API_PREFIX}/openapi.json lists them.`);
}

async function answerOpenApi(): Promise<Response> {
  const text = await shared('openApi', async () => JSON.stringify(await openApiDocument()));
  return new Response(text, { headers: { 'content-type': 'application/json' } });
}

async function answerScrape(actor: Actor): Promise<Response> {
  if (actor.kind !== 'token') {
    const message = 'The metrics need a token. Create one in Settings, and send "Authorization: Bearer TOKEN".';
    throw new CodedError('UNAUTHORIZED', message);
  }
  const { text, contentType } = await scrapeMetrics(actor);
  return new Response(text, { headers: { 'content-type': contentType } });
}
