import { z } from 'zod';
import { columnSchema, filterSchema, GRAINS, rowSchema } from '@/lib/datasets/query-schema';
import { fieldNameSchema, ignoredField, savedFields, timeZoneSchema, type Field } from '@/lib/datasets/schema';
import { rewriteSchema } from '@/lib/engines/rewrite-schema';
import { refreshPolicySchema } from '@/lib/refresh/schema';
import { distinctSchema } from './distinct-schema';

/** It is also the name of the rollup's table. */
export const rollupNameSchema = z
  .string()
  .regex(/^[A-Za-z0-9][\w-]{0,62}$/, 'Use up to 63 letters, digits, "-" and "_", starting with a letter or digit');

export const rollupSchema = z.strictObject({
  dataset: z.string().max(100),
  dimensions: z.array(fieldNameSchema).max(64).default([]),
  time: z
    .strictObject({
      field: fieldNameSchema,
      grain: z.enum(GRAINS),
      timezone: timeZoneSchema.optional().describe("Of the buckets; the dataset's by default"),
    })
    .optional(),
  measures: z.array(fieldNameSchema).min(1).max(200),
  filters: z.array(filterSchema).max(100).default([]).describe('Only these rows are kept'),
  distinct: distinctSchema,
  refresh: refreshPolicySchema.default({ mode: 'onChange' }),
  priority: z.int().min(-1000).max(1000).default(0).describe('Among the rollups that match, the highest answers'),
  retentionDays: z
    .int()
    .min(1)
    .max(36_500)
    .optional()
    .describe('Source partitions that hold only older rows are left to the source'),
  targetLagSeconds: z.int().min(0).max(31_536_000).optional(),
});

const REASON_CODES = [
  'dimension-missing',
  'measure-missing',
  'field-redefined',
  'not-deterministic',
  'filter-not-stored',
  'rollup-filtered',
  'grain-too-coarse',
  'grain-not-nested',
  'time-zone-differs',
  'range-within-bucket',
  'source-differs',
  'join-differs',
  'join-not-unique',
  'encoding-changed',
  'not-built',
  'routing-stopped',
  'stale',
  'freshness-unknown',
  'ragged-range',
  'beyond-retention',
  'outranked',
  'rollup-failed',
  'query-invalid',
  'not-rewritable',
] as const;

export const reasonSchema = z.object({ code: z.enum(REASON_CODES), field: z.string().nullable(), message: z.string() });

/** The router names a field as the API does. People know it by its label. */
export function reasonInLabels({ field, message }: Reason, fields: readonly Field[]): string {
  const known = fields.find(({ name }) => name === field);
  return known ? message.replaceAll(`"${known.name}"`, () => `"${known.label}"`) : message;
}

const candidateSchema = z.object({
  rollup: z.string(),
  verdict: z.enum(['chosen', 'matches', 'rejected']),
  reasons: z.array(reasonSchema).describe('For the chosen rollup, why part of the answer came from the source'),
});

export const ROUTE_KINDS = ['rollup', 'hybrid', 'source'] as const;

const routeSchema = z.object({
  kind: z.enum(ROUTE_KINDS),
  rollup: z.string().nullable(),
  cached: z.boolean(),
  sql: z.string(),
  candidates: z.array(candidateSchema),
  stalenessSeconds: z
    .number()
    .describe('The answer may lack the writes of this many seconds; 0 unless the dataset allows it'),
  rewrite: rewriteSchema
    .optional()
    .describe('On ByteHouse and ByConity, which choose the view. `kind` is `rollup` only for a hit that they report'),
});

export const answerSchema = z.object({
  rows: z.array(rowSchema),
  columns: z.array(columnSchema),
  truncated: z.boolean().describe('True when the default limit cut the rows'),
  timezone: z.string().describe('Of the times in the rows'),
  route: routeSchema,
  durationMs: z.number().describe('Routing included'),
  readRows: z.number(),
  readBytes: z.number(),
});

