import { z } from 'zod';
import { withMaxKeys } from '@/lib/core/record-schema';
import { asyncStateSchema } from '@/lib/engines/async-view-schema';
import { refreshAnswerSchema, refreshPolicySchema } from '@/lib/refresh/schema';

export const ACTIONS = [
  'refresh',
  'cancel',
  'pause',
  'resume',
  'schedule',
  'force',
  'stopRouting',
  'resumeRouting',
  'drop',
  'activate',
  'deactivate',
  'properties',
  'querySettings',
] as const;

export const BULK_ACTIONS = ['refresh', 'pause', 'resume'] as const;
export const MAX_BULK_VIEWS = 200;
const MAX_SETTINGS = 100;

const duration = z.string().max(100).nullable();

const nativeScheduleSchema = z.object({
  every: duration.describe('By the clock, such as "1 HOUR 30 MINUTE"'),
  after: duration.describe('From the end of the last refresh. It excludes `every`'),
  offset: duration.describe('Into each period of `every`'),
  randomize: duration.describe('The width of the range within which each start is moved at random'),
  dependsOn: z.array(z.string().max(1000)).max(100).describe('Ids of the refreshable views that it waits for'),
  settings: withMaxKeys(z.record(z.string().max(100), z.string().max(10_000)), MAX_SETTINGS).describe(
    'Each value as SQL',
  ),
  append: z.boolean().describe('ClickHouse cannot change this'),
  start: z
    .string()
    .max(100)
    .nullable()
    .optional()
    .describe('Async views only: YYYY-MM-DD HH:MM:SS, in the time zone of the server'),
});

const scheduleChangeSchema = z
  .strictObject({
    ...nativeScheduleSchema.omit({ append: true }).shape,
    settings: withMaxKeys(
      z.record(z.string().min(1).max(100), z.union([z.number(), z.string().max(200), z.boolean(), z.null()])),
      MAX_SETTINGS,
    ),
  })
  .partial();

export const scheduleInput = {
  schedule: scheduleChangeSchema
    .optional()
    .describe('For a refreshable or an async view. What is left out is kept; null removes'),
  refresh: refreshPolicySchema.optional().describe('For a managed view: its whole policy'),
  basedOn: z
    .union([nativeScheduleSchema, refreshPolicySchema])
    .optional()
    .describe(
      'The schedule that was edited, as GET …/actions gave it. If the view has another by now, the answer is 409',
    ),
};

export const forceInput = {
  partitions: z
    .array(z.string().max(200))
    .min(1)
    .max(100_000)
    .optional()
    .describe('Source partitions; all if left out'),
  wait: z.boolean().default(false).describe('Answers when the rebuild has ended'),
};

export const dropInput = {
  acknowledge: z
    .array(z.string().max(1000))
    .max(10_000)
    .default([])
    .describe('The id of each dependent that the drop breaks, as the plan lists them'),
};

const viewStateSchema = z.object({
  paused: z.boolean().describe('ClickHouse shows a pause only once the running refresh has ended'),
  halted: z.boolean().describe('The scheduler gave up after repeated failures'),
  running: z.boolean().describe('A refresh is running or queued'),
  routed: z.boolean().nullable().describe('Whether queries may be routed to it; null unless it is a rollup'),
  schedule: nativeScheduleSchema
    .nullable()
    .describe('Of a refreshable or an async view, unless its definition cannot be read'),
  refresh: refreshPolicySchema.nullable().describe('Of a managed view'),
  async: asyncStateSchema.nullable().describe('Of an async view'),
});

export const viewActionsSchema = viewStateSchema.extend({
  actions: z.record(
    z.enum(ACTIONS),
    z.object({ available: z.boolean(), reason: z.string().nullable().describe('Why it is not available') }),
  ),
});

const dependentSchema = z.object({
  id: z.string().describe('database.name, "dataset:NAME" or "chart:NAME"'),
  type: z.enum(['view', 'plainView', 'dictionary', 'table', 'dataset', 'chart']),
  label: z.string(),
  breaks: z.boolean().describe('It stops working, which has to be acknowledged'),
  effect: z.string(),
});

export const actionAnswerSchema = refreshAnswerSchema.extend({
  status: z
    .enum([...refreshAnswerSchema.shape.status.options, 'unchanged'])
    .describe('"planned": nothing was done, for want of `confirm`. "unchanged", "upToDate": there is nothing to do'),
  sql: z.array(z.string()).describe("In order; empty when only Viewkeeper's own record changes"),
  warnings: z.array(z.string()),
  dependents: z.array(dependentSchema).describe('What a drop affects'),
});

export const bulkAnswerSchema = z.object({ results: z.array(actionAnswerSchema.extend({ id: z.string() })) });

export type Action = (typeof ACTIONS)[number];
export type BulkAction = (typeof BULK_ACTIONS)[number];
export type NativeSchedule = z.infer<typeof nativeScheduleSchema>;
export type ScheduleChange = z.infer<typeof scheduleChangeSchema>;
export type ViewState = z.infer<typeof viewStateSchema>;
export type ViewActions = z.infer<typeof viewActionsSchema>;
export type Dependent = z.infer<typeof dependentSchema>;
export type ActionAnswer = z.infer<typeof actionAnswerSchema>;
export type BulkAnswer = z.infer<typeof bulkAnswerSchema>;
