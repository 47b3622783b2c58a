import { z } from 'zod';
import { withMaxKeys } from '@/lib/core/record-schema';

/** Of a dataset, chart or dashboard. It appears in addresses and in comma-separated lists. */
export const nameSchema = z
  .string()
  .regex(
    /^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_ .-]{0,99}$/u,
    'Use up to 100 letters, digits, spaces, ".", "-" and "_", starting with a letter or digit',
  );

const MAX_FIELDS = 10_000;

export const fieldNameSchema = z.string().min(1).max(200);

/** zod's record drops a key named `__proto__` without a word, so that key passes through it with one more underscore. */
export function byFieldName<Value extends z.ZodType>(
  value: Value,
): z.ZodType<Record<string, z.output<Value>>, Record<string, z.input<Value>>> {
  const isAffected = (key: string): boolean => /^_+_proto__$/.test(key);
  const renamed = <T>(record: T, rename: (key: string) => string): T => {
    if (typeof record !== 'object' || record === null || !Object.keys(record).some(isAffected)) return record;
    return Object.fromEntries(
      Object.entries(record).map(([key, item]) => [isAffected(key) ? rename(key) : key, item]),
    ) as T;
  };
  return z.preprocess(
    (record: Record<string, z.input<Value>>) => renamed(record, (key) => `_${key}`),
    withMaxKeys(
      z.record(fieldNameSchema, value).overwrite((record) => renamed(record, (key) => key.slice(1))),
      MAX_FIELDS,
    ),
  );
}

export const versionInput = { version: z.int().min(0).optional().describe('The version being changed; 0 if new') };

export const savedFields = { name: z.string(), version: z.int(), updatedAt: z.iso.datetime() };

export const ignoredField = z.unknown().optional().describe('Ignored, so that what a GET answered can be sent back');

export const answeredDatasetFields = { updatedAt: ignoredField, fields: ignoredField };

function isTimeZone(name: string): boolean {
  try {
    // Intl also takes offsets such as +02:00, which ClickHouse does not.
    return /^[A-Za-z]/.test(name) && Boolean(new Intl.DateTimeFormat('en', { timeZone: name }));
  } catch {
    return false;
  }
}

export const timeZoneSchema = z
  .string()
  .max(64)
  .refine(isTimeZone, {
    error: ({ input }) => `"${String(input)}" is not a time zone. Use an IANA name, such as Europe/Paris`,
  });

export const AGGREGATES = ['count', 'sum', 'min', 'max', 'avg', 'countDistinct', 'approxDistinct', 'quantile'] as const;
export const EPOCH_UNITS = ['s', 'ms', 'us', 'ns'] as const;
export const FORMATS = ['number', 'percent', 'bytes', 'seconds', 'currency'] as const;
export const MAX_JOINS = 32;

const expression = z.string().min(1).max(10_000);
const label = z.string().min(1).max(200).optional().describe('Shown instead of the name');

const node = {
  table: z.string().min(1).max(1000).optional().describe('database.name, unquoted'),
  sql: z.string().min(1).max(100_000).optional().describe('One SELECT, instead of a table'),
};

const joinSchema = z.strictObject({
  alias: fieldNameSchema,
  ...node,
  type: z.enum(['left', 'inner']).default('left'),
  on: z
    .array(z.tuple([expression, expression]))
    .min(1)
    .max(16)
    .describe('Pairs that must be equal: one side from earlier tables, the other from this one'),
});

const dimensionSchema = z.strictObject({
  sql: expression,
  epoch: z.enum(EPOCH_UNITS).optional().describe('For a time kept as an integer'),
  label,
});

const measureSchema = z.strictObject({
  agg: z.enum(AGGREGATES).optional(),
  sql: expression.optional().describe('What is aggregated; a count without it counts rows'),
  where: expression.optional().describe('Only the rows for which this holds'),
  level: z.number().min(0).max(1).optional().describe('Of a quantile'),
  formula: expression.optional().describe('An expression over other measures, instead of agg'),
  label,
  format: z.enum(FORMATS).optional().describe('percent shows 0.25 as 25%; currency takes its ISO code from unit'),
  unit: z.string().min(1).max(20).optional(),
});

export const datasetSchema = z.strictObject({
  connection: z.string().max(63),
  title: z.string().min(1).max(200).optional(),
  description: z.string().max(2000).optional(),
  timezone: timeZoneSchema.default('UTC'),
  source: z.strictObject({ alias: fieldNameSchema.default('t'), ...node }),
  joins: z.array(joinSchema).max(MAX_JOINS).default([]),
  dimensions: byFieldName(dimensionSchema).default({}),
  measures: byFieldName(measureSchema),
  maxStalenessSeconds: z
    .int()
    .min(0)
    .max(31_536_000)
    .optional()
    .describe('Lets a rollup answer without the writes of at most this many seconds'),
});

const VALUE_KINDS = ['time', 'number', 'string', 'boolean', 'array'] as const;

