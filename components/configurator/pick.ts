import { unique } from '@/lib/core/collections';

interface Pickable {
  name: string;
  query: { dataset: string };
}

/** The names picked after `toggled` are ticked or unticked. A rollup has one dataset, so ticking another's chart starts over. */
export function pick(
  charts: readonly Pickable[],
  picked: readonly string[],
  toggled: readonly Pickable[],
  ticked: boolean,
): string[] {
  const names = toggled.map(({ name }) => name);
  if (!ticked) return picked.filter((name) => !names.includes(name));
  const datasets = new Map(charts.map(({ name, query }) => [name, query.dataset]));
  const dataset = toggled[0]?.query.dataset;
  return unique([...picked, ...names]).filter((name) => datasets.get(name) === dataset);
}
