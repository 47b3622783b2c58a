import { implement } from '@orpc/server';
import { assertCanUseConnection, type Actor } from '@/lib/accounts/actor';
import { hasRole } from '@/lib/accounts/roles';
import { CodedError } from '@/lib/core/errors';
import { contract } from './contract/contract';

export interface ApiContext {
  actor: Actor;
}

/**
 * Checks the declared role, and access to the connection that the input names. A handler that reaches a connection
 * through something else, such as a dataset, checks that one itself.
 */
export const api = implement(contract)
  .$context<ApiContext>()
  .use(({ context: { actor }, procedure, next }, input) => {
    const { role } = procedure['~orpc'].meta;
    if (!hasRole(actor.role, role)) {
      throw new CodedError('FORBIDDEN', `This needs the ${role} role, and yours is ${actor.role}.`);
    }
    const connection = (input as { connection?: unknown } | null | undefined)?.connection;
    if (typeof connection === 'string') assertCanUseConnection(actor, connection);
    return next();
  });
