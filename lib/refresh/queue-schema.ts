import { z } from 'zod';
import { policyPreviewSchema, refreshPolicySchema } from './policy-schema';

const instant = z.iso.datetime();

const waitSchema = z.object({
  code: z.enum([
    'halted',
    'paused',
    'connection',
    'backoff',
    'cancelled',
    'window',
    'upstream',
    'viewBusy',
    'connectionBusy',
    'quiet',
    'mutation',
  ]),
  message: z.string(),
  until: instant.nullable().describe('When the wait ends at the latest, if that is known'),
});

const queuedRunSchema = z.object({
  runId: z.string(),
  view: z.string(),
  status: z.enum(['queued', 'running']),
  trigger: z.string(),
  priority: z.number(),
  requested: z.boolean().describe('A person asked for it, so it goes first and waits only for a free place'),
  since: instant.describe('When it was queued, or started'),
  attempt: z.number().nullable(),
  progress: z.number().nullable(),
  backfillId: z.string().nullable(),
  waiting: waitSchema.nullable().describe('Null when it is running, or is next'),
});

export const queueSchema = z.object({
  limit: z.number().describe('How many runs the connection carries out at one time'),
  runs: z.array(queuedRunSchema).describe('Running ones first, then in the order in which they would start'),
  held: z.array(z.object({ view: z.string(), waiting: waitSchema })).describe('Views that wait without a queued run'),
});

export const viewScheduleSchema = policyPreviewSchema.extend({
  refresh: refreshPolicySchema,
  pausedAt: instant.nullable(),
  haltedAt: instant.nullable(),
  failures: z.number().describe('Runs that failed in a row'),
  waiting: waitSchema.nullable(),
});

const partitionIdsSchema = z.array(z.string().min(1).max(255)).min(1).max(100_000);

export const backfillRequestSchema = z.object({
  from: z.iso.date().optional().describe('The first day, in UTC'),
  to: z.iso.date().optional().describe('The last day, inclusive'),
  partitions: partitionIdsSchema.optional().describe('Source partition ids, in place of dates'),
  partitionsPerRun: z.int().min(1).max(1000).optional(),
  confirm: z.boolean().default(false).describe('Without it, answers the plan and does nothing'),
});

export const backfillSchema = z.object({
  id: z.string(),
  view: z.string(),
  status: z.enum(['running', 'succeeded', 'failed', 'cancelled']).describe('Failed and cancelled ones can be resumed'),
  from: z.string().nullable(),
  to: z.string().nullable(),
  firstPartition: z.string(),
  lastPartition: z.string(),
  totalPartitions: z.number(),
  donePartitions: z.number(),
  progress: z.number(),
  error: z.string().nullable(),
  waiting: waitSchema.nullable(),
  createdAt: instant,
  endedAt: instant.nullable(),
});

export const backfillAnswerSchema = z.object({
  status: z.enum(['planned', 'started']),
  message: z.string(),
  partitions: z.array(z.string()).describe('The source partitions that it rebuilds, fresh or not'),
  sourceRows: z.number(),
  runs: z.number().describe('How many runs it takes'),
  sql: z.array(z.string()).describe('The statements of its first run'),
  backfill: backfillSchema.nullable(),
});

export type Wait = z.infer<typeof waitSchema>;
export type Queue = z.infer<typeof queueSchema>;
export type ViewSchedule = z.infer<typeof viewScheduleSchema>;
export type BackfillRequest = z.infer<typeof backfillRequestSchema>;
export type Backfill = z.infer<typeof backfillSchema>;
export type BackfillAnswer = z.infer<typeof backfillAnswerSchema>;
