import { z } from 'zod';
import {
  datasetCheckSchema,
  datasetSchema,
  nameSchema,
  savedDatasetSchema,
  tableProposalSchema,
  tableSummarySchema,
  versionInput,
} from '@/lib/datasets/schema';
import { byName, connectionInput, done, nextCursor, pageInput, route, viewInput } from './route';

export const datasetsContract = {
  list: route('viewer', 'GET', '/datasets', 'The datasets that the caller may use')
    .input(z.object(pageInput))
    .output(z.object({ datasets: z.array(savedDatasetSchema), nextCursor })),

  get: route('viewer', 'GET', '/datasets/{name}', 'A dataset with the types of its fields')
    .input(byName)
    .output(savedDatasetSchema),

  save: route('engineer', 'PUT', '/datasets/{name}', 'Check a dataset against the warehouse and save it')
    .input(datasetSchema.extend({ name: nameSchema, ...versionInput }))
    .output(savedDatasetSchema),

  remove: route('engineer', 'DELETE', '/datasets/{name}', 'Delete a dataset that no chart or rollup uses')
    .input(byName)
    .output(done),

  check: route('engineer', 'POST', '/datasets/check', 'What is wrong with a draft, field by field')
    .input(datasetSchema)
    .output(datasetCheckSchema),

  tables: route('engineer', 'GET', '/connections/{connection}/tables', 'The tables that a dataset can read')
    .input(z.object({ ...connectionInput, ...pageInput }))
    .output(z.object({ tables: z.array(tableSummarySchema), nextCursor })),

  propose: route(
    'engineer',
    'GET',
    '/connections/{connection}/tables/{id}',
    "A table's columns, and a dataset proposed from them",
  )
    .input(z.object(viewInput))
    .output(tableProposalSchema),
};
