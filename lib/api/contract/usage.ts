import { z } from 'zod';
import {
  connectionUsageSchema,
  missedQueriesSchema,
  UNUSED_DAYS,
  unusedViewsSchema,
  viewUsageSchema,
} from '@/lib/monitor/usage/schema';
import { connectionInput, rangeInput, route, viewInput } from './route';

const days = z.coerce.number<number>().int().min(1).max(366).default(UNUSED_DAYS);

export const usageContract = {
  summary: route('viewer', 'GET', '/connections/{connection}/usage', 'Hits and misses, in total and by view')
    .input(z.object({ ...connectionInput, ...rangeInput }))
    .output(connectionUsageSchema),

  unused: route('viewer', 'GET', '/connections/{connection}/usage/unused', 'Views that nobody read, even downstream')
    .input(z.object({ ...connectionInput, days }))
    .output(unusedViewsSchema),

  ofView: route('viewer', 'GET', '/connections/{connection}/views/{id}/usage', 'Hits and misses of one view')
    .input(z.object({ ...viewInput, ...rangeInput }))
    .output(viewUsageSchema),

  missed: route('engineer', 'GET', '/connections/{connection}/views/{id}/misses', 'The queries that missed a view')
    .input(z.object({ ...viewInput, ...rangeInput }))
    .output(missedQueriesSchema),
};
