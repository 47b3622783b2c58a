import { setImmediate } from 'node:timers/promises';
import { chartHitRate } from '@/lib/charts/query-log';
import { groupBy } from '@/lib/core/collections';
import { DAY } from '@/lib/core/time';
import { during } from '@/lib/monitor/logs/buckets';
import { replaceRows } from '@/lib/monitor/logs/replace-rows';
import type { StoredViews } from '@/lib/monitor/stored-view';
import { TOTAL } from '@/lib/monitor/usage/tally';
import { store } from '@/lib/store/store';
import type { AlertRow } from './alert-row';
import { keyOf, type Sighting, type Sightings } from './conditions/condition';
import {
  BASELINE_MS,
  hitRateSighting,
  LEAST_RECENT,
  RECENT_SPANS,
  totalOf,
  type HitHistory,
  type Hits,
} from './conditions/hit-rate';
import { silenceSighting, withWrite, type Rhythm } from './conditions/rhythm';
import { RUNS_COMPARED, slowingSighting } from './conditions/slowing';

export interface TrendContext {
  stored: StoredViews;
  /** By key. */
  open: ReadonlyMap<string, AlertRow>;
  /** When trends were last read. */
  since: number | null;
  now: number;
  /** How far the warehouse's clock is ahead of Viewkeeper's. */
  skewMs: number;
}

type Entry = [key: string, sighting: Sighting | null];

/** Also adds the sources' latest writes to their rhythms. */
export async function readTrends(context: TrendContext): Promise<Sightings> {
  const entries = [...(await silences(context)), ...(await slowings(context)), ...(await hitRates(context))];
  return new Map(entries.filter((entry): entry is [string, Sighting] => entry[1] !== null));
}

function goneOf(open: TrendContext['open'], kind: AlertRow['kind'], exists: (subject: string) => boolean): Entry[] {
  return [...open.values()]
    .filter((alert) => alert.kind === kind && !exists(alert.subject))
    .map(({ key }) => [key, 'gone']);
}

async function silences({ stored: { connection, views, tables }, open, now, skewMs }: TrendContext): Promise<Entry[]> {
  const connectionId = connection.id;
  const profiles = [...views.values()].map(({ profile }) => profile);
  const readers = groupBy(
    profiles.flatMap(({ sources }) => [...new Set(sources.map(({ table }) => table))]),
    (table) => table,
  );
  // A view's target is silent when that view or its sources are, which have their own alerts.
  for (const { target } of profiles) if (target !== null) readers.delete(target);

  const rows = await store().sourceRhythm.findMany({ where: { connectionId } });
  const known = new Map(rows.map((row) => [row.tableId, row]));
  const changed = new Map<string, Rhythm[]>(
    rows.filter((row) => !readers.has(row.tableId)).map((row) => [row.tableId, []]),
  );
  const entries = goneOf(open, 'silent', (id) => readers.has(id) && !tables.get(id)?.missing);
  for (const [id, { length }] of readers) {
    const { lastWriteAt = null, read } = tables.get(id) ?? {};
    if (lastWriteAt === null || read !== 'last') continue;
    const rhythm = withWrite(known.get(id), lastWriteAt);
    if (rhythm !== known.get(id)) changed.set(id, [rhythm]);
    const alert = open.get(keyOf('silent', id));
    const wasSilentAt = alert ? alert.startedAt.getTime() + skewMs : null;
    const source = { id, rhythm, lastWriteAt, readers: length };
    entries.push([keyOf('silent', id), silenceSighting(source, now + skewMs, wasSilentAt)]);
    await setImmediate();
  }
  await replaceRows(
    [...changed].map(
      ([tableId, own]) => [tableId, own.map((rhythm) => ({ connectionId, tableId, ...rhythm }))] as const,
    ),
    {
      remove: (tx, ids) => tx.sourceRhythm.deleteMany({ where: { connectionId, tableId: { in: ids } } }),
      create: (tx, data) => tx.sourceRhythm.createMany({ data }),
    },
  );
  return entries;
}

async function slowings({ stored: { connection, views }, open, since }: TrendContext): Promise<Entry[]> {
  const where = { connectionId: connection.id, status: 'succeeded' };
  // Runs are stored by their start, which for a long one is well before the last look.
  const startedAt = { gte: new Date(since === null ? 0 : since - DAY) };
  const active = await store().run.groupBy({ by: ['viewId'], where: { ...where, startedAt } });
  const alerted = [...open.values()].filter(({ kind }) => kind === 'slow').map(({ subject }) => subject);
  // Once a slower pace has become the norm, the runs before it are no baseline.
  const settled = await store().alert.groupBy({
    by: ['subject'],
    where: { connectionId: connection.id, kind: 'slow', ending: 'settled' },
    _max: { startedAt: true },
  });
  const normFrom = new Map(settled.map(({ subject, _max }) => [subject, _max.startedAt]));
  const entries: Entry[] = [];
  for (const viewId of new Set([...active.map((run) => run.viewId), ...alerted])) {
    if (!views.has(viewId)) continue;
    const runs = await store().run.findMany({
      where: { ...where, viewId, backfillId: null, startedAt: { gte: normFrom.get(viewId) ?? undefined } },
      select: { trigger: true, forced: true, durationMs: true, readRows: true, partitions: true, inserts: true },
      orderBy: { startedAt: 'desc' },
      take: RUNS_COMPARED,
    });
    const timed = runs.map((run) => ({
      ...run,
      partitions: Array.isArray(run.partitions) ? run.partitions.length : 0,
    }));
    const key = keyOf('slow', viewId);
    entries.push([key, slowingSighting(viewId, timed, open.get(key)?.baseline ?? null)]);
    await setImmediate();
  }
  return entries;
}

async function hitRates({ stored: { connection }, open, now, skewMs }: TrendContext): Promise<Entry[]> {
  const connectionId = connection.id;

  async function judge(
    kind: HitHistory['kind'],
    subject: string,
    count: (from: number, to: number) => Promise<Hits>,
  ): Promise<Entry> {
    const key = keyOf(kind, subject);
    const frozen = open.get(key)?.baseline;
    for (const spanMs of RECENT_SPANS) {
      const recent = await count(now - spanMs, now);
      if (totalOf(recent) < LEAST_RECENT) continue;
      const earlier = frozen ?? (await count(now - spanMs - BASELINE_MS, now - spanMs));
      return [key, hitRateSighting({ kind, subject, spanMs, recent, earlier, isOpen: Boolean(frozen) })];
    }
    return [key, null];
  }

  const datasets = await store().dataset.findMany({ where: { connectionId }, select: { name: true } });
  const entries = goneOf(open, 'chartHitRate', (name) => datasets.some((dataset) => dataset.name === name));
  for (const { name: datasetName } of datasets) {
    const count = (from: number, to: number): Promise<Hits> =>
      chartHitRate({ from: new Date(from), to: new Date(to) }, { datasetName });
    entries.push(await judge('chartHitRate', datasetName, count));
    await setImmediate();
  }
  const native = await judge('viewHitRate', connectionId, async (from, to) => {
    const { _sum } = await store().usageBucket.aggregate({
      where: { connectionId, viewId: TOTAL, startAt: during(from + skewMs, to + skewMs) },
      _sum: { hits: true, misses: true },
    });
    return { hits: _sum.hits ?? 0, misses: _sum.misses ?? 0 };
  });
  return [...entries, native];
}
