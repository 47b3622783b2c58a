import { sumBy } from '@/lib/core/collections';
import { querySchema, type QueryInput } from '@/lib/datasets/query-schema';
import { resolveQuery } from '@/lib/datasets/resolve-query';
import { answerQuery, type AnswerOptions, type Routed } from '@/lib/rollups/answer';
import { HeadStart } from '@/lib/rollups/head-start';
import { observeDataset, type Observed } from '@/lib/rollups/observe';
import type { Answer, Route } from '@/lib/rollups/schema';
import { calculate } from './calculations/calculate';
import { planQuery, type QueryPlan } from './calculations/plan';
import { logFailure, logQuery } from './query-log';

export interface RunOptions {
  /** The chart whose heat it counts towards. */
  chart?: string;
  /** The dashboard that showed the chart. */
  dashboard?: string;
  /** For a check of Viewkeeper's own, which is neither usage nor heat. */
  unlogged?: boolean;
  /** For timing a route. */
  skipsCache?: boolean;
  signal?: AbortSignal;
}

export async function runQuery(input: QueryInput, options: RunOptions = {}): Promise<Answer> {
  const { chart, dashboard, unlogged, skipsCache, signal } = options;
  const query = querySchema.parse(input);
  const now = Date.now();
  const startedAt = performance.now();
  const asked = { use: query.use, skipsCache, purpose: unlogged ? 'check' : 'chart', signal } as const;
  const headStart = new HeadStart({ ...asked, now });
  let plan: QueryPlan | undefined;
  const planFor = ({ model }: Observed): QueryPlan =>
    (plan = plan?.resolved.model === model ? plan : planQuery(model, query, now));
  try {
    const observed = await observeDataset(query, (presumed) =>
      headStart.begin(presumed, (found) => planFor(found).resolved),
    );
    const answered = await answerPlan(planFor(observed), { ...asked, observed, takeHeadStart: headStart.take });
    const answer = { ...answered, durationMs: performance.now() - startedAt };
    if (!unlogged) logQuery(query, { chart, dashboard }, now, answer);
    return answer;
  } catch (error) {
    if (!unlogged) logFailure(query, { chart, dashboard }, now, performance.now() - startedAt, error);
    throw error;
  } finally {
    headStart.abandon();
  }
}

/** The queries that calculations need are routed like the main one, and all take the same moment for now. */
export async function answerPlan(plan: QueryPlan, asked: Omit<AnswerOptions, 'now'>): Promise<Answer> {
  const startedAt = performance.now();
  const { query, resolved, calculations, now } = plan;
  const options = { ...asked, now };
  const main = await answerQuery(resolved, options);
  const reads = [main];
  const rows = await calculate(plan, main, async (supporting) => {
    const read = await answerQuery(resolveQuery(resolved.model, supporting, now), options);
    reads.push(read);
    return read.rows;
  });
  return {
    ...main,
    rows,
    columns: [...main.columns, ...calculations.map(({ column }) => column)],
    route: routeOfAll(main.route, reads),
    readRows: sumBy(reads, ({ readRows }) => readRows),
    readBytes: sumBy(reads, ({ readBytes }) => readBytes),
    timezone: query.time?.timezone ?? resolved.zone,
    durationMs: performance.now() - startedAt,
  };
}

function routeOfAll(main: Route, reads: readonly Routed[]): Route {
  const routes = reads.map(({ route }) => route);
  return {
    ...main,
    kind: main.kind === 'rollup' && routes.some(({ kind }) => kind !== 'rollup') ? 'hybrid' : main.kind,
    cached: routes.every(({ cached }) => cached),
    sql: routes.map(({ sql }) => sql).join(';\n\n'),
    stalenessSeconds: Math.max(...routes.map(({ stalenessSeconds }) => stalenessSeconds)),
  };
}
