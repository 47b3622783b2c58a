'use client';

import { createContext, use } from 'react';
import { hasRole, type Role } from '@/lib/accounts/roles';
import type { Outputs } from './client';

type Session = Outputs['session']['get'];

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error('useSession is for pages inside the console shell.');
  return session;
}

interface Procedure {
  '~orpc': { meta: { role: Role } };
}

/** Why the caller's role may not call a procedure of the contract, or null if it may. */
export function useRoleDenial(procedure: Procedure): string | null {
  const { role } = useSession();
  const needed = procedure['~orpc'].meta.role;
  return hasRole(role, needed) ? null : `This needs the ${needed} role, and yours is ${role}.`;
}
