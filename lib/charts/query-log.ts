import { chunk, groupBy, sumBy, unique } from '@/lib/core/collections';
import { CodedError, isCodedError } from '@/lib/core/errors';
import { shared } from '@/lib/core/shared';
import { DAY } from '@/lib/core/time';
import type { Query } from '@/lib/datasets/query-schema';
import type { Answer, Route } from '@/lib/rollups/schema';
import type { Prisma } from '@/lib/store/generated/client';
import { unlessStoreDown } from '@/lib/store/outage';
import { store } from '@/lib/store/store';
import { loggedQuerySchema, type LoggedQuery, type MissReason } from './log-schema';
import { missReasonOf } from './miss-reason';
import { HEAT_DAYS, type Heat } from './schema';

type Entry = Prisma.LoggedQueryCreateManyInput;

const KEPT_DAYS = 35;
const MAX_KEPT = 500_000;
const MAX_BUFFERED = 10_000;
const MAX_FAILURE_LENGTH = 2000;
const BATCH = 200;
const REPLAYED = 1000;

const buffer = (): { entries: Entry[]; writing: Promise<unknown> } =>
  shared('query-log', () => ({ entries: [], writing: Promise.resolve() }));

/** Where a query came from. */
export interface Origin {
  chart?: string;
  dashboard?: string;
  isComparison?: boolean;
}

/** Selects the queries that a hit rate is about. A deliberate run on the source is no miss. */
export const USAGE = { purpose: 'usage' };

/** Only buffers, so that no chart waits for the store. When nothing flushes, the oldest entries are lost. */
function append(
  query: Query,
  { chart, dashboard, isComparison }: Origin,
  at: number,
  outcome: Omit<Entry, 'datasetName' | 'at' | 'query'>,
): void {
  const { entries } = buffer();
  if (entries.length >= MAX_BUFFERED) entries.shift();
  const purpose = isComparison ? 'comparison' : query.use === 'source' ? 'source' : USAGE.purpose;
  const origin = { chartName: chart, dashboardName: dashboard, purpose };
  entries.push({ datasetName: query.dataset, ...origin, at: new Date(at), query, ...outcome });
}

export function logQuery(query: Query, origin: Origin, at: number, answer: Answer): void {
  const { route, durationMs, readRows, readBytes } = answer;
  const reasons = route.candidates.flatMap(({ reasons }) => reasons);
  const failure = reasons.find(({ code }) => code === 'rollup-failed' || code === 'encoding-changed')?.message;
  const missReason = route.kind === 'source' && query.use === 'auto' ? missReasonOf(route) : null;
  const taken = { route: route.kind, rollupName: route.rollup, cached: route.cached, missReason };
  append(query, origin, at, { status: 'answered', ...taken, failure, durationMs, readRows, readBytes });
}

export function logFailure(query: Query, origin: Origin, at: number, durationMs: number, error: unknown): void {
  const status = isCodedError(error, 'CANCELLED') ? 'cancelled' : 'failed';
  // The text of an unexpected error is for the server's log alone.
  const failure = isCodedError(error) ? error.message.slice(0, MAX_FAILURE_LENGTH) : 'An internal error';
  append(query, origin, at, { status, failure, durationMs, readRows: 0, readBytes: 0 });
}

/** Settles once everything logged before the call is in the store, or waits for a store that takes no writes. */
export async function flushQueryLog(): Promise<void> {
  const state = buffer();
  const written = state.writing.then(async () => {
    const batches = chunk(state.entries.splice(0), BATCH);
    for (const [index, batch] of batches.entries()) {
      try {
        await writeEntries(batch);
      } catch (error) {
        unlessStoreDown(error);
        state.entries = [...batches.slice(index).flat(), ...state.entries].slice(-MAX_BUFFERED);
        return;
      }
    }
  });
  state.writing = written.catch(() => undefined);
  await written;
}

async function writeEntries(entries: readonly Entry[]): Promise<void> {
  const names = unique(entries.map(({ datasetName }) => datasetName));
  const existing = await store().dataset.findMany({ where: { name: { in: names } }, select: { name: true } });
  const data = entries.filter(({ datasetName }) => existing.some(({ name }) => name === datasetName));
  await store().loggedQuery.createMany({ data });
}

/** Newest first. The cursor is the id to go on below. */
export async function listLoggedQueries(
  datasetName: string,
  { limit, cursor }: { limit: number; cursor?: string },
): Promise<{ queries: LoggedQuery[]; nextCursor: string | null }> {
  if (cursor !== undefined && !/^\d{1,15}$/.test(cursor)) {
    throw new CodedError('BAD_REQUEST', 'The cursor is not one of this list. Pass the last "nextCursor" unchanged.');
  }
  await flushQueryLog();
  const rows = await store().loggedQuery.findMany({
    where: {
      datasetName,
      purpose: { not: 'comparison' },
      id: { lt: cursor === undefined ? undefined : Number(cursor) },
    },
    orderBy: { id: 'desc' },
    take: limit + 1,
  });
  const queries = rows.slice(0, limit).map((row) =>
    loggedQuerySchema.parse({
      ...row,
      at: row.at.toISOString(),
      chart: row.chartName,
      dashboard: row.dashboardName,
      rollup: row.rollupName,
    }),
  );
  return { queries, nextCursor: rows.length > limit ? String(rows[limit - 1]?.id) : null };
}

