import type { ManagedDefinition } from '@/lib/catalog/build-catalog';
import type { Schedule } from '@/lib/catalog/view';
import { getConnection } from '@/lib/connections/connections';
import { DAY_SECONDS } from '@/lib/core/time';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import { maxWaitSecondsOf, nextTurn } from '@/lib/refresh/due';
import { tablesOf, type ManagedView } from '@/lib/refresh/managed-views';
import { policyInWords } from '@/lib/refresh/policy-words';
import { loadQueueState } from '@/lib/refresh/queue-state';
import type { RefreshPolicy } from '@/lib/refresh/schema';
import { selectOf } from '@/lib/refresh/spec';
import { vouchFor } from '@/lib/refresh/vouching';
import { placesOf, viewWaitOf } from '@/lib/refresh/waits';
import { longestClosedSeconds, nextOpen } from '@/lib/refresh/windows';
import { laidOut } from '@/lib/sql/lay-out';
import { maskSecrets } from '@/lib/sql/mask';
import { display } from '@/lib/sql/template';
import { writtenSelects } from '@/lib/sql-views/written';
import { store } from '@/lib/store/store';
import { loadMisfits } from './health/misfits';
import type { ManagedInput } from './survey-input';

/** Half the default target lag of a view without a period. */
const PROMPT_SECONDS = 150;
/** Enough turns of a cron pattern to meet the longest wait of a week of daily runs. */
const TURNS_SAMPLED = 8;

export async function loadManaged(connectionId: string): Promise<ManagedInput[]> {
  const inputs: ManagedInput[] = [];
  const state = await loadQueueState(await getConnection(connectionId));
  const places = placesOf(state);
  const written = await writtenSelects(connectionId);
  const misfits = await loadMisfits(connectionId);
  for (const view of [...state.views.values()].filter(({ replacesKey }) => replacesKey === null)) {
    const wait = viewWaitOf(view, places, state);
    const isStopped = view.pausedAt !== null || view.haltedAt !== null;
    const newest = (statuses: string[]): Promise<{ error: string | null } | null> =>
      store().run.findFirst({
        where: { managedViewKey: view.key, backfillId: null, status: { in: statuses } },
        orderBy: { id: 'desc' },
      });
    const failed = view.failures > 0 ? await newest(['failed']) : null;
    inputs.push({
      definition: definitionOf(view, written.get(view.key)),
      tables: tablesOf(view),
      vouch: (live: LiveFingerprints) => vouchFor(view, live),
      misfit: misfits.get(view.key),
      built: view.refreshedAt !== null,
      error: failed && (failed.error ?? 'No error was recorded'),
      haltedAfter: view.haltedAt && view.strikes,
      paused: view.pausedAt !== null,
      delay: wait?.code === 'quiet' ? null : (wait?.message ?? null),
      running: (await store().run.count({ where: { connectionId, viewId: view.id, status: 'running' } })) > 0,
      nextRunAt: view.dueAt && !isStopped ? nextOpen(view.refresh, view.dueAt.getTime()) : null,
      targetLagSeconds: view.targetLagSeconds ?? (view.refresh.mode === 'manual' ? DAY_SECONDS : null),
    });
  }
  return inputs;
}

function definitionOf({ table, key, spec, refresh, createdAt }: ManagedView, written?: string): ManagedDefinition {
  return {
    table,
    key,
    select: maskSecrets(written ?? laidOut(display(selectOf(spec)))),
    definedAt: createdAt.getTime(),
    alignedSource: spec.alignedSource,
    otherSources: [...spec.otherSources, ...(spec.layout === 'keyed' ? spec.ignoredSources : [])],
    schedule: scheduleOf(refresh, createdAt.getTime()),
  };
}

function scheduleOf(policy: RefreshPolicy, from: number): Schedule {
  return { words: policyInWords(policy), periodSeconds: policy.mode === 'manual' ? null : periodOf(policy, from) };
}

/** The longest that the policy itself keeps a change waiting; null if that is too short to matter for a target lag. */
function periodOf(policy: RefreshPolicy, from: number): number | null {
  const closed = longestClosedSeconds(policy);
  if (policy.mode === 'onChange') {
    const longest = closed + Math.max(maxWaitSecondsOf(policy, null), policy.minIntervalSeconds ?? 0);
    return longest > PROMPT_SECONDS ? longest : null;
  }
  let turn = nextTurn(policy, from)?.getTime() ?? from;
  let period = 0;
  for (let i = 0; i < TURNS_SAMPLED; i++) {
    const next = nextTurn(policy, turn)?.getTime() ?? turn;
    period = Math.max(period, (next - turn) / 1000);
    turn = next;
  }
  return Math.max(period, closed);
}
