import { z } from 'zod';
import type { Actor } from '@/lib/accounts/actor';
import { redeemAdminLink, SIGN_IN_PATH } from '@/lib/accounts/admin-link';
import { auth } from '@/lib/accounts/auth';
import { signedInMember } from '@/lib/accounts/identify';
import { joinByLink, readInvitation } from '@/lib/accounts/join';
import { hasOwnAdmin } from '@/lib/accounts/members';
import { readResetLink, resetPassword } from '@/lib/accounts/passwords';
import {
  displayNameSchema,
  emailSchema,
  MAX_PASSWORD_LENGTH,
  newPasswordSchema,
  returnPath,
  SSO_FAILURES,
  type Invitation,
  type SignInMethods,
} from '@/lib/accounts/schema';
import { SSO_CALLBACK_PATH, type Sso } from '@/lib/accounts/sso';
import { countFailure, throttled } from '@/lib/accounts/throttle';
import { audited, type Attempt } from '@/lib/audit/record';
import { noteAudit } from '@/lib/audit/trail';
import { CodedError } from '@/lib/core/errors';
import { describeIssues } from './failure';
import { readJsonBody } from './json-body';

/** Somebody who may not be signed in. */
interface Visit {
  request: Request;
  address: string | null;
}

type Route = (visit: Visit) => Promise<Response>;

const WRONG_LOGIN = 'The email address or the password is wrong.';
const linkInput = z.strictObject({ secret: z.string().max(200) });

/** All that can be reached without a login. better-auth's own handler gets only the OIDC callback. */
const ROUTES: Record<string, Route> = {
  'GET /api/auth/methods': async () =>
    answer({ sso: auth().sso?.name ?? null, hasAdmin: await hasOwnAdmin() } satisfies SignInMethods),
  'POST /api/auth/sign-in': signInByPassword,
  'POST /api/auth/sign-out': signOut,
  'POST /api/auth/sso': startSso,
  [`GET ${SSO_CALLBACK_PATH}`]: finishSso,
  'POST /api/auth/invitation': async (visit) => {
    const { email, role, invitedBy } = await readInvitation((await bodyOf(visit, linkInput)).secret);
    return answer({ email, role, invitedBy });
  },
  'POST /api/auth/invitation/accept': acceptInvitation,
  'POST /api/auth/reset': async (visit) =>
    answer({ email: (await readResetLink((await bodyOf(visit, linkInput)).secret)).email }),
  'POST /api/auth/reset/accept': acceptReset,
};

/** `line` is a method and a path. Undefined if it is for another part of the API. */
export function signInRouteOf(line: string): Route | undefined {
  return line.startsWith(`GET ${SIGN_IN_PATH}`) ? signInByLink : ROUTES[line];
}

async function signInByPassword(visit: Visit): Promise<Response> {
  const input = z.strictObject({ email: emailSchema, password: z.string().max(MAX_PASSWORD_LENGTH) });
  const { email, password } = await bodyOf(visit, input);
  // The throttle comes first, or a flood of attempts would fill the audit log.
  const cookies = await throttled(visit.address, email, () =>
    audited(entry(visit, 'auth.signIn', 'Sign in', email), async () => {
      const opened = await openSession(visit, email, password);
      if (!opened) noteAudit({ failure: WRONG_LOGIN, refused: true });
      return opened;
    }),
  );
  if (!cookies) throw new CodedError('UNAUTHORIZED', WRONG_LOGIN);
  return answer({ ok: true }, cookies);
}

async function signInByLink(visit: Visit): Promise<Response> {
  const { url, headers } = visit.request;
  const cookies = await redeemAdminLink(new URL(url).pathname.slice(SIGN_IN_PATH.length), headers);
  const attempt = entry(visit, 'auth.signInByLink', 'Sign in by the printed link');
  if (cookies) {
    await record({ ...attempt, actor: await holderOf(visit, cookies) });
    return redirect('/', cookies);
  }
  if (await caller(visit)) return redirect('/');
  await recordRefusal(attempt, 'The link was used, replaced or has expired.');
  return redirect('/sign-in?link=used');
}

async function signOut(visit: Visit): Promise<Response> {
  const actor = await caller(visit);
  const cookies = await auth().signOut(visit.request.headers);
  if (actor) await record({ ...entry(visit, 'auth.signOut', 'Sign out', actor.member?.email), actor });
  return answer({ ok: true }, cookies);
}

