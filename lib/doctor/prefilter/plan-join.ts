import { hasAggregate, hasWindow } from '@/lib/sql/aggregates';
import { asCall } from '@/lib/sql/as-call';
import type { Expression, Select } from '@/lib/sql/ast';
import { nondeterministicCalls } from '@/lib/sql/determinism';
import { expressionKey } from '@/lib/sql/normalize';
import { outputsOf } from '@/lib/sql/outputs';
import { printExpression } from '@/lib/sql/print';
import type { Scope } from '@/lib/sql/scope';
import { distinctTables, tableId, type TableRef } from '@/lib/sql/table-ref';
import { columnsOf } from '@/lib/sql/walk';
import { beneath } from './beneath';
import { blockConditions, boundIn } from './block-filters';
import { isTimeRange, linksOf, type Links, type Pair, type Range } from './links';
import { rightColumnsOf, type RightColumns } from './right-columns';
import type { JoinSummary } from './schema';
import { pathIn, sideOfExpression, type JoinPlace } from './sides';
import { behind, readsIn, whyNotRepeatable } from './sites';
import type { JoinCatalog, JoinVerdict } from './types';

export interface Filter {
  links: Links;
  /** Inequalities that close the right side in from both ends. */
  window: Range[];
  /** The one that leaves an end open, for a time bound to close. */
  open: Range | null;
  /** For a join that is filtered already, its subquery. */
  body: RightColumns | Select;
  /** The conditions of that subquery which hold its time to the block's. */
  edges: Expression[];
}

export interface JoinPlan {
  place: JoinPlace;
  verdict: JoinVerdict;
  filter: Filter | null;
}

type Decision = Pick<JoinSummary, 'status' | 'reason'> & { filter?: Filter };

const LOOKED_UP = /^(Join|Dictionary|EmbeddedRocksDB|KeeperMap|Redis)$/;
const LOCAL = /MergeTree$|^(Memory|Log|TinyLog|StripeLog|Null|View|MaterializedView)$/;
const RESOLVING_SETTINGS = ['prefer_column_name_to_alias', 'join_default_strictness', 'additional_table_filters'];

const UNTYPED =
  'The types of its keys are not known here. The filter is exact unless they are FixedStrings of two widths, an IPv4 and a number, or a date and a time.';

const ON_OTHER_SERVERS = 'It runs on other servers, which do not see the inserted block.';
const readThrough = (name: string): string => `It is read through ${name}(), where the inserted block cannot be seen.`;

const unsafe = (reason: string): Decision => ({ status: 'unsafe', reason });
const needless = (reason: string): Decision => ({ status: 'needless', reason });

export function planJoin(place: JoinPlace, number: number, catalog: JoinCatalog): JoinPlan {
  const { table } = place.join;
  const reads = readsIn(table, place.scope, catalog);
  const tables = distinctTables(reads.tables.filter(({ role }) => role !== 'lookup').map((read) => read.table));
  const outside = reads.functions.filter(({ kind, name }) => kind !== 'generator' && name !== 'dictionary');
  const decision =
    outside[0] && table.kind === 'tableFunction'
      ? unsafe(readThrough(outside[0].name))
      : decide(place, tables, outside.length > 0, catalog);
  const { status, reason, filter = null } = decision;
  const from = filter && 'kind' in filter.body ? filter.body.from : place.right.isQuery ? null : table;
  const own = from?.kind === 'table' ? [from.database ?? [], from.name].flat().join('.') : null;
  const name = own ?? place.right.name ?? `subquery ${number}`;
  const time = filter?.open ? timeOf(filter.open, filter, place) : null;
  return { place, filter, verdict: { number, name, status, reason, time, span: table.span, tables } };
}

function timeOf(range: Range, { edges }: Filter, place: JoinPlace): JoinSummary['time'] {
  const isTime = isTimeRange(range, place);
  return {
    direction: range.direction,
    left: printExpression(range.left),
    right: printExpression(range.right),
    numeric: isTime === null ? null : !isTime,
    bound: edges.map(boundIn).find(Boolean) ?? null,
  };
}

