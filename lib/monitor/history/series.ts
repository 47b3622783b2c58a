import { sumBy } from '@/lib/core/collections';
import { HEALTHS, type Health } from '../schema';

// Times are epoch milliseconds by Viewkeeper's clock. Everything here is pure.

const STEPS_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 21_600, 43_200, 86_400];
const MAX_POINTS = 150;

export interface Interval {
  from: number;
  to: number;
}

export interface Sample {
  at: number;
  /** Null once the view is gone. */
  health: Health | null;
  reason: string;
  lagSeconds: number | null;
  growing: boolean;
}

export interface Span extends Interval {
  withinTarget: number | null;
}

export interface Steps extends Interval {
  stepSeconds: number;
  starts: number[];
}

/** Even steps on round times, so that a chart does not shift from one answer to the next. */
export function stepsOver({ from, to }: Interval): Steps {
  const wanted = (to - from) / 1000 / MAX_POINTS;
  const stepSeconds = STEPS_SECONDS.find((seconds) => seconds >= wanted) ?? Math.ceil(wanted / 86_400) * 86_400;
  const step = stepSeconds * 1000;
  const first = from - (from % step);
  const starts = Array.from({ length: Math.floor((to - first) / step) + 1 }, (_, i) => first + i * step);
  return { from: first, to, stepSeconds, starts };
}

/** The spans within each step, cut to it. A span may be a single instant. */
function spansByStep(spans: readonly Span[], { from, starts, stepSeconds }: Steps): Span[][] {
  const step = stepSeconds * 1000;
  const cut = starts.map((): Span[] => []);
  for (const span of spans) {
    for (
      let i = Math.max(0, Math.floor((span.from - from) / step));
      i < starts.length && from + i * step <= span.to;
      i++
    ) {
      cut[i]?.push({
        ...span,
        from: Math.max(span.from, from + i * step),
        to: Math.min(span.to, from + (i + 1) * step - 1),
      });
    }
  }
  return cut;
}

export function averageShare(spans: readonly Span[]): number | null {
  const known = spans.filter(({ withinTarget }) => withinTarget !== null);
  const weight = ({ from, to }: Span): number => to - from + 1;
  return known.length === 0
    ? null
    : sumBy(known, (span) => weight(span) * (span.withinTarget ?? 0)) / sumBy(known, weight);
}

export function sharesByStep(spans: readonly Span[], steps: Steps): (number | null)[] {
  return spansByStep(spans, steps).map(averageShare);
}

export type Worst = Omit<Sample, 'at' | 'growing'>;

/** The worst health and the highest lag in an interval. `samples` are oldest first, and each holds until the next. */
export function worstOf(samples: readonly Sample[], { from, to }: Interval): Worst {
  const worst: Worst = { health: null, reason: '', lagSeconds: null };
  samples.forEach(({ at, health, reason, lagSeconds, growing }, i) => {
    const end = samples[i + 1]?.at ?? Infinity;
    if (at > to || end <= from || health === null) return;
    if (worst.health === null || HEALTHS.indexOf(health) < HEALTHS.indexOf(worst.health))
      Object.assign(worst, { health, reason });
    const grown = growing ? Math.round((Math.min(end, to) - at) / 1000) : 0;
    if (lagSeconds !== null) worst.lagSeconds = Math.max(worst.lagSeconds ?? 0, lagSeconds + grown);
  });
  return worst;
}

/** A step in which nothing was scanned has neither health nor lag. */
export function worstByStep(samples: readonly Sample[], spans: readonly Span[], steps: Steps): Worst[] {
  return spansByStep(spans, steps).map((scanned) => {
    const [first, last] = [scanned[0], scanned.at(-1)];
    return worstOf(first && last ? samples : [], { from: first?.from ?? 0, to: last?.to ?? 0 });
  });
}
