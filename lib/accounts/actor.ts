import { DEMO_CONNECTION } from '@/lib/connections/schema';
import { CodedError } from '@/lib/core/errors';
import type { Role } from './roles';

/** Who is calling. A guest is a visitor on loopback who has not signed in, and is confined to the demo. */
export interface Actor {
  kind: 'member' | 'token' | 'guest';
  /** Outlasts a change of name: a member's id, an API token's id, `admin-token` or `guest`. */
  id: string;
  name: string;
  role: Role;
  /** The member who is calling, or who owns the token. The admin token and a guest have none. */
  member: { id: string; name: string; email: string } | null;
  /** The client's IP address, as seen through trusted proxies. */
  address: string | null;
  /** The browser session of a member. */
  sessionId?: string;
}

export const SIGN_IN_HINT = 'Sign in at /sign-in, or send "Authorization: Bearer TOKEN".';

export function canUseEveryConnection(actor: Actor): boolean {
  return actor.kind !== 'guest';
}

export function canUseConnection(actor: Actor, connectionId: string): boolean {
  return canUseEveryConnection(actor) || connectionId === DEMO_CONNECTION;
}

export function assertCanUseConnection(actor: Actor, connectionId: string): void {
  if (canUseConnection(actor, connectionId)) return;
  throw new CodedError('UNAUTHORIZED', `Only the demo can be used without signing in. ${SIGN_IN_HINT}`);
}

export function assertSignedIn(actor: Actor, action: string): void {
  if (actor.kind === 'guest') throw new CodedError('UNAUTHORIZED', `Sign in to ${action}. ${SIGN_IN_HINT}`);
}

/** For what a member must do themselves, and no token on their behalf. */
export function memberInPerson(actor: Actor, action: string): NonNullable<Actor['member']> {
  assertSignedIn(actor, action);
  if (actor.kind === 'member' && actor.member) return actor.member;
  throw new CodedError('FORBIDDEN', `A token cannot ${action}. Sign in to the console as a member.`);
}
