import { chunk } from '@/lib/core/collections';
import { store } from '@/lib/store/store';
import type { Memory } from '../scan-memory';
import type { Health } from '../schema';
import type { ViewReport } from '../view-status';

const BATCH = 200;
/** The logs correct the time of a change by a second or so, which is not worth a sample. */
const LAG_TOLERANCE_MS = 2000;

/** Where a view's history stands. */
export interface Standing {
  health: Health;
  /** By Viewkeeper's clock. */
  healthSince: number;
  /** By the warehouse's. */
  lagSince: number | null;
}

/** Stores a sample for each view whose health or lag took another course, and the new definitions. */
export async function recordViews(
  connectionId: string,
  before: Pick<Memory, 'views'> & { standings: ReadonlyMap<string, Standing> },
  reports: ReadonlyMap<string, ViewReport>,
  at: Date,
): Promise<Map<string, Standing>> {
  const standings = new Map<string, Standing>();
  const samples = [];
  const versions = [];
  for (const [viewId, { profile, verdict }] of reports) {
    const { health, reason, lagSeconds, lagSince } = verdict;
    const known = before.standings.get(viewId);
    const holds = known?.health === health && Math.abs((known.lagSince ?? 0) - (lagSince ?? 0)) <= LAG_TOLERANCE_MS;
    const healthSince = known?.health === health ? known.healthSince : at.getTime();
    standings.set(viewId, holds ? known : { health, healthSince, lagSince });
    if (!holds) samples.push({ connectionId, viewId, at, health, reason, lagSeconds, growing: lagSince !== null });
    const { definition } = profile;
    if (before.views.get(viewId)?.profile.definition !== definition)
      versions.push({ connectionId, viewId, definition, seenAt: at });
  }
  for (const viewId of before.standings.keys()) {
    if (!reports.has(viewId))
      samples.push({ connectionId, viewId, at, health: null, reason: '', lagSeconds: null, growing: false });
  }
  for (const data of chunk(samples, BATCH)) await store().healthSample.createMany({ data });
  for (const data of chunk(versions, BATCH)) await store().definitionVersion.createMany({ data });
  return standings;
}

/** `continues`: scanning has not stopped or failed since the scan before. */
export async function recordScan(
  connectionId: string,
  reports: ReadonlyMap<string, ViewReport>,
  at: Date,
  continues: boolean,
): Promise<void> {
  const known = [...reports.values()].map(({ verdict }) => verdict.health).filter((health) => health !== 'unknown');
  const within = known.filter((health) => health === 'fresh' || health === 'behind');
  const withinTarget = known.length === 0 ? null : within.length / known.length;
  const last = continues
    ? await store().scanSpan.findFirst({ where: { connectionId }, orderBy: [{ to: 'desc' }, { id: 'desc' }] })
    : null;
  if (last) await store().scanSpan.update({ where: { id: last.id }, data: { to: at } });
  if (last?.withinTarget !== withinTarget)
    await store().scanSpan.create({ data: { connectionId, from: at, to: at, withinTarget } });
}
