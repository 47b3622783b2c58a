import { crc32 } from 'node:zlib';
import { groupBy, sumBy, unique } from '@/lib/core/collections';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { joinSql, literal, quoteIdentifier, sql, type Sql } from '@/lib/sql/template';
import type { ExtentRequest } from '../clickhouse/logs/log-slice';
import { loggedParts, loggedTable } from '../clickhouse/logs/logged-names';
import type { ReadLogRequest } from '../clickhouse/logs/read-log';
import type { LogExtent, LoggedReads, LogSlice } from '../logs';
import type { QueryOptions, Warehouse } from '../warehouse';
import { loggedIn, millisOf, timeOf } from './log-time';
import type { ProbedTable } from './probed-table';
import { amount, isClientSelect, isCounted, names, rewrittenTo } from './query-log';

const HARVEST: QueryOptions = { purpose: 'scan', settings: { max_threads: 2 } };
const MAX_TEXT = 20_000;

type ExtentRow = { clock: number } & Record<'first' | 'last' | 'forward' | 'backward', number[]>;

export async function readHitExtent(
  warehouse: Warehouse,
  log: ProbedTable,
  { after, before, maxRows }: ExtentRequest,
): Promise<LogExtent> {
  const nth = (where: Sql, direction: Sql, offset = 0): Sql => {
    const keys = [...(log.typeOf('event_date') ? [sql`event_date`] : []), timeOf(log)];
    const order = joinSql(keys.map((key) => sql`${key} ${direction}`));
    return sql`(SELECT groupArray(at) FROM (
      SELECT ${millisOf(log)} AS at FROM ${log.from} WHERE ${where} ORDER BY ${order} LIMIT 1 OFFSET ${literal(offset)}))`;
  };
  const none = sql`emptyArrayFloat64()`;
  const [row] = await warehouse.rows<ExtentRow>(
    sql`SELECT toFloat64(toUInt32(now())) * 1000 AS clock, ${nth(sql`1`, sql`ASC`)} AS first, ${nth(sql`1`, sql`DESC`)} AS last,
          ${after === null ? none : nth(loggedIn(log, after), sql`ASC`, maxRows)} AS forward,
          ${before === null ? none : nth(loggedIn(log, 0, before), sql`DESC`, maxRows)} AS backward`,
    HARVEST,
  );
  if (!row) throw new Error('The server gave no row about its log');
  const [[first], [last]] = [row.first, row.last];
  return {
    now: row.clock,
    rows: first === undefined || last === undefined ? null : { first, last },
    forwardLimit: row.forward[0] ?? null,
    backwardLimit: row.backward[0] ?? null,
  };
}

interface Row {
  direct: number;
  viewIds: string[];
  tableNames: string[];
  columnNames: string[];
  hash: string;
  sample: string;
  /** The start of each slot, and for each its queries, their duration and the bytes that they read. */
  sums: [number[] | string[], number[], number[], number[]];
  lastAt: number;
}

/** A query that was rewritten to a view is given as one that read the view. */
export async function readHitLog(
  warehouse: Warehouse,
  log: ProbedTable,
  { windows, detailFrom }: LogSlice,
  { served, sources, cuts, maxShapes }: ReadLogRequest,
): Promise<LoggedReads[]> {
  const [at, tables] = [millisOf(log), names(log, 'tables')];
  const starts = unique([0, ...windows.map(({ from }) => from), ...cuts]);
  const step = sql`if(${at} < ${literal(detailFrom)}, 3600000, 60000)`;
  const slot = sql`toInt64(greatest(floor(${at} / ${step}) * ${step}, toFloat64(roundDown(toUInt64(${at}), ${literal(starts)}))))`;
  const during = windows.map(({ from, to }) => loggedIn(log, from, to));
  const rows = await warehouse.rows<Row>(
    sql`WITH direct AND empty(viewIds) AND ${touches(tables, sources)} AS mayMiss
        SELECT ${rewrittenTo(log)} AS viewIds, ${isClientSelect(log)} AS direct, ${tables} AS tableNames,
          if(direct AND NOT mayMiss, emptyArrayString(), ${names(log, 'columns')}) AS columnNames,
          if(mayMiss, toString(${log.column('normalized_query_hash', sql`''`)}), '') AS hash,
          any(if(mayMiss, substringUTF8(${log.column('query', sql`''`)}, 1, ${literal(MAX_TEXT)}), '')) AS sample,
          sumMap([${slot}], [toFloat64(1)], [${amount(log, 'query_duration_ms')}], [${amount(log, 'read_bytes')}]) AS sums,
          max(${at}) AS lastAt
        FROM ${log.from}
        WHERE (${joinSql(during, ' OR ')}) AND ${isCounted(log)}
          AND (notEmpty(viewIds) OR mayMiss OR ${touches(tables, served)})
        GROUP BY viewIds, direct, tableNames, columnNames, hash`,
    HARVEST,
  );
  const examined = mostFrequent(rows, maxShapes);
  return rows.map((row) => toReads(row, row.hash !== '' && !examined.has(row.hash)));
}

/** A few other queries may pass it too. Checksums keep a thousand names short. */
function touches(logged: Sql, tables: readonly TableRef[]): Sql {
  const spellings = (name: string): string[] => [name, quoteIdentifier(name)];
  const ids = tables.flatMap(({ database, name }) =>
    spellings(database).flatMap((prefix) => spellings(name).map((suffix) => `${prefix}.${suffix}`)),
  );
  const checksums = unique([0, ...ids.map((id) => crc32(id))]).map(literal);
  return sql`arrayExists(logged -> CRC32(logged) IN (${joinSql(checksums)}), ${logged})`;
}

function mostFrequent(rows: readonly Row[], limit: number): Set<string> {
  const shapes = groupBy(
    rows.filter(({ hash }) => hash !== ''),
    ({ hash }) => hash,
  );
  const counts = [...shapes].map(([hash, own]) => ({
    hash,
    count: sumBy(
      own.flatMap(({ sums }) => sums[1]),
      Number,
    ),
  }));
  counts.sort((a, b) => b.count - a.count);
  return new Set(counts.slice(0, limit).map(({ hash }) => hash));
}

function toReads(
  { direct, viewIds, tableNames, columnNames, hash, sample, sums, lastAt }: Row,
  skipped: boolean,
): LoggedReads {
  const [starts, counts, durations, bytes] = sums;
  // An insert's `tables` has what it wrote too.
  const named = direct || viewIds.length === 0 ? tableNames.map((name) => tableId(loggedTable(name))) : [];
  return {
    direct: Boolean(direct) || viewIds.length > 0,
    tables: [...named, ...viewIds],
    columns: columnNames.map((text) => {
      const [database = '', name = '', ...column] = loggedParts(text);
      return { table: tableId({ database, name }), column: column.join('.') };
    }),
    runningViews: [],
    shape: hash === '' || skipped ? null : { hash, text: sample },
    skipped,
    slots: starts.map((start, i) => ({
      at: Number(start),
      count: counts[i] ?? 0,
      durationMs: durations[i] ?? 0,
      readBytes: bytes[i] ?? 0,
    })),
    lastAt,
  };
}
