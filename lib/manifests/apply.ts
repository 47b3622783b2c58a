import { noteAudit } from '@/lib/audit/trail';
import { counted } from '@/lib/core/words';
import { forecast } from './forecast';
import { planApply, type Step } from './plan';
import type { ApplyInput, Change, Outcome } from './schema';
import type { Caller } from './state';
import { toDocument } from './to-document';
import { writePlan } from './write';

export async function applyManifest({ documents, confirm }: ApplyInput, caller: Caller): Promise<Outcome> {
  noteAudit({ object: counted(documents.length, 'document') });
  const plan = await planApply(documents, caller, confirm);
  if (plan.problems.length > 0) return refused({ problems: plan.problems, notes: [] });
  const expected = await forecast(plan);
  const written = confirm ? await writePlan(plan, caller) : null;
  if (written?.problems.length) return refused(written);
  return {
    applied: confirm,
    problems: [],
    changes: plan.steps.map(changeOf),
    ...expected,
    notes: [...expected.notes, ...(written?.notes ?? [])],
  };
}

function refused({ problems, notes }: Pick<Outcome, 'problems' | 'notes'>): Outcome {
  noteAudit({
    failure: [`${counted(problems.length, 'problem')}, the first: ${problems[0]?.message}`, ...notes].join(' '),
  });
  return { applied: false, problems, changes: [], impact: { charts: [], rollups: [] }, notes };
}

function changeOf({ definition, stored, action, table }: Step): Change {
  return {
    kind: definition.kind,
    name: definition.name,
    ...(definition.kind === 'sqlView' && { connection: definition.body.connection }),
    action,
    build: table?.build ?? null,
    ...(stored && action === 'changed' && { before: toDocument(stored.definition), after: toDocument(definition) }),
  };
}
