import { getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import { digest } from '@/lib/core/digest';
import { isCodedError } from '@/lib/core/errors';
import { MINUTE } from '@/lib/core/time';
import type { Query } from '@/lib/datasets/query-schema';
import { logNotice } from '@/lib/engines/clickhouse/logs/log-access';
import { countOutsideReads } from '@/lib/engines/clickhouse/logs/outside-reads';
import { readSection } from '@/lib/engines/clickhouse/section';
import { loadCounted } from '@/lib/monitor/usage/coverage';
import type { SavedRollup } from '@/lib/rollups/schema';
import { probe, rollupLatency, sourceLatency } from './measure';
import { coveringRollups, inLabels, type Shelf } from './shelf';
import { NOT_BEGUN, type Progress, type StoredItem } from './stored';

export type Step = Pick<StoredItem, 'progress' | 'dueAt'>;

interface Subject {
  query: Query;
  isPasted: boolean;
  shelf: Shelf;
  now: number;
  signal?: AbortSignal;
}

const SOON_MS = 5000;
/** After a probe that cost a run on the source. */
const LATER_MS = 15 * MINUTE;
/** A query reaches query_log some time after it ends. */
const LOG_DELAY_MS = 10 * MINUTE;

/** Where a chart stands now. The warehouse is asked only when a definition or a build has changed, or a retry is due. */
export async function advance(was: Step, subject: Subject): Promise<Step> {
  const { query, isPasted, shelf, now } = subject;
  const covering = coveringRollups(shelf, query, now);
  const states = covering.map(({ name, version, routed, build }) => [name, version, routed, build.state]);
  const stamp = digest([query, shelf.savedAt, states]);
  if (stamp === was.progress.stamp && (was.dueAt?.getTime() ?? Infinity) > now) return was;

  const unbuilt = { ...NOT_BEGUN, before: was.progress.before, stamp, ...buildOf(covering) };
  const built = covering.filter(({ build }) => build.state === 'ready');
  const rollup = built.find(({ name }) => name === was.progress.rollup) ?? built[0];
  if (!rollup) return { progress: unbuilt, dueAt: null };
  const isHandedOver = was.progress.state === 'ready' && was.progress.rollup === rollup.name;
  const kept = isHandedOver ? { ...was.progress, stamp } : unbuilt;
  try {
    if ((await getConnection(rollup.connection)).paused) {
      return retry(kept, 'The connection is paused, so the rollup is not being checked.', now + SOON_MS);
    }
    if (isHandedOver) return await awaitRead(kept, rollup);
    const step = await measure(unbuilt, rollup, subject);
    if (!isPasted) return step;
    // Its SQL reads the table directly, whatever the router makes of the rollup.
    const progress = { ...step.progress, state: 'ready', rollup: rollup.name, problem: null } as const;
    return { progress: { ...progress, unreadSince: Date.now() }, dueAt: new Date(now) };
  } catch (error) {
    if (!isCodedError(error) || subject.signal?.aborted) throw error;
    return retry(kept, `The rollup could not be checked: ${error.message}`, now + MINUTE);
  }
}

function retry(progress: Progress, problem: string, at: number): Step {
  return { progress: { ...progress, problem }, dueAt: new Date(at) };
}

function buildOf(covering: readonly SavedRollup[]): Partial<Progress> {
  const building = covering.find(({ build }) => build.state === 'queued' || build.state === 'building');
  if (building) return { state: 'building', rollup: building.name };
  const failed = covering.find(({ build }) => build.state === 'failed');
  return failed ? { state: 'failed', rollup: failed.name, problem: failed.build.error } : {};
}

async function measure(missed: Progress, built: SavedRollup, { query, shelf, now, signal }: Subject): Promise<Step> {
  const run = await probe(query, signal);
  if (!run.hits) {
    const dueAt = now + (run.ran ? LATER_MS : SOON_MS);
    if (missed.state !== 'waiting') return { progress: missed, dueAt: new Date(dueAt) };
    const reasons = run.candidates.find(({ rollup }) => rollup === built.name)?.reasons ?? [];
    const why = reasons.map((reason) => inLabels(shelf.model, reason));
    return retry(missed, [`The rollup "${built.name}" covers it, but does not answer.`, ...why].join(' '), dueAt);
  }
  const after = await rollupLatency(query, run.ms, signal);
  const before = missed.before ?? (await sourceLatency(query, shelf.savedAt, signal));
  return { progress: { ...missed, state: 'hit', rollup: run.rollup, problem: null, before, after }, dueAt: null };
}

async function awaitRead(ready: Progress, rollup: SavedRollup): Promise<Step> {
  const connection = await getConnection(rollup.connection);
  const warehouse = await warehouseOf(connection);
  const now = Date.now();
  const since = ready.unreadSince ?? now;
  const reads = await readSection(
    () => countOutsideReads(warehouse, { database: connection.ownDatabase, name: rollup.name }, now - since),
    (error) => logNotice('query_log', error, warehouse.username, 'So the request cannot close itself.'),
  );
  const dueAt = new Date(now + (now - since < LOG_DELAY_MS ? SOON_MS : MINUTE));
  const progress = { ...ready, problem: null, logNotice: null };
  if (!reads.ok) return { progress: { ...progress, logNotice: reads.notice }, dueAt };
  if (reads.value > 0) return { progress: { ...progress, state: 'hit' }, dueAt: null };
  // A log that was turned off keeps its table, and only the monitor sees that it has stopped growing.
  const { notice } = await loadCounted(connection.id);
  const quiet = notice?.code === 'query-log-quiet' ? notice : null;
  return { progress: { ...progress, logNotice: quiet, unreadSince: Math.max(since, now - LOG_DELAY_MS) }, dueAt };
}
