import { z } from 'zod';
import { rollupNameSchema, rollupSchema } from '../schema';

export const exportInputSchema = rollupSchema.extend({
  name: rollupNameSchema.describe('Of the table. The view is named after it, with "_mv"'),
  database: z.string().min(1).max(200).optional().describe("An existing one; the source's by default"),
});

const scriptSchema = z.object({
  steps: z.array(z.object({ purpose: z.string(), statements: z.array(z.string()) })).describe('To be run in order'),
  script: z.string().describe('The steps as one text'),
  notes: z.array(z.string()).describe('Where it differs from the rollup, and what running it does'),
});

export const nativeExportSchema = z.object({
  refreshable: scriptSchema,
  incremental: scriptSchema.nullable().describe('Null where an incremental view would be wrong'),
  whyNotIncremental: z.array(z.string()),
  select: z.string().describe('Reads the table of either kind'),
});

export type ExportInput = z.infer<typeof exportInputSchema>;
export type Script = z.infer<typeof scriptSchema>;
export type NativeExport = z.infer<typeof nativeExportSchema>;
