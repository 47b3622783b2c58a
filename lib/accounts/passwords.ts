import { hashPassword, verifyPassword } from 'better-auth/crypto';
import { CodedError } from '@/lib/core/errors';
import { DAY } from '@/lib/core/time';
import { store } from '@/lib/store/store';
import { memberInPerson, type Actor } from './actor';
import { auth } from './auth';
import { PASSWORD_PROVIDER, storePassword } from './member-rows';
import { getMember } from './members';
import { hashSecret, newSecret } from './secrets';
import { throttled } from './throttle';

/** Ends the member's other sessions. */
export async function changePassword(actor: Actor, currentPassword: string, newPassword: string): Promise<void> {
  const { id: userId, email } = memberInPerson(actor, 'change a password');
  const hash = (await store().account.findFirst({ where: { userId, providerId: PASSWORD_PROVIDER } }))?.password;
  // A password of one's own making would outlast being removed at the identity provider.
  if (!hash) throw new CodedError('CONFLICT', 'You have no password. An admin can give you a link to set one.');
  const check = async (): Promise<true | null> => (await verifyPassword({ hash, password: currentPassword })) || null;
  if (!(await throttled(actor.address, email, check))) {
    throw new CodedError('BAD_REQUEST', 'The current password is wrong.');
  }
  const newHash = await hashPassword(newPassword);
  await store().$transaction(async (tx) => {
    await storePassword(tx, userId, newHash);
    await tx.passwordReset.deleteMany({ where: { userId } });
    await tx.session.deleteMany({ where: { userId, id: { not: actor.sessionId } } });
  });
}

/** Replaces an earlier link. The present password works until this one is used. */
export async function issueResetLink(actor: Actor, userId: string): Promise<{ link: string; expiresAt: string }> {
  if ((await getMember(userId)).builtIn) {
    throw new CodedError('CONFLICT', 'The built-in admin has no password. Invite yourself as an admin instead.');
  }
  const { secret, secretHash } = newSecret();
  const reset = { secretHash, issuerId: actor.member?.id ?? null, expiresAt: new Date(Date.now() + DAY) };
  await store().passwordReset.upsert({ where: { userId }, create: { userId, ...reset }, update: reset });
  return { link: `${auth().baseUrl}/reset-password#${secret}`, expiresAt: reset.expiresAt.toISOString() };
}

function spent(): CodedError {
  return new CodedError('NOT_FOUND', 'This link was used, replaced or has expired. Ask an admin for a new one.');
}

/** The member whose password the link sets. */
export async function readResetLink(secret: string): Promise<{ id: string; email: string }> {
  const where = { secretHash: hashSecret(secret), expiresAt: { gt: new Date() } };
  const reset = await store().passwordReset.findFirst({
    where,
    select: { user: { select: { id: true, email: true } } },
  });
  if (!reset) throw spent();
  return reset.user;
}

/** Ends all of the member's sessions. */
export async function resetPassword(secret: string, password: string): Promise<void> {
  const { id: userId } = await readResetLink(secret);
  const hash = await hashPassword(password);
  await store().$transaction(async (tx) => {
    if ((await tx.passwordReset.deleteMany({ where: { secretHash: hashSecret(secret) } })).count === 0) throw spent();
    await storePassword(tx, userId, hash);
    await tx.session.deleteMany({ where: { userId } });
  });
}
