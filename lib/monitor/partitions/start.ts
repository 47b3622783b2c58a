import type { CatalogView } from '@/lib/catalog/view';
import type { StartRequest } from '@/lib/engines/clickhouse/view-queries';
import type { Snapshot } from '@/lib/engines/snapshot';
import { LOG_OVERLAP_MS, SECOND_END, type Moment } from './change';

/** A view has what its sources held at this moment: its last good refresh began, or, if incremental, it was created. */
export interface Start extends Moment {
  /** The time as the server reports it, cut to the second. Null if it reports none. */
  reported: number | null;
  /** Tells apart two refreshes that began in one second. */
  run?: string;
}

/** That of a view created empty, until its first run. */
export const NEVER: Start = { earliest: 0, latest: 0, reported: null };

export function isNever({ latest }: Start): boolean {
  return latest === NEVER.latest;
}

export function startOf(view: CatalogView, snapshot: Snapshot, known: Start | undefined): Start {
  const second = (at: number): Start => ({ earliest: at, latest: at + SECOND_END, reported: at });
  if (view.kind !== 'refreshable') return known ?? second(view.definedAt);
  const status = snapshot.refreshes?.get(view.id);
  if (status?.lastSuccessAt) {
    // A refresh that replaces the rows swaps another table in.
    const run = `${status.lastSuccessDurationMs} ${view.target?.table?.uuid}`;
    const start = { ...second(status.lastSuccessAt), run };
    if (known?.reported !== start.reported) return start;
    if (known.run === run) return known;
    return known.latest + 1 <= start.latest ? { ...start, earliest: known.latest + 1 } : { ...known, run };
  }
  // The server's start is good to a second or two.
  if (status && view.definedAt >= snapshot.startedAt - 2000 && (!known || isNever(known))) return NEVER;
  // A restart makes the server forget its runs, so there may have been more until then.
  if (status && known?.reported === null && known.latest <= snapshot.startedAt + 2000 && !isNever(known)) return known;
  const earliest = known?.earliest ?? 0;
  return { earliest, latest: Math.max(earliest, status ? snapshot.startedAt : snapshot.now), reported: null };
}

/** Asks for the exact time of a start that is new, or so recent that query_log may have more to say. */
export function exactStartRequest(
  view: CatalogView,
  snapshot: Snapshot,
  start: Start,
  lastScan: { start: Start; readAt: number } | null,
): StartRequest | null {
  if (start.reported === null || view.kind === 'managed') return null;
  const durationMs = snapshot.refreshes?.get(view.id)?.lastSuccessDurationMs ?? 0;
  const isOld = lastScan?.start === start && start.reported + durationMs < lastScan.readAt - LOG_OVERLAP_MS;
  if (isOld) return null;
  const request = { view: view.ref, at: start.reported };
  return view.kind === 'refreshable'
    ? { ...request, of: 'refresh', notBefore: start.earliest, durationMs }
    : { ...request, of: 'creation' };
}
