import { z } from 'zod';
import type { Chart } from '@/lib/charts/schema';
import { querySchema, type Query } from '@/lib/datasets/query-schema';

const text = z.string().optional();
const count = z.number().optional();

/** What is typed freely may be wrong, and still has to survive a reload. The server says what is wrong with it. */
const draftSchema = querySchema.extend({
  time: querySchema.shape.time.unwrap().extend({ from: text, to: text, last: text, timezone: text }).optional(),
  limit: count,
  offset: count,
});

/** Null for a text that is no query, such as a link that was cut short. */
export function readDraft(json: string): Query | null {
  try {
    return draftSchema.parse(JSON.parse(json));
  } catch {
    return null;
  }
}

/** For a link that names no type. */
export function typeFor({ time, dimensions, measures }: Query): Chart['type'] {
  if (measures.length === 0 || dimensions.length > 1) return 'table';
  if (time?.grain) return 'line';
  return dimensions.length === 0 ? 'number' : 'bar';
}
