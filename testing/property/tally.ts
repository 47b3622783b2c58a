import type { Dataset, Query, Rollup } from './vocabulary';

/** One compared query. */
export interface Case {
  dataset: Dataset;
  query: Query;
  /** The kind of change that came last. */
  after: string;
  route: 'rollup' | 'hybrid' | 'source';
  /** As it was last built. */
  rollup: Rollup | undefined;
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

/** The options of the rollup that bore on the answer. */
export function optionsOf({ rollup, query }: Case): unknown[] {
  const storages = query.measures.flatMap((name) => rollup?.distinct[name] ?? []);
  return [
    ...storages.flatMap((storage) => [storage.method, ...Object.keys(storage)]),
    rollup?.retentionDays && 'retentionDays',
    rollup?.filters.length && 'filters',
  ];
}

export function tallyLine(seed: number, cases: Case[]): string {
  const count = (test: (one: Case) => boolean) => cases.filter(test).length;
  const routes = ['rollup', 'hybrid', 'source'].map((kind) => `${count(({ route }) => route === kind)} ${kind}`);
  return (
    `Seed ${seed}: ${cases.length} cases agreed (${routes.join(', ')}); ${count(({ cached }) => cached)} cached, ` +
    `${count(({ rows }) => rows === 0)} without rows, ${count(({ outdated }) => outdated)} repeats with a new answer`
  );
}
