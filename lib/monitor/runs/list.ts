import { CodedError } from '@/lib/core/errors';
import type { Prisma, Run as RunRow } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { hideBlockedDetail, hideBlockedValues } from './blocked-values';
import { runDetailSchema, runSchema, type Run, type RunDetail, type RunStatus } from './schema';

export interface RunFilter {
  view?: string;
  status?: RunStatus;
  from?: string;
  to?: string;
  limit: number;
  cursor?: string;
}

export interface RunPage {
  runs: Run[];
  nextCursor: string | null;
}

/** Newest first. The cursor is a place in that order, so it outlives the run that it came from. */
export async function listRuns(connectionId: string, filter: RunFilter): Promise<RunPage> {
  const { view: viewId, status, from, to, limit, cursor } = filter;
  const startedAt = { gte: from && new Date(from), lt: to && new Date(to) };
  const rows = await store().run.findMany({
    where: { connectionId, viewId, status, startedAt, AND: cursor === undefined ? [] : olderThan(cursor) },
    orderBy: [{ startedAt: 'desc' }, { id: 'desc' }],
    take: limit + 1,
  });
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    runs: await hideBlockedValues(connectionId, rows.slice(0, limit).map(toRun)),
    nextCursor: last ? `${last.startedAt.getTime()}.${last.id}` : null,
  };
}

function olderThan(cursor: string): Prisma.RunWhereInput[] {
  const [, time, id] = /^(\d{1,14})\.(.+)$/.exec(cursor) ?? [];
  if (time === undefined) {
    throw new CodedError('BAD_REQUEST', 'The cursor is not one of this list. Pass the nextCursor of the page before.');
  }
  const at = new Date(Number(time));
  return [{ startedAt: { lte: at } }, { OR: [{ startedAt: { lt: at } }, { id: { lt: id } }] }];
}

export async function getRun(connectionId: string, id: string): Promise<RunDetail> {
  const row = await store().run.findFirst({
    where: { id, connectionId },
    include: { mapping: true, statements: { orderBy: { id: 'asc' } } },
  });
  if (!row) {
    const message = `Connection "${connectionId}" has no run "${id}". Old runs are thinned; Runs lists those that are kept.`;
    throw new CodedError('NOT_FOUND', message);
  }
  const rawMapping = row.mapping?.raw ?? null;
  const run = runDetailSchema.parse({
    ...toRun(row),
    mapping: rawMapping === null ? (row.mapping?.targets ?? null) : null,
    rawMapping,
    statements: row.statements,
  });
  return hideBlockedDetail(connectionId, run);
}

export async function hasRuns(connectionId: string, viewId: string): Promise<boolean> {
  return (await store().run.findFirst({ where: { connectionId, viewId }, select: { id: true } })) !== null;
}

function toRun(row: RunRow): Run {
  return runSchema.parse({
    ...row,
    view: row.viewId,
    startedAt: row.startedAt.toISOString(),
    bucketSeconds: row.trigger === 'insert' ? row.bucketSeconds : null,
  });
}
