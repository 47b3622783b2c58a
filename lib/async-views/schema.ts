import { z } from 'zod';
import { findingSchema } from '@/lib/doctor/lint/schema';
import { querySettingsSchema, viewPropertiesSchema } from '@/lib/engines/bytehouse/properties-schema';
import { DIALECT_NAMES, type Dialect } from '@/lib/engines/dialect-schema';
import { rewriteSchema } from '@/lib/engines/rewrite-schema';
import { remarkSchema, sqlViewNameSchema } from '@/lib/sql-views/schema';

export const INTERVAL_UNITS = ['second', 'minute', 'hour', 'day'] as const;

const START_HINT = 'Write the start as YYYY-MM-DD HH:MM:SS';
const isTime = (text: string): boolean =>
  z.iso.datetime({ precision: 0 }).safeParse(`${text.replace(' ', 'T')}Z`).success;

export const asyncRefreshSchema = z.discriminatedUnion('mode', [
  z.strictObject({
    mode: z.literal('async'),
    every: z.int('Use a whole number').min(1, 'Use a number from 1').max(1_000_000),
    unit: z.enum(INTERVAL_UNITS),
    start: z
      .string()
      .max(19, START_HINT)
      .refine((text) => text.includes(' ') && isTime(text), START_HINT)
      .optional()
      .describe("In the server's time zone"),
  }),
  z.strictObject({ mode: z.literal('manual') }),
]);

/** A failed refresh is retried only at the next tick, and a tick that finds no change costs little. */
export const DEFAULT_REFRESH = { mode: 'async', every: 1, unit: 'minute' } as const;

const keyText = z.string().max(4000);

export const asyncViewSchema = z.strictObject({
  name: sqlViewNameSchema.describe("In the connection's own database"),
  sql: z.string().max(200_000).describe('One SELECT. A table without a database is looked for in "default"'),
  to: z.string().max(1000).optional().describe('The id of an existing table for its rows, in place of an inner one'),
  partitionBy: keyText.optional().describe('Over the columns of the SELECT. Left out, one that aligns; empty, none'),
  clusterBy: z
    .strictObject({
      expression: keyText.min(1).describe('Gives the number of the bucket, such as cityHash64(shop) % 8'),
      buckets: z.int().min(1).max(100_000),
    })
    .optional(),
  orderBy: keyText.optional().describe('Left out, the columns that it groups by; empty, none'),
  refresh: asyncRefreshSchema.default(DEFAULT_REFRESH),
  settings: querySettingsSchema.default({}),
  properties: viewPropertiesSchema.default({}).describe('ByteHouse only'),
});

export const createInputSchema = asyncViewSchema.extend({
  confirm: z.boolean().default(false).describe('Without it, the answer is the plan'),
  basedOn: z.string().max(100).optional().describe('From the plan. Needed with `to`, whose rows a refresh replaces'),
  despiteValidation: z.boolean().default(false).describe('Create it even if ByteHouse calls the SELECT invalid'),
});

const planSchema = z.object({
  sql: z.array(z.string()).describe('The statements, in order'),
  basedOn: z.string(),
  columns: z.array(z.object({ name: z.string(), type: z.string() })),
  partitionBy: z.string().describe('The given key, or else the proposed one'),
  orderBy: z.string(),
  validation: z
    .object({ verdict: z.enum(['valid', 'invalid', 'unknown']), reason: z.string().nullable(), raw: z.string() })
    .nullable()
    .describe('From EXPLAIN VALIDATE_MATERIALIZED_VIEW; null on ByConity, which lacks it'),
  findings: z.array(findingSchema.pick({ code: true, severity: true, message: true, fix: true })),
  cautions: z.array(z.string()),
});

export const createAnswerSchema = z.object({
  id: z.string(),
  status: z.enum(['invalid', 'planned', 'created']),
  errors: z.array(remarkSchema).describe('With `confirm`, they are a 400 instead'),
  plan: planSchema.nullable().describe('Null when the definition is invalid'),
});

export const explainInputSchema = z.strictObject({ sql: z.string().max(200_000).describe('One SELECT') });

export const explanationSchema = rewriteSchema.extend({
  plan: z.string().describe('As the engine printed it'),
  ignoredSettings: z.array(z.string()).describe("The query's own SETTINGS that were left out"),
});

/** Why Viewkeeper creates no async view on a dialect, or null when it does. */
export function whyNoAsyncViews(dialect: Dialect | null): string | null {
  if (dialect === 'bytehouse' || dialect === 'byconity') return null;
  return dialect === 'bytehouseEnterprise'
    ? `Viewkeeper writes the CnchMergeTree DDL of the cloud edition, which ${DIALECT_NAMES[dialect]} does not take. Create the view there, and it is watched here.`
    : 'Async views are those of ByteHouse and ByConity. On ClickHouse, save a rollup or a SQL view.';
}

export type AsyncRefresh = z.infer<typeof asyncRefreshSchema>;
export type AsyncViewDraft = z.infer<typeof asyncViewSchema>;
export type CreateInput = z.infer<typeof createInputSchema>;
export type CreatePlan = z.infer<typeof planSchema>;
export type CreateAnswer = z.infer<typeof createAnswerSchema>;
export type Explained = z.infer<typeof explanationSchema>;
