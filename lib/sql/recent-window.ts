import { expandAliases } from './aliases';
import type { Expression, Identifier, Query, Select, Span, TableName } from './ast';
import { conjuncts, tableExpressionsOf } from './expressions';
import { normalize } from './normalize';
import { pastMoment, roundingOf, type Moment } from './past-moment';
import type { Catalog } from './resolver/relation';
import { distinctTables, tableId, type TableRef } from './table-ref';
import { readsOf } from './tables';
import { walk } from './walk';

/** How far back from the start of a run a query reads, give or take a change of daylight saving time. */
export interface RecentWindow {
  readonly table: TableRef;
  readonly column: string;
  /** The window reaches at least this far. */
  readonly seconds: number;
  /** And never further. The two differ by rounding, as in `today()`, and by the lengths of months. */
  readonly maxSeconds: number;
}

type Bound = Omit<RecentWindow, 'table'>;

/** A table has a window only if every read of it has one, on the same column, in the WHERE of its own SELECT. */
export function recentWindows(query: Query, catalog: Catalog): RecentWindow[] {
  const boundsByMention = new Map<Span, Bound>();
  walk(query, (node) => {
    if (node.kind !== 'select') return;
    for (const { column, ...reach } of lowerBounds(node)) {
      const mention = ownerOf(column, node, catalog)?.nameSpan;
      if (mention && reach.seconds < (boundsByMention.get(mention)?.seconds ?? Infinity)) {
        boundsByMention.set(mention, { column: column.parts.at(-1) ?? '', ...reach });
      }
    }
  });
  const reads = readsOf(query, catalog.defaultDatabase).tables;
  return distinctTables(reads.map(({ table }) => table)).flatMap((table) => {
    const mentions = reads.filter((read) => tableId(read.table) === tableId(table));
    const bounds = mentions.flatMap(({ span }) => boundsByMention.get(span) ?? []);
    const column = bounds[0]?.column;
    if (column === undefined || bounds.filter((bound) => bound.column === column).length < mentions.length) return [];
    const seconds = Math.min(...bounds.map((bound) => bound.seconds));
    return [{ table, column, seconds, maxSeconds: Math.max(...bounds.map((bound) => bound.maxSeconds)) }];
  });
}

function lowerBounds(select: Select): { column: Identifier; seconds: number; maxSeconds: number }[] {
  return [select.prewhere, select.where]
    .flatMap((condition) => conjuncts(condition && normalize(expandAliases(condition, select))))
    .flatMap((condition) => {
      const [left, right] = condition.kind === 'call' ? condition.args : [];
      if (condition.kind !== 'call' || !left || !right) return [];
      const { name } = condition;
      const strict = name === 'greater' || name === 'less';
      return [
        ...(['greater', 'greaterOrEquals', 'equals'].includes(name) ? boundOn(left, pastMoment(right), strict) : []),
        ...(['less', 'lessOrEquals', 'equals'].includes(name) ? boundOn(right, pastMoment(left), strict) : []),
      ];
    });
}

/** `time` is a column, perhaps rounded down, that must not be before `moment`. */
function boundOn(time: Expression, moment: Moment | null, strict: boolean): ReturnType<typeof lowerBounds> {
  const rounding = roundingOf(time);
  const column = rounding?.operand ?? time;
  if (moment === null || column.kind !== 'identifier') return [];
  // A rounded column leaves out the whole bucket that the moment cuts through.
  const lost = rounding && (strict || rounding.step !== moment.step) ? rounding.step : 0;
  return [{ column, seconds: Math.max(0, moment.least - lost), maxSeconds: Math.max(0, moment.most) }];
}

function ownerOf({ parts }: Identifier, select: Select, catalog: Catalog): TableName | null {
  const sources = tableExpressionsOf(select);
  const [column = '', qualifier] = [...parts].reverse();
  const owner = sources.find((source) => {
    if (qualifier !== undefined)
      return source.alias === qualifier || (source.kind === 'table' && source.name === qualifier);
    // A subquery further left may have the column too, and then it wins.
    if (source.kind !== 'table') return true;
    const names = catalog.columnsOf({ database: source.database ?? catalog.defaultDatabase, name: source.name });
    return names?.includes(column) ?? true;
  });
  if (owner?.kind !== 'table') return null;
  const known = catalog.columnsOf({ database: owner.database ?? catalog.defaultDatabase, name: owner.name }) !== null;
  return known || qualifier !== undefined || sources.length === 1 ? owner : null;
}
