import { SECOND } from '@/lib/core/time';
import type { RefreshStatus, Server } from '@/lib/engines/snapshot';
import type { RunStatus } from './schema';

// system.view_refreshes shows a refresh at once, with no query id and with times cut to the second. query_log shows
// it some seconds later, if at all. So a refresh is stored as it is seen, and gives way to its logged twin.

export interface Refresh {
  status: RunStatus;
  startedAt: number;
  durationMs: number | null;
}

export interface SeenRefresh extends Refresh {
  error?: string | null;
  progress?: number | null;
  readRows?: number | null;
  writtenRows?: number | null;
}

/** What is stored for one view. */
export interface KnownRefreshes {
  running: Refresh | null;
  lastSuccess: Refresh | null;
  /** Failed or cancelled. */
  lastFailure: (Refresh & { logged: boolean }) | null;
}

/** A failure is logged before its temporary table is dropped, and shown after. */
const CLEAN_UP = 5 * SECOND;
/** A refresh is dated when it falls due, and may then wait for a thread, which its duration leaves out. */
const QUEUED = 30 * SECOND;

/** A logged start is an end less a duration, each cut to the millisecond. */
const ROUNDING = 2;

const endOf = ({ startedAt, durationMs }: Refresh): number => startedAt + (durationMs ?? 0);

export function isTwin(seen: Refresh, logged: Refresh): boolean {
  if ((seen.status === 'succeeded') !== (logged.status === 'succeeded')) return false;
  if (seen.status === 'succeeded')
    return logged.startedAt >= seen.startedAt - ROUNDING && logged.startedAt < endOf(seen) + QUEUED;
  return endOf(logged) >= endOf(seen) - CLEAN_UP && endOf(logged) < endOf(seen) + SECOND;
}

/** The refreshes that a view's state shows and the store lacks. Whatever was stored as running is to be replaced. */
export function unseenRefreshes(state: RefreshStatus, known: KnownRefreshes, server: Server): SeenRefresh[] {
  const { running, lastSuccess, lastFailure } = known;
  const { lastSuccessAt, lastAttemptAt, progress, readRows, writtenRows } = state;
  const isRunning = state.state === 'running';
  const hasFailed = !isRunning && (state.error !== null || state.cancelled);
  const finished = [lastSuccess, lastFailure].filter((run) => run !== null);
  const unresolved = running && !finished.some((run) => endOf(run) >= running.startedAt) ? running : null;
  const interrupted =
    unresolved !== null &&
    unresolved.startedAt + SECOND <= server.startedAt &&
    ![lastSuccessAt, lastAttemptAt].includes(unresolved.startedAt);
  const unseen: SeenRefresh[] = [];

  if (interrupted) {
    unseen.push({
      ...unresolved,
      status: 'failed',
      error: 'ClickHouse restarted before this refresh was seen to end.',
    });
  }
  // Without a duration, the state dates a success by its end.
  const knownAt = lastSuccess && (state.lastSuccessDurationMs === null ? endOf(lastSuccess) : lastSuccess.startedAt);
  if (lastSuccessAt && (knownAt ?? 0) < lastSuccessAt - ROUNDING) {
    // The counters are those of the latest attempt.
    const counters = isRunning || hasFailed ? {} : { readRows, writtenRows };
    unseen.push({
      status: 'succeeded',
      startedAt: lastSuccessAt,
      durationMs: state.lastSuccessDurationMs,
      ...counters,
    });
  }
  if (!lastAttemptAt) return unseen;

  if (hasFailed && (!lastFailure || endOf(lastFailure) < lastAttemptAt - (lastFailure.logged ? CLEAN_UP : 0))) {
    // The state gives a failure's end alone. Its start is known only if a scan saw it running.
    const start =
      unresolved && !interrupted && unresolved.startedAt > (lastSuccessAt ?? 0) ? unresolved.startedAt : null;
    unseen.push({
      status: state.cancelled ? 'cancelled' : 'failed',
      startedAt: start ?? lastAttemptAt,
      durationMs: start === null ? null : lastAttemptAt - start,
      error: state.error,
      readRows,
      writtenRows,
    });
  }
  // The log is read after the state, and may already have this one's end.
  if (isRunning && !finished.some((run) => run.startedAt >= lastAttemptAt && endOf(run) >= server.now)) {
    unseen.push({ status: 'running', startedAt: lastAttemptAt, durationMs: null, progress, readRows, writtenRows });
  }
  return unseen;
}
