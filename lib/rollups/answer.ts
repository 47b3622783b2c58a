import { readCached, type Inputs } from '@/lib/catalog/read-cache';
import { isCodedError } from '@/lib/core/errors';
import { sourceAnswerSql } from '@/lib/datasets/answer-sql';
import { settingsOf } from '@/lib/datasets/relation';
import type { ResolvedQuery } from '@/lib/datasets/resolve-query';
import { blameQuery, readRows, type Rows } from '@/lib/datasets/rows';
import { FEW_ROWS } from '@/lib/engines/clickhouse/few-rows';
import { hasStrayed, heldTo } from '@/lib/engines/clickhouse/same-node';
import type { Purpose, Warehouse } from '@/lib/engines/warehouse';
import { keepsMark } from '@/lib/refresh/encodings';
import { stillVouched } from '@/lib/refresh/vouching';
import { tableId } from '@/lib/sql/table-ref';
import { display, type Sql } from '@/lib/sql/template';
import { inputsOf } from './footprint';
import { rowExpressions } from './layout';
import { failureOf, observeAgain, type Observed } from './observe';
import type { ReadPlan } from './plan-read';
import { pruneQuery } from './prune';
import { isRepeatable } from './repeatable';
import { answerByRewrite } from './rewrite/answer';
import { encodingsRead, readsSource, routedSql } from './routed-sql';
import type { Candidate, Reason, Route } from './schema';
import { reason, survey } from './survey';

export interface Routed extends Rows {
  route: Route;
}

export interface AnswerOptions {
  /** The query must have been resolved against its model. */
  observed: Observed;
  use: 'auto' | 'source';
  /** For timing a route. The source, when it is asked for, is never cached either. */
  skipsCache?: boolean;
  /** A read for any purpose but a chart is housekeeping, which does not count as usage. */
  purpose?: Purpose;
  now: number;
  signal?: AbortSignal;
  /** Gives the outcome of a read that was begun earlier, if it is the one that the plan asks for. */
  takeHeadStart?: (query: ResolvedQuery, plan: ReadPlan, observed: Observed) => Promise<Read | Reason | null>;
}

export type Read = Rows & Pick<Route, 'cached' | 'sql'>;

const ATTEMPTS = 2;
const SMALL_ROLLUP_ROWS = 250_000;
const RACED = reason('stale', 'The rollup was being refreshed while it was read, so the source answered.');
const STRAYED = reason(
  'stale',
  'The query reached another node than the one that vouched for the rollup, so the source answered.',
);

/** A rollup never makes a query fail: whatever goes wrong with one, the source answers. */
export async function answerQuery(query: ResolvedQuery, options: AnswerOptions): Promise<Routed> {
  let { observed } = options;
  if (observed.isRewritten) return answerByRewrite(query, options);
  let candidates: Candidate[] = [];
  for (let attempt = 1; options.use === 'auto'; attempt++) {
    const { plans, rejected } = await survey(observed, query, options.now, options.signal);
    const [plan, ...others] = plans;
    candidates = rejected;
    if (!plan) break;
    const { name } = plan.rollup;
    const rest = [...others.map((other) => outranked(other, plan)), ...rejected];
    const early = attempt === 1 ? await options.takeHeadStart?.(query, plan, observed) : null;
    const outcome = early ?? (await readRollup(query, plan, { ...options, observed }));
    if ('rows' in outcome) {
      return routed(outcome, {
        kind: readsSource(plan) ? 'hybrid' : 'rollup',
        rollup: name,
        candidates: [{ rollup: name, verdict: 'chosen', reasons: plan.reasons }, ...rest],
        stalenessSeconds: plan.stalenessSeconds,
      });
    }
    candidates = [{ rollup: name, verdict: 'rejected', reasons: [outcome] }, ...rest];
    if (outcome.code !== RACED.code || attempt === ATTEMPTS) break;
    observed = await observeAgain(observed);
  }
  const read = await readSource(query, { ...options, observed });
  return routed(read, { kind: 'source', rollup: null, candidates, stalenessSeconds: 0 });
}

function routed({ cached, sql, ...rows }: Read, route: Omit<Route, 'cached' | 'sql'>): Routed {
  return { ...rows, ...(cached && { readRows: 0, readBytes: 0 }), route: { ...route, cached, sql } };
}

async function pruned(query: ResolvedQuery, { observed: { sight }, signal }: AnswerOptions): Promise<ResolvedQuery> {
  return typeof sight === 'string' ? query : pruneQuery(sight, query, signal);
}

