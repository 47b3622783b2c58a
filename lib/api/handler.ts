import { OpenAPIHandler } from '@orpc/openapi/fetch';
import { ORPCError } from '@orpc/server';
import { SIGN_IN_PATH } from '@/lib/accounts/admin-link';
import { auth } from '@/lib/accounts/auth';
import { identify } from '@/lib/accounts/identify';
import { CodedError } from '@/lib/core/errors';
import { store } from '@/lib/store/store';
import { customJsonSerializers } from './contract/serializers';
import { failureOf } from './failure';
import { withJsonBody } from './json-body';
import { API_PREFIX, openApiDocument } from './openapi';
import { router } from './router';

const procedures = new OpenAPIHandler(router, {
  customJsonSerializers,
  interceptors: [
    (call) =>
      call.next().catch((error: unknown) => {
        const { code, ...rest } = failureOf(error);
        throw new ORPCError(code, rest);
      }),
  ],
});

/** Everything under /api. */
export async function handleApi(request: Request): Promise<Response> {
  const response = await dispatch(request).catch((error: unknown) => {
    const failure = failureOf(error);
    // The shape in which oRPC answers, so that its client reads these too.
    return Response.json({ defined: false, ...failure }, { status: failure.status });
  });
  response.headers.set('cache-control', 'no-store');
  return response;
}

async function dispatch(request: Request): Promise<Response> {
  const { pathname } = new URL(request.url);
  const line = `${request.method} ${pathname}`;
  if (line === 'GET /api/health' || line === 'HEAD /api/health') {
    await store().connection.count();
    return Response.json({ status: 'ok' });
  }
  if (line === `GET ${API_PREFIX}/openapi.json`) return Response.json(await openApiDocument());
  if (line.startsWith(`GET ${SIGN_IN_PATH}`)) return signIn(pathname.slice(SIGN_IN_PATH.length), request.headers);
  if (line === 'POST /api/auth/sign-out') return auth().signOut(request.headers);

  const context = { actor: await identify(request.headers) };
  const { response } = await procedures.handle(await withJsonBody(request), { prefix: API_PREFIX, context });
  if (response) return response;
  throw new CodedError('NOT_FOUND', `There is no route ${line}. ${API_PREFIX}/openapi.json lists them.`);
}

async function signIn(token: string, requestHeaders: Headers): Promise<Response> {
  const cookies = await auth().redeemSignInToken(token, requestHeaders);
  const signedIn = cookies !== null || (await auth().memberOf(requestHeaders)) !== null;
  const headers = new Headers({ location: signedIn ? '/' : '/sign-in?link=used' });
  for (const cookie of cookies ?? []) headers.append('set-cookie', cookie);
  return new Response(null, { status: 303, headers });
}
