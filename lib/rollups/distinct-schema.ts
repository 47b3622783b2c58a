import { z } from 'zod';
import { byFieldName } from '@/lib/datasets/schema';

const columnName = z.string().min(1).max(1000);

const distinctOptionsSchema = z.strictObject({
  method: z
    .enum(['bitmap', 'encoded', 'set'])
    .optional()
    .describe('By default "bitmap" for integers of up to 64 bits, "encoded" for text and "set" for the rest'),
  encoding: z
    .strictObject({ table: z.string().min(1).max(1000), valueColumn: columnName, idColumn: columnName })
    .optional()
    .describe("An append-only table of yours that gives each value one integer id, instead of Viewkeeper's"),
  bucketSize: z
    .int()
    .min(1)
    .optional()
    .describe('Keeps a bitmap for each range of this many ids, so that they merge in parallel'),
});

export const distinctSchema = byFieldName(distinctOptionsSchema)
  .optional()
  .describe('By measure, how its exact distinct count is stored');

export type DistinctOptions = z.infer<typeof distinctOptionsSchema>;
