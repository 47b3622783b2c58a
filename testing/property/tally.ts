import type { Dataset, Query } from './vocabulary';

/** One compared query. */
export interface Case {
  dataset: Dataset;
  query: Query;
  /** The kind of change that came last. */
  after: string;
  route: 'rollup' | 'hybrid' | 'source';
  cached: boolean;
  rows: number;
  /** It was asked before, and the right answer was another then. */
  outdated: boolean;
}

export const isRouted = ({ route }: Case) => route !== 'source';

export function measureKindsOf({ dataset, query }: Case): string[] {
  return query.measures.map((name) => {
    const { definition } = dataset.measures[name]!;
    return 'formula' in definition ? 'formula' : `${definition.where ? 'filtered ' : ''}${definition.agg}`;
  });
}

export function tallyLine(seed: number, cases: Case[]): string {
  const count = (test: (one: Case) => boolean) => cases.filter(test).length;
  const routes = ['rollup', 'hybrid', 'source'].map((kind) => `${count(({ route }) => route === kind)} ${kind}`);
  return (
    `Seed ${seed}: ${cases.length} cases agreed (${routes.join(', ')}); ${count(({ cached }) => cached)} cached, ` +
    `${count(({ rows }) => rows === 0)} without rows, ${count(({ outdated }) => outdated)} repeats with a new answer`
  );
}
