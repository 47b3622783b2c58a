import { digestInputs, readCached } from '@/lib/catalog/read-cache';
import { isCodedError } from '@/lib/core/errors';
import { findDuplicateKeys } from '@/lib/datasets/join-keys';
import { isDistributed, type JoinedNode, type Relation } from '@/lib/datasets/relation';
import type { ResolvedQuery } from '@/lib/datasets/resolve-query';
import { readFingerprints } from '@/lib/engines/clickhouse/fingerprints/read';
import type { LiveFingerprints } from '@/lib/engines/fingerprint';
import type { Warehouse } from '@/lib/engines/warehouse';
import type { Expression } from '@/lib/sql/ast';
import { columnsOf } from '@/lib/sql/walk';
import { inputsOf, readFootprint, type Footprint } from './footprint';
import { rowExpressions, type Draft } from './layout';

/** A dataset's tables at one moment. */
export interface Sight {
  warehouse: Warehouse;
  footprint: Footprint;
  live: LiveFingerprints;
}

export type Uniqueness = 'unique' | 'repeated' | 'unknown';

/** Of the join's right key, at the fingerprints in sight. The table is read once for each of its states. */
export async function uniquenessOf(
  { warehouse, footprint, live }: Sight,
  relation: Relation,
  join: JoinedNode,
  signal?: AbortSignal,
): Promise<Uniqueness> {
  // Each shard joins its own copy, and only this node's can be read.
  if (isDistributed(relation.source) && !isDistributed(join)) return 'unknown';
  const keys = join.on.map(([, right]) => right);
  const inputs = inputsOf(footprint, { source: join, joins: [] }, keys);
  if (!inputs || digestInputs(live, inputs) === null) return 'unknown';
  const read = async (held: Warehouse, signal?: AbortSignal): Promise<Uniqueness> => {
    const duplicates = await findDuplicateKeys(held, relation, join, { purpose: 'check', signal }, 1);
    return duplicates.length === 0 ? 'unique' : 'repeated';
  };
  const question = ['uniqueness', join.key];
  try {
    return (await readCached({ warehouse, live, inputs, question, read, signal })).value;
  } catch (error) {
    if (isCodedError(error, 'WAREHOUSE_ERROR', 'WAREHOUSE_DENIED', 'WAREHOUSE_READONLY', 'TOO_LARGE')) return 'unknown';
    throw error;
  }
}

function aliasesIn(expressions: readonly Expression[]): (string | undefined)[] {
  return expressions.flatMap(columnsOf).map(({ parts }) => parts[0]);
}

function isIdle({ type, alias }: JoinedNode, used: readonly (string | undefined)[]): boolean {
  return type === 'left' && !used.includes(alias);
}

/** Without the LEFT joins that nothing uses and that repeat no row. The last go first, which frees those that they hang on. */
export async function pruneQuery(sight: Sight, query: ResolvedQuery, signal?: AbortSignal): Promise<ResolvedQuery> {
  const { relation } = query.model;
  const used = aliasesIn(rowExpressions(query));
  const joins: JoinedNode[] = [];
  for (const join of relation.joins.toReversed()) {
    if (isIdle(join, used) && (await uniquenessOf(sight, relation, join, signal)) === 'unique') continue;
    joins.unshift(join);
    used.push(...aliasesIn(join.on.flat()));
  }
  if (joins.length === relation.joins.length) return query;
  return { ...query, model: { ...query.model, relation: { ...relation, joins, isPruned: true } } };
}

/** A rollup that is built without a join does not go stale with its table, and answers whenever its key is unique. */
export async function pruneDraft(warehouse: Warehouse, draft: Draft): Promise<Draft> {
  const { relation } = draft.query.model;
  const used = aliasesIn(rowExpressions(draft.query));
  if (!relation.joins.some((join) => isIdle(join, used))) return draft;
  const footprint = await readFootprint(warehouse, relation);
  const live = await readFingerprints(warehouse, [...footprint.tables, ...footprint.views]);
  const query = await pruneQuery({ warehouse, footprint, live }, draft.query);
  const { source, joins } = query.model.relation;
  return { ...draft, query, layout: { ...draft.layout, nodes: [source, ...joins].map(({ key }) => key) } };
}