function decide(place: JoinPlace, tables: readonly TableRef[], readsOutside: boolean, catalog: JoinCatalog): Decision {
  const { right, source, join } = place;
  const others = tables.filter((table) => tableId(table) !== tableId(source));
  if (others.length === 0 && !readsOutside) {
    return needless(
      tables.length > 0 ? 'It reads the left table, which is only the inserted block.' : 'It reads no table.',
    );
  }
  if (others.length < tables.length) return alreadyFiltered(place, catalog);
  if (LOOKED_UP.test(right.engine ?? '') || (join.table.kind === 'tableFunction' && join.table.name === 'dictionary')) {
    return needless('Its engine looks rows up by key, which a subquery would prevent.');
  }
  if (right.engine === 'Null') return needless('It holds no rows.');
  const obstacle = obstacleOf(place) ?? whyOutOfSight(place, catalog);
  if (obstacle) return unsafe(obstacle);
  const body = rightColumnsOf(place);
  if (typeof body === 'string') return unsafe(body);
  const filter = filterOf(place, body, catalog);
  if (filter.links.alternatives.length === 0 && filter.window.length === 0) return unsafe(whyNoKey(place));
  const isUntyped = (right.columns ?? place.left.columns) === null;
  const caveat = isUntyped ? ` ${UNTYPED}` : '';
  return { status: 'unfiltered', reason: `It is read whole on each insert.${caveat}`, filter };
}

function obstacleOf({ join, earlier, select, from, scope }: JoinPlace): string | null {
  if (join.type === 'FULL' || (join.type === 'RIGHT' && join.strictness !== 'SEMI')) {
    return `A ${join.type} JOIN also returns the rows that match nothing, so all of them are needed.`;
  }
  if (join.type === 'PASTE') return 'A PASTE JOIN pairs rows by position, so none can be left out.';
  if (join.natural) return 'The keys of a NATURAL JOIN depend on which columns are selected. Write them with USING.';
  if (join.global) return ON_OTHER_SERVERS;
  const widening = earlier.find(({ type }) => type === 'RIGHT' || type === 'FULL');
  if (widening) return `The ${widening.type} JOIN before it adds rows whose keys are not in the inserted block.`;
  const setting = select.settings.find(({ name }) => RESOLVING_SETTINGS.includes(name));
  if (setting) return `The setting ${setting.name} changes what the join means.`;
  const left = whyNotRepeatable(from, scope);
  return left && `The left side ${left}, so reading it again for its keys may give other rows.`;
}

/** The server moves a filter down through subqueries and views, so every table under the join counts. */
function whyOutOfSight({ join, scope }: JoinPlace, catalog: JoinCatalog): string | null {
  const { tables, functions } = beneath(readsIn(join.table, scope, catalog), catalog);
  if (functions[0]) return readThrough(functions[0]);
  const engines = tables.flatMap((table) => catalog.tableOf(table)?.engine ?? []);
  if (engines.includes('Distributed')) return ON_OTHER_SERVERS;
  const outside = engines.find((engine) => !LOCAL.test(engine) && !LOOKED_UP.test(engine));
  return outside ? `The ${outside} engine may hand a filter on to where the inserted block cannot be seen.` : null;
}

function whyNoKey(place: JoinPlace): string {
  const { join, sides, left, right, ownerOf } = place;
  const columns = [join.on ?? [], join.using ?? []].flat().flatMap(columnsOf);
  if (columns.length === 0) return 'It has no key: every row meets every inserted row.';
  const other = columns.map(ownerOf).find((side) => side !== null && side !== left && side !== right);
  if (other) {
    return `Its key comes from ${other.name ?? 'another join'}. A filter would read that table a second time, and a row that arrived in between would lose its match.`;
  }
  if (right.isQuery)
    return 'Its subquery computes the key, or has a LIMIT or a window, so it would still be read whole.';
  const vague = columns.find((column) => sideOfExpression(column, place) === null);
  if (vague && sides.some(({ columns }) => columns === null)) {
    return `It cannot be told which table ${vague.parts.join('.')} belongs to. Put the table's alias before it.`;
  }
  return 'It has no key that a filter would repeat exactly: an equality of a deterministic expression of each side, in types that IN compares as the join does.';
}

