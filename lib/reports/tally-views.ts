import { setImmediate } from 'node:timers/promises';
import { chunk } from '@/lib/core/collections';
import { DAY, HOUR, MINUTE } from '@/lib/core/time';
import type { Period } from '@/lib/engines/logs';
import { during, floorTo, HOURS_KEPT } from '@/lib/monitor/logs/buckets';
import { thinTiers } from '@/lib/monitor/logs/tiers';
import { loadViews } from '@/lib/monitor/stored-view';
import { loadCounted } from '@/lib/monitor/usage/coverage';
import { TOTAL } from '@/lib/monitor/usage/tally';
import type { Prisma, ViewTally } from '@/lib/store/generated/client';
import { store } from '@/lib/store/store';
import { writeTogether, type Write } from '@/lib/store/write-together';
import { addMeasures, measureViews, NO_MEASURES, SUM_MEASURES } from './view-measures';

/** Long enough for late log rows and long refreshes, and shorter than the six hours after which health is thinned. */
const SETTLED_MS = 3 * HOUR;
/** For how long after an hour a view's present size may stand for its size then. */
export const SIZE_HOLDS_MS = 6 * HOUR;
const STEPS_AT_ONCE = 24;

/** Before this, reports read the totals. From it on, they read the monitor's history. */
export async function talliedUntil(connectionId: string): Promise<number | null> {
  const last = await store().viewTally.findFirst({ where: { connectionId, viewId: TOTAL }, orderBy: { at: 'desc' } });
  return last && last.at.getTime() + last.seconds * 1000;
}

/** Copies the settled hours of a connection's history into its totals. Call it under a lease. */
export async function tallyViews(connectionId: string, now: number): Promise<void> {
  // After a start or an outage, the harvests need some scans to catch up with the logs.
  const caughtUp = await store().scanSpan.findFirst({
    where: { connectionId, from: { lte: new Date(now - 30 * MINUTE) }, to: { gte: new Date(now - HOUR) } },
  });
  if (!caughtUp) return;
  const start = (await talliedUntil(connectionId)) ?? floorTo(await historyStart(connectionId, now), DAY);
  const due = settledSteps(start, now);
  if (due.length === 0) return;
  const { views } = await loadViews(connectionId);
  for (const steps of chunk(due, STEPS_AT_ONCE)) {
    const measured = await measureViews(connectionId, steps);
    for (const [i, { from, to }] of steps.entries()) {
      const rows = [...new Map([[TOTAL, NO_MEASURES], ...(measured[i] ?? [])])].map(([viewId, measures]) => {
        const isSized = now - to <= SIZE_HOLDS_MS && measures.watchedSeconds + measures.countedSeconds > 0;
        const bytes = isSized ? (views.get(viewId)?.status.bytes ?? null) : null;
        return { connectionId, viewId, at: new Date(from), seconds: (to - from) / 1000, ...measures, bytes };
      });
      await writeTogether((tx) => creating(tx, rows));
      await setImmediate();
    }
  }
}

function creating(tx: Prisma.TransactionClient, rows: readonly ViewTally[]): Write[] {
  return chunk(rows, 200).map((data) => tx.viewTally.createMany({ data }));
}

async function historyStart(connectionId: string, now: number): Promise<number> {
  const where = { connectionId };
  const scans = await store().scanSpan.aggregate({ where, _min: { from: true } });
  const runs = await store().run.aggregate({ where, _min: { startedAt: true } });
  const [log] = (await loadCounted(connectionId)).periods;
  return Math.min(scans._min.from?.getTime() ?? now, runs._min.startedAt?.getTime() ?? now, log?.from ?? now);
}

function settledSteps(start: number, now: number): Period[] {
  const steps: Period[] = [];
  for (let from = start; from + HOUR <= now - SETTLED_MS;) {
    const to = from + (from % DAY === 0 && from + DAY <= now - HOURS_KEPT ? DAY : HOUR);
    steps.push({ from, to });
    from = to;
  }
  return steps;
}

/** Old hours become days, as in the history that they came from. */
export async function thinViewTallies(connectionId: string, now: number): Promise<void> {
  const { viewTally } = store();
  await thinTiers(
    { now, detailMs: HOURS_KEPT, openFrom: (await talliedUntil(connectionId)) ?? 0 },
    {
      oldest: async (step) =>
        (await viewTally.aggregate({ where: { connectionId, seconds: { lt: step / 1000 } }, _min: { at: true } }))._min
          .at,
      merge: async (start, step) => {
        const where = { connectionId, at: during(start, start + step) };
        const sums = await viewTally.groupBy({ by: ['viewId'], where, _sum: SUM_MEASURES, _max: { bytes: true } });
        const day = { connectionId, at: new Date(start), seconds: step / 1000 };
        const rows = sums.map(({ viewId, _sum, _max }) => ({ ...day, viewId, ...addMeasures([_sum]), ..._max }));
        await writeTogether((tx) => [tx.viewTally.deleteMany({ where }), ...creating(tx, rows)]);
        await setImmediate();
      },
    },
  );
}
