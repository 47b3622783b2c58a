import { z } from 'zod';
import { impactSchema } from '@/lib/impact/schema';

/** A document that does not say is of this format, now and in later versions. */
export const FORMAT = 'viewkeeper/1';

/** In the order of an export. */
export const KINDS = ['sqlView', 'dataset', 'rollup', 'chart', 'dashboard'] as const;

export const MAX_MANIFEST_BYTES = 16 * 1024 ** 2;

const kindSchema = z.enum(KINDS);

const documentSchema = z.unknown().describe('`format`, `kind` and `name`, then the fields of the PUT of that kind');

export const exportedSchema = z.object({
  documents: z.array(documentSchema),
  notes: z.array(z.string()).describe('What was left out, and why'),
});

export const applyInputSchema = z.strictObject({
  documents: z.array(documentSchema).max(20_000),
  confirm: z.boolean().default(false).describe('Without it, answers the plan and does nothing'),
});

const problemSchema = z.object({
  document: z.int().describe('Its position in the request, from 0'),
  path: z.array(z.union([z.string(), z.int()])).describe('The field at fault'),
  line: z.int().nullable().describe("Within that field's SQL, from 1"),
  message: z.string(),
  repeats: z.int().optional().describe('The earlier document that has its name'),
});

const changeSchema = z.object({
  kind: kindSchema,
  name: z.string(),
  connection: z.string().optional().describe('Of a SQL view, whose name is unique only there'),
  action: z.enum(['new', 'changed', 'unchanged']),
  build: z
    .enum(['create', 'rebuild'])
    .nullable()
    .describe("An unchanged rollup is rebuilt if its dataset's change needs it"),
  before: documentSchema.optional(),
  after: documentSchema.optional(),
});

export const outcomeSchema = z.object({
  applied: z.boolean(),
  problems: z.array(problemSchema).describe('With any, nothing is applied but what `notes` names'),
  changes: z.array(changeSchema).describe('Dependencies first. Empty if there are problems'),
  impact: impactSchema,
  notes: z.array(z.string()),
});

export type Kind = (typeof KINDS)[number];
export type Exported = z.infer<typeof exportedSchema>;
export type ApplyInput = z.infer<typeof applyInputSchema>;
export type Problem = z.infer<typeof problemSchema>;
export type Path = Problem['path'];
export type Change = z.infer<typeof changeSchema>;
export type Outcome = z.infer<typeof outcomeSchema>;