export const savedRollupSchema = z.object({
  ...savedFields,
  ...rollupSchema.shape,
  connection: z.string(),
  id: z.string().describe('Its id among the views'),
  routed: z.boolean().describe('False while routing to it is stopped'),
  servingVersion: z.int().describe('Lower than `version` while an edit is built beside the version that serves'),
  build: z.object({
    state: z.enum(['queued', 'building', 'ready', 'failed']).describe('Of the first build of this definition'),
    progress: z.number().nullable(),
    error: z.string().nullable(),
  }),
  asyncView: z
    .object({ sql: z.array(z.string()) })
    .optional()
    .describe('From a save on ByteHouse or ByConity, which ran these statements and stored no rollup'),
});

export const answeredRollupFields = {
  updatedAt: ignoredField,
  connection: ignoredField,
  id: ignoredField,
  routed: ignoredField,
  servingVersion: ignoredField,
  build: ignoredField,
  asyncView: ignoredField,
};

export const coverageSchema = z.object({ chart: z.string(), covered: z.boolean(), reasons: z.array(reasonSchema) });

export const suggestionSchema = z.object({ rollup: rollupSchema, charts: z.array(coverageSchema) });

const chartNames = z.array(z.string().max(100)).max(200);

export const suggestInputSchema = z.strictObject({ charts: chartNames.min(1) });

export const previewInputSchema = rollupSchema.partial({ dataset: true, measures: true }).extend({
  charts: chartNames
    .optional()
    .describe('Alone, previews the rollup that covers them. With a rollup, limits the charts reported on'),
  name: z.string().max(100).optional().describe('The rollup being edited, which the draft does not duplicate'),
  exact: z.boolean().default(false),
});

const WARNING_CODES = [
  'nearly-source-size',
  'unaligned-source',
  'buckets-not-counted',
  'duplicate',
  'read-only',
  'not-rewritable',
] as const;

const fixSchema = z.object({
  dimensions: z.array(z.string()).describe('To add'),
  measures: z.array(z.string()).describe('To add'),
  time: rollupSchema.shape.time.describe("In place of the rollup's"),
});

export type Fix = z.infer<typeof fixSchema>;

export function applyFix<T extends Fix>(rollup: T, { dimensions, measures, time = rollup.time }: Fix): T {
  return {
    ...rollup,
    dimensions: [...rollup.dimensions, ...dimensions],
    measures: [...rollup.measures, ...measures],
    time,
  };
}

export const previewSchema = z.object({
  rollup: rollupSchema,
  rows: z.number(),
  exact: z.boolean(),
  sourceRows: z.number().describe('Of the partitions that it keeps'),
  share: z.number().nullable().describe('rows / sourceRows'),
  bytes: z.number().nullable().describe('Always an estimate, before compression'),
  basis: z
    .object({ unit: z.enum(['partition', 'slice', 'row']), read: z.number(), total: z.number() })
    .describe("How many of the source's partitions, time slices or rows the figures come from"),
  expiredPartitions: z.int().describe('Left out for `retentionDays`'),
  dimensionCosts: z
    .array(z.object({ field: z.string(), rowsAdded: z.number() }))
    .describe('How many fewer rows it would have without each dimension, or without its time field'),
  hitRate: z.number().nullable().describe("The share of the dataset's logged queries that it covers"),
  replayedQueries: z.int(),
  misses: z
    .array(z.object({ queries: z.int(), reasons: z.array(reasonSchema), fix: fixSchema.nullable() }))
    .describe('The logged queries that it misses, by their reasons: the ten largest groups'),
  charts: z.array(coverageSchema),
  sample: z.object({ columns: z.array(columnSchema), rows: z.array(rowSchema) }),
  warnings: z.array(z.object({ code: z.enum(WARNING_CODES), message: z.string() })),
  sql: z.string(),
});

export type Rollup = z.infer<typeof rollupSchema>;
export type RollupInput = z.input<typeof rollupSchema>;
export type SavedRollup = z.infer<typeof savedRollupSchema>;
export type Reason = z.infer<typeof reasonSchema>;
export type Candidate = z.infer<typeof candidateSchema>;
export type Route = z.infer<typeof routeSchema>;
export type Answer = z.infer<typeof answerSchema>;
export type Coverage = z.infer<typeof coverageSchema>;
export type Suggestion = z.infer<typeof suggestionSchema>;
export type PreviewInput = z.infer<typeof previewInputSchema>;
export type Preview = z.infer<typeof previewSchema>;
