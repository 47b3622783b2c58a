import type { z } from 'zod';
import type { Transaction } from '@/lib/accounts/member-rows';
import { withRange, type Chart, type Dashboard } from '@/lib/charts/schema';
import type { Prisma } from '@/lib/store/generated/client';
import type { progressSchema, RequestStatus, RequestSummary } from './schema';

export type Progress = z.infer<typeof progressSchema> & {
  /** Of the definitions that it was worked out from. */
  stamp: string | null;
  /** Of a pasted SELECT: reads of its rollup count from this time, in milliseconds. */
  unreadSince: number | null;
};

export const NOT_BEGUN: Progress = {
  state: 'waiting',
  rollup: null,
  problem: null,
  before: null,
  after: null,
  logNotice: null,
  stamp: null,
  unreadSince: null,
};

const PARTS = { items: { orderBy: { id: 'asc' } }, people: { orderBy: { since: 'asc' } } } as const;

type Row = Prisma.RequestGetPayload<{ include: typeof PARTS }>;

export type StoredItem = Omit<Row['items'][number], 'chart' | 'progress'> & { chart: Chart | null; progress: Progress };

export type StoredRequest = Omit<Row, 'kind' | 'status' | 'items'> & {
  kind: RequestSummary['kind'];
  status: RequestStatus;
  items: StoredItem[];
};

/** Newest first. */
export async function findRequests(
  db: Transaction,
  where: Prisma.RequestWhereInput,
  take?: number,
): Promise<StoredRequest[]> {
  const rows = await db.request.findMany({ where, include: PARTS, orderBy: { id: 'desc' }, take });
  return rows as unknown as StoredRequest[];
}

/** The saved charts of these names, as the dashboard shows them if there is one. Deleted ones are absent. */
export async function currentCharts(
  db: Transaction,
  names: readonly string[],
  dashboardName: string | null,
): Promise<Map<string, Chart>> {
  const rows = await db.chart.findMany({ where: { name: { in: [...names] } }, orderBy: { name: 'asc' } });
  const dashboard =
    dashboardName === null
      ? null
      : await db.dashboard.findUnique({ where: { name: dashboardName }, include: { tiles: true } });
  const range = (dashboard?.definition as Pick<Dashboard, 'timeRange'> | undefined)?.timeRange ?? null;
  return new Map(
    rows.map(({ name, definition }) => {
      const chart = definition as Chart;
      const isShown = dashboard?.tiles.some(({ chartName }) => chartName === name);
      return [name, { ...chart, query: withRange(chart.query, isShown ? range : null) }];
    }),
  );
}

function isClosing(status: RequestStatus): boolean {
  return ['done', 'declined', 'withdrawn', 'obsolete'].includes(status);
}

/** Closing frees its charts for another request. */
export async function setStatus(tx: Transaction, id: number, status: RequestStatus): Promise<void> {
  await tx.request.update({ where: { id }, data: { status, closedAt: isClosing(status) ? new Date() : null } });
  if (isClosing(status)) await tx.requestItem.updateMany({ where: { requestId: id }, data: { openKey: null } });
}
