import { MINUTE } from '@/lib/core/time';
import type { AlertKind, Ending } from '../schema';

/** How often silence, slowness and hit rates are judged. */
export const TREND_INTERVAL_MS = 5 * MINUTE;
/** So that a trend fires when it is seen for the second time. */
export const TREND_HOLD_MS = TREND_INTERVAL_MS;

/** What is usual for a view's runs, or for a hit rate. */
export type Baseline = Record<string, number>;

export interface Condition {
  kind: AlertKind;
  subject: string;
  viewId?: string;
  dataset?: string;
  reason: string;
  nextStep: string | null;
  /** How long it must last before it fires. */
  holdMs: number;
  /** The keys of the alerts that would explain it, the likeliest first. */
  causes?: readonly string[];
  baseline?: Baseline;
}

/** A trouble, or why there is none. What cannot be told has no sighting, which leaves its alert as it is. */
export type Sighting = Condition | Ending;

/** By key. */
export type Sightings = Map<string, Sighting>;

/** An alert's key outlasts a change of kind, so a stale view that begins to fail keeps its alert. */
export function keyOf(
  watched: 'connection' | 'node' | 'health' | 'silent' | 'slow' | 'chartHitRate' | 'viewHitRate',
  subject: string,
): string {
  return `${watched}:${subject}`;
}
