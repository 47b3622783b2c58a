import type { Chart } from '@/lib/charts/schema';
import type { Query } from '@/lib/datasets/query-schema';
import type { Field, SavedDataset } from '@/lib/datasets/schema';
import { isComplete, labelOf } from './filters';

/** Something to see at once: the first measure, by day if there is a time. */
export function startingChart({ name, fields }: Pick<SavedDataset, 'name' | 'fields'>): Pick<Chart, 'type' | 'query'> {
  const time = fields.find(({ role, kind }) => role === 'dimension' && kind === 'time');
  const measures = fields
    .filter(({ role }) => role === 'measure')
    .slice(0, 1)
    .map((field) => field.name);
  return {
    type: time ? 'line' : 'number',
    query: {
      dataset: name,
      time: time && { field: time.name, grain: 'day' },
      dimensions: [],
      measures,
      filters: [],
      orderBy: [],
      use: 'auto',
    },
  };
}

export function outputsOf({ time, dimensions, measures }: Query): string[] {
  return [...(time?.grain ? [time.field] : []), ...dimensions, ...measures];
}

/** Applies a change, and drops what it makes impossible. */
export function changeQuery(query: Query, change: Partial<Query>): Query {
  const next = { ...query, ...change };
  next.dimensions = next.dimensions.filter((name) => !next.time?.grain || name !== next.time.field);
  const dropped = outputsOf(query).filter((name) => !outputsOf(next).includes(name));
  const calculations = next.calculations?.filter(({ field }) => !dropped.includes(field));
  return {
    ...next,
    calculations: calculations?.length ? calculations : undefined,
    orderBy: next.orderBy.filter(({ field }) => !dropped.includes(field)),
  };
}

/** A number or a pie has no time axis, and a line needs some axis. */
export function fitToType(query: Query, type: Chart['type']): Query {
  const { time } = query;
  const untimed = { time: time && { ...time, grain: undefined } };
  if (type === 'number') return changeQuery(query, { ...untimed, dimensions: [] });
  if (type === 'pie') return changeQuery(query, untimed);
  const lacksAxis = (type === 'line' || type === 'area') && query.dimensions.length === 0;
  return lacksAxis && time && !time.grain ? { ...query, time: { ...time, grain: 'day' } } : query;
}

/** What a query or a rollup still needs before it can be saved. */
export function unfinished(
  { measures, filters }: Pick<Query, 'measures' | 'filters'>,
  needsMeasure = true,
): string | null {
  if (needsMeasure && measures.length === 0) return 'Pick at least one measure.';
  const open = filters.findIndex((filter) => !isComplete(filter));
  return open >= 0 ? `Give filter ${open + 1} a value, or remove it.` : null;
}

export function suggestTitle({ measures, dimensions, time }: Query, fields: readonly Field[]): string {
  const groups = [...(time?.grain ? [time.grain] : []), ...dimensions.map((name) => labelOf(name, fields))];
  const what = measures.map((name) => labelOf(name, fields)).join(', ') || 'rows';
  const title = groups.length > 0 ? `${what} by ${groups.join(' and ')}` : what;
  return (title.charAt(0).toUpperCase() + title.slice(1)).slice(0, 200);
}
