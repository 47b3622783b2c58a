import { unique } from '@/lib/core/collections';
import type { Dataset } from '@/lib/datasets/schema';

export interface Merge {
  dataset: Dataset;
  /** What only the other side changed. */
  taken: string[];
  /** What both changed, in different ways. `mine` was kept. */
  overruled: string[];
}

/** Equal for equal content, whatever the order of its keys. */
export function contentOf(value: unknown): string | undefined {
  return JSON.stringify(value, (_, part: unknown) =>
    part && typeof part === 'object' && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
}

/** Puts two edits of `base` together, field by field and join by join. */
export function mergeDatasets(base: Dataset, mine: Dataset, theirs: Dataset): Merge {
  const [taken, overruled]: [string[], string[]] = [[], []];
  const merge = <T>(
    entriesOf: (dataset: Dataset) => [string, T][],
    describe: (key: string) => string,
  ): [string, T][] => {
    const [before, own, other] = [new Map(entriesOf(base)), new Map(entriesOf(mine)), new Map(entriesOf(theirs))];
    return unique([...own.keys(), ...other.keys(), ...before.keys()]).flatMap((key): [string, T][] => {
      const [was, ownText, otherText] = [before, own, other].map((side) => contentOf(side.get(key)));
      const differs = otherText !== was && otherText !== ownText;
      if (differs) (ownText === was ? taken : overruled).push(describe(key));
      const value = (differs && ownText === was ? other : own).get(key);
      return value === undefined ? [] : [[key, value]];
    });
  };
  const settings = merge<unknown>(
    ({ joins, dimensions, measures, ...rest }) => Object.entries(rest),
    (key) => (key === 'maxStalenessSeconds' ? 'the staleness' : `the ${key}`),
  );
  const joins = merge(
    (dataset) => dataset.joins.map((join) => [join.alias, join]),
    (alias) => `the join ${alias}`,
  );
  const dimensions = merge(
    (dataset) => Object.entries(dataset.dimensions),
    (name) => `the dimension ${name}`,
  );
  const measures = merge(
    (dataset) => Object.entries(dataset.measures),
    (name) => `the measure ${name}`,
  );
  const dataset = {
    ...Object.fromEntries(settings),
    joins: joins.map(([, join]) => join),
    dimensions: Object.fromEntries(dimensions),
    measures: Object.fromEntries(measures),
  } as Dataset;
  return { dataset, taken, overruled };
}
