import { datasetSchema, type Dataset, type Dimension, type Measure } from '@/lib/datasets/schema';

/** A field in the form, where its name may for a while be empty or another's. */
export type DraftField<Definition> = Definition & { id: number; name: string };

export interface Draft extends Omit<Dataset, 'dimensions' | 'measures'> {
  dimensions: DraftField<Dimension>[];
  measures: DraftField<Measure>[];
}

export function draftOf(dataset: Dataset): Draft {
  const { connection, title, description, timezone, source, joins, maxStalenessSeconds } = dataset;
  const dimensions = Object.entries(dataset.dimensions).map(([name, field], id) => ({ ...field, name, id }));
  const measures = Object.entries(dataset.measures).map(([name, field], index) => ({
    ...field,
    name,
    id: dimensions.length + index,
  }));
  return { connection, title, description, timezone, source, joins, maxStalenessSeconds, dimensions, measures };
}

export function datasetOf({ dimensions, measures, ...rest }: Draft): Dataset {
  return {
    ...rest,
    dimensions: Object.fromEntries(dimensions.map(({ id, name, ...field }) => [name, field])),
    measures: Object.fromEntries(measures.map(({ id, name, ...field }) => [name, field])),
  };
}

export function nextFieldId({ dimensions, measures }: Draft): number {
  return Math.max(-1, ...[...dimensions, ...measures].map(({ id }) => id)) + 1;
}

/** Changes how a measure is computed, and drops the parts that the new way has no use for. */
export function withAggregate(measure: DraftField<Measure>, agg: Measure['agg']): DraftField<Measure> {
  const { agg: _agg, sql, where, level, formula, ...rest } = measure;
  if (!agg) return { ...rest, formula };
  return { ...rest, agg, sql, where, level: agg === 'quantile' ? (level ?? 0.5) : undefined };
}

/** By field id, what is wrong that the server cannot be asked about, as the draft would not reach it whole. */
export function unfinishedFields({ dimensions, measures }: Draft): Map<number, string> {
  const problems = new Map<number, string>();
  for (const { id, sql } of dimensions) if (!sql) problems.set(id, 'Write its SQL: a column, or an expression.');
  for (const { id, agg, sql, formula, level = -1 } of measures) {
    if (agg === 'quantile' && !(level >= 0 && level <= 1)) problems.set(id, 'Give a level from 0 to 1.');
    if (!agg && !formula) problems.set(id, 'Write a formula over other measures.');
    if (agg && agg !== 'count' && !sql) problems.set(id, 'Write the SQL of what to aggregate.');
  }
  const seen = new Set<string>();
  for (const { id, name } of [...dimensions, ...measures].sort((a, b) => a.id - b.id)) {
    if (name === '') problems.set(id, 'Give it a name.');
    else if (seen.has(name)) problems.set(id, `Another field is named ${name}.`);
    seen.add(name);
  }
  return problems;
}

/** What the warehouse can be asked about: the finished fields, without the settings that change no row. */
export function askable(draft: Draft): Dataset {
  const unfinished = unfinishedFields(draft);
  const isFinished = ({ id }: { id: number }): boolean => !unfinished.has(id);
  const { connection, timezone, source, joins } = draft;
  return datasetOf({
    connection,
    timezone: timeZoneProblem(timezone) ? 'UTC' : timezone,
    source,
    joins,
    dimensions: draft.dimensions.filter(isFinished),
    measures: draft.measures.filter(isFinished),
  });
}

export function stalenessProblem(seconds: number | undefined): string | null {
  const isValid = datasetSchema.shape.maxStalenessSeconds.safeParse(seconds).success;
  return isValid ? null : 'Give whole seconds, from 0 to a year.';
}

export function timeZoneProblem(timezone: string): string | null {
  return datasetSchema.shape.timezone.safeParse(timezone).error?.issues[0]?.message ?? null;
}
