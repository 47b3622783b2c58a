import { z } from 'zod';
import { versionInput } from '@/lib/datasets/schema';
import { exportInputSchema, nativeExportSchema } from '@/lib/rollups/native/schema';
import {
  answeredRollupFields,
  previewInputSchema,
  previewSchema,
  rollupNameSchema,
  rollupSchema,
  savedRollupSchema,
  suggestInputSchema,
  suggestionSchema,
} from '@/lib/rollups/schema';
import { byName, done, nextCursor, pageInput, READS, route } from './route';

export const rollupsContract = {
  list: route('viewer', 'GET', '/rollups', 'The rollups that the caller may use, with the state of their builds')
    .input(z.object({ ...pageInput, dataset: z.string().max(100).optional() }))
    .output(z.object({ rollups: z.array(savedRollupSchema), nextCursor })),

  get: route('viewer', 'GET', '/rollups/{name}', 'A rollup with the state of its build')
    .input(byName)
    .output(savedRollupSchema),

  suggest: route(
    'viewer',
    'POST',
    '/rollups/suggest',
    'The smallest rollup that covers some charts; reads no data',
    READS,
  )
    .input(suggestInputSchema)
    .output(suggestionSchema),

  preview: route('engineer', 'POST', '/rollups/preview', 'What a rollup would hold and answer; writes nothing', READS)
    .input(previewInputSchema)
    .output(previewSchema),

  export: route('engineer', 'POST', '/rollups/export', 'A rollup as DDL for a native view; writes nothing', READS)
    .input(exportInputSchema)
    .output(nativeExportSchema),

  save: route(
    'engineer',
    'PUT',
    '/rollups/{name}',
    'Save a rollup and queue its build; an earlier version serves until that ends',
    { action: 'Save a rollup' },
  )
    .input(rollupSchema.extend({ name: rollupNameSchema, ...versionInput, ...answeredRollupFields }))
    .output(savedRollupSchema),

  refresh: route('engineer', 'POST', '/rollups/{name}/refresh', 'Rebuild the partitions whose source changed', {
    action: 'Refresh a rollup',
  })
    .input(byName.extend({ wait: z.boolean().default(false).describe('Answer when it is up to date') }).strict())
    .output(z.object({ refreshedPartitions: z.array(z.string()) })),

  remove: route('engineer', 'DELETE', '/rollups/{name}', 'Delete a rollup and drop its table')
    .input(byName)
    .output(done),
};
