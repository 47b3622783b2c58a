import { digest } from '@/lib/core/digest';
import { CodedError } from '@/lib/core/errors';
import { readStoredDefinitions, type StoredDefinition } from '@/lib/engines/clickhouse/view-query';
import type { Warehouse } from '@/lib/engines/warehouse';
import type { Query } from '@/lib/sql/ast';
import { asCall } from '@/lib/sql/as-call';
import type { CreateView } from '@/lib/sql/ddl-ast';
import { parseCreateView, parseSelect, parseStatement } from '@/lib/sql/parse';
import { printSelect } from '@/lib/sql/print';
import { describeSqlError, type Parsed } from '@/lib/sql/result';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { readsOf } from '@/lib/sql/tables';
import { isExpression, mapQuery } from '@/lib/sql/walk';
import { beneathView } from './beneath';
import { knownTable } from './known-table';
import { applyEdits, prefilterJoins } from './rewrite';
import type { ChosenBounds } from './schema';
import type { JoinCatalog, KnownTable, Rewrite } from './types';

/** A SELECT whose spans index its text. */
export interface Version {
  text: string;
  query: Query;
}

/** An incremental view as the server has it now. Its `text` is laid out for reading. */
export interface LiveView extends Version {
  id: string;
  ref: TableRef;
  /** Its SELECT exactly as the server keeps it. */
  stored: string;
  comment: string;
  readAt: number;
  /** Changes with anything in its definition. */
  revision: string;
  source: TableRef;
  catalog: JoinCatalog;
}

function understood<T>(parsed: Parsed<T>): T {
  if (parsed.ok) return parsed.value;
  const message = `Viewkeeper cannot read the view's SQL, so it leaves it alone: ${describeSqlError(parsed.error)}`;
  throw new CodedError('BAD_REQUEST', message);
}

export function versionOf(text: string): Version {
  return { text, query: understood(parseSelect(text)) };
}

export function laidOutVersion(query: Query): Version {
  return versionOf(printSelect(query, { pretty: true }));
}

/** The same for a SELECT as it was sent and as the server stores it, which spells INTERVAL and CAST as calls. */
export function digestOf(query: Query): string {
  return digest(printSelect(mapQuery(query, (node) => (isExpression(node) ? (asCall(node) ?? node) : node))));
}

export async function readLiveView(warehouse: Warehouse, { database, name }: TableRef): Promise<LiveView> {
  const ref = { database, name };
  const id = tableId(ref);
  const [definition] = await readStoredDefinitions(warehouse, [ref]);
  if (!definition) throw new CodedError('NOT_FOUND', `ClickHouse no longer has ${id}. The next scan removes it.`);
  const create = definition.engine === 'MaterializedView' ? understood(parseCreateView(definition.text)) : null;
  const reads = create && !create.refresh ? readsOf(create.query, database).tables : [];
  const source = reads.find(({ role }) => role === 'from')?.table;
  if (!create || !source) {
    throw new CodedError('BAD_REQUEST', `${id} is not fed by inserts, so there is no inserted block to filter by.`);
  }
  const catalog = await readJoinCatalog(
    warehouse,
    database,
    reads.map(({ table }) => table),
  );
  const version = laidOutVersion(create.query);
  // The span of a set operation leaves out the parentheses of its outer branches.
  const { span, kind } = create.query;
  return {
    ...version,
    id,
    ref,
    stored: kind === 'select' ? definition.text.slice(span.start, span.end) : version.text,
    comment: definition.comment,
    readAt: definition.readAt,
    revision: digest(definition.text),
    source,
    catalog,
  };
}

/** The named tables, and those under the views among them. */
async function readJoinCatalog(warehouse: Warehouse, defaultDatabase: string, named: TableRef[]): Promise<JoinCatalog> {
  const tables = new Map<string, KnownTable>();
  const views = new Map<string, CreateView>();
  for (let wanted = named; wanted.length > 0;) {
    const found = (await readStoredDefinitions(warehouse, wanted)).filter((each) => !tables.has(tableId(each)));
    wanted = [];
    for (const definition of found) {
      tables.set(tableId(definition), tableFrom(definition));
      const parsed = parseCreateView(definition.text);
      if (!parsed.ok) continue;
      views.set(tableId(definition), parsed.value);
      wanted.push(...beneathView(parsed.value, definition.database).tables);
    }
  }
  return {
    defaultDatabase,
    tableOf: (table) => tables.get(tableId(table)) ?? null,
    viewOf: (table) => views.get(tableId(table)) ?? null,
  };
}

function tableFrom({ engine, text }: StoredDefinition): KnownTable {
  const parsed = parseStatement(text);
  const create = parsed.ok && parsed.value.kind !== 'selectStatement' ? parsed.value : null;
  return knownTable({ engine, storage: create?.storage ?? null, columns: create?.columns ?? null });
}

export interface Rewritten extends Rewrite {
  version: Version;
}

export function rewriteLive({ id, text, query, catalog }: LiveView, bounds: ChosenBounds = []): Rewritten {
  const rewrite = prefilterJoins(text, query, catalog, ({ number }) => {
    const chosen = bounds.findLast(({ join }) => join === number);
    return chosen ? { amount: chosen.amount, unit: chosen.unit } : null;
  });
  for (const { join, unit } of bounds) {
    const time = rewrite.joins[join - 1]?.time;
    if (!time) throw takesNoBound(id, join);
    if (time.numeric !== null && time.numeric !== (unit === null)) {
      const way = time.numeric ? 'a number, so give its bound with "unit": null' : 'a time, so give its bound a unit';
      throw new CodedError('BAD_REQUEST', `${time.right} is ${way}.`);
    }
  }
  return { ...rewrite, version: versionOf(applyEdits(text, rewrite.edits)) };
}

export function takesNoBound(id: string, join: number): CodedError {
  const message = `${id} has no join ${join} that takes a time bound. Those that do have "time" in GET …/prefilter.`;
  return new CodedError('BAD_REQUEST', message);
}
