import { warehouseOf } from '@/lib/connections/pool';
import { isCodedError } from '@/lib/core/errors';
import { sourceAnswerSql } from '@/lib/datasets/answer-sql';
import type { ResolvedQuery } from '@/lib/datasets/resolve-query';
import { readRows, type Rows } from '@/lib/datasets/rows';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints';
import type { Warehouse } from '@/lib/engines/warehouse';
import { tablesOf } from '@/lib/refresh/managed-views';
import { stillVouched, vouchFor } from '@/lib/refresh/vouching';
import { display, type Sql } from '@/lib/sql/template';
import { matchRollup } from './match';
import { byRank, planRead, type Contender, type ReadPlan } from './plan-read';
import { routedSql } from './routed-sql';
import type { Candidate, Reason, Route } from './schema';
import { rollupsOf, viewOf } from './stored';

export interface Routed extends Rows {
  route: Route;
}

export interface AnswerOptions {
  use: 'auto' | 'source';
  now: number;
  signal?: AbortSignal;
}

interface Survey {
  /** The best first. */
  plans: ReadPlan[];
  rejected: Candidate[];
}

const ATTEMPTS = 2;

/** A rollup never makes a query fail: whatever goes wrong with one, the source answers. */
export async function answerQuery(query: ResolvedQuery, { use, now, signal }: AnswerOptions): Promise<Routed> {
  const warehouse = await warehouseOf({ id: query.model.connection });
  const read = (statement: Sql): Promise<Rows> => readRows(warehouse, query, statement, { purpose: 'chart', signal });
  let candidates: Candidate[] = [];
  for (let attempt = 0; use === 'auto' && attempt < ATTEMPTS; attempt++) {
    const { plans, rejected } = await survey(warehouse, query, now);
    const [plan, ...others] = plans;
    candidates = rejected;
    if (!plan) break;
    const { name } = plan.rollup;
    const rest = [...others.map((other) => outranked(other, plan)), ...rejected];
    const statement = routedSql(query, plan);
    const outcome = await read(statement).catch(failureOf);
    const raced = !(await stillVouched(plan.view, plan.vouching));
    if (!raced && typeof outcome !== 'string') {
      const route: Route = {
        kind: plan.reasons.length > 0 ? 'hybrid' : 'rollup',
        rollup: name,
        cached: false,
        sql: display(statement),
        candidates: [{ rollup: name, verdict: 'chosen', reasons: plan.reasons }, ...rest],
        stalenessSeconds: plan.stalenessSeconds,
      };
      return { ...outcome, route };
    }
    candidates = [
      !raced && typeof outcome === 'string'
        ? rejection(name, 'rollup-failed', `The query on the rollup failed, so the source answered: ${outcome}`)
        : rejection(name, 'stale', 'The rollup was being refreshed while it was read, so the source answered.'),
      ...rest,
    ];
    if (!raced) break;
  }
  const statement = sourceAnswerSql(query);
  const route: Route = {
    kind: 'source',
    rollup: null,
    cached: false,
    sql: display(statement),
    candidates,
    stalenessSeconds: 0,
  };
  return { ...(await read(statement)), route };
}

/** The message of a failure that the source's own query may not share. */
function failureOf(error: unknown): string {
  if (isCodedError(error, 'WAREHOUSE_ERROR', 'WAREHOUSE_DENIED', 'TOO_LARGE')) return error.message;
  throw error;
}

async function survey(warehouse: Warehouse, query: ResolvedQuery, now: number): Promise<Survey> {
  const rejected: Candidate[] = [];
  const matching: Omit<Contender, 'vouching'>[] = [];
  for (const rollup of await rollupsOf(query.model.name)) {
    const match = matchRollup(rollup.layout, query, now);
    const view = match.matches ? await viewOf(rollup) : null;
    if (!match.matches) rejected.push({ rollup: rollup.name, verdict: 'rejected', reasons: match.reasons });
    else if (view?.specDigest === rollup.specDigest) matching.push({ rollup, cover: match.cover, view });
    else rejected.push(rejection(rollup.name, 'not-built', 'The rollup was not saved completely. Save it again.'));
  }
  const plans: ReadPlan[] = [];
  if (matching.length === 0) return { plans, rejected };

  const live = await readFingerprints(
    warehouse,
    matching.flatMap(({ view }) => tablesOf(view)),
  ).catch(failureOf);
  for (const contender of matching) {
    const { name } = contender.rollup;
    if (typeof live === 'string') {
      rejected.push(rejection(name, 'freshness-unknown', `The state of its tables could not be read: ${live}`));
      continue;
    }
    const verdict = planRead({ ...contender, vouching: await vouchFor(contender.view, live) }, query, live);
    if (verdict.readable) plans.push(verdict.plan);
    else rejected.push({ rollup: name, verdict: 'rejected', reasons: [verdict.reason] });
  }
  return { plans: plans.sort(byRank), rejected };
}

function rejection(rollup: string, code: Reason['code'], message: string): Candidate {
  return { rollup, verdict: 'rejected', reasons: [{ code, field: null, message }] };
}

function outranked({ rollup }: ReadPlan, { rollup: best }: ReadPlan): Candidate {
  const ground = best.definition.priority > rollup.definition.priority ? 'a higher priority' : 'no more rows to read';
  const message = `"${best.name}" also matches, and has ${ground}.`;
  return { rollup: rollup.name, verdict: 'matches', reasons: [{ code: 'outranked', field: null, message }] };
}
