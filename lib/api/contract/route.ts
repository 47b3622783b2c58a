import { oc, type ContractProcedureBuilder, type HTTPMethod, type HTTPPath, type Schema } from '@orpc/contract';
import { z } from 'zod';
import type { Role } from '@/lib/accounts/roles';

/** Every route but a GET is taken to change something, and is audited, unless it says otherwise here. */
export interface RouteEffect {
  /** `reads`: it never changes anything. `confirmed`: it only plans, unless its input has `confirm: true`. */
  effect?: 'reads' | 'confirmed';
  /** What the audit log calls it, where the summary would not do. */
  action?: string;
}

export const READS: RouteEffect = { effect: 'reads' };

export interface RouteMeta extends RouteEffect {
  /** The least role that may call it. */
  role: Role;
}

type Unset = Schema<unknown, unknown>;
type NoErrors = (typeof oc)['~orpc']['errorMap'];

/** Every procedure starts here, so none can be without a role. `path` is under /api/v1. */
export function route(
  role: Role,
  method: HTTPMethod,
  path: HTTPPath,
  summary: string,
  effect: RouteEffect = {},
): ContractProcedureBuilder<Unset, Unset, NoErrors, RouteMeta> {
  return oc.$meta<RouteMeta>({ role, ...effect }).route({ method, path, summary });
}

const MAX_PAGE = 1000;

/** Spread into the input of every list. */
export const pageInput = {
  limit: z.coerce.number<number>().int().min(1).max(MAX_PAGE).default(MAX_PAGE),
  cursor: z.string().max(2000).optional(),
};

export const nextCursor = z.string().nullable();

/** An input field of this name is checked against the caller's access before any handler runs. */
export const connectionInput = { connection: z.string().max(63) };

export const viewInput = { ...connectionInput, id: z.string().max(1000).describe('database.name, unquoted') };

export const reasonInput = { reason: z.string().trim().max(1000).optional().describe('Kept in the audit log') };

export const done = z.object({ ok: z.literal(true) });

/** Spread into the input of every history. */
export const rangeInput = {
  rangeSeconds: z.coerce
    .number<number>()
    .int()
    .min(60)
    .max(366 * 86_400)
    .default(86_400)
    .describe('How far back to look; the answer starts later when there is less history'),
};

export const byName = z.object({ name: z.string().max(1000) });
