import type { ManagedDefinition } from '@/lib/catalog/build-catalog';
import type { Schedule } from '@/lib/catalog/view';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import { nextTurn } from '@/lib/refresh/due';
import { listManagedViews, tablesOf, type ManagedView } from '@/lib/refresh/managed-views';
import type { RefreshPolicy } from '@/lib/refresh/schema';
import { selectOf } from '@/lib/refresh/spec';
import { vouchFor } from '@/lib/refresh/vouching';
import { maskSecrets } from '@/lib/sql/mask';
import { display } from '@/lib/sql/template';
import { store } from '@/lib/store/store';
import { inWords } from './health/words';
import type { ManagedInput } from './survey-input';

const DAY_SECONDS = 86_400;
/** Enough turns of a cron pattern to meet the longest wait of a week of daily runs. */
const TURNS_SAMPLED = 8;

export async function loadManaged(connectionId: string): Promise<ManagedInput[]> {
  const inputs: ManagedInput[] = [];
  for (const view of await listManagedViews(connectionId)) {
    const newest = (statuses: string[]): Promise<{ error: string | null } | null> =>
      store().run.findFirst({ where: { managedViewKey: view.key, status: { in: statuses } }, orderBy: { id: 'desc' } });
    const failed = view.failures > 0 ? await newest(['failed']) : null;
    inputs.push({
      definition: definitionOf(view),
      tables: tablesOf(view),
      vouch: (live: LiveFingerprints) => vouchFor(view, live),
      built: view.refreshedAt !== null,
      error: failed && (failed.error ?? 'No error was recorded'),
      running: (await store().run.count({ where: { connectionId, viewId: view.id, status: 'running' } })) > 0,
      nextRunAt: view.dueAt?.getTime() ?? null,
      targetLagSeconds: view.targetLagSeconds ?? (view.refresh.mode === 'manual' ? DAY_SECONDS : null),
    });
  }
  return inputs;
}

function definitionOf({ table, key, spec, refresh, createdAt }: ManagedView): ManagedDefinition {
  return {
    table,
    key,
    select: maskSecrets(display(selectOf(spec))),
    definedAt: createdAt.getTime(),
    alignedSource: spec.alignedSource,
    otherSources: spec.otherSources,
    schedule: scheduleOf(refresh, createdAt.getTime()),
  };
}

function scheduleOf(policy: RefreshPolicy, from: number): Schedule {
  if (policy.mode === 'onChange') return { words: 'when a source changes', periodSeconds: null };
  if (policy.mode === 'manual') return { words: 'on request', periodSeconds: null };
  let turn = nextTurn(policy, from)?.getTime() ?? from;
  let periodSeconds = 0;
  for (let i = 0; i < TURNS_SAMPLED; i++) {
    const next = nextTurn(policy, turn)?.getTime() ?? turn;
    periodSeconds = Math.max(periodSeconds, (next - turn) / 1000);
    turn = next;
  }
  return {
    words: policy.cron === undefined ? `every ${inWords(periodSeconds)}` : `cron ${policy.cron}, UTC`,
    periodSeconds,
  };
}
