import { z } from 'zod';

/** Worst first. */
export const SEVERITIES = ['error', 'warning', 'info'] as const;

export const severitySchema = z
  .enum(SEVERITIES)
  .describe('error: certainly wrong. warning: wrong or slow unless the data is of a certain kind. info: worth knowing');

export const findingSchema = z.object({
  id: z.string().describe('The same for the same fault of the same view, whatever else changes in its SQL'),
  view: z.string().describe('database.name'),
  code: z.string().describe("The rule's code, as in docs/lint-rules.md"),
  severity: severitySchema,
  message: z.string().describe('What is wrong, and its consequence'),
  fix: z.string(),
  span: z.object({ start: z.number(), end: z.number() }).describe("Offsets into the view's definition"),
  line: z.number().describe('From 1'),
  column: z.number().describe('From 1'),
  excerpt: z.string().describe('The start of the SQL in the span, on one line'),
});

const dismissalSchema = z.object({ by: z.string(), at: z.iso.datetime(), reason: z.string() });

export const listedFindingSchema = findingSchema.extend({ dismissal: dismissalSchema.nullable() });

export const findingCountsSchema = z.object({
  error: z.number(),
  warning: z.number(),
  info: z.number(),
  dismissed: z.number().describe('They are in none of the other counts'),
});

export type Severity = z.infer<typeof severitySchema>;
export type Finding = z.infer<typeof findingSchema>;
export type ListedFinding = z.infer<typeof listedFindingSchema>;
export type FindingCounts = z.infer<typeof findingCountsSchema>;
