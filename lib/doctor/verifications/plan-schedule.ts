import { groupBy, sumBy, unique } from '@/lib/core/collections';
import { HOUR, MINUTE } from '@/lib/core/time';
import { feedsOf, suspectTargets, targetOf } from '@/lib/monitor/drift/targets';
import type { Memory, SeenView } from '@/lib/monitor/scan-memory';
import type { TargetVerdict, VerifyRun } from '@/lib/store/generated/client';
import { dayOf, hadItsShare } from './budget';
import type { ScheduleSettings } from './schema';

/** A partition can turn suspect again as fast as a table that its view joins is written. */
const SUSPECT_REST_MS = 15 * MINUTE;
const URGENCIES = ['suspect', 'new', 'old'] as const;

export type KnownVerdict = Pick<
  TargetVerdict,
  'target' | 'partitionId' | 'result' | 'triedAt' | 'misses' | 'replaced' | 'acceptedAt'
>;
export type PastRun = Pick<
  VerifyRun,
  'target' | 'trigger' | 'startedAt' | 'result' | 'whole' | 'matched' | 'drifted' | 'durationMs' | 'readBytes'
>;

export interface ScheduleState {
  settings: ScheduleSettings;
  memory: Pick<Memory, 'views' | 'partitions'>;
  verdicts: readonly KnownVerdict[];
  /** Newest first. */
  runs: readonly PastRun[];
  exempt: readonly string[];
  now: number;
}

export interface Job {
  viewId: string;
  urgency: (typeof URGENCIES)[number];
  /** Target partitions, in the order of their turns. */
  partitions: string[];
  /** It goes on to the other partitions, which is also how those that no source partition names are found. */
  thenRest: boolean;
}

interface Due {
  /** Null stands for the whole target. */
  partitionId: string | null;
  urgency: Job['urgency'];
  triedAt: number;
}

/** One job for each target that has something due, the most urgent first. Pure. */
export function planVerifications(state: ScheduleState): Job[] {
  const { settings, memory, now } = state;
  const exempt = new Set(state.exempt);
  const [verdicts, runs] = [groupBy(state.verdicts, (v) => v.target), groupBy(state.runs, (run) => run.target)];
  const targets = groupBy(memory.views.values(), ({ profile }) => targetOf(profile));
  const turns = [...targets].flatMap(([target, feeders]) => {
    const past = runs.get(target) ?? [];
    const isLeftOut = ({ profile, findings }: SeenView): boolean =>
      exempt.has(profile.id) || profile.kind === 'async' || findings.fault?.health === 'broken';
    if (feeders.some(isLeftOut) || isResting(past, state)) return [];
    const due = dueIn(feeders, verdicts.get(target) ?? [], past, state).sort(byTurn);
    const [first] = due;
    if (!first || !feeders[0]) return [];
    const taken = due.filter(({ urgency }) => urgency === first.urgency);
    const job: Job = {
      viewId: feeders[0].profile.id,
      urgency: first.urgency,
      partitions: taken.flatMap(({ partitionId }) => partitionId ?? []),
      thenRest: taken.some(({ partitionId }) => partitionId === null),
    };
    const today = past.filter(({ trigger, startedAt }) => trigger === 'schedule' && startedAt.getTime() >= dayOf(now));
    const spent = {
      seconds: sumBy(today, (run) => run.durationMs) / 1000,
      bytes: sumBy(today, (run) => run.readBytes),
    };
    return { job, first, goesLast: hadItsShare(settings, spent) };
  });
  return turns
    .sort((a, b) => Number(a.goesLast) - Number(b.goesLast) || byTurn(a.first, b.first))
    .map(({ job }) => job);
}

function byTurn(a: Due, b: Due): number {
  return URGENCIES.indexOf(a.urgency) - URGENCIES.indexOf(b.urgency) || a.triedAt - b.triedAt;
}

/** An hour after the first try that told nothing, and four times as long after each further one. */
function backoffMs(misses: number, { everyHours }: ScheduleSettings): number {
  return misses === 0 ? 0 : Math.min(4 ** (misses - 1), everyHours) * HOUR;
}

function isResting(runs: readonly PastRun[], { settings, now }: ScheduleState): boolean {
  const told = runs.findIndex(({ result, matched, drifted }) => result === 'match' || matched + drifted > 0);
  const misses = runs.slice(0, told < 0 ? undefined : told).filter(({ trigger }) => trigger === 'schedule');
  return now < (misses[0]?.startedAt.getTime() ?? 0) + backoffMs(misses.length, settings);
}

function dueIn(
  feeders: readonly SeenView[],
  verdicts: readonly KnownVerdict[],
  runs: readonly PastRun[],
  { settings, memory, now }: ScheduleState,
): Due[] {
  const periodMs = settings.everyHours * HOUR;
  const known = new Map(verdicts.map((verdict) => [verdict.partitionId, verdict]));
  const suspects = suspectTargets(feeders);
  const isDrifted = (verdict?: KnownVerdict): boolean =>
    verdict?.result === 'drift' && !verdict.replaced && verdict.acceptedAt === null;

  function dueOf(partitionId: string): Due | [] {
    const verdict = known.get(partitionId);
    const triedAt = verdict?.triedAt.getTime() ?? 0;
    const after = (restMs: number, urgency: Due['urgency']): Due | [] =>
      now - triedAt >= Math.max(restMs, backoffMs(verdict?.misses ?? 0, settings))
        ? { partitionId, urgency, triedAt }
        : [];
    if (suspects.has(partitionId) && !isDrifted(verdict)) return after(SUSPECT_REST_MS, 'suspect');
    return !verdict || verdict.result === 'unverifiable' ? after(0, 'new') : after(periodMs, 'old');
  }

  function wholeDue(): Due[] {
    const last = runs.find(({ whole, result }) => whole && result !== 'failed' && result !== 'unfinished');
    const triedAt = last?.startedAt.getTime() ?? 0;
    const due = (urgency: Due['urgency']): Due[] => [{ partitionId: null, urgency, triedAt }];
    // Only a match of the whole target clears a change that could be anywhere in it, and drift rules that out.
    if (suspects.has(null) && !verdicts.some(isDrifted) && now - triedAt >= SUSPECT_REST_MS) return due('suspect');
    if (triedAt === 0) return due('new');
    return now - triedAt >= periodMs ? due('old') : [];
  }

  const fed = feeders.flatMap(({ profile }) => feedsOf(profile, memory).map(({ feeds }) => feeds));
  const ids = unique([...suspects, ...fed, ...known.keys()]).filter((id) => id !== null);
  return [...ids.flatMap(dueOf), ...wholeDue()];
}