/** What an answer depends on, apart from a rollup's table. Null when it could differ for the same fingerprints. */
function sourceInputs(query: ResolvedQuery, { sight }: Observed, isRead = true): Inputs | null {
  const formulas = query.usedMeasures.map(({ value }) => value);
  if (typeof sight === 'string' || !isRepeatable(sight.footprint.hazards, formulas)) return null;
  return isRead ? inputsOf(sight.footprint, query.model.relation, rowExpressions(query)) : { tables: [], views: [] };
}

async function readSource(full: ResolvedQuery, options: AnswerOptions): Promise<Read> {
  const { observed, purpose = 'chart' } = options;
  const query = await pruned(full, options);
  const statement = sourceAnswerSql(query);
  const read = (warehouse: Warehouse, signal?: AbortSignal): Promise<Rows> =>
    readRows(warehouse, query, statement, { purpose, signal }).catch(blameQuery);
  const inputs = sourceInputs(query, observed);
  const uncached = async (): Promise<{ value: Rows; cached: boolean }> => ({
    value: await read(observed.warehouse, options.signal),
    cached: false,
  });
  const { value, cached } = await (throughCache(query, statement, inputs, read, options) ?? uncached()).catch(
    (error: unknown) => {
      // Any node's answer is the source's. It just cannot be kept under another's fingerprints.
      if (hasStrayed(error) || isCodedError(error, 'WAREHOUSE_READONLY')) return uncached();
      throw error;
    },
  );
  return { ...value, cached, sql: display(statement) };
}

/** The rows, or why they cannot be trusted. */
export async function readRollup(full: ResolvedQuery, plan: ReadPlan, options: AnswerOptions): Promise<Read | Reason> {
  const { warehouse, sight } = options.observed;
  if (typeof sight === 'string') return failed(sight);
  const { purpose = 'chart' } = options;
  const query = readsSource(plan) ? await pruned(full, options) : full;
  const statement = routedSql(query, plan);
  const settings = !readsSource(plan) && plan.rowsToRead <= SMALL_ROLLUP_ROWS ? FEW_ROWS : {};
  const read = async (held: Warehouse, signal?: AbortSignal): Promise<Rows | Reason> => {
    const outcome = await readRows(held, query, statement, { purpose, signal, settings }).catch((error: unknown) =>
      hasStrayed(error) ? null : failureOf(error),
    );
    if (outcome === null) return STRAYED;
    const encodings = encodingsRead(query, plan);
    const checks = encodings.map((encoding) =>
      keepsMark(warehouse, encoding, sight.live, { purpose: 'check', signal }),
    );
    const kept = await Promise.all(checks).catch(failureOf);
    if (!(await stillVouched(plan.view, plan.vouching))) return RACED;
    if (typeof kept === 'string') return failed(kept);
    const changed = encodings.find((_, index) => !kept[index]);
    if (!changed) return typeof outcome === 'string' ? failed(outcome) : outcome;
    const message = `The encoding table ${tableId(changed.table)} no longer has the ids that the rollup was built with. Refresh the rollup.`;
    return reason('encoding-changed', message);
  };
  const rest = sourceInputs(query, options.observed, readsSource(plan));
  const inputs = rest && { ...rest, tables: [...rest.tables, plan.view.table] };
  const { value, cached } = await (throughCache(query, statement, inputs, read, options) ??
    read(heldTo(warehouse, sight.live, []), options.signal).then((value) => ({ value, cached: false })));
  return 'rows' in value ? { ...value, cached, sql: display(statement) } : value;
}

function failed(message: string): Reason {
  // What follows is the server's dump of the failed step.
  const cause = message.replace(/: while executing [^]*/i, '.');
  return reason('rollup-failed', `The query on the rollup failed, so the source answered: ${cause}`);
}

/** The statement is the key, so a range that has moved or another route is another entry. Null if it may not be cached. */
function throughCache<T extends Rows | Reason>(
  query: ResolvedQuery,
  statement: Sql,
  inputs: Inputs | null,
  read: (held: Warehouse, signal?: AbortSignal) => Promise<T>,
  { observed: { sight }, use, skipsCache, signal }: AnswerOptions,
): Promise<{ value: T; cached: boolean }> | null {
  if (use === 'source' || skipsCache || !inputs || typeof sight === 'string') return null;
  const shown = [query.time?.dimension, ...query.dimensions, ...query.measures].map((entry) => entry?.field);
  const question = [display(statement), settingsOf(query.model.relation), shown, query.time?.grain, query.limit];
  return readCached({ ...sight, inputs, question, read, signal, isWorthKeeping: (value) => 'rows' in value });
}

function outranked({ rollup }: ReadPlan, { rollup: best }: ReadPlan): Candidate {
  const ground = best.definition.priority > rollup.definition.priority ? 'a higher priority' : 'no more rows to read';
  const reasons = [reason('outranked', `"${best.name}" also matches, and has ${ground}.`)];
  return { rollup: rollup.name, verdict: 'matches', reasons };
}
