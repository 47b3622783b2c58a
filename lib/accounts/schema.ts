import { z } from 'zod';
import { ROLES } from './roles';

export const MIN_PASSWORD_LENGTH = 12;
export const MAX_PASSWORD_LENGTH = 128;
const INVITATION_DAYS = 7;

export const roleSchema = z.enum(ROLES);

/** Checked before it is lowered, since a few other letters lower to ASCII ones. */
export const emailSchema = z.string().trim().max(254).check(z.email('Write it as name@example.com')).toLowerCase();

export const displayNameSchema = z
  .string()
  .trim()
  .min(1, 'Give a name')
  .max(80)
  .regex(/^\P{Cc}*$/u, 'A name is one line of text');

export const newPasswordSchema = z
  .string()
  .min(MIN_PASSWORD_LENGTH, `Use at least ${MIN_PASSWORD_LENGTH} characters`)
  .max(MAX_PASSWORD_LENGTH, `Use at most ${MAX_PASSWORD_LENGTH} characters`);

export const memberSchema = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string().nullable().describe('Null for the built-in admin'),
  role: roleSchema,
  builtIn: z.boolean().describe('The admin whom the printed link signs in'),
  signsInWith: z.array(z.enum(['password', 'sso'])),
  createdAt: z.iso.datetime(),
  lastSignInAt: z.iso.datetime().nullable(),
});

export const invitationSchema = z.object({
  id: z.string(),
  email: z.string(),
  role: roleSchema,
  invitedBy: z.string(),
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime(),
  expired: z.boolean(),
});

export const invitationInputSchema = z.strictObject({
  email: emailSchema,
  role: roleSchema,
  expiresInDays: z.number().int().min(1).max(30).default(INVITATION_DAYS),
});

export const tokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  role: roleSchema.describe("What it may do now: the role that it was given, or its owner's if that is lower"),
  owner: z.object({ id: z.string(), name: z.string() }),
  ending: z.string().describe("The secret's last characters"),
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime().nullable(),
  expired: z.boolean(),
  lastUsedAt: z.iso.datetime().nullable().describe('To within a minute'),
});

export const tokenInputSchema = z.strictObject({
  name: displayNameSchema,
  role: roleSchema,
  expiresInDays: z.number().int().min(1).max(3650).nullish().describe('Without it, the token lasts until revoked'),
});

/** What the sign-in page may know before anybody has signed in. */
export interface SignInMethods {
  /** The name of the identity provider, if there is one. */
  sso: string | null;
  /** False while the printed link is the only way in for an admin. */
  hasAdmin: boolean;
}

export const SSO_FAILURES = {
  'not-invited': 'That address is neither a member nor invited. Ask an admin for an invitation.',
  unverified: 'The identity provider did not say that the email address is verified. Verify it there, and try again.',
  failed: "Single sign-on was cancelled, took too long or was refused. Try again; the cause is in the server's log.",
};

export type SsoFailure = keyof typeof SSO_FAILURES;
export type Member = z.infer<typeof memberSchema>;
export type Invitation = z.infer<typeof invitationSchema>;
export type InvitationInput = z.infer<typeof invitationInputSchema>;
export type ApiToken = z.infer<typeof tokenSchema>;
export type TokenInput = z.infer<typeof tokenInputSchema>;

/** Where to go after signing in: `next` if it is a page of the console, and the overview otherwise. */
export function returnPath(next: string | null | undefined): string {
  const own = 'http://viewkeeper.invalid';
  if (!next?.startsWith('/') || !URL.canParse(next, own)) return '/';
  const { origin, pathname, search } = new URL(next, own);
  // "/.//host" resolves to the path "//host", which a browser reads as another site.
  const isPage = origin === own && !/^\/(\/|(api|sign-in)(\/|$))/.test(pathname);
  return isPage ? pathname + search : '/';
}
