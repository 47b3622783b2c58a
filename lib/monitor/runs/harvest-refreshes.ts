import { z } from 'zod';
import { chunk, groupBy } from '@/lib/core/collections';
import { HOUR } from '@/lib/core/time';
import { readRefreshLog, REFRESH_LOG } from '@/lib/engines/clickhouse/logs/refresh-log';
import type { LoggedRefresh } from '@/lib/engines/logs';
import type { Notice, RefreshStatus } from '@/lib/engines/snapshot';
import { tableId } from '@/lib/sql/table-ref';
import type { Run as RunRow } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { REFRESHES_KEPT } from '../logs/buckets';
import { replaceRows } from '../logs/replace-rows';
import { clearNotice, harvestStream, type Harvest } from '../logs/stream';
import { runId, storableDuration, type NewRun } from './run-row';
import { runStatusSchema, type RunStatus } from './schema';
import { isTwin, unseenRefreshes, type KnownRefreshes, type Refresh } from './seen-refreshes';

const trigger = 'server';

export async function harvestRefreshes(harvest: Harvest): Promise<Notice | null> {
  const { connectionId, warehouse, views } = harvest;
  const ids = new Set(views.filter(({ kind }) => kind === 'refreshable').map(({ id }) => id));
  const notice = await (ids.size === 0
    ? clearNotice(connectionId, 'refreshes')
    : harvestStream(harvest, {
        name: 'refreshes',
        source: REFRESH_LOG,
        detailMs: REFRESHES_KEPT,
        collect: async (plan) => {
          const logged = (await readRefreshLog(warehouse, plan, harvest.snapshot.cluster)).filter(({ view }) =>
            ids.has(tableId(view)),
          );
          await saveLogged(connectionId, logged, plan.detailFrom);
          return null;
        },
      }));
  await saveSeen(harvest, ids);
  return notice;
}

function asRefresh({ status, startedAt, durationMs }: RunRow): Refresh {
  return { status: runStatusSchema.parse(status), startedAt: startedAt.getTime(), durationMs };
}

/** Stores each run in place of those with the given ids. */
function saveRuns(runs: readonly (readonly [replaces: string[], run: NewRun])[]): Promise<void> {
  return replaceRows(
    runs.map(([replaces, run]) => [[run.id, ...replaces], [run]] as const),
    {
      remove: (tx, ids) => tx.run.deleteMany({ where: { id: { in: ids.flat() } } }),
      create: (tx, data) => tx.run.createMany({ data }),
    },
  );
}

async function saveLogged(connectionId: string, logged: readonly LoggedRefresh[], detailFrom: number): Promise<void> {
  if (logged.length === 0) return;
  const since = new Date(logged.reduce((earliest, run) => Math.min(earliest, run.startedAt), Infinity) - HOUR);
  const seen = await store().run.findMany({
    where: { connectionId, startedAt: { gte: since }, trigger, queryId: null, status: { not: 'running' } },
  });
  const seenByView = groupBy(seen, ({ viewId }) => viewId);
  await saveRuns(
    logged.map((refresh) => {
      const { view, ...fields } = refresh;
      const viewId = tableId(view);
      const twins = (seenByView.get(viewId) ?? []).filter((run) => isTwin(asRefresh(run), refresh));
      const run: NewRun = {
        ...fields,
        id: runId(connectionId, viewId, refresh.queryId),
        connectionId,
        viewId,
        trigger,
        startedAt: new Date(refresh.startedAt),
        durationMs: storableDuration(refresh.durationMs),
        bucketSeconds: refresh.startedAt + refresh.durationMs < detailFrom ? HOUR / 1000 : 0,
      };
      return [twins.map(({ id }) => id), run];
    }),
  );
}

const signaturesSchema = z.record(z.string(), z.string());

function signatureOf({ state, lastSuccessAt, lastAttemptAt, error, cancelled }: RefreshStatus): string {
  return [state, lastSuccessAt, lastAttemptAt, error !== null, cancelled].join();
}

/** Only views whose state has changed since the last scan, or that are running, cost any work. */
async function saveSeen({ connectionId, snapshot }: Harvest, ids: ReadonlySet<string>): Promise<void> {
  const key = { connectionId, stream: 'refreshStates' };
  const stored = await store().logCursor.findUnique({ where: { connectionId_stream: key } });
  const before = signaturesSchema.parse(stored?.position ?? {});
  const states = [...(snapshot.refreshes ?? [])].filter(([id]) => ids.has(id));
  const running = await store().run.findMany({ where: { status: 'running', connectionId, trigger } });

  const runs: NewRun[] = [];
  for (const [viewId, state] of states) {
    if (state.state !== 'running' && before[viewId] === signatureOf(state)) continue;
    const wasRunning = running.find((run) => run.viewId === viewId);
    for (const seen of unseenRefreshes(state, await knownRefreshes(connectionId, viewId, wasRunning), snapshot)) {
      runs.push({
        ...seen,
        id: runId(connectionId, viewId, `${seen.status} at ${seen.startedAt}`),
        connectionId,
        viewId,
        trigger,
        startedAt: new Date(seen.startedAt),
        durationMs: seen.durationMs === null ? null : storableDuration(seen.durationMs),
      });
    }
  }
  await saveRuns(runs.map((run) => [[], run]));
  const ended = running.map(({ id }) => id).filter((id) => !runs.some((run) => run.id === id));
  for (const batch of chunk(ended, 300)) await store().run.deleteMany({ where: { id: { in: batch } } });

  const position = Object.fromEntries(states.map(([id, state]) => [id, signatureOf(state)]));
  await store().logCursor.upsert({
    where: { connectionId_stream: key },
    create: { ...key, position },
    update: { position },
  });
}

async function knownRefreshes(connectionId: string, viewId: string, running?: RunRow): Promise<KnownRefreshes> {
  const last = (...statuses: RunStatus[]): Promise<RunRow | null> =>
    store().run.findFirst({
      where: { connectionId, viewId, status: { in: statuses }, trigger },
      orderBy: { startedAt: 'desc' },
    });
  const [success, failure] = await Promise.all([last('succeeded'), last('failed', 'cancelled')]);
  return {
    running: running ? asRefresh(running) : null,
    lastSuccess: success && asRefresh(success),
    lastFailure: failure && { ...asRefresh(failure), logged: failure.queryId !== null },
  };
}
