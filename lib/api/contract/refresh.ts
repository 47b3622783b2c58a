import { z } from 'zod';
import { refreshAnswerSchema, refreshRequestSchema } from '@/lib/refresh/schema';
import { connectionInput, done, route, viewInput } from './route';

export type { RefreshAnswer } from '@/lib/refresh/schema';

export const refreshContract = {
  view: route('engineer', 'POST', '/connections/{connection}/views/{id}/refresh', 'Plan or run a refresh of a view')
    .input(refreshRequestSchema.extend(viewInput))
    .output(refreshAnswerSchema),

  cancel: route('engineer', 'POST', '/connections/{connection}/runs/{runId}/cancel', 'Cancel a run of a managed view')
    .input(z.object({ ...connectionInput, runId: z.string().max(200) }))
    .output(done),
};
