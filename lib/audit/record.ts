import type { Actor } from '@/lib/accounts/actor';
import { CodedError, isCodedError } from '@/lib/core/errors';
import { log } from '@/lib/core/log';
import { watchCommands } from '@/lib/engines/sent-commands';
import type { Purpose } from '@/lib/engines/warehouse';
import { display, type Sql } from '@/lib/sql/template';
import type { Prisma } from '@/lib/store/generated/client';
import { outageIn } from '@/lib/store/outage';
import { store } from '@/lib/store/store';
import { keptText } from './changes';
import type { Outcome } from './schema';
import { trails, type AuditNote } from './trail';

export interface Attempt extends AuditNote {
  actor: Actor | null;
  /** The actor's, unless given. */
  address?: string | null;
  route: string;
  action: string;
}

const MAX_NAME = 300;
const MAX_TEXT = 2000;
const MAX_STATEMENTS = 20;
const MAX_STATEMENT = 4000;

/**
 * Runs a change between the two writes of its entry. If the first fails the change is not made, so none goes
 * unrecorded. If the second fails the change stands, and its entry stays `started`.
 */
export async function audited<T>(attempt: Attempt, change: () => Promise<T>): Promise<T> {
  const trail = { ...attempt };
  const id = await begin(trail);
  const statements: string[] = [];
  let sent = 0;
  const keep = (statement: Sql, purpose: Purpose): void => {
    if (purpose !== 'action' && purpose !== 'refresh') return;
    if (++sent <= MAX_STATEMENTS) statements.push(keptText(display(statement), MAX_STATEMENT));
  };
  try {
    return await trails().run(trail, () => watchCommands(keep, change));
  } catch (error) {
    trail.refused ||= isCodedError(error, 'UNAUTHORIZED', 'FORBIDDEN', 'WRITES_NOT_ALLOWED');
    // The text of an unexpected error can hold anything.
    trail.failure ??= isCodedError(error) ? error.message : "An unexpected error. The cause is in the server's log.";
    throw error;
  } finally {
    const rest = sent > MAX_STATEMENTS ? [`-- and ${sent - MAX_STATEMENTS} more`] : [];
    await end(id, trail, [...statements, ...rest]);
  }
}

/** For one of several changes that are committed together: its entry stands or falls with it. */
export async function recordChange(transaction: Prisma.TransactionClient, attempt: Attempt): Promise<void> {
  await transaction.auditEntry.create({ data: { ...columnsOf(attempt, 'succeeded'), at: new Date(), statements: [] } });
}

async function begin(attempt: Attempt): Promise<number> {
  try {
    const data = { ...columnsOf(attempt, 'started'), at: new Date(), statements: [] };
    return (await store().auditEntry.create({ data, select: { id: true } })).id;
  } catch (error) {
    const outage = outageIn(error);
    if (outage !== null) throw new CodedError('UNAVAILABLE', `Nothing was changed. ${outage}`, { cause: error });
    log().error({ err: error, route: attempt.route }, 'The audit log cannot be written, so a change was refused');
    const message =
      'Nothing was changed, because the audit log cannot be written. Check the store and its disk, and try again.';
    throw new CodedError('UNAVAILABLE', message, { cause: error });
  }
}

async function end(id: number, attempt: Attempt, statements: string[]): Promise<void> {
  const outcome = attempt.refused ? 'refused' : attempt.failure === undefined ? 'succeeded' : 'failed';
  const data = { ...columnsOf(attempt, outcome), statements };
  try {
    await store().auditEntry.updateMany({ where: { id }, data });
  } catch (error) {
    log().error(
      { err: error, entry: { id, ...data } },
      'The outcome of a change could not be written to the audit log',
    );
  }
}

/** Anybody can take any name, so the address that they sign in with goes beside it. */
function nameOf({ name, member }: Actor): string {
  return member ? `${name} (${member.email})` : name;
}

function columnsOf(attempt: Attempt, outcome: Outcome): Omit<Prisma.AuditEntryCreateInput, 'at' | 'statements'> {
  const { actor, route, changes = [] } = attempt;
  const kept = (text: string | null | undefined, limit = MAX_NAME): string | null =>
    text ? keptText(text, limit) : null;
  const searched = {
    actorName: kept(actor && nameOf(actor)) ?? 'Not signed in',
    address: kept(attempt.address ?? actor?.address),
    action: keptText(attempt.action, MAX_NAME),
    object: kept(attempt.object),
    reason: kept(attempt.reason, MAX_TEXT),
  };
  return {
    ...searched,
    searchText: Object.values(searched).join('\n').toLowerCase(),
    actorKind: actor?.kind ?? 'stranger',
    actorId: actor?.id ?? null,
    actorRole: actor?.role ?? null,
    route,
    connectionId: kept(attempt.connection),
    outcome,
    error: kept(attempt.failure, MAX_TEXT),
    changes,
  };
}
