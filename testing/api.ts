import { createRouterClient } from '@orpc/server';
import type { Actor } from '@/lib/accounts/actor';
import { router } from '@/lib/api/router';

/** Calls procedures in this process, through their validation and access checks. */
export function apiAs(actor: Partial<Actor> = {}) {
  return createRouterClient(router, { context: { actor: { kind: 'member', name: 'Test', role: 'admin', ...actor } } });
}
