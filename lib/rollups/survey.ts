import type { Model } from '@/lib/datasets/model';
import { settingsOf, type JoinedNode } from '@/lib/datasets/relation';
import type { ResolvedQuery } from '@/lib/datasets/resolve-query';
import type { BuildSpec } from '@/lib/refresh/spec-schema';
import { knownHolding, workOutHolding } from './holdings';
import { rowExpressions } from './layout';
import { matcherOf, type Cover } from './match';
import type { Observed } from './observe';
import { byRank, planRead, type ReadPlan } from './plan-read';
import { uniquenessOf, type Sight, type Uniqueness } from './prune';
import { isRepeatable } from './repeatable';
import type { Candidate, Reason } from './schema';

export interface Survey {
  /** The best first. */
  plans: ReadPlan[];
  rejected: Candidate[];
}

export function reason(code: Reason['code'], message: string): Reason {
  return { code, field: null, message };
}

const ROUTING_STOPPED = reason(
  'routing-stopped',
  'An engineer has stopped routing to the rollup. "Resume routing" on its page undoes that.',
);

/** Every rollup of the dataset gets a plan, or the reasons why it cannot answer. */
export async function survey(
  observed: Observed,
  query: ResolvedQuery,
  now: number,
  signal?: AbortSignal,
): Promise<Survey> {
  const plans: ReadPlan[] = [];
  const rejected: Candidate[] = [];
  const { sight } = observed;
  const { relation } = query.model;
  const matchOf = matcherOf(query, now);
  const obstacle = typeof sight === 'string' ? null : shiftingColumn(sight, query);
  const uniquenesses = new Map<JoinedNode, Uniqueness>();

  const judge = async ({ rollup, view }: Observed['rollups'][number], cover: Cover): Promise<ReadPlan | Reason> => {
    if (view?.specDigest !== rollup.specDigest) {
      return reason('not-built', 'The rollup was not saved completely. Save it again.');
    }
    if (typeof sight === 'string') {
      return reason('freshness-unknown', `The state of its tables could not be read: ${sight}`);
    }
    if (obstacle) return obstacle;
    if (readsViewsOtherwise(view.spec, query.model)) {
      const message =
        'The dataset gained or lost its LEFT joins, which changes what the joins inside its views give. Save the rollup again.';
      return reason('join-differs', message);
    }
    for (const join of relation.joins.filter(({ key }) => !rollup.layout.nodes.includes(key))) {
      const uniqueness = uniquenesses.get(join) ?? (await uniquenessOf(sight, relation, join, signal));
      uniquenesses.set(join, uniqueness);
      if (uniqueness !== 'unique') return missingJoin(join, uniqueness);
    }
    const holding = knownHolding(view, sight.live) ?? (await workOutHolding(view, sight.live));
    const verdict = planRead({ rollup, cover, view, holding }, query, sight.live);
    return verdict.readable ? verdict.plan : verdict.reason;
  };

  for (const entry of observed.rollups) {
    const { name, layout, routed } = entry.rollup;
    const match = matchOf(layout);
    const reasons = [...(routed ? [] : [ROUTING_STOPPED]), ...(match.matches ? [] : match.reasons)];
    const verdict = routed && match.matches ? await judge(entry, match.cover) : null;
    if (verdict && 'rollup' in verdict) plans.push(verdict);
    else rejected.push({ rollup: name, verdict: 'rejected', reasons: verdict ? [verdict] : reasons });
  }
  return { plans: plans.sort(byRank), rejected };
}

/** Saving refuses such a column, but it can be altered afterwards. */
function shiftingColumn({ footprint }: Sight, query: ResolvedQuery): Reason | null {
  const { userFunctions, computed } = footprint.hazards;
  const aliases = { userFunctions, computed: computed.filter(({ column }) => column.isAlias) };
  if (isRepeatable(aliases, rowExpressions(query))) return null;
  const message =
    'The chart reads an ALIAS column or a function that can change while the data does not, so no rollup can store it.';
  return reason('not-deterministic', message);
}

/** `join_use_nulls` reaches into plain views. */
export function readsViewsOtherwise(spec: BuildSpec, model: Model): boolean {
  return spec.plainViews.length > 0 && spec.settings.join_use_nulls !== settingsOf(model.relation).join_use_nulls;
}

function missingJoin({ alias }: JoinedNode, uniqueness: 'repeated' | 'unknown'): Reason {
  const problem =
    uniqueness === 'repeated'
      ? 'whose key has duplicates, and so repeats rows. Remove them, or'
      : 'whose key cannot be shown to be unique now, so it may repeat rows. If that lasts,';
  const message = `The rollup was built without the join "${alias}", ${problem} save the rollup again to build it with the join.`;
  return reason('join-not-unique', message);
}
