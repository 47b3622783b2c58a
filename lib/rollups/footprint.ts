import type { Inputs } from '@/lib/catalog/read-cache';
import { nodesOf, tablesRead, treesOf, type Relation } from '@/lib/datasets/relation';
import type { Warehouse } from '@/lib/engines/warehouse';
import type { Expression } from '@/lib/sql/ast';
import { isRepeatable, readHazards, type Hazards } from './repeatable';
import { lookThroughViews, type Expansion } from './sources';

/** What a relation's nodes read, behind any plain views. It holds until one of those tables or views is redefined. */
export interface Footprint extends Inputs {
  /** By alias. */
  nodes: ReadonlyMap<string, Expansion>;
  hazards: Hazards;
}

export async function readFootprint(warehouse: Warehouse, relation: Relation): Promise<Footprint> {
  const expansions = nodesOf(relation).map(async (node) => {
    const expansion = await lookThroughViews(warehouse, tablesRead({ source: node, joins: [] }));
    return [node.alias, expansion] as const;
  });
  const nodes = new Map(await Promise.all(expansions));
  const inputs = inputsIn([...nodes.values()]);
  return { ...inputs, nodes, hazards: await readHazards(warehouse, inputs.tables) };
}

function inputsIn(expansions: readonly Expansion[]): Inputs {
  return { tables: expansions.flatMap(({ mentions }) => mentions), views: expansions.flatMap(({ views }) => views) };
}

/** What expressions over some of the relation's nodes depend on. Null if they can change while no table does. */
export function inputsOf(footprint: Footprint, part: Relation, expressions: readonly Expression[]): Inputs | null {
  const expansions = nodesOf(part).flatMap(({ alias }) => footprint.nodes.get(alias) ?? []);
  const trees = [...treesOf(part), ...expressions, ...expansions.flatMap(({ trees }) => trees)];
  return isRepeatable(footprint.hazards, trees) ? inputsIn(expansions) : null;
}