function filterOf(place: JoinPlace, body: Filter['body'], catalog: JoinCatalog): Filter {
  const all = linksOf(place);
  const isUseful = ({ right }: Pair): boolean => reachesTable(right, place, catalog) && !prunesVersions(right, place);
  const alternatives = all.alternatives.map((keys) => keys.filter(isUseful));
  const links = { ...all, alternatives: alternatives.every(({ length }) => length > 0) ? alternatives : [] };
  const ranges = all.ranges.filter(isUseful);
  const times = ranges.filter((range) => isTimeRange(range, place) === true);
  if (new Set(times.map(({ direction }) => direction)).size === 2)
    return { links, window: times, open: null, body, edges: [] };
  const [only = null, ...more] = ranges;
  const takesBound =
    only && more.length === 0 && (place.join.strictness === 'ASOF' || isTimeRange(only, place) !== false);
  return { links, window: [], open: takesBound && links.alternatives.length === 1 ? only : null, body, edges: [] };
}

/** Older servers skip partitions before FINAL, so a row comes back whose newer version is in a skipped one. */
function prunesVersions(expression: Expression, { right }: JoinPlace): boolean {
  const names = columnsOf(expression).map((column) => pathIn(right, column).join('.'));
  return right.table.final && names.some((name) => right.partitionOnly?.includes(name));
}

/** Whether the server moves a condition on this expression down to the table. If not, it saves nothing. */
function reachesTable(expression: Expression, { right, scope }: JoinPlace, { defaultDatabase }: JoinCatalog): boolean {
  const names = columnsOf(expression).map((column) => pathIn(right, column).join('.'));
  const passes = ({ select }: Scope): boolean => {
    if ((select.limit ?? select.offset ?? select.limitBy ?? select.qualify) !== null) return false;
    if (select.columns.some(hasWindow) || select.distinctOn.length > 0 || select.withTotals) return false;
    const columns = select.columns.filter(({ kind }) => kind !== 'asterisk');
    return (outputsOf({ ...select, columns }, { defaultDatabase, columnsOf: () => null }) ?? [])
      .filter(({ name }) => names.includes(name))
      .every(({ expression }) => !hasAggregate(expression) && nondeterministicCalls(expression).length === 0);
  };
  return (behind(right.table, scope).scopes ?? []).every(passes);
}

/** A subquery of the shape that this module writes can still get a time bound, or another one. */
function alreadyFiltered(place: JoinPlace, catalog: JoinCatalog): Decision {
  const decision: Decision = { status: 'filtered', reason: 'It is restricted to the inserted block already.' };
  const { table } = place.join;
  const select = table.kind === 'derivedTable' && table.query.kind === 'select' ? table.query : null;
  const [inner] = behind(table, place.scope).scopes ?? [];
  if (!select?.from || !select.where || !inner || obstacleOf(place)) return decision;
  const isPlain =
    select.span.end <= select.where.span.end + 1 &&
    !select.distinct &&
    !select.prewhere &&
    select.with.length + select.joins.length + select.distinctOn.length === 0 &&
    select.columns.every(({ kind }) => kind === 'identifier' || kind === 'asterisk' || kind === 'columns');
  const conditions = blockConditions(inner, place, catalog.defaultDatabase);
  const isOwnShape =
    isPlain && conditions.length > 0 && (select.from.alias ?? tableNameOf(select)) === place.right.name;
  if (!isOwnShape) return decision;
  const filter = filterOf(place, select, catalog);
  return { ...decision, filter: { ...filter, edges: conditions.filter((each) => limitsTime(each, filter.open)) } };
}

function limitsTime(condition: Expression, range: Range | null): boolean {
  const call = asCall(condition);
  const [time] = call && /^(less|greater)/.test(call.name) ? call.args : [];
  return !!time && !!range && expressionKey(time) === expressionKey(range.right);
}

function tableNameOf({ from }: Select): string | null {
  return from?.kind === 'table' ? from.name : null;
}
