import { z } from 'zod';
import { querySchema } from '@/lib/datasets/query-schema';
import { ROUTE_KINDS } from '@/lib/rollups/schema';

export const loggedQuerySchema = z.object({
  at: z.iso.datetime(),
  chart: z.string().nullable(),
  query: querySchema,
  status: z.enum(['answered', 'failed', 'cancelled']),
  route: z.enum(ROUTE_KINDS).nullable().describe('Null without an answer'),
  rollup: z.string().nullable(),
  cached: z.boolean(),
  failure: z.string().nullable().describe('Why it failed, or why the source answered after a rollup had been chosen'),
  durationMs: z.number(),
  readRows: z.number(),
  readBytes: z.number(),
});

export type LoggedQuery = z.infer<typeof loggedQuerySchema>;
