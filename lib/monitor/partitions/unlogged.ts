import type { Evidence } from '../read-evidence';
import { LOG_FLUSH_MS, SECOND_END } from './change';
import type { DiffContext } from './diffs';
import { followedSources } from './track';

/**
 * The parts do not show a drop from before the first scan, nor tell an insert from an ATTACH or from one that failed in
 * the view. These are the times from which a log that is not yet written may hold such a thing. Pure.
 */
export function unloggedTimes(context: DiffContext, { partLog, pushes, notices }: Evidence): number[] {
  const { view, tracking, observations, now } = context;
  if (!partLog || view.kind === 'managed') return [];
  const isRecent = (time: number): boolean => now - time < LOG_FLUSH_MS;
  const { writtenUntil } = partLog;
  const times = isRecent(tracking.followedAt) && writtenUntil < tracking.followedAt ? [writtenUntil] : [];

  const trigger = followedSources(view).find(({ role }) => role === 'trigger');
  const source = trigger && observations.get(trigger.id)?.source;
  if (!source?.log) return times;
  // The log's table is created with its first row.
  const logsPushes = pushes !== null || notices.some(({ code }) => code === 'query-views-log-off');
  const push = pushes?.get(view.id);
  const pushedAt = Math.max(tracking.start.latest, push?.lastSuccessAt ?? 0, push?.lastFailureAt ?? 0);
  for (const { id, modifiedAt, fingerprint } of source.live.partitions.values()) {
    if (!isRecent(modifiedAt + SECOND_END)) continue;
    const events = source.log.events.get(id) ?? [];
    if (!events.some(({ lastBlock }) => lastBlock >= fingerprint.maxBlock)) times.push(writtenUntil);
    const isUnpushed = events.some(({ kind, lastAt }) => kind === 'insert' && Math.floor(lastAt) > pushedAt);
    if (logsPushes && isUnpushed) times.push(pushedAt);
  }
  return times;
}