function sso(): Sso {
  const { sso: configured } = auth();
  if (!configured) throw new CodedError('NOT_FOUND', 'Single sign-on is not set up. It needs --oidc-issuer.');
  return configured;
}

async function startSso(visit: Visit): Promise<Response> {
  const { next } = await bodyOf(visit, z.strictObject({ next: z.string().optional() }));
  // The path travels in a cookie, twice, and browsers drop one of over 4 KB.
  const path = returnPath(next);
  const { url, cookies } = await sso().start(encodeURIComponent(path).length > 600 ? '/' : path);
  return answer({ url }, cookies);
}

async function finishSso(visit: Visit): Promise<Response> {
  const { failure, location, cookies, email, accepted } = await sso().finish(visit.request);
  const actor = await holderOf(visit, cookies);
  if (accepted) await record({ ...acceptance(visit, accepted), actor });
  const attempt = entry(visit, 'auth.signInBySso', 'Sign in by single sign-on', email);
  await (failure ? recordRefusal(attempt, SSO_FAILURES[failure]) : record({ ...attempt, actor }));
  return redirect(location, cookies);
}

async function acceptInvitation(visit: Visit): Promise<Response> {
  const input = linkInput.extend({ name: displayNameSchema, password: newPasswordSchema });
  const { secret, name, password } = await bodyOf(visit, input);
  const invitation = await readInvitation(secret);
  return audited(acceptance(visit, invitation), async () => {
    await joinByLink(secret, name, password);
    return answer({ ok: true }, await openSession(visit, invitation.email, password));
  });
}

async function acceptReset(visit: Visit): Promise<Response> {
  const { secret, password } = await bodyOf(visit, linkInput.extend({ password: newPasswordSchema }));
  const { email } = await readResetLink(secret);
  return audited(entry(visit, 'auth.resetPassword', 'Set a password by a reset link', email), async () => {
    await resetPassword(secret, password);
    return answer({ ok: true }, await openSession(visit, email, password));
  });
}

/** Names the member in the audit entry that is being written. */
async function openSession(visit: Visit, email: string, password: string): Promise<string[] | null> {
  const cookies = await auth().signIn(email, password);
  if (cookies) noteAudit({ actor: await holderOf(visit, cookies) });
  return cookies;
}

function caller({ request, address }: Visit): Promise<Actor | null> {
  return signedInMember(request.headers.get('cookie') ?? '', address);
}

/** Who the browser will be once it has these Set-Cookie values. */
function holderOf({ address }: Visit, cookies: string[]): Promise<Actor | null> {
  return signedInMember(cookies.map((cookie) => cookie.split(';')[0]).join('; '), address);
}

function entry({ address }: Visit, route: string, action: string, object?: string): Attempt {
  return { actor: null, address, route, action, object };
}

function acceptance(visit: Visit, { email, role }: Invitation): Attempt {
  const changes = [{ field: 'role', before: null, after: role }];
  return { ...entry(visit, 'auth.acceptInvitation', 'Accept an invitation', email), changes };
}

function record(attempt: Attempt): Promise<void> {
  return audited(attempt, () => Promise.resolve());
}

/** Anybody can cause these, so an address gets only so many entries. */
async function recordRefusal(attempt: Attempt, failure: string): Promise<void> {
  if (await countFailure(attempt.address ?? null)) await record({ ...attempt, failure, refused: true });
}

async function bodyOf<T>({ request }: Visit, schema: z.ZodType<T>): Promise<T> {
  const parsed = schema.safeParse(await readJsonBody(request));
  if (!parsed.success) throw new CodedError('BAD_REQUEST', describeIssues(parsed.error));
  return parsed.data;
}

function cookieHeaders(cookies: string[] | null): [string, string][] {
  return (cookies ?? []).map((cookie) => ['set-cookie', cookie]);
}

function answer(body: object, cookies: string[] | null = null): Response {
  return Response.json(body, { headers: cookieHeaders(cookies) });
}

function redirect(location: string, cookies: string[] | null = null): Response {
  return new Response(null, { status: 303, headers: [['location', location], ...cookieHeaders(cookies)] });
}
