import { planImport } from '@/lib/charts/import/plan-import';
import { flushQueryLog, USAGE } from '@/lib/charts/query-log';
import type { Connection } from '@/lib/connections/schema';
import { isCodedError } from '@/lib/core/errors';
import { DAY, MINUTE } from '@/lib/core/time';
import { counted } from '@/lib/core/words';
import type { Query } from '@/lib/datasets/query-schema';
import { readLogStart } from '@/lib/engines/clickhouse/logs/change-rates';
import { logNotice } from '@/lib/engines/clickhouse/logs/log-access';
import { readQueryShapes, type QueryShape } from '@/lib/engines/clickhouse/logs/query-shapes';
import { readSection } from '@/lib/engines/clickhouse/section';
import type { Warehouse } from '@/lib/engines/warehouse';
import { maskLiterals } from '@/lib/sql/mask';
import { store } from '@/lib/store/store';

export const STUDIED_DAYS = 7;
const MAX_QUERIES = 5000;
const MAX_TOOL_SHAPES = 25;
const MAX_SHOWN_TEXT = 1000;
/** A rate is not worked out over less, or one burst would pass for a day's work. */
const MIN_SPAN_MS = 10 * MINUTE;

/** One logged chart query, or all the queries of one shape in query_log. */
export interface Asked {
  query: Query;
  at: number;
  count: number;
  totalMs: number;
  /** Turns its figures into those of a day. */
  perDay: number;
  answeredBy: 'source' | 'rollup' | 'cache';
  rollup: string | null;
  chart: string | null;
  /** Set for query_log. The SQL is masked. */
  tool: { hash: string; sql: string } | null;
}

export interface Workload {
  asked: Asked[];
  observedSeconds: number;
}

const perDayOver = (spanMs: number): number => DAY / Math.max(MIN_SPAN_MS, spanMs);

/** Since when the connection's chart queries are studied. */
export async function chartLogStart(connectionId: string, now: number): Promise<number> {
  await flushQueryLog();
  const where = { dataset: { connectionId } };
  const first = await store().loggedQuery.findFirst({ where, orderBy: { at: 'asc' }, select: { at: true } });
  return Math.max(first?.at.getTime() ?? now, now - STUDIED_DAYS * DAY);
}

/** A dataset's latest queries, newest first. */
export async function readChartQueries(datasetName: string, from: number, now: number): Promise<Workload> {
  const rows = await store().loggedQuery.findMany({
    where: { ...USAGE, datasetName, status: 'answered', at: { gte: new Date(from) } },
    select: { query: true, at: true, durationMs: true, route: true, cached: true, rollupName: true, chartName: true },
    orderBy: { at: 'desc' },
    take: MAX_QUERIES,
  });
  const spanMs = now - (rows[MAX_QUERIES - 1]?.at.getTime() ?? from);
  const asked = rows.map((row): Asked => ({
    query: row.query as Query,
    at: row.at.getTime(),
    count: 1,
    totalMs: row.durationMs,
    perDay: perDayOver(spanMs),
    answeredBy: row.cached ? 'cache' : row.route === 'source' ? 'source' : 'rollup',
    rollup: row.rollupName,
    chart: row.chartName,
    tool: null,
  }));
  return { asked: asked.filter(({ query }) => query.use === 'auto'), observedSeconds: spanMs / 1000 };
}

/** Other tools' costliest queries, where a saved dataset can express them. Their literals are read, and never stored. */
export async function readToolQueries(
  { id, databases, ownDatabase }: Connection,
  warehouse: Warehouse,
  datasetTables: ReadonlySet<string>,
  now: number,
  signal: AbortSignal,
): Promise<{ asked: Asked[]; notes: string[] }> {
  const scope = { rangeSeconds: (STUDIED_DAYS * DAY) / 1000, databases, ownDatabase };
  const shapes = await readSection(
    () => readQueryShapes(warehouse, scope, { limit: MAX_TOOL_SHAPES }),
    (error) => logNotice('query_log', error, warehouse.username, "Other tools' queries were not studied."),
  );
  if (!shapes.ok) return { asked: [], notes: [`${shapes.notice.message} ${shapes.notice.remedy}`] };
  const perDay = perDayOver(Math.min(STUDIED_DAYS * DAY, now - ((await readLogStart(warehouse, 'query_log')) ?? 0)));
  const asked: Asked[] = [];
  for (const shape of shapes.value) {
    signal.throwIfAborted();
    const query = shape.tables.some((table) => datasetTables.has(table)) ? await translate(id, shape, signal) : null;
    const { hash, text, count, totalMs, lastAt } = shape;
    const tool = { hash, sql: maskLiterals(text).slice(0, MAX_SHOWN_TEXT) };
    if (query)
      asked.push({ query, at: lastAt, count, totalMs, perDay, answeredBy: 'source', rollup: null, chart: null, tool });
  }
  const left = shapes.value.length - asked.length;
  const note = `No dataset has the tables and fields for ${left} of the ${counted(shapes.value.length, 'costliest query shape')} in query_log. Import proposes a dataset for a shape.`;
  return { asked, notes: left > 0 ? [note] : [] };
}

async function translate(connectionId: string, shape: QueryShape, signal: AbortSignal): Promise<Query | null> {
  const input = { sql: shape.text, database: shape.database, newDataset: false };
  try {
    return (await planImport(connectionId, input, { mayEditDatasets: false, signal })).plan?.chart.query ?? null;
  } catch (error) {
    if (isCodedError(error, 'BAD_REQUEST', 'FORBIDDEN', 'WAREHOUSE_DENIED', 'WAREHOUSE_ERROR', 'TOO_LARGE'))
      return null;
    throw error;
  }
}
