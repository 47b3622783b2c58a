import { unique } from '@/lib/core/collections';
import { readDeclaredColumns } from '@/lib/engines/clickhouse/declared-columns';
import { readDirectWriters } from '@/lib/engines/clickhouse/repair-tables';
import { tableId } from '@/lib/sql/table-ref';
import { loadFindings } from '../lint/findings';
import type { ListedFinding } from '../lint/schema';
import type { Assessment, Recipe } from './assess';
import { isUntraced, firstFew, refilledFor, type SourcePast } from './orphans';
import { createOf, type Subject } from './subject';

const WRITERS_SINCE_DAYS = 7;

/** The target's merges spoil whatever is put into it. */
const SPOILING = ['grouping-wider-than-key', 'measure-not-merged', 'state-mismatch'];
/** Later inserts go wrong as the earlier ones did. A code that ends in a hyphen stands for all that start so. */
const RECURRING = [
  ...SPOILING,
  'lookup-not-watched',
  'union-branch-not-watched',
  'column-not-in-target',
  'non-additive-summed',
  'source-rows-replaced',
  'final-in-view',
  'per-block-',
  'null-into-non-nullable',
  'view-never-fires',
  'fed-by-refresh',
  'retry-not-deduplicated',
];

/** The findings about the feeders' definitions that make drift return. */
export async function definitionFaults({ connection, feeders }: Subject): Promise<ListedFinding[]> {
  const findings: ListedFinding[] = [];
  for (const { id } of feeders) findings.push(...(await loadFindings(connection.id, id)));
  return findings.filter(
    ({ code, severity, dismissal }) =>
      !dismissal && severity !== 'info' && RECURRING.some((start) => code.startsWith(start)),
  );
}

export function whyFutile(faults: readonly ListedFinding[]): string | null {
  const fault = faults.find(({ code, severity }) => severity === 'error' && SPOILING.includes(code));
  return fault
    ? `Correct ${fault.view} first, or merges spoil the rebuilt rows too. ${fault.message} ${fault.fix}`
    : null;
}

/** What the engineer should weigh before confirming. */
export async function warningsOf(
  { subject, recipe, sources }: Assessment,
  faults: readonly ListedFinding[],
): Promise<string[]> {
  if (!recipe) return [];
  const { warehouse, target, catalog, feeders } = subject;
  const since = catalog.snapshot.now - WRITERS_SINCE_DAYS * 86_400_000;
  const writers = await readDirectWriters(warehouse, target, recipe.views, since);
  const outputs = feeders.flatMap((view) => createOf(view, catalog)?.columns ?? []);
  const filled = [...outputs, ...recipe.volatileColumns].map(({ name }) => name);
  const unfilled = (await readDeclaredColumns(warehouse, [tableId(target)]))
    .filter(({ name, kind }) => !filled.includes(name) && (kind === '' || kind === 'DEFAULT'))
    .map(({ name }) => name);
  return [
    ...faults.map(({ view, message }) => `The drift can return until ${view} is corrected. ${message}`),
    ...recipe.volatileColumns.map(
      ({ name, reason }) =>
        `The column ${name} cannot be recomputed, and gets new values in every rebuilt row: ${reason}`,
    ),
    unfilled.length > 0 && `No view fills ${firstFew(unfilled)}, so every rebuilt row gets the default there.`,
    writers.length > 0 &&
      `In the last ${WRITERS_SINCE_DAYS} days, ${firstFew(writers.map((user) => `"${user}"`))} inserted into the target directly. Rows that the sources do not give are removed from the rebuilt partitions.`,
    ...sources.flatMap((source) => refillWarning(source, recipe) ?? []),
    ...sources
      .filter(isUntraced)
      .map(
        ({ table }) =>
          `No log reaches back to the first rows of ${table}. If a partition of it was dropped long ago, the repair takes its share out of the totals.`,
      ),
  ].filter((warning) => warning !== false);
}

/** A table that is emptied before each load looks just like one whose rows were loaded twice. */
function refillWarning(source: SourcePast, { partitions }: Recipe): string | null {
  const ids = unique(partitions.flatMap(({ partitionId }) => refilledFor(source, partitionId))).sort();
  if (ids.length === 0) return null;
  return `${source.table} was emptied and filled again (partition ${firstFew(ids)}). Unless the new rows stand for the old ones, the repair removes the only copy of those.`;
}
