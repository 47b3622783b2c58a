import { unique } from '@/lib/core/collections';
import type { Dataset, DatasetCheck } from '@/lib/datasets/schema';
import type { Draft } from './draft';

export type Join = Dataset['joins'][number];

/** The source, or a join. */
export type DraftNode = Dataset['source'] & Partial<Pick<Join, 'type' | 'on'>>;

/** What the server knows of a draft's SQL. */
export interface Reading {
  /** By expression, the parts of each name in it. */
  names: ReadonlyMap<string, string[][]>;
  nodes: DatasetCheck['nodes'];
}

export function nodesOf({ source, joins }: Pick<Draft, 'source' | 'joins'>): DraftNode[] {
  return [source, ...joins];
}

/** `index` counts from the source, which is 0. One past the last adds a join. */
export function withNode(draft: Draft, index: number, { type = 'left', on = [], ...node }: DraftNode): Draft {
  if (index === 0) return { ...draft, source: node };
  return { ...draft, joins: draft.joins.toSpliced(index - 1, 1, { ...node, type, on }) };
}

/** Rewrites all that reads columns. A formula reads measures, and a node's own SELECT has its own aliases. */
export function mapRowSql(draft: Draft, map: (sql: string) => string): Draft {
  const mapped = (sql: string | undefined): string | undefined => sql && map(sql);
  return {
    ...draft,
    joins: draft.joins.map((join) => ({ ...join, on: join.on.map(([left, right]) => [map(left), map(right)]) })),
    dimensions: draft.dimensions.map((field) => ({ ...field, sql: map(field.sql) })),
    measures: draft.measures.map((field) => ({ ...field, sql: mapped(field.sql), where: mapped(field.where) })),
  };
}

export function rowSqlOf({ joins, dimensions, measures }: Draft): string[] {
  return unique([
    ...joins.flatMap(({ on }) => on.flat()),
    ...dimensions.map(({ sql }) => sql),
    ...measures.flatMap(({ sql = '', where = '' }) => [sql, where]),
  ]);
}

/** A name without an alias belongs to the node that has such a column. */
function aliasesRead(texts: readonly (string | undefined)[], among: readonly DraftNode[], reading: Reading): string[] {
  const aliases = among.map(({ alias }) => alias);
  const names = texts.flatMap((text = '') => reading.names.get(text) ?? []);
  return names.flatMap(([first = '', ...rest]) => {
    if (rest.length > 0 && aliases.includes(first)) return [first];
    const owners = reading.nodes.filter(
      ({ alias, columns }) => aliases.includes(alias) && columns.some(({ name }) => name === first),
    );
    return owners.length === 1 ? owners.map(({ alias }) => alias) : [];
  });
}

/** For each join, the positions of the earlier nodes that its keys read; the source's if none can be told. */
export function parentsOf(draft: Pick<Draft, 'source' | 'joins'>, reading: Reading): number[][] {
  const nodes = nodesOf(draft);
  return draft.joins.map(({ on }, index) => {
    const read = aliasesRead(on.flat(), nodes.slice(0, index + 2), reading);
    const parents = nodes
      .slice(0, index + 1)
      .flatMap(({ alias }, position) => (read.includes(alias) ? [position] : []));
    return parents.length > 0 ? parents : [0];
  });
}

interface Removal {
  /** The aliases of the joins that hang from the removed one. */
  joins: string[];
  fields: string[];
  rest: Draft;
}

/** Takes with a join all that cannot work without it: later joins, their fields, and formulas over those. */
export function removalOf(draft: Draft, alias: string, reading: Reading): Removal {
  const nodes = nodesOf(draft);
  const gone = new Set([alias]);
  parentsOf(draft, reading).forEach((parents, index) => {
    if (parents.some((parent) => gone.has(nodes[parent]?.alias ?? ''))) gone.add(nodes[index + 1]?.alias ?? '');
  });
  const readsGone = (field: { sql?: string; where?: string }): boolean =>
    aliasesRead([field.sql, field.where], nodes, reading).some((read) => gone.has(read));
  const lost = new Set<{ name: string }>([...draft.dimensions, ...draft.measures].filter(readsGone));
  // A set's loop also visits what is added during it.
  for (const { name } of lost) {
    for (const measure of draft.measures) {
      if (reading.names.get(measure.formula ?? '')?.some((parts) => parts.join('.') === name)) lost.add(measure);
    }
  }
  return {
    joins: [...gone].slice(1),
    fields: [...lost].map(({ name }) => name),
    rest: {
      ...draft,
      joins: draft.joins.filter((join) => !gone.has(join.alias)),
      dimensions: draft.dimensions.filter((field) => !lost.has(field)),
      measures: draft.measures.filter((field) => !lost.has(field)),
    },
  };
}

/** The initial of the table's name, and a number if that is taken. */
export function freeAlias(table: string | undefined, taken: readonly string[]): string {
  const stem = /[a-z]/.exec(table?.split('.').at(-1)?.toLowerCase() ?? '')?.[0] ?? 'q';
  let alias = stem;
  for (let copy = 2; taken.includes(alias); copy += 1) alias = `${stem}${copy}`;
  return alias;
}
