import { isDeepStrictEqual } from 'node:util';
import type { Transaction } from '@/lib/accounts/member-rows';
import type { Chart } from '@/lib/charts/schema';
import { log } from '@/lib/core/log';
import { DAY } from '@/lib/core/time';
import { Prisma } from '@/lib/store/generated/client';
import { withLease } from '@/lib/store/lease';
import { store } from '@/lib/store/store';
import { advance } from './advance';
import { record } from './record';
import { openShelves, type Shelves } from './shelf';
import { currentCharts, findRequests, NOT_BEGUN, setStatus, type StoredItem, type StoredRequest } from './stored';
import { happeningsBetween, statusOf, withClosing } from './verdict';

const KEPT_DAYS = 365;

/** Brings every open request up to date with its charts and their rollups, and closes those that are met. */
export async function reviewRequests(stop?: AbortSignal, now = Date.now()): Promise<void> {
  if ((await store().request.count({ where: { closedAt: null } })) === 0) return;
  await withLease('review requests', async (lost) => {
    const signal = AbortSignal.any(stop ? [stop, lost] : [lost]);
    const shelves = openShelves();
    for (const request of await findRequests(store(), { closedAt: null })) {
      if (signal.aborted) return;
      await review(request, shelves, now, signal).catch((error: unknown) => {
        if (!signal.aborted) log().error({ err: error, request: request.id }, 'A request could not be reviewed');
      });
    }
  });
}

export async function pruneRequests(now = Date.now()): Promise<void> {
  await store().request.deleteMany({ where: { closedAt: { lt: new Date(now - KEPT_DAYS * DAY) } } });
}

function chartsOf(db: Transaction, { items, dashboardName }: StoredRequest): Promise<Map<string, Chart>> {
  const names = items.flatMap(({ chartName }) => chartName ?? []);
  return currentCharts(db, names, dashboardName);
}

async function review(request: StoredRequest, shelves: Shelves, now: number, signal: AbortSignal): Promise<void> {
  const charts = await chartsOf(store(), request);
  const items: StoredItem[] = [];
  for (const item of request.items) {
    const isPasted = item.chartName === null;
    const chart = item.chartName === null ? item.chart : charts.get(item.chartName);
    const shelf = chart && (await shelves(chart.query.dataset));
    if (!chart || !shelf) {
      // A pasted SELECT whose dataset was deleted goes back to being a proposal.
      const unplanned = { chart: null, datasetName: null, progress: NOT_BEGUN };
      items.push({ ...item, dueAt: null, ...(isPasted ? unplanned : { progress: { ...NOT_BEGUN, state: 'gone' } }) });
      continue;
    }
    const { query } = chart;
    const was = isDeepStrictEqual(query, item.chart?.query) ? item : { progress: NOT_BEGUN, dueAt: null };
    const { progress, dueAt } = await advance(was, { query, isPasted, shelf, now, signal });
    items.push({ ...item, chart, datasetName: query.dataset, progress, dueAt });
  }
  const status = statusOf(items.map(({ progress }) => progress.state));
  if (status === request.status && isDeepStrictEqual(items, request.items)) return;

  await store().$transaction(async (tx) => {
    // Measuring takes time. Whatever was declined, added or edited meanwhile is left to the next review.
    const [latest] = await findRequests(tx, { id: request.id, closedAt: null });
    if (!latest || !isDeepStrictEqual([latest.items, await chartsOf(tx, latest)], [request.items, charts])) return;
    for (const { id, chart, datasetName, progress, dueAt } of items) {
      const data = { chart: chart ?? Prisma.DbNull, datasetName, progress, dueAt };
      await tx.requestItem.update({ where: { id }, data });
    }
    const title = (latest.kind === 'chart' ? items[0]?.chart?.title : undefined) ?? latest.title;
    if (title !== latest.title) await tx.request.update({ where: { id: latest.id }, data: { title } });
    if (status !== latest.status) await setStatus(tx, latest.id, status);
    for (const happening of withClosing(happeningsBetween(request.items, items), status)) {
      await record(tx, { ...latest, title, items }, happening);
    }
  });
}
