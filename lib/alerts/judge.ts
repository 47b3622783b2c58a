import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Connection } from '@/lib/connections/schema';
import { DAY } from '@/lib/core/time';
import { loadViews, type StoredViews } from '@/lib/monitor/stored-view';
import { Prisma, type Scan } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { writeTogether, type Write } from '@/lib/store/write-together';
import { findAlerts, type AlertRow } from './alert-row';
import { keyOf, TREND_INTERVAL_MS, type Sighting, type Sightings } from './conditions/condition';
import { connectionSighting, nodeSightings } from './conditions/connection';
import { healthSighting } from './conditions/health';
import { advanceAlerts } from './lifecycle';
import { readTrends } from './read-trends';
import type { AlertKind } from './schema';
import { settingsOf } from './settings';

/** Brings the alerts up to date with the last scan or verification. Without a new one nothing is known to have lasted, or passed. */
export async function judgeAlerts(connection: Connection, scan: Scan, now: Date, lost: AbortSignal): Promise<void> {
  const connectionId = connection.id;
  const watch = await store().alertWatch.findUnique({ where: { connectionId } });
  const { kindsOff } = settingsOf(watch);
  const judged = JSON.stringify([scan.lastAttemptAt, scan.revision, connection.paused, kindsOff]);
  if (watch?.judged === judged) return;

  const stored = await loadViews(connectionId);
  const open = await findAlerts({ where: { connectionId, resolvedAt: null } });
  const byKey = new Map(open.map((alert) => [alert.key, alert]));
  const isWatched = stored.scan.current && !connection.paused;
  const sightings = isWatched ? viewSightings(stored, byKey, kindsOff) : new Map<string, Sighting>();
  const reach = connectionSighting(connection, stored.scan);
  if (reach) sightings.set(keyOf('connection', connectionId), reach);

  const since = watch?.trendsAt?.getTime() ?? null;
  const readsTrends = isWatched && (since === null || now.getTime() - since >= TREND_INTERVAL_MS);
  if (readsTrends) {
    const skewMs = (scan.readAt ?? 0) - (scan.lastSuccessAt?.getTime() ?? 0);
    const trends = await readTrends({ stored, open: byKey, since, now: now.getTime(), skewMs });
    for (const [key, sighting] of trends) sightings.set(key, sighting);
  }

  const relapses = await relapsesOf(connectionId, now);
  const alerts = advanceAlerts(open, {
    connectionId,
    sightings,
    isWatched,
    kindsOff,
    relapses,
    now,
    newId: randomUUID,
  });
  const progress = { judged, ...(readsTrends && { trendsAt: now }) };
  const named = await withDatasets(connectionId, alerts);
  lost.throwIfAborted();
  await writeTogether((tx) => [
    ...writesOf(tx, open, named),
    tx.alertWatch.upsert({
      where: { connectionId },
      create: { connectionId, kindsOff, ...progress },
      update: progress,
    }),
  ]);
}

function viewSightings(stored: StoredViews, open: ReadonlyMap<string, AlertRow>, kindsOff: AlertKind[]): Sightings {
  const alerted = [...open.values()].filter(({ kind }) => kind === 'nodeDown').map(({ subject }) => subject);
  const sightings = nodeSightings(stored.scan.cluster, alerted);
  for (const { key, viewId } of open.values())
    if (viewId !== null && !stored.views.has(viewId)) sightings.set(key, 'gone');
  for (const [id, view] of stored.views) {
    const key = keyOf('health', id);
    const sighting = healthSighting(view, { ...stored, kindsOff }, open.get(key)?.kind);
    if (sighting) sightings.set(key, sighting);
  }
  return sightings;
}

async function relapsesOf(connectionId: string, now: Date): Promise<Map<string, number>> {
  const ended = await store().alert.groupBy({
    by: ['key'],
    where: { connectionId, ending: 'recovered', resolvedAt: { gte: new Date(now.getTime() - DAY) } },
    _count: true,
  });
  return new Map(ended.map(({ key, _count }) => [key, _count]));
}

/** A rollup's alert keeps its dataset, so that it stays hidden after the rollup is deleted. */
async function withDatasets(connectionId: string, alerts: AlertRow[]): Promise<AlertRow[]> {
  if (alerts.length === 0) return alerts;
  const views = await store().managedView.findMany({ where: { connectionId }, select: { key: true, viewId: true } });
  const rollups = await store().rollup.findMany({ select: { viewKey: true, datasetName: true } });
  const byKey = new Map(rollups.map(({ viewKey, datasetName }) => [viewKey, datasetName]));
  const datasets = new Map(views.map(({ key, viewId }) => [viewId, byKey.get(key)]));
  return alerts.map((alert) => ({ ...alert, dataset: datasets.get(alert.viewId ?? '') ?? alert.dataset }));
}

function writesOf(tx: Prisma.TransactionClient, open: readonly AlertRow[], alerts: readonly AlertRow[]): Write[] {
  const before = new Map(open.map((alert) => [alert.id, alert]));
  const kept = new Set(alerts.map(({ id }) => id));
  const dataOf = (alert: AlertRow): Prisma.AlertCreateManyInput => ({
    ...alert,
    baseline: alert.baseline ?? Prisma.DbNull,
  });
  return [
    tx.alert.deleteMany({ where: { id: { in: [...before.keys()].filter((id) => !kept.has(id)) } } }),
    ...alerts
      .filter((alert) => before.has(alert.id) && !isDeepStrictEqual(alert, before.get(alert.id)))
      .map((alert) => tx.alert.update({ where: { id: alert.id }, data: dataOf(alert) })),
    tx.alert.createMany({ data: alerts.filter(({ id }) => !before.has(id)).map(dataOf) }),
  ];
}
