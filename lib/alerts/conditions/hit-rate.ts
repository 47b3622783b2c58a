import { DAY, HOUR } from '@/lib/core/time';
import { TREND_HOLD_MS, type Baseline, type Sighting } from './condition';

/** The first of these that has enough queries is judged, against the week before it. */
export const RECENT_SPANS = [HOUR, DAY];
export const BASELINE_MS = 7 * DAY;
export const LEAST_RECENT = 50;

const LEAST_EARLIER = 200;
const FALL_POINTS = 20;
const RECOVERED_POINTS = 10;

export interface Hits {
  hits: number;
  misses: number;
}

export interface HitHistory {
  kind: 'chartHitRate' | 'viewHitRate';
  /** A dataset, or the connection. */
  subject: string;
  spanMs: number;
  recent: Hits;
  /** Of the week before the span, or before the open alert. */
  earlier: Hits | Baseline;
  isOpen: boolean;
}

const WORDS = {
  chartHitRate: {
    answerers: 'Rollups',
    queries: 'its chart queries',
    nextStep: "See why its charts miss under Reports, and check its rollups' health.",
  },
  viewHitRate: {
    answerers: 'Views',
    queries: 'the queries that they could have',
    nextStep: "Find the views with new misses on the Overview. Each one's Usage tab lists the queries.",
  },
};

export function hitRateSighting({ kind, subject, spanMs, recent, earlier, isOpen }: HitHistory): Sighting | null {
  const baseline = { hits: 0, misses: 0, ...earlier };
  if (totalOf(recent) < LEAST_RECENT || totalOf(baseline) < LEAST_EARLIER) return null;
  const [now, before] = [percentOf(recent), percentOf(baseline)];
  if (before - now < (isOpen ? RECOVERED_POINTS : FALL_POINTS)) return 'recovered';
  const { answerers, queries, nextStep } = WORDS[kind];
  return {
    kind,
    subject,
    dataset: kind === 'chartHitRate' ? subject : undefined,
    reason: `${answerers} answered ${now}% of ${queries} in the last ${spanMs === HOUR ? 'hour' : 'day'} (${shareOf(recent)}), against ${before}% (${shareOf(baseline)}) in the week before the fall.`,
    nextStep,
    holdMs: TREND_HOLD_MS,
    baseline,
  };
}

export function totalOf({ hits, misses }: Hits): number {
  return hits + misses;
}

function percentOf(counts: Hits): number {
  return Math.round((100 * counts.hits) / totalOf(counts));
}

function shareOf(counts: Hits): string {
  return `${counts.hits.toLocaleString('en')} of ${totalOf(counts).toLocaleString('en')}`;
}
