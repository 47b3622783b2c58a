import type { QueryInput } from '@/lib/datasets/query-schema';
import type { Answer, RollupInput } from '@/lib/rollups/schema';
import { assertSameRows } from '../../harness/agree';
import type { Viewkeeper } from '../../harness/viewkeeper';

/** Manual, so that the worker leaves a stale partition stale. */
export async function buildRollup(viewkeeper: Viewkeeper, name: string, rollup: RollupInput): Promise<void> {
  await viewkeeper.api.rollups.save({ name, ...rollup, refresh: { mode: 'manual' } });
  await viewkeeper.call('POST', `/rollups/${name}/refresh`, { wait: true });
}

export function assertRoute({ route }: Answer, kind: Answer['route']['kind']): void {
  if (route.kind !== kind)
    throw new Error(`The route is ${route.kind}, not ${kind}: ${JSON.stringify(route.candidates)}`);
}

/** Our side of a pair, with the result cache off. Every answer has to come by the route that is being timed. */
export function asking(
  viewkeeper: Viewkeeper,
  query: QueryInput,
  kind: Answer['route']['kind'] = 'rollup',
): { ours: () => Promise<Answer>; check: (answer: Answer, rows: Record<string, unknown>[]) => void } {
  return {
    ours: async () => {
      const answer = await viewkeeper.call<Answer>('POST', '/query', { ...query, cache: false });
      assertRoute(answer, kind);
      if (answer.route.cached) throw new Error('The answer came from the result cache');
      return answer;
    },
    check: (answer, rows) => assertSameRows(answer.rows, rows),
  };
}
