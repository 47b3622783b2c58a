import { audited } from '@/lib/audit/record';
import { logQuery } from '@/lib/charts/query-log';
import { runQuery } from '@/lib/charts/run-query';
import { DAY, HOUR, HOUR_SECONDS, MINUTE } from '@/lib/core/time';
import { querySchema } from '@/lib/datasets/query-schema';
import type { LoggedPushes } from '@/lib/engines/logs';
import { recordScan, recordViews, type Standing } from '@/lib/monitor/history/record';
import { cursorSchema, type HarvestPlan } from '@/lib/monitor/logs/cursor';
import { loadStream } from '@/lib/monitor/logs/stream';
import { withMemory } from '@/lib/monitor/memory-lock';
import { saveBuckets as savePushes } from '@/lib/monitor/runs/harvest-pushes';
import { loadCountedViews, saveCountedViews } from '@/lib/monitor/usage/counted-views';
import { saveBuckets as saveReads } from '@/lib/monitor/usage/harvest-reads';
import { notify } from '@/lib/notifications/notify';
import { store } from '@/lib/store/store';
import { DATASET } from './orders';

export const CONNECTION = 'default';
export const CHARTS = ['revenue', 'orders', 'buyers', 'largest'];

const HOURS = Array.from({ length: 24 }, (_, hour) => hour);

/** Gives the function that stores what one day brings. It follows a real scan, whose views it goes on from. */
export async function simulator(firstDay: number): Promise<(day: number) => Promise<void>> {
  const { memory, reports } = await withMemory(CONNECTION, async ({ memory, save }) => ({
    memory,
    reports: await save({ ...memory, readAt: firstDay }, new Date(firstDay)),
  }));
  const cursor = await countReadsFrom(firstDay);
  const managed = await store().managedView.findMany();
  const charts = await Promise.all(
    CHARTS.map(async (chart) => {
      const query = querySchema.parse({ dataset: DATASET, dimensions: ['shop'], measures: [chart] });
      return { chart, query, answer: await runQuery(query, { unlogged: true, skipsCache: true }) };
    }),
  );
  const ids = [...reports.keys()];
  const incremental = ids.filter((id) => reports.get(id)?.profile.kind === 'incremental');
  let standings: ReadonlyMap<string, Standing> = memory.standings;

  /** Every view that refreshes falls behind and catches up, three times a day. */
  async function watch(day: number): Promise<void> {
    for (const hour of HOURS.filter((each) => each % 4 === 3)) {
      const at = day + (hour + 1) * HOUR - 1;
      const isBehind = hour % 8 === 3;
      const lag = isBehind ? { lagSeconds: 60, lagSince: at - MINUTE } : { lagSeconds: 0, lagSince: null };
      const health = isBehind ? ('behind' as const) : ('fresh' as const);
      const seen = new Map(
        [...reports].map(([id, report]) => [
          id,
          incremental.includes(id) ? report : { ...report, verdict: { ...report.verdict, health, ...lag } },
        ]),
      );
      standings = await recordViews(CONNECTION, { views: memory.views, standings }, seen, new Date(at));
      await recordScan(CONNECTION, seen, new Date(at), true);
    }
  }

  return async (day) => {
    const hours = HOURS.map((hour) => day + hour * HOUR);
    // As a harvest stores a log that is over six hours old: by the hour.
    const plan: HarvestPlan = { windows: [{ from: day, to: day + DAY }], detailFrom: day + DAY, next: cursor };
    await savePushes(
      CONNECTION,
      plan,
      incremental.flatMap((id) => hours.map((at) => pushesOf(id, at))),
    );
    const read = ['', ...ids];
    const reads = { seconds: HOUR_SECONDS, hits: 40, misses: 3, shapes: [] };
    await saveReads(
      CONNECTION,
      plan,
      read.flatMap((viewId) => hours.map((startAt) => ({ viewId, startAt, ...reads }))),
      read,
    );
    await watch(day);

    const run = { connectionId: CONNECTION, status: 'succeeded', trigger: 'change', durationMs: 200, readBytes: 1e6 };
    await store().run.createMany({
      data: managed.flatMap(({ key, viewId }) =>
        HOURS.filter((hour) => hour % 6 === 0).map((hour) => {
          return { ...run, viewId, managedViewKey: key, startedAt: new Date(day + hour * HOUR) };
        }),
      ),
    });
    // A dashboard is opened twice in each hour of a working day.
    for (const at of hours.slice(9, 17).flatMap((hour) => [hour, hour + 30 * MINUTE])) {
      for (const { chart, query, answer } of charts) logQuery(query, { chart, dashboard: 'sales' }, at, answer);
    }
    await audited({ actor: null, route: 'charts.save', action: 'Save a chart' }, () => Promise.resolve());
    const notice = { title: 'A view is stale', text: 'Its lag is over its target.', link: '/alerts' };
    await notify({
      ...notice,
      topic: 'alerts',
      event: 'alert.fired',
      to: { role: 'engineer' },
      connection: CONNECTION,
    });
  };
}

/** The real scan found a log that began today. */
async function countReadsFrom(from: number): Promise<HarvestPlan['next']> {
  const counted = await loadCountedViews(CONNECTION);
  await saveCountedViews(
    CONNECTION,
    counted,
    new Map([...counted].map(([id, view]) => [id, { ...view, countedFrom: from }])),
  );
  const found = cursorSchema.parse((await loadStream(CONNECTION, 'reads')).cursor);
  const position = { ...found, periods: [{ from, to: found.until }] };
  await store().logCursor.updateMany({ where: { connectionId: CONNECTION, stream: 'reads' }, data: { position } });
  return position;
}

function pushesOf(id: string, startAt: number): LoggedPushes {
  const [database = '', name = ''] = id.split('.');
  const work = { inserts: 360, failedInserts: 0, durationMs: 2000, readRows: 1e5, writtenRows: 500, memoryBytes: 1e7 };
  const outcome = {
    queryId: crypto.randomUUID(),
    lastSuccessAt: startAt,
    lastFailureAt: null,
    error: null,
    blamed: null,
  };
  return { view: { database, name }, startAt, ...work, ...outcome };
}
