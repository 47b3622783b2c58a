import { isCodedError } from '@/lib/core/errors';
import type { Model } from '@/lib/datasets/model';
import type { Query } from '@/lib/datasets/query-schema';
import { resolveQuery, type ResolvedQuery } from '@/lib/datasets/resolve-query';
import type { Layout } from './layout';
import { matchRollup } from './match';
import type { Coverage, Reason } from './schema';

export interface NamedQuery {
  name: string;
  query: Query;
}

/** A saved or logged query may name a field that its dataset has since lost. */
export function resolveOrExplain(model: Model, query: Query, now: number): ResolvedQuery | Reason {
  try {
    return resolveQuery(model, query, now);
  } catch (error) {
    if (!isCodedError(error, 'BAD_REQUEST')) throw error;
    return { code: 'query-invalid', field: null, message: error.message };
  }
}

/** Why a layout would not answer a query asked at `now`; empty if it would. */
export function missesOf(layout: Layout, model: Model, query: Query, now: number): Reason[] {
  if (query.dataset !== model.name) {
    return [{ code: 'source-differs', field: null, message: `The chart reads the dataset "${query.dataset}".` }];
  }
  const resolved = resolveOrExplain(model, query, now);
  if ('code' in resolved) return [resolved];
  const match = matchRollup(layout, resolved, now);
  return match.matches ? [] : match.reasons;
}

export function coverageOf(layout: Layout, model: Model, charts: readonly NamedQuery[], now: number): Coverage[] {
  return charts.map(({ name, query }) => {
    const reasons = missesOf(layout, model, query, now);
    return { chart: name, covered: reasons.length === 0, reasons };
  });
}
