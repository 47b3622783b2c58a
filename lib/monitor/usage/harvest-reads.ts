import { chunk, groupBy, sumBy, unique } from '@/lib/core/collections';
import { MINUTE } from '@/lib/core/time';
import { READ_LOG, readReadLog, type ReadLogRequest } from '@/lib/engines/clickhouse/logs/read-log';
import type { LoggedReads, LogSlice } from '@/lib/engines/logs';
import type { Notice } from '@/lib/engines/snapshot';
import { maskLiterals } from '@/lib/sql/mask';
import { store } from '@/lib/store/store';
import { during, MINUTES_KEPT } from '../logs/buckets';
import { reopensAt, type HarvestPlan } from '../logs/cursor';
import { replaceRows } from '../logs/replace-rows';
import { clearNotice, harvestStream, loadStream, type ForeignLog, type Harvest } from '../logs/stream';
import { classifier, type Candidate } from './classify';
import { loadCountedViews, saveCountedViews, type CountedView } from './counted-views';
import { namesOf, offerOf } from './offer';
import { tallyReads, TOTAL, type Bucket } from './tally';

/** Viewkeeper's own scans are logged, so a log that works is never quiet for long. */
const QUIET_TOO_LONG = 10 * MINUTE;

export interface ForeignReads extends ForeignLog {
  read: (slice: LogSlice, request: ReadLogRequest) => Promise<LoggedReads[]>;
  /** What the counts leave out. */
  caveat: () => Promise<Notice | null>;
}

export async function harvestReads(harvest: Harvest, foreign?: ForeignReads): Promise<Notice | null> {
  const { connectionId, snapshot, views } = harvest;
  const candidates = views.map((view) => ({ view, offer: offerOf(view, snapshot.definitions) }));
  const { cursor } = await loadStream(connectionId, 'reads');
  const before = await loadCountedViews(connectionId);
  const counted = new Map(
    candidates.map(({ view, offer }): [string, CountedView] => [
      view.id,
      {
        viewId: view.id,
        // An old view that has only now come into sight was left out of what has been counted.
        countedFrom: before.get(view.id)?.countedFrom ?? Math.max(view.definedAt, cursor ? reopensAt(cursor) : 0),
        lastReadAt: before.get(view.id)?.lastReadAt ?? null,
        downstream: view.downstream,
        missesUnknown: offer.known ? null : offer.reason,
      },
    ]),
  );
  await saveCountedViews(connectionId, before, counted);
  if (views.length === 0) return clearNotice(connectionId, 'reads');
  const read = foreign?.read ?? ((slice, request) => readReadLog(harvest.warehouse, slice, request, snapshot.cluster));
  return harvestStream(harvest, {
    name: 'reads',
    source: READ_LOG,
    foreign,
    detailMs: MINUTES_KEPT,
    collect: async (plan) =>
      (await countReads(harvest, read, plan, candidates, counted)) ?? (await foreign?.caveat()) ?? null,
  });
}

async function countReads(
  { connectionId, snapshot, views, limits }: Harvest,
  readLog: ForeignReads['read'],
  plan: HarvestPlan,
  candidates: readonly Candidate[],
  counted: ReadonlyMap<string, CountedView>,
): Promise<Notice | null> {
  const countedFrom = new Map([...counted].map(([id, view]) => [id, view.countedFrom]));
  const logged = await readLog(plan, {
    served: views.flatMap(({ ref, target }) => (target ? [ref, target.ref] : [ref])),
    sources: views.flatMap(({ sources }) => sources.flatMap(namesOf)),
    cuts: unique(countedFrom.values()).filter((at) => plan.windows.some(({ from, to }) => at > from && at < to)),
    maxShapes: limits.maxShapes,
  });
  const classify = classifier(candidates, snapshot.definitions);
  const classified = logged.map((reads) => [reads, classify(reads)] as const);

  const read = new Map(counted);
  for (const [{ lastAt }, verdict] of classified) {
    for (const view of verdict.read.flatMap((id) => read.get(id) ?? [])) {
      read.set(view.viewId, { ...view, lastReadAt: Math.max(view.lastReadAt ?? 0, lastAt) });
    }
  }
  await saveShapes(
    connectionId,
    classified.flatMap(([reads, { missed }]) => (missed.length > 0 ? reads : [])),
  );
  await saveBuckets(connectionId, plan, tallyReads(classified, countedFrom, plan), [TOTAL, ...counted.keys()]);
  await saveCountedViews(connectionId, counted, read);
  return quietNotice(plan, snapshot.now) ?? skippedNotice(logged, limits.maxShapes);
}

export function saveBuckets(connectionId: string, plan: HarvestPlan, buckets: Bucket[], ids: string[]): Promise<void> {
  const rows = buckets.map((bucket) => ({ ...bucket, connectionId, startAt: new Date(bucket.startAt) }));
  const byView = groupBy(rows, ({ viewId }) => viewId);
  const OR = plan.windows.map(({ from, to }) => ({ startAt: during(from, to) }));
  return replaceRows(
    ids.map((id) => [id, byView.get(id) ?? []] as const),
    {
      remove: (tx, batch) => tx.usageBucket.deleteMany({ where: { connectionId, viewId: { in: batch }, OR } }),
      create: (tx, data) => tx.usageBucket.createMany({ data }),
    },
  );
}

async function saveShapes(connectionId: string, missed: readonly LoggedReads[]): Promise<void> {
  const seen = missed.flatMap(({ shape, lastAt }) => (shape ? { ...shape, lastAt } : []));
  const newest = new Map(seen.sort((a, b) => a.lastAt - b.lastAt).map((shape) => [shape.hash, shape]));
  for (const batch of chunk([...newest.values()], 300)) {
    const where = { connectionId, shape: { in: batch.map(({ hash }) => hash) } };
    const stored = await store().queryShape.findMany({ where, select: { shape: true, lastSeenAt: true } });
    const storedAt = new Map(stored.map(({ shape, lastSeenAt }) => [shape, lastSeenAt.getTime()]));
    const rows = batch
      .filter(({ hash, lastAt }) => lastAt > (storedAt.get(hash) ?? 0))
      .map(({ hash, text, lastAt }) => ({
        connectionId,
        shape: hash,
        sql: maskLiterals(text),
        lastSeenAt: new Date(lastAt),
      }));
    await replaceRows(
      groupBy(rows, ({ shape }) => shape),
      {
        remove: (tx, shapes) => tx.queryShape.deleteMany({ where: { connectionId, shape: { in: shapes } } }),
        create: (tx, data) => tx.queryShape.createMany({ data }),
      },
    );
  }
}

function quietNotice({ next }: HarvestPlan, now: number): Notice | null {
  if (next.quietSince === null || now - next.quietSince < QUIET_TOO_LONG) return null;
  return {
    code: 'query-log-quiet',
    message: `system.query_log has had no new row since ${new Date(next.until).toISOString()}, not even for Viewkeeper's scans. Usage after that is unknown.`,
    remedy: "Check that the server's configuration still has a query_log section, and that log_queries is 1.",
  };
}

function skippedNotice(logged: readonly LoggedReads[], maxShapes: number): Notice | null {
  const skipped = sumBy(
    logged.flatMap((reads) => (reads.skipped ? reads.slots : [])),
    ({ count }) => count,
  );
  if (skipped === 0) return null;
  return {
    code: 'query-log-too-varied',
    message: `The sources were read by more than ${maxShapes} query shapes. The rarest ${skipped} queries were not examined, so misses may be undercounted.`,
    remedy: 'Hits are still exact. Watching fewer databases leaves fewer shapes to examine.',
  };
}
