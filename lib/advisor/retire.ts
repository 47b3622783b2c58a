import { groupBy, sumBy } from '@/lib/core/collections';
import { digest } from '@/lib/core/digest';
import { DAY_SECONDS } from '@/lib/core/time';
import { counted, inWords } from '@/lib/core/words';
import { shapeOf } from '@/lib/reports/shape';
import type { Retirement } from './schema';
import type { Asked } from './workload';

/** A monthly report must have had its turn. */
const UNREAD_SECONDS = 31 * DAY_SECONDS;
/** A whole week, since weekdays differ, to within a restart or two. */
const COSTED_SECONDS = 6.5 * DAY_SECONDS;
/** The saving is an estimate, so the cost has to be well above it. */
const COST_MARGIN = 2;

export interface ViewFacts extends Pick<Retirement, 'view' | 'dataset' | 'rows' | 'bytes' | 'refreshMsPerDay' | 'sql'> {
  /** The views that read it or wait for it. */
  dependents: readonly string[];
  /** A dataset reads it, or a proposal builds on it. */
  isNeeded: boolean;
  /** Set if neither it nor anything downstream was read for as long as there is a log. */
  unread: { observedSeconds: number; lastReadAt: string | null } | null;
  /** Set for a rollup that only charts read, and whose charts all have a measured time on the source. */
  routed: { observedSeconds: number; reads: number; savedMsPerDay: number } | null;
}

type Timed = Pick<Asked, 'query' | 'at' | 'totalMs'>;

/** Milliseconds a day, against the same query on the source, as reports take it. Null if a hit has no such run. */
export function measuredSaving(
  hits: readonly (Timed & Pick<Asked, 'perDay'>)[],
  onSource: readonly Timed[],
): number | null {
  const baselines = groupBy(onSource, ({ query, at }) => shapeOf(query, at));
  let saved = 0;
  for (const { query, at, totalMs, perDay } of hits) {
    const runs = baselines.get(shapeOf(query, at));
    if (!runs) return null;
    saved += (sumBy(runs, (run) => run.totalMs) / runs.length - totalMs) * perDay;
  }
  return saved;
}

type Case = Pick<Retirement, 'cause' | 'observedSeconds' | 'lastReadAt' | 'reads' | 'savedMsPerDay'>;

function caseAgainst({ unread, routed, refreshMsPerDay }: ViewFacts): Case | null {
  if (unread && unread.observedSeconds >= UNREAD_SECONDS)
    return { cause: 'unread', ...unread, reads: 0, savedMsPerDay: 0 };
  if (!routed || routed.observedSeconds < COSTED_SECONDS) return null;
  const isCostly = (refreshMsPerDay ?? 0) > COST_MARGIN * Math.max(0, routed.savedMsPerDay);
  return isCostly ? { cause: 'costly', ...routed, lastReadAt: null } : null;
}

/** A view goes only if all that depends on it goes too. Dependents come first, which is the order to drop them in. */
export function proposeRetirements(views: readonly ViewFacts[], dismissed: ReadonlySet<string>): Retirement[] {
  const retired = new Map<string, Retirement>();
  for (let before = -1; retired.size > before;) {
    before = retired.size;
    for (const facts of views) {
      const { view, dataset, rows, bytes, refreshMsPerDay, sql, dependents, isNeeded } = facts;
      const found = isNeeded || !dependents.every((id) => retired.has(id)) ? null : caseAgainst(facts);
      const id = digest(['retire', view]);
      if (found && !dismissed.has(id))
        retired.set(view, { id, kind: 'retire', view, dataset, rows, bytes, refreshMsPerDay, sql, ...found });
    }
  }
  return [...retired.values()];
}

/** Why views that look unused are not proposed yet; null if there are none. */
export function tooEarlyNote(views: readonly ViewFacts[]): string | null {
  const spans = views.flatMap(({ unread }) => unread?.observedSeconds ?? []).filter((span) => span < UNREAD_SECONDS);
  if (spans.length === 0) return null;
  return `${counted(spans.length, 'view')} had no read, but in at most ${inWords(Math.max(...spans))} of query_log. Retiring one takes ${inWords(UNREAD_SECONDS)} without a read.`;
}