export async function pruneQueryLog(): Promise<void> {
  const newest = await store().loggedQuery.findFirst({ orderBy: { id: 'desc' }, select: { id: true } });
  const where = { OR: [{ at: { lt: daysAgo(KEPT_DAYS) } }, { id: { lte: (newest?.id ?? 0) - MAX_KEPT } }] };
  for (;;) {
    const rows = await store().loggedQuery.findMany({ where, select: { id: true }, take: BATCH });
    if (rows.length === 0) return;
    await store().loggedQuery.deleteMany({ where: { id: { in: rows.map(({ id }) => id) } } });
  }
}

/** A query of which the engine did not say whether it used a view is neither a hit nor a miss. */
function isRouteKnown({ missReason }: { missReason: string | null }): boolean {
  return missReason !== ('rewrite-unknown' satisfies MissReason);
}

function daysAgo(days: number): Date {
  return new Date(Date.now() - days * DAY);
}

/** The latest queries of a dataset that a rollup could have answered: not those that asked for the source. */
export async function recentQueries(datasetName: string): Promise<{ query: Query; at: number }[]> {
  await flushQueryLog();
  const rows = await store().loggedQuery.findMany({
    where: { datasetName, ...USAGE, status: { not: 'cancelled' }, at: { gte: daysAgo(HEAT_DAYS) } },
    select: { query: true, at: true },
    orderBy: { id: 'desc' },
    take: REPLAYED,
  });
  return rows
    .map(({ query, at }) => ({ query: query as Query, at: at.getTime() }))
    .filter(({ query }) => query.use === 'auto');
}

/** Gives the heat of any chart that `where` selects the queries of. A query counts only for a chart of its own dataset. */
export async function readHeat(where: {
  datasetName?: string;
  chartName?: string;
}): Promise<(dataset: string, chart: string) => Heat> {
  await flushQueryLog();
  const totals = await store().loggedQuery.groupBy({
    by: ['datasetName', 'chartName', 'route', 'cached', 'purpose', 'missReason'],
    where: {
      ...where,
      status: 'answered',
      chartName: where.chartName ?? { not: null },
      at: { gte: daysAgo(HEAT_DAYS) },
    },
    _count: true,
    _sum: { durationMs: true },
    _max: { id: true },
  });
  const byChart = groupBy(totals, ({ datasetName, chartName }) => JSON.stringify([datasetName, chartName]));
  const count = (rows: typeof totals): number => sumBy(rows, (row) => row._count);
  const mean = (rows: typeof totals): number | null =>
    rows.length === 0 ? null : sumBy(rows, (row) => row._sum.durationMs ?? 0) / count(rows);
  return (dataset, chart) => {
    const logged = byChart.get(JSON.stringify([dataset, chart])) ?? [];
    const all = logged.filter(({ purpose }) => purpose === USAGE.purpose);
    const hits = all.filter(({ route }) => route !== 'source');
    const known = all.filter(isRouteKnown);
    const [last] = all.toSorted((a, b) => (b._max.id ?? 0) - (a._max.id ?? 0));
    return {
      queries: count(all),
      hitRate: known.length === 0 ? null : count(hits) / count(known),
      meanMs: mean(all),
      sourceMs: mean(logged.filter((row) => row.route === 'source' && !row.cached && isRouteKnown(row))),
      rollupMs: mean(hits.filter(({ cached }) => !cached)),
      lastRoute: last && isRouteKnown(last) ? (last.route as Route['kind']) : null,
    };
  };
}

/** Of the answered chart queries in a period, which the log has for 35 days. A hybrid answer is a hit. */
export async function chartHitRate(
  { from, to }: { from: Date; to: Date },
  where: Prisma.LoggedQueryWhereInput = {},
): Promise<{ hits: number; misses: number; hitRate: number | null }> {
  await flushQueryLog();
  const logged = await store().loggedQuery.groupBy({
    by: ['route', 'missReason'],
    where: { ...where, ...USAGE, status: 'answered', at: { gte: from, lt: to } },
    _count: true,
  });
  const totals = logged.filter(isRouteKnown);
  const all = sumBy(totals, ({ _count }) => _count);
  const misses = sumBy(totals, ({ route, _count }) => (route === 'source' ? _count : 0));
  return { hits: all - misses, misses, hitRate: all === 0 ? null : (all - misses) / all };
}
