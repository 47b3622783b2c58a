import type { z } from 'zod';

/** zod has no `max` for a record. */
export function withMaxKeys<Schema extends z.ZodType<object>>(record: Schema, most: number): Schema {
  return record
    .refine((value) => Object.keys(value).length <= most, `Too big: expected at most ${most} entries`)
    .meta({ maxProperties: most });
}
