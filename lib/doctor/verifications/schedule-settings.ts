import { getConnection } from '@/lib/connections/connections';
import { DAY } from '@/lib/core/time';
import { targetOf } from '@/lib/monitor/drift/targets';
import { loadProfiles } from '@/lib/monitor/memory-store';
import { requireView } from '@/lib/monitor/stored-view';
import { store } from '@/lib/store/store';
import { writeTogether } from '@/lib/store/write-together';
import { allowanceOf, dayOf } from './budget';
import { GIB, scheduleSettingsSchema, type Schedule, type ScheduleSettings } from './schema';

const DEFAULTS: ScheduleSettings = { enabled: false, secondsPerDay: 600, bytesPerDay: 100 * GIB, everyHours: 168 };

export async function loadSettings(connectionId: string): Promise<ScheduleSettings> {
  await getConnection(connectionId);
  const row = await store().verifySchedule.findUnique({ where: { connectionId } });
  return row ? scheduleSettingsSchema.parse(row) : DEFAULTS;
}

/** What is left out stays as it is. */
export async function saveSettings(connectionId: string, edit: Partial<ScheduleSettings>): Promise<void> {
  const known = await loadSettings(connectionId);
  const settings: ScheduleSettings = {
    enabled: edit.enabled ?? known.enabled,
    secondsPerDay: edit.secondsPerDay ?? known.secondsPerDay,
    bytesPerDay: edit.bytesPerDay ?? known.bytesPerDay,
    everyHours: edit.everyHours ?? known.everyHours,
  };
  await store().verifySchedule.upsert({
    where: { connectionId },
    create: { connectionId, ...settings },
    update: settings,
  });
}

export async function loadSchedule(connectionId: string, now = Date.now()): Promise<Schedule> {
  const settings = await loadSettings(connectionId);
  const { _sum, _count } = await store().verifyRun.aggregate({
    where: { connectionId, trigger: 'schedule', startedAt: { gte: new Date(dayOf(now)) } },
    _sum: { durationMs: true, readBytes: true },
    _count: true,
  });
  const spent = { seconds: (_sum.durationMs ?? 0) / 1000, bytes: _sum.readBytes ?? 0, verifications: _count };
  return {
    ...settings,
    spent,
    exhausted: allowanceOf(settings, spent) === null,
    resetsAt: new Date(dayOf(now) + DAY).toISOString(),
    exempt: await loadExempt(connectionId),
  };
}

export async function loadExempt(connectionId: string): Promise<string[]> {
  const [select, orderBy] = [{ viewId: true }, { viewId: 'asc' }] as const;
  const exempt = await store().verifyExemption.findMany({ where: { connectionId }, select });
  // An exemption outlives its view, so that one which is dropped and created again keeps it.
  const where = { connectionId, viewId: { in: exempt.map(({ viewId }) => viewId) } };
  const rows = await store().seenView.findMany({ where, select, orderBy });
  return rows.map(({ viewId }) => viewId);
}

/** Views that share a target are verified together, so one exempt view exempts them all. */
export async function setExempt(connectionId: string, viewId: string, exempt: boolean): Promise<void> {
  const target = targetOf(await requireView(connectionId, viewId));
  const feeders = (await loadProfiles(connectionId)).filter((profile) => targetOf(profile) === target);
  await writeTogether((tx) => [
    tx.verifyExemption.deleteMany({ where: { connectionId, viewId: { in: feeders.map(({ id }) => id) } } }),
    tx.verifyExemption.createMany({ data: exempt ? [{ connectionId, viewId }] : [] }),
  ]);
}
