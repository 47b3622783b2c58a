import type { CatalogView, Relation } from '@/lib/catalog/view';
import { memoize } from '@/lib/core/memoize';
import type { Definition } from '@/lib/engines/snapshot';
import { hasAggregate } from '@/lib/sql/aggregates';
import type { Query } from '@/lib/sql/ast';
import { outputsOf } from '@/lib/sql/outputs';
import { parseCreateView, parseSelect } from '@/lib/sql/parse';
import { describeSqlError } from '@/lib/sql/result';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { qualifyTables } from '@/lib/sql/tables';
import { mapQuery, walk } from '@/lib/sql/walk';
import { namesIn } from './query-traits';

/** What a view has of one of its sources. */
export interface SourceOffer {
  /** Not merely joined or looked up. */
  main: boolean;
  columns: readonly string[];
  /** Columns that the view can group or filter by. */
  kept: Set<string>;
  /** Columns that it has only inside an aggregate. */
  aggregated: Set<string>;
}

/** The queries that a view could answer, as far as columns tell. Sources are keyed by every id they are read by. */
export type Offer =
  { known: true; sources: Map<string, SourceOffer>; joinKeys: Set<string> } | { known: false; reason: string };

type Definitions = ReadonlyMap<string, Definition>;

/** A materialized view and its target are two names for the same rows. */
export function namesOf({ ref, table }: Relation): TableRef[] {
  return table && tableId(table) !== tableId(ref) ? [ref, table] : [ref];
}

type LookUp = (id: string) => Definition | undefined;

interface KnownOffer {
  inputs: string;
  /** The text of each definition that was looked for, by id. */
  consulted: Map<string, string | undefined>;
  offer: Offer;
}

/** By view id. */
const lastOffers = memoize('view-offers', (): { last?: KnownOffer } => ({}));

/** Worked out again only when the query, the columns of its sources or a plain view on the way has changed. */
export function offerOf(view: CatalogView, definitions: Definitions): Offer {
  const sources = view.sources.map((source) => [namesOf(source).map(tableId), source.role, source.table?.columns]);
  const inputs = JSON.stringify([view.ref.database, view.select, view.unreadable, sources]);
  const slot = lastOffers(view.id);
  const { last } = slot;
  if (last?.inputs === inputs && [...last.consulted].every(([id, text]) => definitions.get(id)?.text === text)) {
    return last.offer;
  }
  const consulted: KnownOffer['consulted'] = new Map();
  const offer = workOutOffer(view, (id) => {
    consulted.set(id, definitions.get(id)?.text);
    return definitions.get(id);
  });
  slot.last = { inputs, consulted, offer };
  return offer;
}

function workOutOffer(view: CatalogView, lookUp: LookUp): Offer {
  const unknown = (reason: string): Offer => ({ known: false, reason });
  if (view.unreadable !== null) return unknown(view.unreadable);
  if (view.select === null) return unknown('Its query is not known.');
  const parsed = parseSelect(view.select);
  if (!parsed.ok) return unknown(`Its query could not be read: ${describeSqlError(parsed.error)}.`);

  const sources = new Map<string, SourceOffer>();
  for (const source of view.sources) {
    const columns = source.table?.columns ?? null;
    const main = source.role !== 'lookup';
    if (columns === null && main) return unknown(`The columns of its source ${source.id} cannot be seen.`);
    const offer: SourceOffer = sources.get(source.id) ?? {
      main,
      columns: columns ?? [],
      kept: new Set(),
      aggregated: new Set(),
    };
    offer.main ||= main;
    for (const name of namesOf(source)) sources.set(tableId(name), offer);
  }

  const query = throughPlainViews(parsed.value, view.ref.database, lookUp, []);
  const columnsOf = (table: TableRef): readonly string[] | null => sources.get(tableId(table))?.columns ?? null;
  const outputs = outputsOf(query, { defaultDatabase: view.ref.database, columnsOf });
  if (!outputs) return unknown('It selects * from something whose columns are not known.');
  for (const output of outputs) {
    const how = hasAggregate(output.expression) ? 'aggregated' : 'kept';
    for (const { table, column } of output.sources ?? []) sources.get(tableId(table))?.[how].add(column);
  }
  return { known: true, sources, joinKeys: joinKeysOf(query) };
}

/** Puts each plain view's query in the place of its name. */
function throughPlainViews(query: Query, database: string, lookUp: LookUp, inside: readonly string[]): Query {
  return mapQuery(qualifyTables(query, database), (node) => {
    if (node.kind !== 'table' || node.database === null) return node;
    const id = tableId({ database: node.database, name: node.name });
    const inner = inside.includes(id) ? null : plainViewQuery(lookUp(id));
    if (!inner) return node;
    const { span, alias, final, sample, name } = node;
    const inlined = throughPlainViews(inner, node.database, lookUp, [...inside, id]);
    return { kind: 'derivedTable', span, alias: alias ?? name, final, sample, columnNames: [], query: inlined };
  });
}

export function plainViewQuery(definition: Definition | undefined): Query | null {
  const parsed = definition?.type === 'plainView' ? parseCreateView(definition.text) : null;
  return parsed?.ok ? parsed.value.query : null;
}

function joinKeysOf(query: Query): Set<string> {
  const keys: string[] = [];
  walk(query, (node) => {
    if (node.kind === 'join') keys.push(...namesIn(node.on ? [node.on] : (node.using ?? [])));
  });
  return new Set(keys);
}
