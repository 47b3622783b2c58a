import { z } from 'zod';

export const refreshPolicySchema = z
  .strictObject({
    mode: z.enum(['onChange', 'schedule', 'manual']).default('onChange'),
    everySeconds: z
      .int()
      .min(1)
      .max(366 * 86_400)
      .optional(),
    cron: z.string().min(1).max(200).optional().describe('Five fields, or six with seconds first; in UTC'),
  })
  .refine(
    ({ mode, everySeconds, cron }) => mode !== 'schedule' || (everySeconds === undefined) !== (cron === undefined),
    {
      message: 'A schedule needs either "everySeconds" or "cron"',
    },
  )
  .refine(({ mode, everySeconds, cron }) => mode === 'schedule' || (everySeconds === undefined && cron === undefined), {
    message: '"everySeconds" and "cron" need the mode "schedule"',
  });

export type RefreshPolicy = z.infer<typeof refreshPolicySchema>;

const tableRefSchema = z.object({ database: z.string(), name: z.string() });

/** What a managed view's rows are. Any change to it rebuilds the view. */
export const buildSpecSchema = z.object({
  format: z.literal(1),
  /** The SELECT, cut wherever the array of source partition ids goes. */
  select: z.array(z.string()).min(1),
  /** Names of output columns. */
  orderBy: z.array(z.string()),
  /** `packed`: every row keeps its source partition's id, and a target partition holds several source partitions. */
  layout: z.literal('packed'),
  alignedSource: tableRefSchema.nullable(),
  otherSources: z.array(tableRefSchema),
  /** Settings that the result depends on. */
  settings: z.record(z.string(), z.union([z.string(), z.number()])),
});

export type BuildSpec = z.infer<typeof buildSpecSchema>;
