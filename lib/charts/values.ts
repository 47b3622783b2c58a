import { unique } from '@/lib/core/collections';
import { querySchema, type Filter } from '@/lib/datasets/query-schema';
import { resolveQuery } from '@/lib/datasets/resolve-query';
import { answerQuery, type Routed } from '@/lib/rollups/answer';
import { observeDataset } from '@/lib/rollups/observe';
import type { Values, ValuesInput } from './schema';

const READ_LIMIT = 1000;

/**
 * The first values are read whatever the search, so one cached answer serves every keystroke, in any case.
 * Only a text dimension with more than those is also searched in the warehouse.
 */
export async function suggestValues(
  { dataset, field, time, search, limit }: ValuesInput,
  signal?: AbortSignal,
): Promise<Values> {
  const now = Date.now();
  const read = async (filters: Filter[]): Promise<Routed> => {
    const query = querySchema.parse({
      dataset,
      time: time && { ...time, grain: undefined },
      dimensions: [field],
      measures: [],
      filters,
      limit: READ_LIMIT + 1,
    });
    const observed = await observeDataset(query);
    return answerQuery(resolveQuery(observed.model, query, now), { observed, use: 'auto', now, signal });
  };
  const first = await read([]);
  const goesDeeper = search !== '' && first.rows.length > READ_LIMIT && first.columns[0]?.kind === 'string';
  const last = goesDeeper ? await read([{ field, op: 'contains', values: [search] }]) : first;

  const sought = search.toLowerCase();
  const found = unique([...first.rows, ...last.rows].flatMap((row) => row[field] ?? []))
    .filter((value) => value !== null)
    .filter((value) => String(value).toLowerCase().includes(sought));
  const leading = found.filter((value) => String(value).toLowerCase().startsWith(sought));
  return {
    values: unique([...leading, ...found]).slice(0, limit),
    truncated: found.length > limit || last.rows.length > READ_LIMIT,
    route: last.route.kind,
  };
}
