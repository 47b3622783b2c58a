import { z } from 'zod';
import { loggedQuerySchema } from '@/lib/charts/log-schema';
import {
  answeredChartFields,
  chartSchema,
  comparisonSchema,
  savedChartSchema,
  valuesInputSchema,
  valuesSchema,
} from '@/lib/charts/schema';
import { querySchema } from '@/lib/datasets/query-schema';
import { nameSchema, versionInput } from '@/lib/datasets/schema';
import { answerSchema } from '@/lib/rollups/schema';
import { byName, done, nextCursor, pageInput, READS, route } from './route';

export const chartsContract = {
  list: route('viewer', 'GET', '/charts', 'The charts that the caller may use, with their heat')
    .input(z.object({ ...pageInput, dataset: z.string().max(100).optional() }))
    .output(z.object({ charts: z.array(savedChartSchema), nextCursor })),

  get: route('viewer', 'GET', '/charts/{name}', 'A chart').input(byName).output(savedChartSchema),

  save: route('analyst', 'PUT', '/charts/{name}', 'Save a chart')
    .input(chartSchema.extend({ name: nameSchema, ...versionInput, ...answeredChartFields }))
    .output(savedChartSchema),

  remove: route('analyst', 'DELETE', '/charts/{name}', 'Delete a chart that is on no dashboard', {
    action: 'Delete a chart',
  })
    .input(byName)
    .output(done),

  query: route('viewer', 'POST', '/query', 'Answer a query, from a rollup where one can', READS)
    .input(
      querySchema.extend({
        chart: z.string().max(100).optional().describe('The chart whose heat it counts towards'),
        dashboard: z.string().max(100).optional().describe('The dashboard that it counts towards in reports'),
        cache: z.boolean().optional().describe('False asks the warehouse even if the result cache has the answer'),
      }),
    )
    .output(answerSchema),

  log: route('analyst', 'GET', '/datasets/{name}/queries', "A dataset's chart queries, newest first")
    .input(byName.extend(pageInput))
    .output(z.object({ queries: z.array(loggedQuerySchema), nextCursor })),

  compare: route('viewer', 'POST', '/query/compare', "Check a query's routed answer against the source's", READS)
    .input(querySchema)
    .output(comparisonSchema),

  values: route('viewer', 'POST', '/query/values', "Some of a dimension's values, to suggest in a filter", READS)
    .input(valuesInputSchema)
    .output(valuesSchema),
};
