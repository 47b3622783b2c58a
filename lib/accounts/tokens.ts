import { randomUUID } from 'node:crypto';
import { CodedError } from '@/lib/core/errors';
import { DAY } from '@/lib/core/time';
import type { ApiToken as TokenRow, Prisma, User } from '@/lib/store/generated/client';
import { unlessStoreDown } from '@/lib/store/outage';
import { isUniqueViolation, store } from '@/lib/store/store';
import { memberInPerson, type Actor } from './actor';
import { hasRole, storedRole } from './roles';
import type { ApiToken, TokenInput } from './schema';
import { hashSecret, newSecret } from './secrets';

/** Lets a secret scanner recognise a token. */
const PREFIX = 'vk_';

/** A busy script must not turn every read into a write. */
const LAST_USE_STEP_MS = 60_000;

function toToken({ user, ...row }: TokenRow & { user: User }): ApiToken {
  return {
    id: row.id,
    name: row.name,
    role: storedRole(row.role, user.role),
    owner: { id: user.id, name: user.name },
    ending: row.ending,
    createdAt: row.createdAt.toISOString(),
    expiresAt: row.expiresAt?.toISOString() ?? null,
    expired: row.expiresAt !== null && row.expiresAt <= new Date(),
    lastUsedAt: row.lastUsedAt?.toISOString() ?? null,
  };
}

/** An admin manages every token, a member their own, and a lesser token only itself. */
function managedBy({ kind, id, role }: Actor): Prisma.ApiTokenWhereInput {
  if (role === 'admin') return {};
  return kind === 'member' ? { userId: id } : { id };
}

export async function listTokens(actor: Actor): Promise<ApiToken[]> {
  return (await store().apiToken.findMany({ where: managedBy(actor), include: { user: true } })).map(toToken);
}

export async function createToken(actor: Actor, input: TokenInput): Promise<ApiToken & { secret: string }> {
  const { name, role, expiresInDays } = input;
  // A token that made tokens would outlive its own expiry and revocation.
  const owner = memberInPerson(actor, 'create a token');
  if (!hasRole(actor.role, role)) {
    throw new CodedError('FORBIDDEN', `A token cannot have a higher role than yours, which is ${actor.role}.`);
  }
  const { secret, secretHash } = newSecret(PREFIX);
  const expiresAt = expiresInDays ? new Date(Date.now() + expiresInDays * DAY) : null;
  const data = { id: randomUUID(), userId: owner.id, name, role, secretHash, ending: secret.slice(-4), expiresAt };
  try {
    return { ...toToken(await store().apiToken.create({ data, include: { user: true } })), secret };
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    throw new CodedError('CONFLICT', `You already have a token named "${name}". Revoke it, or choose another name.`);
  }
}

export async function revokeToken(actor: Actor, id: string): Promise<ApiToken> {
  const row = await store().apiToken.findFirst({ where: { AND: [{ id }, managedBy(actor)] }, include: { user: true } });
  if (!row) throw new CodedError('NOT_FOUND', 'You have no such token. It may have been revoked already.');
  await store().apiToken.deleteMany({ where: { id } });
  return toToken(row);
}

/** Who a bearer of `secret` is. Notes the use. */
export async function bearerOf(secret: string, address: string | null): Promise<Actor> {
  const row = await store().apiToken.findUnique({ where: { secretHash: hashSecret(secret) }, include: { user: true } });
  const wayOut = 'Create one in Settings, under API tokens.';
  if (!row) throw new CodedError('UNAUTHORIZED', `This token is not valid, or was revoked. ${wayOut}`);
  const { id, name, role, owner, expired, expiresAt } = toToken(row);
  if (expired) throw new CodedError('UNAUTHORIZED', `This token expired at ${expiresAt}. ${wayOut}`);
  if (Date.now() - (row.lastUsedAt?.getTime() ?? 0) >= LAST_USE_STEP_MS) {
    await store()
      .apiToken.updateMany({ where: { id }, data: { lastUsedAt: new Date() } })
      .catch(unlessStoreDown);
  }
  return { kind: 'token', id, name, role, member: { ...owner, email: row.user.email }, address };
}
