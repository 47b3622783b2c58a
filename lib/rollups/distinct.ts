import type { Part } from '@/lib/datasets/measures';
import { badRequest } from '@/lib/datasets/problems';
import { keyOf, nodesOf } from '@/lib/datasets/relation';
import type { ResolvedQuery } from '@/lib/datasets/resolve-query';
import type { DistinctOptions } from './distinct-schema';

type Method = NonNullable<DistinctOptions['method']>;

/** How one exact distinct count is stored. */
export interface StoredDistinct {
  method: Method;
  /** Its place among the encodings. */
  encoding: number | null;
  /** No id is in two of the rollup's id buckets. */
  bucketed: boolean;
}

export interface DistinctPlan {
  /** By part key. */
  parts: Map<string, StoredDistinct>;
  /** Null for a table of Viewkeeper's own. */
  encodings: (NonNullable<DistinctOptions['encoding']> | null)[];
  bucketSize: number | null;
}

/** The default first. */
const METHODS: Record<NonNullable<Part['ids']>, readonly [Method, ...Method[]]> = {
  integer: ['bitmap', 'encoded', 'set'],
  text: ['encoded', 'set'],
  other: ['set'],
};

/** Counts of one expression, such as its filtered forms, share an encoding table. */
export function planDistinct(query: ResolvedQuery, byMeasure: Record<string, DistinctOptions> = {}): DistinctPlan {
  const given = optionsByPart(query, byMeasure);
  const plan: DistinctPlan = { parts: new Map(), encodings: [], bucketSize: null };
  const encodingKeys: string[] = [];
  let buckets: string | undefined;
  for (const { key, ids, input } of query.parts) {
    if (!ids || !input) continue;
    const { measure = '', encoding: named = null, bucketSize, ...options } = given.get(key) ?? {};
    const { method = named ? 'encoded' : METHODS[ids][0] }: DistinctOptions = options;
    const refuse = (problem: string): Error => badRequest(`"distinct" of "${measure}": ${problem}`);
    if (!METHODS[ids].includes(method)) {
      throw refuse(`the method "${method}" does not suit the type of its values. Use "${METHODS[ids][0]}".`);
    }
    if (named && method !== 'encoded') throw refuse('"encoding" needs the method "encoded".');

    const idKey = JSON.stringify([keyOf(input, nodesOf(query.model.relation)), method, named]);
    if (method === 'encoded' && !encodingKeys.includes(idKey)) {
      encodingKeys.push(idKey);
      plan.encodings.push(named);
    }
    if (bucketSize !== undefined) {
      if (method === 'set') throw refuse('"bucketSize" needs the method "bitmap" or "encoded".');
      if ((buckets ??= idKey) !== idKey || (plan.bucketSize ??= bucketSize) !== bucketSize) {
        throw refuse('a rollup has one set of buckets, and another measure asks for other ids or another size.');
      }
    }
    const encoding = method === 'encoded' ? encodingKeys.indexOf(idKey) : null;
    plan.parts.set(key, { method, encoding, bucketed: bucketSize !== undefined });
  }
  return plan;
}

function optionsByPart(
  { model, parts }: ResolvedQuery,
  byMeasure: Record<string, DistinctOptions>,
): Map<string, DistinctOptions & { measure: string }> {
  return new Map(
    Object.entries(byMeasure).flatMap(([measure, options]) => {
      const own = model.measures.get(measure)?.parts ?? [];
      const counted = own.filter(({ key, ids }) => ids && parts.some((part) => part.key === key));
      if (counted.length === 0) {
        throw badRequest(`"distinct" names "${measure}", which is no exact distinct count of the rollup. Remove it.`);
      }
      return counted.map(({ key }) => [key, { ...options, measure }] as const);
    }),
  );
}
