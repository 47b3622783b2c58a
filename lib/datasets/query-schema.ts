import { z } from 'zod';
import { byFieldName, fieldNameSchema, fieldSchema, timeZoneSchema } from './schema';

/** From the finest to the coarsest. */
export const GRAINS = ['minute', 'hour', 'day', 'week', 'month', 'quarter', 'year'] as const;

export const OPERATORS = [
  'eq',
  'ne',
  'in',
  'notIn',
  'gt',
  'gte',
  'lt',
  'lte',
  'contains',
  'has',
  'isNull',
  'notNull',
] as const;

export const CALCULATIONS = ['runningTotal', 'share', 'shareOfBucket', 'previous', 'change'] as const;
export const PERIODS = ['day', 'week', 'month', 'quarter', 'year'] as const;

export const DEFAULT_LIMIT = 10_000;
export const MAX_LIMIT = 100_000;
const MAX_FILTER_VALUES = 20_000;

export const filterSchema = z.strictObject({
  field: fieldNameSchema,
  op: z.enum(OPERATORS),
  values: z
    .array(z.union([z.string().max(10_000), z.number(), z.boolean(), z.null()]))
    .max(10_000)
    .default([])
    .describe('Give a number that a double cannot hold as a string'),
});

export const timeRangeSchema = z.strictObject({
  from: z.string().max(40).optional().describe('Inclusive: YYYY-MM-DD, optionally with HH:MM:SS'),
  to: z.string().max(40).optional().describe('Exclusive'),
  last: z
    .string()
    .regex(/^[1-9]\d{0,5}[mhd]$/, 'Use a number and m, h or d, such as "30d"')
    .optional()
    .describe('Ending now; replaces from and to'),
});

const calculationSchema = z.strictObject({
  field: fieldNameSchema.describe('One of the measures. The result is the column FIELD.OP'),
  op: z.enum(CALCULATIONS),
  period: z
    .enum(PERIODS)
    .optional()
    .describe('How far previous and change look back. By default the length of the range, or else one bucket'),
});

export const querySchema = z.strictObject({
  dataset: z.string().max(100),
  dimensions: z.array(fieldNameSchema).max(64).default([]),
  time: z
    .strictObject({
      field: fieldNameSchema,
      grain: z.enum(GRAINS).optional().describe('Without it, time only filters'),
      ...timeRangeSchema.shape,
      timezone: timeZoneSchema.optional(),
    })
    .optional(),
  measures: z.array(fieldNameSchema).max(200),
  calculations: z.array(calculationSchema).max(20).optional(),
  filters: z
    .array(filterSchema)
    .max(100)
    .refine(
      (filters) => filters.flatMap(({ values }) => values).length <= MAX_FILTER_VALUES,
      `Give at most ${MAX_FILTER_VALUES} values in all. For more, join a table of them in the dataset`,
    )
    .default([]),
  orderBy: z
    .array(z.strictObject({ field: fieldNameSchema, direction: z.enum(['asc', 'desc']).default('asc') }))
    .max(64)
    .default([]),
  limit: z.int().min(0).max(MAX_LIMIT).optional(),
  offset: z.int().min(0).max(1_000_000_000).optional(),
  use: z.enum(['auto', 'source']).default('auto'),
});

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);

/** Keyed by field name. A number that a double cannot hold exactly is a string. */
export const rowSchema = byFieldName(z.union([scalar, z.array(scalar)]));

/** In the order of the query: the bucket, the dimensions, the measures, the calculations. */
export const columnSchema = fieldSchema.extend({
  role: z.enum(['bucket', 'dimension', 'measure']),
  grain: z.enum(GRAINS).nullable(),
  calculation: calculationSchema
    .extend({ earlier: z.string().optional().describe('How far it looked back, such as "3 months"') })
    .optional(),
});

export type Grain = (typeof GRAINS)[number];
export type Operator = (typeof OPERATORS)[number];
export type Calculation = z.infer<typeof calculationSchema>;
export type Filter = z.infer<typeof filterSchema>;
export type TimeRange = z.infer<typeof timeRangeSchema>;
export type Query = z.infer<typeof querySchema>;
export type QueryInput = z.input<typeof querySchema>;
export type Row = z.infer<typeof rowSchema>;
export type Column = z.infer<typeof columnSchema>;

export function looksBack({ op }: Pick<Calculation, 'op'>): boolean {
  return op === 'previous' || op === 'change';
}
