import { groupBy, sumBy } from '@/lib/core/collections';

export interface SizedPartition {
  id: string;
  rows: number;
}

/** Partitions of about one size, and the few that stand for them. */
export interface Stratum {
  rows: number;
  sample: SizedPartition[];
}

const MAX_STRATA = 6;
export const SAMPLE_SIZE = 6;
const LEAST_SAMPLE_SIZE = 3;
/** A sample costs by its rows, and large partitions differ less by chance, so fewer of those are read. */
const SAMPLE_ROWS = 3_000_000;

/**
 * Groups grow more slowly than rows, so a small partition says little about a large one. Each class of sizes gets a
 * share of the sample by its rows, at least one partition, spread over its ids, which usually means over time.
 */
export function stratify(partitions: readonly SizedPartition[]): Stratum[] {
  const total = sumBy(partitions, ({ rows }) => rows);
  if (partitions.length <= SAMPLE_SIZE) return [{ rows: total, sample: [...partitions] }];
  const affordable = Math.round((SAMPLE_ROWS * partitions.length) / total);
  const sampleSize = Math.max(LEAST_SAMPLE_SIZE, Math.min(SAMPLE_SIZE, affordable));
  const inOrder = partitions.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  let classes: SizedPartition[][] = [];
  for (let factor = 2; classes.length === 0 || classes.length > MAX_STRATA; factor *= 2) {
    classes = [...groupBy(inOrder, ({ rows }) => Math.floor(Math.log(rows) / Math.log(factor))).values()];
  }
  return classes.map((members) => {
    const rows = sumBy(members, (partition) => partition.rows);
    const size = Math.min(members.length, Math.max(1, Math.round((sampleSize * rows) / total)));
    const picks = new Set(Array.from({ length: size }, (_, i) => Math.floor(((i + 0.5) * members.length) / size)));
    return { rows, sample: members.filter((_, index) => picks.has(index)) };
  });
}

/** Scales what was measured in each stratum's sample up to the stratum. */
export function extrapolate(strata: readonly Stratum[], measured: (partitionId: string) => number): number {
  const scaled = ({ rows, sample }: Stratum): number =>
    sample.length === 0
      ? 0
      : (sumBy(sample, ({ id }) => measured(id)) * rows) / sumBy(sample, (partition) => partition.rows);
  return Math.round(sumBy(strata, scaled));
}
