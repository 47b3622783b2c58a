import { createParser } from 'nuqs/server';
import { z } from 'zod';
import { withRange } from '@/lib/charts/schema';
import { unique } from '@/lib/core/collections';
import { filterSchema, looksBack, type Filter, type Query, type TimeRange } from '@/lib/datasets/query-schema';
import type { Field } from '@/lib/datasets/schema';
import { isComplete } from './edit/filters';

/** What a dashboard or a chart's page lays over its saved queries. */
export interface Scope {
  range: TimeRange | null;
  filters: Filter[];
}

interface Scoped {
  query: Query;
  /** What could not be applied. */
  notes: string[];
}

export const filtersParser = createParser<Filter[]>({
  parse: (text) => z.array(filterSchema).parse(JSON.parse(text)),
  serialize: (filters) => JSON.stringify(filters),
  eq: (a, b) => JSON.stringify(a) === JSON.stringify(b),
}).withDefault([]);

export function reaches({ field }: Pick<Filter, 'field'>, fields: readonly Field[]): boolean {
  return fields.some(({ name, role }) => name === field && role === 'dimension');
}

/** The range replaces the query's own, and the filters add to its own. */
export function applyScope(saved: Query, fields: readonly Field[], { range, filters }: Scope): Scoped {
  const complete = filters.filter(isComplete);
  const added = complete.filter((filter) => reaches(filter, fields));
  const query = { ...withRange(saved, range), filters: [...saved.filters, ...added] };
  const { field, grain, last, from, to } = query.time ?? {};
  const isPinned = added.some((filter) => filter.field === field && filter.values.length > 0);
  const calculations = query.calculations?.filter(
    (asked) => !looksBack(asked) || (!isPinned && Boolean(grain ?? last ?? (asked.period ? (from ?? to) : from && to))),
  );
  const missed = unique(complete.filter((filter) => !added.includes(filter)).map((filter) => filter.field));
  const notes = missed.map((name) => `Not filtered by "${name}", which its dataset lacks.`);
  if (calculations?.length !== saved.calculations?.length) notes.push('This selection has no previous period.');
  return { query: { ...query, calculations }, notes };
}