/** A field as the server typed it: what an editor or a chart needs to know. */
export const fieldSchema = z.object({
  name: z.string(),
  role: z.enum(['dimension', 'measure']),
  kind: z.enum(VALUE_KINDS),
  type: z.string().describe('The ClickHouse type'),
  label: z.string(),
  format: z.enum(FORMATS).nullable(),
  unit: z.string().nullable(),
  approximate: z.boolean(),
});

export const savedDatasetSchema = z.object({ ...savedFields, ...datasetSchema.shape, fields: z.array(fieldSchema) });

export const tableSummarySchema = z.object({ id: z.string(), engine: z.string(), rows: z.number().nullable() });

const columnSchema = z.object({
  name: z.string(),
  type: z.string(),
  sql: z.string().describe('As a field names it: after its alias, and quoted if need be'),
});

export const tableProposalSchema = z.object({
  columns: z.array(columnSchema),
  dataset: datasetSchema.describe('A draft with a dimension or measures for each column that suits one'),
});

export const nodeQuestionSchema = z.strictObject({
  connection: datasetSchema.shape.connection,
  node: z.strictObject({ alias: fieldNameSchema, ...node }),
  earlier: z
    .array(joinSchema.partial({ type: true, on: true }))
    .max(MAX_JOINS)
    .default([])
    .describe('The source and the joins before the node; none for a source'),
  from: fieldNameSchema.optional().describe('The alias of the one earlier node to propose keys from'),
});

export const nodeProposalSchema = z.object({
  columns: z.array(columnSchema),
  keys: z
    .array(z.object({ on: z.tuple([z.string(), z.string()]), basis: z.enum(['name', 'type']) }))
    .describe('Pairs that it could be joined on, the likeliest first'),
  dimensions: byFieldName(dimensionSchema),
  measures: byFieldName(measureSchema),
});

export const datasetCheckSchema = z.object({
  nodes: z.array(z.object({ alias: z.string(), columns: z.array(columnSchema) })).describe('Those that can be read'),
  fields: z.array(fieldSchema).describe('Those without a problem; none while a node has one'),
  problems: z.array(z.object({ node: z.string().nullable(), field: z.string().nullable(), message: z.string() })),
});

export const referencesQuestionSchema = z.strictObject({
  expressions: z.array(z.string().max(10_000)).max(5000),
  rename: z.strictObject({ from: fieldNameSchema, to: fieldNameSchema }).optional().describe('An alias to replace'),
});

export const referencesSchema = z.object({
  expressions: z.array(
    z.object({
      sql: z.string().describe('After the renaming'),
      names: z.array(z.array(z.string())).describe('The parts of each name that it reads; none if it does not parse'),
    }),
  ),
});

const cellSchema = z.string().nullable();

const joinReportSchema = z.object({
  alias: z.string(),
  type: joinSchema.shape.type,
  key: z.discriminatedUnion('state', [
    z.object({ state: z.literal('unique') }),
    z.object({
      state: z.literal('repeated'),
      examples: z.array(z.object({ values: z.array(cellSchema), rows: z.number() })),
    }),
    z.object({ state: z.literal('unknown'), reason: z.string() }),
  ]),
  matches: z.discriminatedUnion('state', [
    z.object({
      state: z.literal('sampled'),
      rows: z.number().describe('The sampled fact rows that reach this join'),
      unmatched: z.number(),
      multiplied: z.number().describe('Those that find more than one partner'),
      joinedRows: z.number().describe('The rows that the join makes of them'),
    }),
    z.object({ state: z.literal('unknown'), reason: z.string() }),
  ]),
});

export const datasetPreviewSchema = z.object({
  sample: z.discriminatedUnion('state', [
    z.object({
      state: z.literal('sampled'),
      columns: z.array(z.object({ name: z.string(), numeric: z.boolean() })),
      rows: z.array(z.array(cellSchema)),
    }),
    z.object({ state: z.literal('unknown'), reason: z.string() }),
  ]),
  joins: z.array(joinReportSchema),
});

export type Aggregate = (typeof AGGREGATES)[number];
export type EpochUnit = (typeof EPOCH_UNITS)[number];
export type Dataset = z.infer<typeof datasetSchema>;
export type DatasetInput = z.input<typeof datasetSchema>;
export type Dimension = z.infer<typeof dimensionSchema>;
export type Measure = z.infer<typeof measureSchema>;
export type Field = z.infer<typeof fieldSchema>;
export type SavedDataset = z.infer<typeof savedDatasetSchema>;
export type TableSummary = z.infer<typeof tableSummarySchema>;
export type TableProposal = z.infer<typeof tableProposalSchema>;
export type DatasetCheck = z.infer<typeof datasetCheckSchema>;
export type NodeColumn = z.infer<typeof columnSchema>;
export type NodeQuestion = z.infer<typeof nodeQuestionSchema>;
export type NodeProposal = z.infer<typeof nodeProposalSchema>;
export type ReferencesQuestion = z.infer<typeof referencesQuestionSchema>;
export type References = z.infer<typeof referencesSchema>;
export type DatasetPreview = z.infer<typeof datasetPreviewSchema>;
export type JoinReport = z.infer<typeof joinReportSchema>;
