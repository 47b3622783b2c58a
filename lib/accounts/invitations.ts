import { randomUUID } from 'node:crypto';
import { CodedError } from '@/lib/core/errors';
import { DAY } from '@/lib/core/time';
import type { Invitation as InvitationRow } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import type { Actor } from './actor';
import { BUILT_IN_ADMIN } from './member-rows';
import { storedRole } from './roles';
import type { Invitation, InvitationInput } from './schema';
import { newSecret } from './secrets';

export function toInvitation({ id, email, role, invitedBy, createdAt, expiresAt }: InvitationRow): Invitation {
  return {
    id,
    email,
    role: storedRole(role),
    invitedBy,
    createdAt: createdAt.toISOString(),
    expiresAt: expiresAt.toISOString(),
    expired: expiresAt <= new Date(),
  };
}

export async function listInvitations(): Promise<Invitation[]> {
  return (await store().invitation.findMany()).map(toInvitation);
}

/** Replaces an earlier invitation of the same address. */
export async function invite(
  actor: Actor,
  { email, role, expiresInDays }: InvitationInput,
  baseUrl: string,
): Promise<Invitation & { link: string }> {
  const { secret, secretHash } = newSecret();
  const row = await store().$transaction(async (tx) => {
    if (email === BUILT_IN_ADMIN.email || (await tx.user.count({ where: { email } })) > 0) {
      throw new CodedError('CONFLICT', `${email} is already a member. Change their role, or give them a reset link.`);
    }
    await tx.invitation.deleteMany({ where: { email } });
    const inviter = { invitedBy: actor.member?.name ?? actor.name, inviterId: actor.member?.id };
    const expiresAt = new Date(Date.now() + expiresInDays * DAY);
    return tx.invitation.create({ data: { id: randomUUID(), email, role, secretHash, expiresAt, ...inviter } });
  });
  // A browser sends no fragment, so the secret reaches neither a proxy's log nor a Referer.
  return { ...toInvitation(row), link: `${baseUrl}/invitation#${secret}` };
}

export async function revokeInvitation(id: string): Promise<Invitation> {
  const row = await store().invitation.findUnique({ where: { id } });
  const { count } = await store().invitation.deleteMany({ where: { id } });
  if (!row || count === 0) throw new CodedError('NOT_FOUND', 'This invitation was already accepted or revoked.');
  return toInvitation(row);
}
