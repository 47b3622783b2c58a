import { DAY, HOUR } from '@/lib/core/time';
import type { AlertRow } from './alert-row';
import type { Condition, Sighting, Sightings } from './conditions/condition';
import type { AlertKind, Ending } from './schema';

const CALM_MS = 30_000;
const LONGEST_CALM_MS = 2 * HOUR;
/** A slower pace or a lower hit rate that lasts this long is the norm. */
const SETTLES_MS = 7 * DAY;

export interface Turn {
  connectionId: string;
  sightings: Sightings;
  /** False while the connection is unreachable or paused. */
  isWatched: boolean;
  kindsOff: readonly AlertKind[];
  /** By key: how many alerts ended in the last day. */
  relapses: ReadonlyMap<string, number>;
  now: Date;
  newId: () => string;
}

/** What the open alerts become, with the new ones. One that passed before it fired is left out. Pure. */
export function advanceAlerts(open: readonly AlertRow[], turn: Turn): AlertRow[] {
  const before = new Map(open.map((alert) => [alert.key, alert]));
  const alerts = [...new Set([...before.keys(), ...turn.sightings.keys()])].flatMap(
    (key) => advance(key, before.get(key), turn.sightings.get(key), turn) ?? [],
  );
  return grouped(alerts, before, turn.sightings);
}

function advance(
  key: string,
  alert: AlertRow | undefined,
  sighting: Sighting | undefined,
  turn: Turn,
): AlertRow | null {
  const { now, kindsOff } = turn;
  const kind = typeof sighting === 'object' ? sighting.kind : alert?.kind;
  if (kind && kindsOff.includes(kind)) return alert ? ended(alert, 'switchedOff', now) : null;
  if (turn.isWatched && alert?.baseline && since(alert.startedAt, now) >= SETTLES_MS)
    return ended(alert, 'settled', now);
  if (typeof sighting === 'object') return seen(alert ?? begun(key, sighting, turn), sighting, now);
  if (!alert || sighting === undefined) return alert ?? null;
  if (sighting !== 'recovered' || alert.firedAt === null) return ended(alert, sighting, now);
  // Each relapse makes it wait ten times as long, so a trouble that comes and goes soon stays one alert.
  const calmMs = Math.min(LONGEST_CALM_MS, CALM_MS * 10 ** alert.relapses);
  const clearSince = alert.clearSince ?? now;
  return since(clearSince, now) >= calmMs ? ended(alert, 'recovered', now) : { ...alert, clearSince };
}

function since(then: Date, now: Date): number {
  return now.getTime() - then.getTime();
}

function begun(key: string, condition: Condition, { connectionId, relapses, now, newId }: Turn): AlertRow {
  const { kind, subject, reason, nextStep, viewId = null, dataset = null, baseline = null } = condition;
  return {
    ...{ id: newId(), connectionId, key, openKey: key, kind, subject, viewId, dataset, reason, nextStep, baseline },
    ...{ startedAt: now, firedAt: null, clearSince: null, resolvedAt: null, ending: null },
    ...{ relapses: relapses.get(key) ?? 0, causeId: null, toldKind: null, mentioned: false, muted: false },
  };
}

function seen(alert: AlertRow, { kind, reason, nextStep, holdMs }: Condition, now: Date): AlertRow {
  const firedAt = alert.firedAt ?? (since(alert.startedAt, now) >= holdMs ? now : null);
  return { ...alert, kind, reason, nextStep, firedAt, clearSince: null };
}

function ended(alert: AlertRow, ending: Ending, now: Date): AlertRow | null {
  return alert.firedAt === null ? null : { ...alert, openKey: null, resolvedAt: now, ending };
}

/** Groups are flat: every member names the alert at the head of its chain of causes. */
function grouped(alerts: AlertRow[], before: ReadonlyMap<string, AlertRow>, sightings: Sightings): AlertRow[] {
  const open = alerts.filter(({ resolvedAt }) => resolvedAt === null);
  const byKey = new Map(open.map((alert) => [alert.key, alert]));
  const byId = new Map(open.map((alert) => [alert.id, alert]));

  function causeOf({ key, kind, causeId }: AlertRow): AlertRow | undefined {
    const sighting = sightings.get(key);
    const last = byId.get(causeId ?? '');
    if (typeof sighting !== 'object') return last;
    const present = sighting.causes?.map((cause) => byKey.get(cause)).find(Boolean);
    // A dependent has until its mended cause resolves to catch up.
    return present ?? (last?.clearSince && before.get(key)?.kind === kind ? last : undefined);
  }

  return alerts.map((alert) => {
    if (alert.resolvedAt !== null) return alert;
    const chain = [alert];
    for (let cause = causeOf(alert); cause; cause = causeOf(cause)) {
      // Views that feed each other have no head, and each stands for itself.
      if (chain.includes(cause)) return { ...alert, causeId: null };
      chain.push(cause);
    }
    return { ...alert, causeId: chain.slice(1).at(-1)?.id ?? null };
  });
}
