import { z } from 'zod';
import { connectionInput, done, route, viewInput } from './route';

const refreshAnswer = z.object({
  status: z
    .enum(['planned', 'upToDate', 'started', 'succeeded', 'failed', 'cancelled'])
    .describe('"planned": nothing was done, for want of `confirm`. "upToDate": there is nothing to rebuild'),
  message: z.string().describe('What will happen, or what did'),
  sql: z.array(z.string()).describe('The statements of the plan, in order'),
  partitions: z
    .array(z.string())
    .nullable()
    .describe('The source partitions it rebuilds; null when it is not by partition'),
  runId: z.string().nullable().describe('The run of a managed view that was started'),
  error: z.string().nullable(),
});

export type RefreshAnswer = z.infer<typeof refreshAnswer>;

export const refreshContract = {
  view: route('engineer', 'POST', '/connections/{connection}/views/{id}/refresh', 'Plan or run a refresh of a view')
    .input(
      z.object({
        ...viewInput,
        confirm: z.boolean().default(false).describe('Without it, answers the plan and does nothing'),
        wait: z.boolean().default(false).describe('Answers when the refresh has ended'),
      }),
    )
    .output(refreshAnswer),

  cancel: route('engineer', 'POST', '/connections/{connection}/runs/{runId}/cancel', 'Cancel a run of a managed view')
    .input(z.object({ ...connectionInput, runId: z.string().max(200) }))
    .output(done),
};
