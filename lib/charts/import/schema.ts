import { z } from 'zod';
import { querySchema } from '@/lib/datasets/query-schema';
import { datasetSchema, fieldNameSchema } from '@/lib/datasets/schema';
import { chartSchema } from '../schema';

export const importInputSchema = z.object({
  sql: z.string().min(1).max(100_000),
  database: z.string().min(1).max(200).optional().describe("Of tables named without one; the user's own by default"),
  newDataset: z.boolean().default(false).describe('Proposes a dataset even where one reads the same tables'),
});

const placeSchema = z.object({
  start: z.int().describe('UTF-16 offset into the SQL'),
  end: z.int(),
  line: z.int(),
  column: z.int(),
});

const findingSchema = z.object({ code: z.string(), message: z.string(), place: placeSchema.nullable() });

const planSchema = z.object({
  action: z.enum(['reuse', 'extend', 'create']).describe('What has to happen to the dataset before the chart is saved'),
  name: z.string().describe("The dataset's"),
  version: z.int().describe('For PUT /datasets/{name}'),
  dataset: datasetSchema,
  added: z.array(z.string()).describe('The fields that the dataset gains'),
  chart: chartSchema,
});

export const importSchema = z.object({
  problems: z.array(findingSchema).describe('What a chart cannot express'),
  differences: z.array(findingSchema).describe("Where the chart's rows can differ from the SELECT's"),
  notes: z.array(findingSchema).describe('What is written differently, and gives the same rows'),
  plan: planSchema.nullable().describe('Null when there are problems'),
});

export const costlyQueriesSchema = z.object({
  shapes: z.array(
    z.object({
      hash: z.string(),
      text: z.string().describe('With a ? for each literal'),
      tables: z.array(z.string()),
      count: z.number(),
      totalMs: z.number(),
      meanMs: z.number(),
      readBytes: z.number(),
      userCount: z.number(),
      users: z.array(z.string()).describe('Five at most'),
      lastAt: z.iso.datetime(),
    }),
  ),
  notice: z
    .object({ code: z.string(), message: z.string(), remedy: z.string() })
    .nullable()
    .describe('Why the log could not be read'),
});

export const loggedQuerySchema = z.object({ sql: z.string(), database: z.string() });

export const rollupSqlInputSchema = z.strictObject({
  query: querySchema,
  columns: z
    .array(z.strictObject({ field: fieldNameSchema, name: z.string().min(1).max(1000) }))
    .max(300)
    .default([])
    .describe('Names and order of the columns. A field that is not listed follows under its own name'),
  rollup: z.string().max(100).optional().describe('By default, the covering rollup with the highest priority'),
  range: z.enum(['chart', 'grafana']).default('chart').describe("grafana filters by the dashboard's time range"),
});

export const rollupSqlSchema = z.object({
  rollup: z.string(),
  sql: z.string(),
  notes: z.array(z.string()).describe("Where its rows can differ from the chart's"),
});

export type ImportInput = z.infer<typeof importInputSchema>;
export type Finding = z.infer<typeof findingSchema>;
export type ImportPlan = z.infer<typeof planSchema>;
export type Import = z.infer<typeof importSchema>;
export type CostlyQueries = z.infer<typeof costlyQueriesSchema>;
export type LoggedQuery = z.infer<typeof loggedQuerySchema>;
export type RollupSqlInput = z.infer<typeof rollupSqlInputSchema>;
export type RollupSql = z.infer<typeof rollupSqlSchema>;
