import type { CatalogView } from '@/lib/catalog/view';
import { groupBy, unique } from '@/lib/core/collections';
import type { LoggedReads } from '@/lib/engines/logs';
import type { Definition } from '@/lib/engines/snapshot';
import { tableId } from '@/lib/sql/table-ref';
import { namesOf, plainViewQuery, type Offer, type SourceOffer } from './offer';
import { aggregates, traitsOf, type QueryTraits } from './query-traits';

export interface Candidate {
  view: CatalogView;
  offer: Offer;
}

/** Ids of views. */
export interface Verdict {
  /** Those whose rows were read, by whatever. */
  read: string[];
  hit: string[];
  missed: string[];
}

const sourceIds = (view: CatalogView): string[] => view.sources.flatMap(namesOf).map(tableId);

const isGenerated = (table: string): boolean => table === 'system.one' || table === '_table_function.numbers';

export function classifier(
  candidates: readonly Candidate[],
  definitions: ReadonlyMap<string, Definition>,
): (reads: LoggedReads) => Verdict {
  const byId = new Map(candidates.map(({ view }) => [view.id, view]));
  const rowsOf = (view: CatalogView): string => view.target?.id ?? view.id;
  const writers = groupBy(byId.values(), rowsOf);
  const readers = groupBy(
    candidates.flatMap((candidate) => unique(sourceIds(candidate.view)).map((table) => ({ table, candidate }))),
    ({ table }) => table,
  );
  // A view that is read by name serves its target's rows, whichever view wrote them.
  const servedBy = (tables: readonly string[]): CatalogView[] =>
    unique(
      tables.flatMap((table) => {
        const view = byId.get(table);
        return writers.get(view ? rowsOf(view) : table) ?? [];
      }),
    );

  function missed(reads: LoggedReads, hit: readonly CatalogView[]): string[] {
    // A rollup that is topped up from its source was used; so is a view joined to its own source.
    const answered = new Set(hit.flatMap(sourceIds));
    const near = unique(reads.tables.flatMap((table) => readers.get(table) ?? []).map(({ candidate }) => candidate));
    if (!reads.shape || near.length === 0 || reads.tables.some((table) => answered.has(table))) return [];
    const traits = traitsOf(reads.shape.text);
    const plainViews = reads.tables.flatMap((table) => plainViewQuery(definitions.get(table)) ?? []);
    if (!plainViews.some(aggregates) && !(traits.aggregates && namesAColumn(reads, traits, near))) return [];
    const tables = reads.tables.filter((id) => !isGenerated(id) && definitions.get(id)?.type !== 'plainView');
    return near.filter(({ offer }) => covers(offer, tables, reads, traits)).map(({ view }) => view.id);
  }

  return (reads) => {
    if (reads.direct) {
      const hit = servedBy(reads.tables);
      const ids = hit.map(({ id }) => id);
      return { read: ids, hit: ids, missed: missed(reads, hit) };
    }
    // An insert's `tables` has what it wrote too; its `columns` has only what it, and the views it fired, read.
    const own = new Set(reads.runningViews.flatMap((id) => byId.get(id) ?? []).flatMap(sourceIds));
    const tables = reads.columns.map(({ table }) => table).filter((table) => !own.has(table));
    return { read: servedBy(tables).map(({ id }) => id), hit: [], missed: [] };
  };
}

/** For a bare count() the log shows whichever column is smallest, and no view would be faster. */
function namesAColumn(reads: LoggedReads, { names }: QueryTraits, near: readonly Candidate[]): boolean {
  const declared = near.flatMap(({ view }) => view.sources.flatMap(({ table }) => table?.columns ?? []));
  return [...declared, ...reads.columns.map(({ column }) => column)].some((column) => names.has(column));
}

function covers(offer: Offer, tables: readonly string[], reads: LoggedReads, { keys }: QueryTraits): boolean {
  if (!offer.known) return false;
  const sources = tables.map((table) => offer.sources.get(table));
  if (sources.includes(undefined) || !sources.some((source) => source?.main)) return false;
  return reads.columns.every(({ table, column: logged }) => {
    const source = offer.sources.get(table);
    const column = source && declaredColumn(source, logged);
    if (!source || column === undefined) return true;
    if (source.kept.has(column) || (tables.length > 1 && offer.joinKeys.has(column))) return true;
    return source.aggregated.has(column) && !keys.has(column);
  });
}

/** The log names subcolumns too. Undefined for a virtual column. */
function declaredColumn({ columns }: SourceOffer, logged: string): string | undefined {
  if (columns.includes(logged)) return logged;
  return columns.find((column) => logged.startsWith(`${column}.`)) ?? (logged.startsWith('_') ? undefined : logged);
}
